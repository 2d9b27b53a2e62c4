"""A set of libraries, and how they link to each other."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mlkiln.binary.elf import Binary, is_elf, is_of_driver, is_of_glibc, read_binary


@dataclass(frozen=True)
class Link:
    """One library's need of another."""

    user: str  # the path of the library that needs it
    library: str
    versions: set[str]  # the symbol versions that the user needs of it
    provider: Binary | None  # None if it must come from elsewhere

    @property
    def lacking(self) -> list[str]:
        """List the needed symbol versions that the provider does not define."""
        if self.provider is None:
            return []
        return sorted(self.versions - self.provider.defines_versions)


@dataclass(frozen=True)
class Contents:
    binaries: dict[str, Binary]  # by path
    bundled: frozenset[str] = frozenset()  # those that mlkiln copied in rather than compiled
    beside: Path | None = None  # a folder that holds what will be installed next to it
    _read_beside: dict[str, Binary] = field(default_factory=dict, init=False, compare=False)

    @classmethod
    def of(cls, folder: Path, names: Iterable[str], bundled: Iterable[str] = ()) -> "Contents":
        """Read the binaries among the files `names`. The folder may hold other files."""
        binaries = {name: read_binary(folder / name) for name in names if is_elf(folder / name)}
        return cls(binaries, frozenset(bundled), folder)

    @property
    def compiled(self) -> dict[str, Binary]:
        return {name: binary for name, binary in self.binaries.items() if name not in self.bundled}

    def provider_of(self, library: str, user: str) -> Binary | None:
        """Return what the loader would find for a library through the RPATH of `user`."""
        if library.startswith("$ORIGIN/"):
            return self._binary_at(library.replace("$ORIGIN", _origin(user)))
        for folder in search_path(user, self.binaries[user]):
            binary = self._binary_at(f"{folder}/{library}")
            if binary:
                return binary
        return None

    def _binary_at(self, path: str) -> Binary | None:
        path = os.path.normpath(path)
        if path in self.binaries:
            return self.binaries[path]
        if self.beside is None or not (self.beside / path).is_file():
            return None
        if path not in self._read_beside:
            self._read_beside[path] = read_binary(self.beside / path)
        return self._read_beside[path]

    def links(self, *, by_name: bool = False) -> Iterator[Link]:
        """Yield every link but those to glibc.

        With `by_name`, any library of the right name provides for a link, as it does once it is loaded.
        """
        named = self._by_name() if by_name else {}
        for user, binary in self.binaries.items():
            for library in binary.needed:
                if is_of_glibc(library):
                    continue
                provider = self.provider_of(library, user) or named.get(library)
                if is_of_driver(library):  # only the target's own driver will do
                    provider = None
                yield Link(user, library, binary.needs_versions.get(library, set()), provider)

    def _by_name(self) -> dict[str, Binary]:
        named = {}
        for path, binary in self.binaries.items():
            named[binary.soname] = binary
            named[os.path.basename(path)] = binary
        return named

    def glibc_needs(self) -> dict[str, str]:
        """Return, by path, the newest glibc that each binary needs."""
        needs = {}
        for path, binary in self.binaries.items():
            version = binary.newest_need("GLIBC")
            if version:
                needs[path] = version
        return needs


def search_path(path: str, binary: Binary) -> list[str]:
    """List the folders of a binary's RPATH, with $ORIGIN replaced by the binary's own folder."""
    origin = _origin(path)
    return [entry.replace("${ORIGIN}", origin).replace("$ORIGIN", origin) for entry in binary.rpath]


def _origin(path: str) -> str:
    return os.path.dirname(path) or "."
