"""A version that has failed its checks. It is kept, for the user to try and for the next attempt to change."""

import textwrap
from pathlib import Path

from mlkiln.base.invocation import invocation
from mlkiln.install.prefix import FAILED, KeptFailure
from mlkiln.lock.environment import EnvironmentLock, LockedPackage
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


def members_to_exchange(old: EnvironmentLock, new: EnvironmentLock) -> tuple[list[str], list[LockedPackage]] | None:
    """Return the members to remove and those to install, or None if more than plain packages differ."""
    if _foundation(old) != _foundation(new):
        return None
    before = {member.name: member for member in old.members}
    after = {member.name: member for member in new.members}
    same = {name for name in before.keys() & after.keys() if _content(before[name]) == _content(after[name])}
    gone = [member for name, member in before.items() if name not in same]
    added = [member for name, member in after.items() if name not in same]
    # What is compiled, or lent to others, is tied to the releases that it was installed with.
    tied = {*new.libraries, *(name for runtime in new.runtimes.values() for name in runtime.members)}
    tied.update(use.member for use in (*old.frameworks, *new.frameworks))
    if any(member.build or member.is_direct or member.name in tied for member in (*gone, *added)):
        return None
    if new.conda_modules and (gone or added):
        return None
    return [member.name for member in gone], added


def _foundation(lock: EnvironmentLock) -> list[object]:
    roles = {role: files for role, files in lock.packages.items() if role != "build"}
    return [lock.python, lock.private_glibc, roles, lock.libraries, lock.runtimes]


def _content(member: LockedPackage) -> tuple[object, ...]:
    return member.artifact.sha256, member.build.tree_key if member.build else None
