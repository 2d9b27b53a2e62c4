"""Reads what one script or notebook imports, and which attributes of those modules it uses. Nothing is run."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import webencodings

from mlkiln.base.syntax import parse_python

LARGEST_SCRIPT = 2_000_000  # bytes; a larger one is data
LARGEST_NOTEBOOK = 50_000_000  # it holds its pictures

_OLDEST_GRAMMAR = 6
_DEEPEST_ATTRIBUTE = 4
_IMPORT_LINE = re.compile(r"(\s*)((?:from +[\w.]+ +)?import +[^(#\\;]+)")
_COMMAND_LINE = re.compile(r"([a-z]+) +-+[a-z]")
_NOT_PYTHON = re.compile(r"^(\s*)[!%?].*", re.MULTILINE)


@dataclass(frozen=True)
class Import:
    module: str  # with a dot at its start for each level of a relative import
    name: str  # what `from` takes from it
    line: int
    is_certain: bool  # whether it runs, and must succeed, whenever the file does


@dataclass
class Usage:
    imports: list[Import] = field(default_factory=list)
    attributes: list[Import] = field(default_factory=list)  # their `name` is dotted
    assigned: set[str] = field(default_factory=set)  # attributes that it sets itself, such as `numpy.float`
    programs: set[str] = field(default_factory=set)  # the first words of what looks like command lines
    is_python_3: bool = True
    is_a_script: bool = False  # it tests `__name__`, or is a notebook
    oldest_python: str = ""  # that can read it, if that is not every one


def read_usage(file: Path) -> Usage:
    is_a_notebook = file.suffix == ".ipynb"
    try:
        if file.stat().st_size > (LARGEST_NOTEBOOK if is_a_notebook else LARGEST_SCRIPT):
            return Usage()
        text, _ = webencodings.decode(file.read_bytes(), "utf-8")
    except OSError:
        return Usage()
    if is_a_notebook:
        text = _code_of_notebook(text)
    tree, minor = _parse(text)
    usage = Usage(is_a_script=is_a_notebook, is_python_3=bool(minor) or is_a_notebook, programs=_programs_in(tree))
    aliases: dict[str, Import] = {}
    _note_imports(tree, usage, aliases, is_certain=True)
    _note_attributes(tree, usage, aliases)
    if any((each.module, each.name) == ("__future__", "annotations") for each in usage.imports):
        minor = max(minor, 7)
    if minor > _OLDEST_GRAMMAR:
        usage.oldest_python = f"3.{minor}"
    return usage


def _code_of_notebook(text: str) -> str:
    cells = []
    with suppress(ValueError, LookupError, TypeError):
        for cell in json.loads(text)["cells"]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "code" and not source.startswith(("%%bash", "%%sh", "%%writefile")):
                cells.append(_NOT_PYTHON.sub(r"\1pass", source))
    return "\n".join(cells)


def _parse(text: str) -> tuple[ast.Module, int]:
    """Return the tree, and the minor version of the oldest Python that reads it. Else only its imports, and 0."""
    for minor in (_OLDEST_GRAMMAR, 7, 8, 9, 10, 11):
        tree = parse_python(text, minor)
        if tree:
            return tree, minor
    imports = parse_python("\n".join(map(_as_an_import, text.splitlines())))
    return imports or ast.Module([], []), 0


def _as_an_import(line: str) -> str:
    match = _IMPORT_LINE.match(line)
    if match is None:
        return ""
    statement = f"if _: {match[2]}" if match[1] else match[2]
    return statement if parse_python(statement) else ""


def _programs_in(tree: ast.Module) -> set[str]:
    programs = set()
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=str(text)) if command := _COMMAND_LINE.match(text):
                programs.add(command[1])
            case ast.Call(args=[ast.List(elts=[ast.Constant(value=str(word)), *_]), *_]) if "subprocess" in _names_in(
                node.func
            ):
                programs.add(word)
    return programs


def _note_imports(node: ast.AST, usage: Usage, aliases: dict[str, Import], *, is_certain: bool) -> None:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import | ast.ImportFrom):
            for alias, imported, meaning in _imports_of(child, is_certain):
                usage.imports.append(imported)
                if is_certain:
                    aliases[alias] = meaning
        elif _is_the_main_block(child):
            usage.is_a_script = True
            _note_imports(child, usage, aliases, is_certain=False)
        elif not isinstance(child, ast.expr):
            always_runs = isinstance(child, ast.With | ast.ClassDef) and not _suppresses(child)
            _note_imports(child, usage, aliases, is_certain=is_certain and always_runs)


def _imports_of(statement: ast.Import | ast.ImportFrom, is_certain: bool) -> Iterator[tuple[str, Import, Import]]:
    """Yield each name that the statement binds, what it imports, and what that name stands for."""
    for alias in statement.names:
        if isinstance(statement, ast.ImportFrom):
            module = "." * statement.level + (statement.module or "")
            imported = Import(module, alias.name.replace("*", ""), statement.lineno, is_certain)
            yield alias.asname or alias.name, imported, imported
            continue
        imported = Import(alias.name, "", statement.lineno, is_certain)
        top = alias.name.partition(".")[0]
        if alias.asname:
            yield alias.asname, imported, imported
        else:
            yield top, imported, Import(top, "", statement.lineno, is_certain)


def _is_the_main_block(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and "__name__" in _names_in(node.test)


def _suppresses(node: ast.AST) -> bool:
    return isinstance(node, ast.With) and any("suppress" in _names_in(item) for item in node.items)


def _names_in(node: ast.AST) -> set[str]:
    names = set()
    for part in ast.walk(node):
        if isinstance(part, ast.Name):
            names.add(part.id)
        elif isinstance(part, ast.Attribute):
            names.add(part.attr)
    return names


def _note_attributes(tree: ast.Module, usage: Usage, aliases: dict[str, Import]) -> None:
    for node in ast.walk(tree):  # a name that is bound again may mean anything
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            aliases.pop(node.id, None)
        elif isinstance(node, ast.arg):
            aliases.pop(node.arg, None)
    pending: list[tuple[ast.AST, bool]] = [(tree, False)]
    while pending:
        node, is_guarded = pending.pop()
        alias, parts = _chain_of(node)
        if alias in aliases and isinstance(node, ast.Attribute):
            meaning = aliases[alias]
            name = ".".join(filter(None, [meaning.name, *parts[:_DEEPEST_ATTRIBUTE]]))
            if not isinstance(node.ctx, ast.Load):
                usage.assigned.add(f"{meaning.module}.{name}")
            elif not is_guarded:
                usage.attributes.append(Import(meaning.module, name, node.lineno, is_certain=False))
            continue
        is_guarded = is_guarded or _serves_several_releases(node)
        pending += [(child, is_guarded) for child in ast.iter_child_nodes(node)]
    usage.attributes.sort(key=lambda attribute: attribute.line)


def _chain_of(node: ast.AST) -> tuple[str, list[str]]:
    """Split `np.random.rand` into its first name and the rest."""
    parts: list[str] = []
    while isinstance(node, ast.Attribute):
        parts.insert(0, node.attr)
        node = node.value
    return (node.id if isinstance(node, ast.Name) else ""), parts


def _serves_several_releases(node: ast.AST) -> bool:
    if isinstance(node, ast.If | ast.IfExp):
        return any("version" in name.lower() or name == "hasattr" for name in _names_in(node.test))
    if isinstance(node, ast.Try):
        caught = [_names_in(handler.type) if handler.type else {"Exception"} for handler in node.handlers]
        return any(names & {"AttributeError", "ImportError", "Exception"} for names in caught)
    return False
