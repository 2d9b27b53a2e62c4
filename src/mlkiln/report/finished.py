"""Reads a build's output folder."""

from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput, Unavailable
from mlkiln.base.files import copy_file, file_digest, link_or_copy, remove
from mlkiln.lock.model import LOCK, Lock
from mlkiln.lock.replay import read_lock
from mlkiln.report.folders import confirm_folder
from mlkiln.report.manifest import MANIFEST, REQUIRED, Manifest, read_manifest
from mlkiln.report.previous_build import make_way, own_folder, retire_previous


@dataclass(frozen=True)
class FinishedBuild:
    out: Path
    manifest: Manifest
    lock: Lock

    @classmethod
    def read(cls, out: Path | None) -> "FinishedBuild":
        if out is None:
            raise BadInput("No build was given.", "Pass --build DIR, the folder that `build` wrote: dist/RECIPE.")
        return cls(out.resolve(), read_manifest(out), read_lock(out / LOCK))

    def good_wheel(self) -> Artifact:
        return self.wheel(is_wanted=self.manifest.is_good)

    def prefix(self) -> Path | None:
        """Return the folder with headers and libraries for C++ users, if the build has one."""
        if not self.manifest.folders:
            return None
        return confirm_folder(self.out / self.manifest.folders[0])

    def wheel(self, *, is_wanted: bool = True) -> Artifact:
        entry = self.manifest.wheel
        if entry is None or not is_wanted:
            raise BadInput(
                f"{self.out} holds no verified wheel: the status of its build is {self.manifest.status}.",
                "Run the build to its end; report.html there says where it stopped.",
            )
        wheel = self.out / entry.file
        if not (wheel.is_file() and file_digest(wheel) == entry.sha256):
            raise Unavailable(f"{wheel} is missing, or is not the file that was verified.", "Run the build again.")
        return Artifact(kind="local", file=wheel.name, sha256=entry.sha256, path=wheel)

    def required(self) -> "FinishedBuild | None":
        """Return the build that this one was built against, if its recipe requires one."""
        if self.lock.required is None:
            return None
        folder = self.out / REQUIRED
        build = None
        if (folder / MANIFEST).exists():
            build = FinishedBuild.read(folder)
        if build is None or build.lock.digest != self.lock.required.digest:
            raise Unavailable(
                f"{folder} does not hold the {self.lock.required.plan.recipe} that {self.out} was built against.",
                "Run the build again.",
            )
        return build

    def wheels(self) -> tuple[Artifact, ...]:
        """Return the wheels that the build requires, and then its own."""
        return (*self.required_wheels(), self.good_wheel())

    def required_wheels(self) -> tuple[Artifact, ...]:
        required = self.required()
        if required is None:
            return ()
        return required.wheels()

    def copy_to(self, folder: Path) -> tuple[Artifact, ...]:
        """Copy only what `read` and `wheels` need. Return what `wheels` would there, without hashing them again."""
        if own_folder(folder).resolve() == self.out:
            return self.wheels()
        wheel = self.good_wheel()
        make_way(folder, self.manifest)
        copy = folder / wheel.file
        remove(copy)
        link_or_copy(wheel.local_path, copy)  # a published wheel is replaced, never written to
        for name in (LOCK, MANIFEST):
            copy_file(self.out / name, folder / name)
        retire_previous(folder, self.manifest)
        required = self.required()
        required_wheels = required.copy_to(folder / REQUIRED) if required else ()
        return (*required_wheels, wheel.model_copy(update={"path": copy.resolve()}))
