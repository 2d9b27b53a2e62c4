"""Copies every library that a wheel links or opens into it, except those of glibc and the driver.

auditwheel does much of this, but it leaves libstdc++ to the target, renames NVIDIA's libraries, which open
each other by name, and does not know what they open.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.errors import StepFailed
from mlkiln.base.files import copy_file, file_digest, link, walk
from mlkiln.base.versions import at_least
from mlkiln.binary.contents import search_path
from mlkiln.binary.elf import Binary, is_elf, is_of_driver, is_of_glibc, is_of_nvidia, read_binary
from mlkiln.binary.opened import opened_by_name, stem
from mlkiln.building.system_runtime import LIBGCC, LIBSTDCXX, OLDEST_LIBGCC
from mlkiln.building.wheel.cxx_runtime import use_private_runtime
from mlkiln.building.wheel.metadata import installed_path

# A process must have one unwinder, and glibc opens it by this name; so it keeps its name, and the system's
# is used if that was loaded first. Only a library that needs more than CentOS 7's gets a renamed copy.
_RENAMED_LIBGCC = f"{LIBGCC} (renamed)"


def original_name(bundled: str) -> str:
    return re.sub(r"-[0-9a-f]{8}(?=\.so)", "", bundled)


def _grouped_by_library(binaries: list[Path], origins: Mapping[Path, Path]) -> list[list[Path]]:
    """libv.so, libv.so.1 and libv.so.1.2.0 were links to one file. The one that is named as its soname comes first."""
    groups: dict[object, list[Path]] = {}
    for path in binaries:
        is_library = ".so" in path.name
        groups.setdefault((origins.get(path, path).parent, file_digest(path)) if is_library else path, []).append(path)
    for group in (group for group in groups.values() if len(group) > 1):
        soname = read_binary(group[0]).soname
        group.sort(key=lambda path: path.name != soname)
    return list(groups.values())


@dataclass
class Bundler:
    stage: Path
    libs: Path
    nvidia_folders: list[Path]
    other_folders: list[Path]
    env: dict[str, str]
    python: str
    # A wheel shares its process with other packages' copies, so its own are renamed. A C++ program must
    # instead use one libstdc++ together with the library, so in a prefix every name stays.
    private: bool = True
    beside: Mapping[str, Path] = field(default_factory=dict)  # required wheels' libraries, by their installed paths
    from_system: Sequence[str] = ()  # like those, they are linked and not copied
    copied: dict[Path, Path] = field(default_factory=dict, init=False)  # what was bundled, and from where
    _own: dict[str, set[Path]] = field(default_factory=dict, init=False)  # by soname and by file name
    _places: dict[str, Path] = field(default_factory=dict, init=False)  # the rest, by the name that is linked against
    _pending: list[Path] = field(default_factory=list, init=False)

    def bundle(self, opens: Iterable[str], origins: Mapping[Path, Path]) -> None:
        """`origins` tells which files of the stage were links to the same one."""
        for path in (self.stage / name for name in self.beside):
            name = original_name(path.name)
            self._places[_RENAMED_LIBGCC if name == LIBGCC != path.name else name] = path
        for path, *others in _grouped_by_library([path for path in walk(self.stage) if is_elf(path)], origins):
            self._run("strip", "--strip-debug", path)
            self._pending.append(path)
            for name in {read_binary(path).soname or path.name, path.name, *(other.name for other in others)}:
                self._own.setdefault(name, set()).add(path)
                self._places[name] = path
            for other in others:
                self._make_alias(other, path)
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
            elif not (is_of_glibc(name) or is_of_driver(name) or name in self.from_system):
                place = self._place_of(name, path, binary)
                # A namesake beside the user must not come first.
                folders.insert(0 if len(self._own.get(name, ())) > 1 else len(folders), place.parent)
                edits += ["--replace-needed", name, place.name] if place.name != name else []
        if is_of_nvidia(path.name):
            folders += [place.parent for name in opened_by_name(path, binary) for place in self._add_opened(name)]
        if self.private and LIBSTDCXX in binary.needed and LIBSTDCXX not in self.from_system:
            use_private_runtime(path, is_the_runtime=False)
        if edits:
            self._run("patchelf", *edits, path)
        if binary.needed and (rpath := self._rpath(path, folders)) != binary.rpath:
            # RPATH rather than RUNPATH, so that another CUDA on the user's LD_LIBRARY_PATH does not win.
            self._run("patchelf", "--force-rpath", "--set-rpath", ":".join(rpath), path)

    def _rpath(self, user: Path, folders: list[Path]) -> list[str]:
        here, *others = (installed_path(each.relative_to(self.stage), self.python) for each in (user.parent, *folders))
        return list(dict.fromkeys(f"$ORIGIN/{os.path.relpath(each, here)}".removesuffix("/.") for each in others))

    def _nearest_own(self, name: str, user: Path, binary: Binary) -> Path:
        """Of several libraries of one name: that on the user's own RPATH, or else the nearest among the folders."""
        for folder in search_path(str(user), binary):
            if (place := Path(os.path.normpath(folder), name)) in self._own[name]:
                return place

        def nearness(place: Path) -> tuple[int, bool]:
            return len(Path(os.path.commonpath([place, user])).parts), place.parent == user.parent

        best, second, *_ = sorted(self._own[name], key=lambda place: (nearness(place), place), reverse=True)
        if nearness(best) == nearness(second):
            user, best, second = (path.relative_to(self.stage) for path in (user, best, second))
            raise StepFailed(
                f"{user} needs {name}, and both {second} and {best} have that name.",
                "Give them different names, or leave one out of the recipe's `wheel.files`.",
            )
        return best

    def _place_of(self, name: str, user: Path, binary: Binary) -> Path:
        if len(self._own.get(name, ())) > 1:
            return self._nearest_own(name, user, binary)
        needs_new_libgcc = name == LIBGCC and not at_least(OLDEST_LIBGCC, binary.newest_need("GCC") or "0")
        key = _RENAMED_LIBGCC if needs_new_libgcc and self.private else name
        if self._is_too_old(key, binary.needs_versions.get(name, set())):
            del self._places[key]
        if key not in self._places:
            folder = next((f for f in (*self.nvidia_folders, *self.other_folders) if (f / name).exists()), None)
            if folder is None:
                raise StepFailed(
                    f"{user.relative_to(self.stage)} needs {name}, which is in neither the wheel nor the toolchain.",
                    "Add the package that has it to the recipe's `needs`.",
                )
            keeps_name = self._is_nvidias(folder / name) or key == LIBGCC or not self.private
            self._add(key, folder / name, keeps_name=keeps_name)
        return self._places[key]

    def _is_too_old(self, name: str, versions: set[str]) -> bool:
        """An official PyTorch's OpenMP runtime is its old compiler's."""
        place = self._places.get(name) if name.startswith("libgomp") else None
        beside = place and self.beside.get(str(place.relative_to(self.stage)))
        return bool(beside and versions - read_binary(beside).defines_versions)

    def _is_nvidias(self, origin: Path) -> bool:
        return origin.parent in self.nvidia_folders or is_of_nvidia(origin.name)

    def _add_matching(self, pattern: str) -> list[Path]:
        """Libraries that are opened by name keep it."""
        folders = (*self.nvidia_folders, *self.other_folders)
        matches = (
            path for folder in folders for path in sorted(folder.glob(pattern)) if path.exists() and is_elf(path)
        )
        places = []
        for path in matches:
            name = read_binary(path).soname or path.name
            if name not in self._places:
                self._add(name, path, keeps_name=True)
            places.append(self._places[name])
        return places

    def _add_opened(self, name: str) -> list[Path]:
        """What the toolchain lacks is left out: NVIDIA's libraries also look for plug-ins and optional helpers."""
        if name in self._places:
            return [self._places[name]]
        is_unversioned = name == f"{stem(name)}.so"
        if is_of_driver(name):
            # cuDNN 8.4 aborts without this name, which not every driver's package has. In a prefix, ld would find it.
            if is_unversioned and self.private:
                self._add_alias(name, Path(f"{name}.1"))
            return []
        places = self._add_matching(f"{name}*")
        places = places or [place for key, place in self._places.items() if key.startswith(f"{name}.")]
        if places and is_unversioned and name not in self._places:
            self._add_alias(name, places[0])
        return places

    def _add_alias(self, name: str, library: Path) -> None:
        self._places[name] = self.libs / name
        self._make_alias(self.libs / name, library)

    def _make_alias(self, alias: Path, library: Path) -> None:
        """A wheel cannot hold a link, and a copy would be loaded twice. An empty library that needs it serves."""
        if not self.private:
            link(alias, os.path.relpath(library, alias.parent))
            return
        alias.parent.mkdir(exist_ok=True)
        self._run("gcc", "-shared", "-nostdlib", "-s", "-xc", os.devnull, "-Wl,-z,noexecstack", "-o", alias)
        (where,) = self._rpath(alias, [library.parent]) if library.is_absolute() else ["$ORIGIN"]
        self._run("patchelf", "--force-rpath", "--set-rpath", where, alias)
        # By its path if it has the alias's own name, which the loader would take for the alias.
        self._run(
            "patchelf", "--add-needed", f"{where}/{alias.name}" if alias.name == library.name else library.name, alias
        )
        if alias.name != library.name:
            self._run("patchelf", "--set-soname", alias.name, alias)

    def _add(self, key: str, origin: Path, *, keeps_name: bool) -> None:
        place = self.libs / (key if keeps_name else origin.name.replace(".so", f"-{file_digest(origin)[:8]}.so", 1))
        copy_file(origin, place)
        self._places[key], self.copied[place] = place, origin
        self._pending.append(place)
        if not self._is_nvidias(origin):
            self._run("strip", "--strip-unneeded", place)
        if self.private and key == LIBSTDCXX:
            use_private_runtime(place, is_the_runtime=True)
        if not keeps_name:
            self._run("patchelf", "--set-soname", place.name, place)

    def _run(self, *argv: str | Path) -> None:
        answer = process.capture(argv, env=self.env)
        if answer.status:
            raise StepFailed(
                f"{argv[0]} failed on {argv[-1]}: {answer.output}", "Check the free space and quota there."
            )
