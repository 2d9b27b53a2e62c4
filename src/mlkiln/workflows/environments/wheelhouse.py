"""Wheels that were built from source, kept for the next environment. A lab can share the folder."""

import logging
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.errors import MlkilnError
from mlkiln.base.files import copy_file, file_digest, remove, value_digest, write_text
from mlkiln.lock.environment import Member
from mlkiln.lock.model import LOCK, Lock
from mlkiln.lock.replay import read_lock
from mlkiln.machine.model import Target
from mlkiln.machine.verdict import judge
from mlkiln.plan.model import Plan

log = logging.getLogger(__name__)

_CHECKSUM = "wheel.sha256"


@dataclass(frozen=True)
class Wheelhouse:
    """A folder for each wheel, which is whole or absent."""

    folder: Path

    def find(self, member: Member, plan: Plan | None, target: Target, python: str) -> Path | None:
        """`plan` is what would be built, for one that is compiled."""
        for entry in sorted(self.folder.glob(f"{self._stem(member, python)}-*")):
            with suppress(MlkilnError, OSError, StopIteration):
                wheel = next(entry.glob("*.whl"))
                fits = plan is None or _serves(read_lock(entry / LOCK).plan, plan, target)
                if fits and file_digest(wheel) == (entry / _CHECKSUM).read_text():
                    return wheel
        return None

    def keep(self, member: Member, wheel: Path, lock: Lock | None, python: str) -> None:
        digest = file_digest(wheel)
        entry = self.folder / f"{self._stem(member, python)}-{digest[:12]}"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder, prefix=".") as scratch:
                draft = Path(scratch, "entry")
                copy_file(wheel, draft / wheel.name)
                write_text(draft / _CHECKSUM, digest)
                if lock:
                    write_text(draft / LOCK, lock.text())
                shared = self.folder.stat().st_mode & 0o2777
                for path in draft.iterdir():
                    path.chmod(shared & 0o644)
                draft.chmod(shared)
                remove(entry)  # it is damaged, or it would have been found
                draft.rename(entry)
        except OSError as error:
            log.warning("Cannot keep %s in %s: %s.", wheel.name, self.folder, error.strerror)

    def _stem(self, member: Member, python: str) -> str:
        return f"{member.name}-{value_digest([member.artifact.digest, member.subfolder, python])[:12]}"


def _serves(built: Plan, wanted: Plan, target: Target) -> bool:
    def torch(plan: Plan) -> object:
        return plan.torch and (plan.torch.version, plan.torch.origin.file)

    def features(plan: Plan) -> set[str]:
        return {name for name, is_on in plan.choice.features.items() if is_on}

    # A fact that the target leaves open is taken to be no better than the plan's.
    facts = {"glibc": wanted.choice.glibc, "driver": target.driver or wanted.choice.min_driver, "python": None}
    verdict = judge(built.choice.demands, target.model_copy(update=facts | {"cpu": wanted.choice.cpu}))
    runs = not any(problem.cause != "built-without-cuda" for problem in verdict.problems)
    return runs and torch(built) == torch(wanted) and features(built) == features(wanted)
