"""Keeps wheels that were built from source, for the next environment. A lab can share the folder."""

import logging
import tempfile
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from mlkiln.base.errors import MlkilnError
from mlkiln.base.files import copy_file, file_digest, remove, value_digest, write_text
from mlkiln.base.requirements import name_and_version
from mlkiln.lock.environment import LockedPackage
from mlkiln.lock.model import LOCK
from mlkiln.lock.replay import read_lock
from mlkiln.machine.model import Target
from mlkiln.machine.verdict import judge
from mlkiln.plan.model import Plan

log = logging.getLogger(__name__)

_CHECKSUM = "wheel.sha256"


@dataclass(frozen=True)
class Wheelhouse:
    """It has a folder for each wheel, which is whole or absent."""

    folder: Path

    def find(self, member: LockedPackage, plan: Plan | None, target: Target, python: str) -> Path | None:
        """Return a wheel of the member's source. For a compiled one, `plan` is what would be built otherwise."""
        for wheel in sorted(self.folder.glob(f"{_stem(member, python)}-*/*.whl")):
            entry = wheel.parent
            try:
                fits = plan is None or _serves(read_lock(entry / LOCK).plan, plan, target)
                if fits and _is_of_the_release(wheel, member) and file_digest(wheel) == (entry / _CHECKSUM).read_text():
                    return wheel
            except (MlkilnError, OSError):
                continue  # a damaged entry is replaced by the next build
        return None

    def keep(self, member: LockedPackage, wheel: Path, python: str) -> None:
        try:
            self._add(member, wheel, python)
        except OSError as error:
            log.warning("Cannot keep %s in %s: %s.", wheel.name, self.folder, error.strerror)

    def _add(self, member: LockedPackage, wheel: Path, python: str) -> None:
        digest = file_digest(wheel)
        entry = self.folder / f"{_stem(member, python)}-{digest[:12]}"
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".") as scratch:
            draft = Path(scratch, "entry")
            copy_file(wheel, draft / wheel.name)
            write_text(draft / _CHECKSUM, digest)
            if member.build:
                write_text(draft / LOCK, member.build.text())
            mode = self.folder.stat().st_mode & 0o2777  # whoever shares the folder shares its wheels
            for path in draft.iterdir():
                path.chmod(mode & 0o644)
            draft.chmod(mode)
            remove(entry)  # it is damaged, or it would have been found
            draft.rename(entry)


def _stem(member: LockedPackage, python: str) -> str:
    return f"{member.name}-{value_digest([member.artifact.digest, member.subfolder, python])[:12]}"


def _is_of_the_release(wheel: Path, member: LockedPackage) -> bool:
    """Tell whether the version is right. One from git's tags can change while the source stays the same."""
    _, version = name_and_version(wheel.name)
    return member.version == "0" or Version(version).release == Version(member.version).release


def _serves(built: Plan, wanted: Plan, target: Target) -> bool:
    """Tell whether a wheel that was built by one plan can stand in for that of another."""
    if _dependency_of(built) != _dependency_of(wanted) or _features_of(built) != _features_of(wanted):
        return False
    # A fact that the target leaves open is taken to be no better than the plan's.
    facts = {
        "glibc": wanted.choice.glibc,
        "driver": target.driver or wanted.choice.min_driver,
        "cpu": wanted.choice.cpu,
        "python": None,
    }
    verdict = judge(built.choice.demands, target.model_copy(update=facts))
    return all(problem.cause == "built-without-cuda" for problem in verdict.problems)


def _dependency_of(plan: Plan) -> tuple[str, str] | None:
    if plan.prebuilt is None:
        return None
    return plan.prebuilt.version, plan.prebuilt.given_wheel.file


def _features_of(plan: Plan) -> set[str]:
    return {name for name, is_on in plan.choice.features.items() if is_on}
