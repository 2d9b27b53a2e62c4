"""Finds the folders of a repository that are themselves to be installed: its own package, and its extensions."""

import os
import re
from collections.abc import Iterable

from mlkiln.base.invocation import invocation
from mlkiln.environment.spec import Claim, DirectReference, EnvironmentSpec, Line
from mlkiln.project.entries import Code
from mlkiln.project.extensions import compiles, extensions_in
from mlkiln.project.tree import File, ProjectTree

_IS_A_PROJECT = re.compile(r"^\[(project|build-system|tool\.poetry)\]", re.MULTILINE)


def add_folders(spec: EnvironmentSpec, tree: ProjectTree, code: Code, named: Iterable[str]) -> None:
    """`named` are the folders that a manual says to install."""
    in_manuals = {File(os.path.normpath(name)) for name in named}
    imported = {name.top for name in code.names}
    listed = {reference.location for reference in spec.references}
    for script in tree.files:
        folder = script.parent
        location = str((tree.folder / folder).resolve())
        if not _is_a_build_script(script, tree) or location in listed:
            continue
        text = _text_of(script, tree)
        is_compiled = compiles(text)
        modules = {name.partition(".")[0] for name in extensions_in(text)}
        is_used = bool(modules & (imported | code.own_tops))
        # Scripts in a sub-folder do not find a package that lies at the top, unless that is installed.
        serves_the_entries = not folder.parts and any("/" in entry for entry in code.entries)
        line = Line(tree.folder / script, 1, f"./{folder}".removesuffix("/."))
        if is_compiled and not modules and folder.parts and (folder / "__init__.py") in tree.code:
            _advise(spec, line, f"cd {folder} && {invocation('run')} -- python setup.py build_ext --inplace")
        elif is_used or folder in in_manuals or serves_the_entries:
            claim = Claim.IMPORTED if is_used else Claim.LISTED
            spec.references.append(DirectReference(line, location, is_editable=not is_compiled, claim=claim))
            listed.add(location)
        elif is_compiled:
            _advise(spec, line, f"add --add {tree.folder / folder}")


def _is_a_build_script(file: File, tree: ProjectTree) -> bool:
    if file.name == "setup.py":
        return "setup(" in _text_of(file, tree)
    return file.name == "pyproject.toml" and bool(_IS_A_PROJECT.search(_text_of(file, tree)))


def _text_of(file: File, tree: ProjectTree) -> str:
    path = tree.folder / file
    return path.read_text("utf-8", errors="replace") if path.is_file() else ""


def _advise(spec: EnvironmentSpec, line: Line, how: str) -> None:
    spec.warn(line, f"this extension is not compiled. If your scripts need it, {how}")
