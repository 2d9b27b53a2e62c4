"""What the commands print of a whole environment."""

import textwrap
from typing import Any

from mlkiln.cli.output import Output
from mlkiln.lock.environment import EnvironmentLock
from mlkiln.verify.results import CheckResult


def environment_output(lock: EnvironmentLock, *, notes: bool = True) -> Output:
    """The text leaves out the wheels that nobody asked for and that there is nothing to say of."""
    rows = [each.model_dump(include={"name", "version", "route", "reason"}) for each in lock.members]
    data: dict[str, Any] = {"python": lock.python, "glibc": lock.glibc, "private_glibc": lock.private_glibc}
    data |= {"sms": list(lock.target.sms), "packages": rows, "warnings": list(lock.notes)}
    shown = [each for each in lock.members if each.is_requested or not each.reason.endswith(("target.", "glibc."))]
    shown += [each for each in lock.members if each.route != "index" and each not in shown]
    width = max((len(f"{each.name} {each.version}") for each in shown), default=0)
    private = f", and a private {lock.private_glibc}" if lock.private_glibc else ""
    lines = [f"Python {lock.python}, glibc {lock.glibc}{private}", ""]
    lines += [f"{f'{each.name} {each.version}':<{width}}  {each.route:<10}  {each.reason}" for each in shown]
    lines += [f"and {more} more wheels that these require"] if (more := len(rows) - len(shown)) else []
    lines += ["", "Warnings:", *(f"  {note}" for note in lock.notes)] if notes and lock.notes else []
    return Output(data, "\n".join(lines))


def check_lines(checks: list[CheckResult] | tuple[CheckResult, ...]) -> list[str]:
    return [
        line
        for check in checks
        for line in (f"{check.status:<8} {check.name}", textwrap.indent(check.message, " " * 11))
        if line
    ]
