"""Finds a repository's entry scripts, and follows their imports to the names that come from other packages."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.names import UsedName
from mlkiln.base.versions import newest
from mlkiln.catalog.pythons import load_python_data
from mlkiln.project.tree import File, ProjectTree
from mlkiln.project.usage import Import, Usage, read_usage

_NO_ENTRIES = {"setup.py", "conftest.py", "__init__.py", "hubconf.py", "noxfile.py"}
_CHIEF = re.compile(r"(?<![a-z])(main|train|run|test|eval|demo|infer|predict|generate|sample|finetune|pretrain)")
_OF_OTHERS = {"test", "tests", "doc", "docs", "third_party", "thirdparty", "external", "vendor"}


@dataclass
class Code:
    entries: list[str]
    names: list[UsedName] = field(default_factory=list)  # what the entry scripts need
    scripts_needing: dict[str, list[str]] = field(default_factory=dict)  # entry scripts, by top module
    wanted: list[UsedName] = field(default_factory=list)  # imports that may never run, and those of other scripts
    elsewhere: list[UsedName] = field(default_factory=list)  # imports of all other files
    own_tops: set[str] = field(default_factory=set)  # the project's own top modules that the entry scripts import
    programs: set[str] = field(default_factory=set)  # that the entry scripts seem to start
    unreadable: list[str] = field(default_factory=list)  # files that they need, and that are no Python 3
    oldest_python: str = ""


def read_code(tree: ProjectTree, given: Sequence[str], named: Sequence[str], is_known: Callable[[str], bool]) -> Code:
    """`given` are the user's entry scripts, and `named` those that the README runs.

    `is_known` tells the top modules of well-known packages, which a namesake in some sub-folder does not hide.
    """
    reader = _Reader(tree, is_known)
    scripts = [file for file in tree.code if reader.may_be_an_entry(file)]
    at_the_top = [file for file in scripts if len(file.parts) == 1]
    in_the_readme = [file for name in named for file in _named(name, tree)]
    entries = (
        [_given(name, tree) for name in given] or in_the_readme or _chief(at_the_top or scripts) or _packages(tree)
    )
    entries = list(dict.fromkeys(entries))
    code = Code([str(entry) for entry in entries])
    certain: dict[File, None] = {}
    for entry in entries:
        files = reader.reach([entry], only_certain=True)
        certain.update(dict.fromkeys(files))
        for top in dict.fromkeys(name.top for name in reader.imports(files, only_certain=True)):
            code.scripts_needing.setdefault(top, []).append(str(entry))
    code.names = [*reader.imports(certain, only_certain=True), *reader.attributes(certain)]
    for file in certain:
        code.programs |= reader.usage(file).programs
        if file.suffix == ".py" and not reader.usage(file).is_python_3:
            code.unreadable.append(str(file))
    code.own_tops = reader.own_tops(certain)
    code.oldest_python = newest("3", *(reader.usage(file).oldest_python for file in certain))
    # A package's modules are often loaded by a name in some configuration.
    packages = {file.parts[0] for file in certain if len(file.parts) > 1}
    siblings = [file for file in tree.code if file.parts[0] in packages and _is_the_projects_own(file)]
    others = [] if given else [*(at_the_top or scripts), *siblings]
    code.wanted = reader.imports(reader.reach([*entries, *others], only_certain=False), only_certain=False)
    code.elsewhere = reader.imports(tree.code, only_certain=False)
    return code


def _given(name: str, tree: ProjectTree) -> File:
    for place in (tree.folder / name, Path(name)):
        file = File(os.path.relpath(place.resolve(), tree.folder.resolve()))
        if file in tree.code:
            return file
    raise BadInput(
        f"--entry {name} is no Python script or notebook of the project.",
        did_you_mean(name, map(str, tree.code)) or "Give its path from the project's top.",
    )


def _named(name: str, tree: ProjectTree) -> list[File]:
    """A README often leaves out the `cd` before a script, or runs a package."""
    file = File(os.path.normpath(name))
    if file.name in _NO_ENTRIES or not file.name:
        return []
    for place in (file, file.with_suffix("") / "__main__.py"):
        if place in tree.code:
            return [place]
    namesakes = [other for other in tree.code if f"/{other}".endswith(f"/{file}")]
    return namesakes if len(namesakes) == 1 else []


def _chief(scripts: list[File]) -> list[File]:
    """Where nothing says which scripts matter, a converter or a plot is not to fail the install."""
    return [file for file in scripts if _CHIEF.search(file.stem.lower())] or scripts


def _packages(tree: ProjectTree) -> list[File]:
    """What to import of a library, which has no scripts."""
    files = [file for file in tree.code if file.name != "setup.py" and _is_the_projects_own(file)]
    files = [file for file in files if file.name == "__init__.py"] or files
    depth = min((len(file.parts) for file in files), default=0)
    return [file for file in files if len(file.parts) == depth]


def _is_the_projects_own(file: File) -> bool:
    return _OF_OTHERS.isdisjoint(part.lower() for part in file.parts)


class _Reader:
    def __init__(self, tree: ProjectTree, is_known: Callable[[str], bool]) -> None:
        self._tree = tree
        self._is_known = is_known
        self.usage: Callable[[File], Usage] = cache(lambda file: read_usage(tree.folder / file))
        self._own_files = cache(self._find_own_files)

    def may_be_an_entry(self, file: File) -> bool:
        if file.name in _NO_ENTRIES or file.suffix == ".pyx" or not _is_the_projects_own(file):
            return False
        return len(file.parts) == 1 or self.usage(file).is_a_script

    def reach(self, start: Iterable[File], *, only_certain: bool) -> list[File]:
        reached = dict.fromkeys(start)
        pending = list(reached)
        while pending:
            file = pending.pop(0)
            for imported in self.usage(file).imports:
                if only_certain and not imported.is_certain:
                    continue
                for other in self._files_of(imported, file) or ():
                    if other not in reached:
                        reached[other] = None
                        pending.append(other)
        return list(reached)

    def imports(self, files: Iterable[File], *, only_certain: bool) -> list[UsedName]:
        names: dict[tuple[str, str], UsedName] = {}
        for file in files:
            for imported in self.usage(file).imports:
                if (imported.is_certain or not only_certain) and self._is_of_a_package(imported, file):
                    name = UsedName(module=imported.module, attribute=imported.name, where=f"{file}:{imported.line}")
                    names.setdefault((name.module, name.attribute), name)
        return list(names.values())

    def own_tops(self, files: Iterable[File]) -> set[str]:
        tops = set()
        for file in files:
            for imported in self.usage(file).imports:
                if self._files_of(imported, file) is not None:
                    tops.add(imported.module.partition(".")[0])
        return tops - {""}

    def attributes(self, files: Iterable[File]) -> list[UsedName]:
        names: dict[str, UsedName] = {}
        assigned: set[str] = set()
        for file in files:
            assigned |= self.usage(file).assigned
            for used in self.usage(file).attributes:
                if self._is_of_a_package(used, file):
                    where = f"{file}:{used.line}"
                    name = UsedName(module=used.module, attribute=used.name, is_imported=False, where=where)
                    names.setdefault(name.dotted, name)
        return [name for name in names.values() if not any(map(name.starts_with, assigned))]

    def _is_of_a_package(self, imported: Import, file: File) -> bool:
        top = imported.module.partition(".")[0]
        data = load_python_data()
        is_pythons = top in sys.stdlib_module_names or top in data.of_other_pythons
        return (top in data.backports or not is_pythons) and self._files_of(imported, file) is None

    def _files_of(self, imported: Import, file: File) -> list[File] | None:
        separator = "" if imported.module.endswith(".") else "."
        return self._own_files(f"{imported.module}{separator}{imported.name}", file.parent)

    def _find_own_files(self, module: str, folder: File) -> list[File] | None:
        top = module.partition(".")[0]
        is_of_others = top in sys.stdlib_module_names or self._is_known(top)
        return self._tree.files_of(module, folder / "_", anywhere=not is_of_others)
