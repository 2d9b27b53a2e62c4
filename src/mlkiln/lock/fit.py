"""The one rule for whether a lock fits a machine. Locks of builds and of environments both ask here."""

from pathlib import Path

from mlkiln.base.errors import NoSolution
from mlkiln.base.versions import at_least
from mlkiln.catalog.model import load_catalog
from mlkiln.machine.needs import Demands
from mlkiln.machine.system import glibc_version
from mlkiln.machine.target import describe_target
from mlkiln.machine.verdict import judge
from mlkiln.options import TargetOptions

# The problems that each flag's value can be to blame for.
_CAUSES_BY_FLAG = {
    "arch": {"no-kernel-image", "ptx-too-new"},
    "driver": {"driver-too-old", "ptx-too-new"},
    "glibc": {"glibc-too-old"},
    "cpu": {"illegal-instruction"},
    "python": {"python-mismatch"},
}


def clashing_target_flags(demands: Demands, options: TargetOptions) -> list[str]:
    """List the flags that describe a machine on which the locked result does not run.

    Flags for any machine on which it does run are fine, so that a script can repeat them.
    """
    given = [name for name in _CAUSES_BY_FLAG if getattr(options, name)]
    if options.target or options.partition:
        given = list(_CAUSES_BY_FLAG)
    if not given:
        return []
    verdict = judge(demands, describe_target(options, load_catalog()))
    causes = {problem.cause for problem in verdict.problems if problem.fatal}
    return [f"--{name}" for name in given if causes & _CAUSES_BY_FLAG[name]]


def require_glibc_here(needed: str, what: Path) -> None:
    """Refuse a lock or a build whose programs cannot start on this machine."""
    glibc = glibc_version()
    if glibc and not at_least(glibc, needed):
        raise NoSolution(
            f"{what} needs glibc {needed}, and this machine has {glibc}.", f"Make it again with --glibc {glibc}."
        )
