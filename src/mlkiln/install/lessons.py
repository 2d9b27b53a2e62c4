"""Turns what an installed environment shows into hints for the next attempt."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.distributions import Distribution, required_by
from mlkiln.base.errors import NoSolution, StepFailed
from mlkiln.base.requirements import name_and_version
from mlkiln.environment.era import NEVER_HELD_BACK
from mlkiln.frameworks.library import framework_of
from mlkiln.frameworks.model import Framework
from mlkiln.lock.environment import EnvironmentLock, LockedPackage
from mlkiln.plan.hints import Hint, InstructiveFailure

RELOCK = "Install the list once without --lock, and keep that installation's lock."
_RELEASED_TOGETHER = timedelta(days=30)


def real_name(wheel: Path, member: LockedPackage, lock: EnvironmentLock) -> Hint | None:
    """Return a hint if a source's wheel has another name than reading the source gave."""
    name, _ = name_and_version(wheel.name)
    if name == member.name:
        return None
    hint = Hint(kind="is-named", package=member.name, version=member.version, requirements=(name,))
    if lock.member(name):  # the plan has taken a namesake from the index
        raise InstructiveFailure(StepFailed(hint.in_words(), RELOCK), [hint])
    return hint


def require_all_requirements(lock: EnvironmentLock, installed: Mapping[str, Distribution]) -> None:
    """Hold the wheels that were built against the list and the other packages. A setup.py may work out its metadata."""
    unmet: dict[str, list[str]] = {}
    for user, requirement in _requirements_in(lock, installed):
        needed = lock.member(canonicalize_name(requirement.name))
        if needed and _meets(needed, requirement):
            continue
        if needed is None and framework_of(canonicalize_name(requirement.name)) in _frameworks_in(lock):
            continue  # its GPU build has taken its place
        if user and not user.is_wheel:
            requirement.marker = None
            unmet.setdefault(user.name, []).append(str(requirement))
        elif needed and not needed.is_wheel:
            raise NoSolution(
                f"{user.name if user else 'The list'} requires {requirement}, "
                f"but the source of {needed.name} turned out to be version {needed.version}.",
                "Take another source of it, or loosen that requirement.",
            )
    hints = []
    for member in lock.members:
        if member.name in unmet:
            requirements = tuple(dict.fromkeys(unmet[member.name]))
            hints.append(Hint(kind="runs-with", package=member.name, version=member.version, requirements=requirements))
    if hints:
        failure = StepFailed("\n".join(hint.in_words() for hint in hints), "Add that to the list.")
        raise InstructiveFailure(failure, [*lock.hints, *hints])


def _frameworks_in(lock: EnvironmentLock) -> list[Framework]:
    frameworks = [framework_of(member.name) for member in lock.members]
    return [framework for framework in frameworks if framework]


def _meets(member: LockedPackage, requirement: Requirement) -> bool:
    if requirement.url:
        return member.is_direct or member.artifact.kind != "pypi"
    return requirement.specifier.contains(member.version, prereleases=True)


def _requirements_in(
    lock: EnvironmentLock, installed: Mapping[str, Distribution]
) -> Iterator[tuple[LockedPackage | None, Requirement]]:
    """Yield each requirement in force, those of extras too, with the member that has it. None stands for the list."""
    pending: list[tuple[LockedPackage | None, Requirement]] = []
    for listed in lock.members:
        pending.append((None, Requirement(listed.name + listed.asked_as)))
    seen = set()
    while pending:
        user, requirement = pending.pop(0)
        yield user, requirement
        member = lock.member(canonicalize_name(requirement.name))
        if member and member.name in installed and (member.name, frozenset(requirement.extras)) not in seen:
            seen.add((member.name, frozenset(requirement.extras)))
            pending += [(member, own) for own in installed[member.name].requires(lock.python, requirement.extras)]


def older_dependencies(
    failing: LockedPackage, lock: EnvironmentLock, installed: Mapping[str, Distribution]
) -> Hint | None:
    """Propose the dependencies of its own time for a release that does not import, if some of them are newer.

    What another listed package or a framework needs stays as it is.
    """
    if not failing.uploaded:
        return None
    day = str(date.fromisoformat(failing.uploaded[:10]) + _RELEASED_TOGETHER)
    others = list(NEVER_HELD_BACK)
    for member in lock.members:
        if member.name != failing.name and (member.is_requested or framework_of(member.name)):
            others.append(member.name)
    own = required_by([failing.name], installed, lock.python) - required_by(others, installed, lock.python)
    own.discard(failing.name)
    if not any(member.uploaded > day for member in lock.members if member.name in own):
        return None
    names = tuple(sorted(own))
    return Hint(kind="released-by", package=failing.name, version=failing.version, requirements=names, day=day)
