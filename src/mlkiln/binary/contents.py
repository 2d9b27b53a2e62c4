"""A set of libraries, and how they link to each other."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mlkiln.binary.elf import Binary, is_elf, is_of_driver, is_of_glibc, read_binary


@dataclass(frozen=True)
class Link:
    user: str
    library: str
    versions: set[str]  # that the user needs of it
    provider: Binary | None

    @property
    def lacking(self) -> list[str]:
        return sorted(self.versions - self.provider.defines_versions) if self.provider else []


@dataclass(frozen=True)
class Contents:
    binaries: dict[str, Binary]  # by path
    bundled: frozenset[str] = frozenset()  # those that mlkiln copied in rather than compiled
    beside: Path | None = None  # a folder that holds what will be installed next to it
    _read_beside: dict[str, Binary] = field(default_factory=dict, init=False, compare=False)

    @classmethod
    def of(cls, folder: Path, names: Iterable[str], bundled: Iterable[str] = ()) -> "Contents":
        """Of the files `names`. The folder may hold others."""
        binaries = {name: read_binary(folder / name) for name in names if is_elf(folder / name)}
        return cls(binaries, frozenset(bundled), folder)

    @property
    def compiled(self) -> dict[str, Binary]:
        return {name: binary for name, binary in self.binaries.items() if name not in self.bundled}

    def provider_of(self, library: str, user: str) -> Binary | None:
        """What the loader would find through the user's RPATH."""
        places = [f"{folder}/{library}" for folder in search_path(user, self.binaries[user])]
        if library.startswith("$ORIGIN/"):
            places = [library.replace("$ORIGIN", os.path.dirname(user) or ".")]
        return next(filter(None, map(self._binary_at, map(os.path.normpath, places))), None)

    def _binary_at(self, place: str) -> Binary | None:
        if place not in self.binaries and self.beside and (self.beside / place).is_file():
            if place not in self._read_beside:
                self._read_beside[place] = read_binary(self.beside / place)
            return self._read_beside[place]
        return self.binaries.get(place)

    def links(self, *, by_name: bool = False) -> Iterator[Link]:
        """All but those to glibc. With `by_name` any library of that name serves, as it does once it is loaded."""
        named = {name: each for path, each in self.binaries.items() for name in (each.soname, os.path.basename(path))}
        for user, binary in self.binaries.items():
            for library in binary.needed:
                if is_of_glibc(library):
                    continue
                found = self.provider_of(library, user) or (named.get(library) if by_name else None)
                provider = None if is_of_driver(library) else found
                yield Link(user, library, binary.needs_versions.get(library, set()), provider)

    def glibc_needs(self) -> dict[str, str]:
        return {path: need for path, binary in self.binaries.items() if (need := binary.newest_need("GLIBC"))}


def search_path(path: str, binary: Binary) -> list[str]:
    origin = os.path.dirname(path) or "."
    return [entry.replace("${ORIGIN}", origin).replace("$ORIGIN", origin) for entry in binary.rpath]
