"""Turns what an installed environment shows into hints for the next attempt."""

from collections.abc import Mapping
from datetime import date, timedelta

from packaging.utils import canonicalize_name

from mlkiln.base.distributions import Distribution, required_by
from mlkiln.frameworks.library import framework_of
from mlkiln.lock.environment import EnvironmentLock, LockedPackage
from mlkiln.plan.hints import Hint

_RELEASED_TOGETHER = timedelta(days=30)
_NEVER_HELD_BACK = ("certifi",)  # an old list of certificate authorities is a danger, and mends no import


def undeclared_requirements(lock: EnvironmentLock, installed: Mapping[str, Distribution]) -> list[Hint]:
    """Find the unmet requirements of the wheels that were built. A setup.py may work them out as it runs."""
    hints = []
    for member in lock.members:
        if member.is_wheel or member.name not in installed:
            continue
        unmet = []
        for requirement in installed[member.name].requires(lock.python):
            other = installed.get(canonicalize_name(requirement.name))
            if other is None or not requirement.specifier.contains(other.version, prereleases=True):
                unmet.append(str(requirement))
        if unmet:
            hints.append(Hint(kind="runs-with", package=member.name, version=member.version, requirements=tuple(unmet)))
    return hints


def older_dependencies(
    failing: LockedPackage, lock: EnvironmentLock, installed: Mapping[str, Distribution]
) -> Hint | None:
    """Propose the dependencies of its own time for a release that does not import, if some of them are newer.

    What another listed package or a framework needs stays as it is.
    """
    if not failing.uploaded:
        return None
    day = str(date.fromisoformat(failing.uploaded[:10]) + _RELEASED_TOGETHER)
    others = list(_NEVER_HELD_BACK)
    for member in lock.members:
        if member.name != failing.name and (member.is_requested or framework_of(member.name)):
            others.append(member.name)
    own = required_by([failing.name], installed, lock.python) - required_by(others, installed, lock.python)
    own.discard(failing.name)
    if not any(member.uploaded > day for member in lock.members if member.name in own):
        return None
    names = tuple(sorted(own))
    return Hint(kind="released-by", package=failing.name, version=failing.version, requirements=names, day=day)
