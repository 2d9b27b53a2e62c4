"""What the commands print of a whole environment."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mlkiln.cli.output import Output

if TYPE_CHECKING:
    from mlkiln.lock.environment import Environment
    from mlkiln.verify.results import CheckResult


def environment_output(environment: "Environment", warnings: Sequence[str], *, warnings_shown: bool = False) -> Output:
    """With `warnings_shown`, the text leaves them out, because they have been logged."""
    data: dict[str, Any] = {
        "python": environment.python,
        "glibc": environment.glibc,
        "private_glibc": environment.private_glibc,
        "sms": list(environment.target.sms),
        "packages": [
            member.model_dump(include={"name", "version", "route", "reason", "origin"})
            for member in environment.members
        ],
        "frameworks": [use.model_dump(include={"name", "uses_gpu", "reason"}) for use in environment.framework_uses],
        "as_of": environment.as_of or None,
        "hints": [hint.model_dump(mode="json") for hint in environment.hints],
        "warnings": list(warnings),
    }
    heading = f"Python {environment.python}, glibc {environment.glibc}"
    if environment.private_glibc:
        heading += f", and a private {environment.private_glibc}"
    lines = [heading]
    if environment.as_of:
        lines.append(f"As of {environment.as_of}, {environment.why_as_of}")
    if environment.project:
        data["project"] = environment.project.model_dump(mode="json", include={"source", "entries", "unplaced"})
        lines.append(f"For {', '.join(environment.project.entries) or 'no script'} of {environment.project.source}")
    lines += ["", *_package_lines(environment)]
    lines += [f"and conda-forge's {module}" for module in environment.conda_modules]
    if environment.framework_uses:
        lines.append("")
    for use in environment.framework_uses:
        lines.append(use.in_words())
    if environment.hints:
        lines += ["", "Learnt from the code and from failed attempts:"]
        lines += [f"  {hint.in_words()}" for hint in environment.hints]
    unsaid = [warning for warning in warnings if warning not in lines]
    if unsaid and not warnings_shown:
        lines += ["", "Warnings:"]
        lines += [f"  {warning}" for warning in unsaid]
    return Output(data, "\n".join(lines))


def check_lines(checks: "Sequence[CheckResult]") -> list[str]:
    lines = []
    for check in checks:
        lines.append(f"{check.status:<8} {check.name}")
        if check.message:
            lines.append(textwrap.indent(check.message, " " * 11))
    return lines


def _package_lines(environment: "Environment") -> list[str]:
    """List the packages, but for the wheels that nobody asked for and that there is nothing to say of."""
    shown = {}
    for member in environment.members:
        if member.is_requested or member.is_notable or member.route != "index":
            shown[f"{member.name} {member.version}"] = member
    width = max(map(len, shown), default=0)
    lines = []
    for release, member in shown.items():
        origin = f" From {member.origin}" if member.origin else ""
        lines.append(f"{release:<{width}}  {member.route:<10}  {member.reason}{origin}")
    others = len(environment.members) - len(shown)
    if others:
        lines.append(f"and {others} more {'wheel' if others == 1 else 'wheels'} that these require")
    return lines
