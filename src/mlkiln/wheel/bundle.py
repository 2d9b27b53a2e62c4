"""Copies every library that a wheel links or opens into it, except those of glibc and the driver.

auditwheel does much of this, but it leaves libstdc++ to the target, renames NVIDIA's libraries, which open
each other by name, and does not know what they open.
"""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from mlkiln import process
from mlkiln.binary.elf import Binary, is_elf, is_of_driver, is_of_glibc, read_binary
from mlkiln.errors import StepFailed
from mlkiln.files import copy_file, file_digest, walk
from mlkiln.versions import at_least
from mlkiln.wheel.cxx_runtime import LIBSTDCXX, use_private_runtime

_OPENED_AT_RUN_TIME = {"libnvrtc.so*": "libnvrtc-builtins.so*", "libcudnn.so*": "libcudnn_*.so*"}

# A process must have one unwinder, and glibc opens it by this name; so it keeps its name, and the system's
# is used if that was loaded first. Only a library that needs more than CentOS 7's gets a renamed copy.
_LIBGCC = "libgcc_s.so.1"
_RENAMED_LIBGCC = f"{_LIBGCC} (renamed)"
_OLDEST_LIBGCC = "4.8.0"


def original_name(bundled: str) -> str:
    return re.sub(r"-[0-9a-f]{8}(?=\.so)", "", bundled)


@dataclass
class Bundler:
    stage: Path
    libs: Path
    nvidia_folders: list[Path]
    other_folders: list[Path]
    env: dict[str, str]
    # A wheel shares its process with other packages' copies, so its own are renamed. A C++ program must
    # instead use one libstdc++ together with the library, so in a prefix every name stays.
    private: bool = True
    beside: Sequence[str] = ()  # libraries of required wheels, by their installed paths; they are linked, not copied
    _places: dict[str, Path] = field(default_factory=dict, init=False)  # by the name that is linked against
    _pending: list[Path] = field(default_factory=list, init=False)

    def bundle(self, opens: Iterable[str]) -> None:
        for path in (self.stage / name for name in self.beside):
            name = original_name(path.name)
            self._places[_RENAMED_LIBGCC if name == _LIBGCC != path.name else name] = path
        own = [path for path in walk(self.stage) if is_elf(path)]
        for path in own:
            self._run("strip", "--strip-debug", path)
            self._places[read_binary(path).soname or path.name] = path
        self._places |= {path.name: path for path in own}
        self._pending += own
        for pattern in opens:
            if not self._add_matching(pattern):
                raise StepFailed(f"The toolchain has no library like {pattern}, which `wheel.opens` names.")
        while self._pending:
            self._relink(self._pending.pop(0))

    def _relink(self, path: Path) -> None:
        binary = read_binary(path)
        edits: list[str] = []
        folders = [path.parent, self.libs]
        for name in binary.needed:
            if name.startswith("libpython3"):
                edits += ["--remove-needed", name]  # the interpreter has these symbols, and may have no such library
            elif not (is_of_glibc(name) or is_of_driver(name)):
                place = self._place_of(name, path, binary)
                folders.append(place.parent)
                edits += ["--replace-needed", name, place.name] if place.name != name else []
        if self.private and LIBSTDCXX in binary.needed:
            use_private_runtime(path, is_the_runtime=False)
        if edits:
            self._run("patchelf", *edits, path)
        rpath = list(dict.fromkeys(f"$ORIGIN/{os.path.relpath(f, path.parent)}".removesuffix("/.") for f in folders))
        if binary.needed and rpath != binary.rpath:
            # RPATH rather than RUNPATH, so that another CUDA on the user's LD_LIBRARY_PATH does not win.
            self._run("patchelf", "--force-rpath", "--set-rpath", ":".join(rpath), path)

    def _place_of(self, name: str, user: Path, binary: Binary) -> Path:
        needs_new_libgcc = name == _LIBGCC and not at_least(_OLDEST_LIBGCC, binary.newest_need("GCC") or "0")
        key = _RENAMED_LIBGCC if needs_new_libgcc and self.private else name
        if key not in self._places:
            folder = next((f for f in (*self.nvidia_folders, *self.other_folders) if (f / name).exists()), None)
            if folder is None:
                raise StepFailed(
                    f"{user.relative_to(self.stage)} needs {name}, which is in neither the wheel nor the toolchain.",
                    "Add the package that has it to the recipe's `needs`.",
                )
            keeps_name = folder in self.nvidia_folders or key == _LIBGCC or not self.private
            self._add(key, folder / name, keeps_name=keeps_name)
        return self._places[key]

    def _add_matching(self, pattern: str) -> bool:
        """Libraries that are opened by name keep it."""
        folders = (*self.nvidia_folders, *self.other_folders)
        matches = [path for folder in folders for path in sorted(folder.glob(pattern)) if is_elf(path)]
        for path in matches:
            name = read_binary(path).soname or path.name
            if name not in self._places:
                self._add(name, path, keeps_name=True)
        return bool(matches)

    def _add(self, key: str, origin: Path, *, keeps_name: bool) -> None:
        stem, _, suffix = origin.name.partition(".so")
        place = self.libs / (key if keeps_name else f"{stem}-{file_digest(origin)[:8]}.so{suffix}")
        copy_file(origin, place)
        self._places[key] = place
        self._pending.append(place)
        if origin.parent not in self.nvidia_folders:
            self._run("strip", "--strip-unneeded", place)
        if self.private and key == LIBSTDCXX:
            use_private_runtime(place, is_the_runtime=True)
        if not keeps_name:
            self._run("patchelf", "--set-soname", place.name, place)
        for opener, opened in _OPENED_AT_RUN_TIME.items():
            if fnmatch(key, opener):
                self._add_matching(opened)

    def _run(self, *argv: str | Path) -> None:
        answer = process.capture(argv, env=self.env)
        if answer.status:
            raise StepFailed(
                f"{argv[0]} failed on {argv[-1]}: {answer.output}", "Check the free space and quota there."
            )
