"""A version that has failed its checks. It is kept, for the user to try and for the next attempt to change."""

import textwrap
from pathlib import Path

from mlkiln.base.invocation import invocation
from mlkiln.install.prefix import FAILED, KeptFailure
from mlkiln.lock.environment import EnvironmentLock
from mlkiln.verify.environment import EnvironmentChecks


class FailedChecks(KeptFailure):
    def __init__(self, checks: EnvironmentChecks, lock: EnvironmentLock, root: Path) -> None:
        self.checks = checks
        self.lock = lock
        self.root = root
        lines = ["The environment failed these checks, and was not put in use:"]
        for check in checks.failed:
            lines += [f"  {check.name}:", textwrap.indent(check.message, "    ")]
        kept = root.parents[1] / FAILED
        fix = "Add what is missing to the list, or pin the release that works."
        if lock.project:
            fix = (
                "Give what is missing, or the release that works, with --add. --entry names the scripts that you need."
            )
        super().__init__(
            "\n".join(lines),
            f"{fix} `{invocation('explain')}` reads such errors.",
            f"The environment is kept. To try it: . {kept / 'activate'}",
            details={"checks": [check.model_dump() for check in checks.results], "kept": str(kept)},
        )
