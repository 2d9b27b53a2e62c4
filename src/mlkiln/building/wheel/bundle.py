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
    """Return a library's name without the digest that bundling adds: libz-1a2b3c4d.so.1 gives libz.so.1."""
    return re.sub(r"-[0-9a-f]{8}(?=\.so)", "", bundled)


def _grouped_by_library(binaries: list[Path], origins: Mapping[Path, Path]) -> list[list[Path]]:
    """Group the copies of each library, with the one that is named as its soname first.

    libv.so, libv.so.1 and libv.so.1.2.0 were links to one file before they were staged.
    """
    groups: dict[object, list[Path]] = {}
    for path in binaries:
        key: object = path
        if ".so" in path.name:
            key = (origins.get(path, path).parent, file_digest(path))
        groups.setdefault(key, []).append(path)
    for group in groups.values():
        if len(group) > 1:
            soname = read_binary(group[0]).soname
            group.sort(key=lambda path: path.name != soname)
    return list(groups.values())


@dataclass
class Bundler:
    """Copies the libraries that the binaries in `stage` need into `libs`, and points each binary to them."""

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
    _pending: list[Path] = field(default_factory=list, init=False)  # binaries that are still to be relinked

    def bundle(self, opens: Iterable[str], origins: Mapping[Path, Path]) -> None:
        """Bundle what the stage's binaries need, and the libraries that match the patterns in `opens`.

        `origins` tells which files of the stage were links to the same one.
        """
        for installed in self.beside:
            self._register_required(self.stage / installed)
        binaries = [path for path in walk(self.stage) if is_elf(path)]
        for path, *copies in _grouped_by_library(binaries, origins):
            self._register_own(path, copies)
        for pattern in opens:
            if not self._add_matching(pattern):
                raise StepFailed(f"The toolchain has no library like {pattern}, which `wheel.opens` names.")
        while self._pending:
            self._relink(self._pending.pop(0))

    def _register_required(self, path: Path) -> None:
        """Note where a library of a required wheel will be."""
        name = original_name(path.name)
        if name == LIBGCC and path.name != LIBGCC:
            name = _RENAMED_LIBGCC
        self._places[name] = path
        self._places[path.name] = path  # what links against the installed file asks for its private name

    def _register_own(self, path: Path, copies: list[Path]) -> None:
        """Note a binary that the build made under all its names, and replace its copies by aliases."""
        self._run("strip", "--strip-debug", path)
        self._pending.append(path)
        names = {read_binary(path).soname or path.name, path.name}
        names.update(copy.name for copy in copies)
        for name in names:
            self._own.setdefault(name, set()).add(path)
            self._places[name] = path
        for copy in copies:
            self._make_alias(copy, path)

    def _relink(self, path: Path) -> None:
        """Bundle what one binary needs, and rewrite its needed names and its RPATH to match."""
        binary = read_binary(path)
        edits: list[str] = []
        folders = [path.parent, self.libs]
        for name in binary.needed:
            if name.startswith("libpython3"):
                edits += ["--remove-needed", name]  # the interpreter has these symbols, and may have no such library
                continue
            if is_of_glibc(name) or is_of_driver(name) or name in self.from_system:
                continue
            place = self._place_of(name, path, binary)
            if self._is_ambiguous(name):
                folders.insert(0, place.parent)  # or a library of the same name beside the binary would come first
            else:
                folders.append(place.parent)
            if place.name != name:
                edits += ["--replace-needed", name, place.name]
        if is_of_nvidia(path.name):
            for name in opened_by_name(path, binary):
                folders += [place.parent for place in self._add_opened(name)]
        if self.private and LIBSTDCXX in binary.needed and LIBSTDCXX not in self.from_system:
            use_private_runtime(path, is_the_runtime=False)
        if edits:
            self._run("patchelf", *edits, path)
        if binary.needed:
            rpath = self._rpath(path, folders)
            if rpath != binary.rpath:
                # RPATH rather than RUNPATH, so that another CUDA on the user's LD_LIBRARY_PATH does not win.
                self._run("patchelf", "--force-rpath", "--set-rpath", ":".join(rpath), path)

    def _is_ambiguous(self, name: str) -> bool:
        """Tell whether the build made several libraries of this name."""
        return len(self._own.get(name, ())) > 1

    def _rpath(self, dependent: Path, folders: list[Path]) -> list[str]:
        """Return the RPATH entries that lead from a binary to these folders, once the wheel is installed."""
        here = installed_path(dependent.parent.relative_to(self.stage), self.python)
        entries = []
        for folder in folders:
            there = installed_path(folder.relative_to(self.stage), self.python)
            entry = f"$ORIGIN/{os.path.relpath(there, here)}".removesuffix("/.")
            if entry not in entries:
                entries.append(entry)
        return entries

    def _nearest_own(self, name: str, dependent: Path, binary: Binary) -> Path:
        """Choose among libraries of one name: that on the dependent's RPATH, or else that in the nearest folder."""
        for folder in search_path(str(dependent), binary):
            place = Path(os.path.normpath(folder), name)
            if place in self._own[name]:
                return place

        def nearness(place: Path) -> tuple[int, bool]:
            common_folders = Path(os.path.commonpath([place, dependent])).parts
            return len(common_folders), place.parent == dependent.parent

        best, second, *_ = sorted(self._own[name], key=lambda place: (nearness(place), place), reverse=True)
        if nearness(best) == nearness(second):
            raise StepFailed(
                f"{dependent.relative_to(self.stage)} needs {name}, "
                f"and both {second.relative_to(self.stage)} and {best.relative_to(self.stage)} have that name.",
                "Give them different names, or leave one out of the recipe's `wheel.files`.",
            )
        return best

    def _place_of(self, name: str, dependent: Path, binary: Binary) -> Path:
        """Return where a library that `dependent` links will be, and bundle it if it is not there yet."""
        if self._is_ambiguous(name):
            return self._nearest_own(name, dependent, binary)
        needs_new_libgcc = name == LIBGCC and not at_least(OLDEST_LIBGCC, binary.newest_need("GCC") or "0")
        key = _RENAMED_LIBGCC if needs_new_libgcc and self.private else name
        if self._is_too_old(key, binary.needs_versions.get(name, set())):
            del self._places[key]
        if key not in self._places:
            origin = self._find_in_toolchain(name, dependent)
            keeps_name = self._is_nvidias(origin) or key == LIBGCC or not self.private
            self._add(key, origin, keeps_name=keeps_name)
        return self._places[key]

    def _find_in_toolchain(self, name: str, dependent: Path) -> Path:
        for folder in (*self.nvidia_folders, *self.other_folders):
            if (folder / name).exists():
                return folder / name
        raise StepFailed(
            f"{dependent.relative_to(self.stage)} needs {name}, which is in neither the wheel nor the toolchain.",
            "Add the package that has it to the recipe's `needs`.",
        )

    def _is_too_old(self, name: str, versions: set[str]) -> bool:
        """Tell whether this is a required wheel's OpenMP runtime, and lacks one of these symbol versions.

        An official PyTorch's OpenMP runtime is its old compiler's.
        """
        if not name.startswith("libgomp") or name not in self._places:
            return False
        installed = self.beside.get(str(self._places[name].relative_to(self.stage)))
        if installed is None:
            return False
        return bool(versions - read_binary(installed).defines_versions)

    def _is_nvidias(self, origin: Path) -> bool:
        return origin.parent in self.nvidia_folders or is_of_nvidia(origin.name)

    def _add_matching(self, pattern: str) -> list[Path]:
        """Bundle the toolchain's libraries that match a pattern. They are opened by name, and so keep it."""
        places = []
        for folder in (*self.nvidia_folders, *self.other_folders):
            for path in sorted(folder.glob(pattern)):
                if not path.exists() or not is_elf(path):
                    continue
                name = read_binary(path).soname or path.name
                if name not in self._places:
                    self._add(name, path, keeps_name=True)
                places.append(self._places[name])
        return places

    def _add_opened(self, name: str) -> list[Path]:
        """Bundle a library that one of NVIDIA's opens by name, and return the places of what answers to that name.

        What the toolchain lacks is left out: NVIDIA's libraries also look for plug-ins and optional helpers.
        """
        if name in self._places:
            return [self._places[name]]
        is_unversioned = name == f"{stem(name)}.so"
        if is_of_driver(name):
            # cuDNN 8.4 aborts without this name, which not every driver's package has. In a prefix, ld would find it.
            if is_unversioned and self.private:
                self._add_alias(name, Path(f"{name}.1"))
            return []
        places = self._add_matching(f"{name}*")
        if not places:
            places = [place for key, place in self._places.items() if key.startswith(f"{name}.")]
        if places and is_unversioned and name not in self._places:
            self._add_alias(name, places[0])
        return places

    def _add_alias(self, name: str, library: Path) -> None:
        self._places[name] = self.libs / name
        self._make_alias(self.libs / name, library)

    def _make_alias(self, alias: Path, library: Path) -> None:
        """Give a library a second name.

        A wheel cannot hold a link, and a copy would be loaded twice. So there the alias is an empty library that needs
        the real one.
        """
        if not self.private:
            link(alias, os.path.relpath(library, alias.parent))
            return
        alias.parent.mkdir(exist_ok=True)
        self._run("gcc", "-shared", "-nostdlib", "-s", "-xc", os.devnull, "-Wl,-z,noexecstack", "-o", alias)
        rpath = "$ORIGIN"
        if library.is_absolute():  # one of the driver's has only a name
            [rpath] = self._rpath(alias, [library.parent])
        self._run("patchelf", "--force-rpath", "--set-rpath", rpath, alias)
        if alias.name == library.name:
            # By its path, since the loader would take the bare name for the alias itself.
            self._run("patchelf", "--add-needed", f"{rpath}/{alias.name}", alias)
        else:
            self._run("patchelf", "--add-needed", library.name, alias)
            self._run("patchelf", "--set-soname", alias.name, alias)

    def _add(self, key: str, origin: Path, *, keeps_name: bool) -> None:
        """Copy a library into the wheel. Unless it keeps its name, that gets a digest of the library's content."""
        if keeps_name:
            place = self.libs / key
        else:
            place = self.libs / origin.name.replace(".so", f"-{file_digest(origin)[:8]}.so", 1)
        copy_file(origin, place)
        self._places[key] = place
        self.copied[place] = origin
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
