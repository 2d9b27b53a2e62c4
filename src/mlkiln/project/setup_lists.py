"""Follows a setup.py's list of requirements to the strings and the files that it is made from."""

import ast
from collections import defaultdict
from dataclasses import dataclass, field

_LIST_SUFFIXES = (".txt", ".in", ".pip")
_FARTHEST_FILE = 6  # in steps from name to name


@dataclass
class StatedList:
    """Each entry has its line."""

    requirements: list[tuple[int, str]] = field(default_factory=list)
    files: list[tuple[int, str]] = field(default_factory=list)
    unknown: list[int] = field(default_factory=list)  # the lines of parts that only running the script would tell


def entries_of(node: ast.AST) -> list[tuple[str, ast.expr]]:
    """List the entries of `{"a": ...}` or `dict(a=...)`."""
    entries = []
    if isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if isinstance(key, ast.Constant) and isinstance(key.value, str):
                entries.append((key.value, value))
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "dict":
        entries = [(keyword.arg, keyword.value) for keyword in node.keywords if keyword.arg]
    return entries


class ListReader:
    def __init__(self, nodes: list[ast.AST]) -> None:
        """`nodes` are all of a script's, the module first."""
        self._values: dict[str, list[ast.expr]] = defaultdict(list)  # assigned to each name
        self._sources: dict[str, list[ast.expr | ast.stmt]] = defaultdict(list)  # also by `with`, `for` and `def`
        self._additions: dict[str, list[tuple[ast.expr, bool]]] = defaultdict(list)  # and whether each always happens
        at_the_top = set(ast.iter_child_nodes(nodes[0]))
        for node in nodes:
            self._note(node, is_certain=node in at_the_top)

    def _note(self, node: ast.AST, *, is_certain: bool) -> None:
        match node:
            case ast.Assign([ast.Name(name), *_], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                self._values[name].append(value)
                self._sources[name].append(value)
            case ast.withitem(value, ast.Name(name)) | ast.For(ast.Name(name), value):
                self._sources[name].append(value)
            case ast.FunctionDef(name):
                self._sources[name].append(node)
            case ast.AugAssign(ast.Name(name), ast.Add(), value):
                self._additions[name].append((value, is_certain))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"), [value])):
                self._additions[name].append((value, is_certain))

    def read_mapping(self, expression: ast.expr) -> dict[str, StatedList]:
        if isinstance(expression, ast.Name) and self._values[expression.id]:
            expression = self._values[expression.id][0]
        return {key: self.read(value) for key, value in entries_of(expression)}

    def read(self, expression: ast.expr) -> StatedList:
        stated = StatedList()
        seen = set()
        pending = [expression]
        while pending:
            node = pending.pop()
            if node not in seen:
                seen.add(node)
                pending += reversed(self._parts(node, stated))
        return stated

    def _parts(self, node: ast.expr, stated: StatedList) -> list[ast.expr]:
        """Add what the node itself states, and return the nodes that it is made of."""
        match node:
            case ast.Constant(str(text)):
                is_spread = node.end_lineno != node.lineno
                for offset, line in enumerate(text.split("\n")):
                    stated.requirements.append((node.lineno + (offset if is_spread else 0), line))
            case ast.Constant(None):
                pass
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
                return parts
            case ast.Starred(part):
                return [part]
            case ast.BinOp(left, ast.Add(), right) if not self._is_text(left) and not self._is_text(right):
                return [left, right]
            case ast.Name(name) if len(self._values[name]) == 1:
                parts = list(self._values[name])
                for addition, is_certain in self._additions[name]:
                    if is_certain:
                        parts.append(addition)
                    else:
                        self._add_files(addition, stated)
                return parts
            case _:
                self._add_files(node, stated)
        return []

    def _is_text(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name) and self._values[node.id]:
            node = self._values[node.id][0]
        return isinstance(node, ast.Constant | ast.JoinedStr)

    def _add_files(self, expression: ast.expr, stated: StatedList) -> None:
        """Take the files that are named nearest to the expression, so that an argument wins over its default."""
        level: list[ast.expr | ast.stmt] = [expression]
        seen = set(level)
        for _ in range(_FARTHEST_FILE):
            files = [file for node in level for file in _files_in(node)]
            if files:
                stated.files += files
                return
            names = [name for node in level for name in ast.walk(node) if isinstance(name, ast.Name)]
            level = []
            for name in names:
                source = self._source_of(name)
                if source and source not in seen:
                    seen.add(source)
                    level.append(source)
        stated.unknown.append(expression.lineno)

    def _source_of(self, name: ast.Name) -> ast.expr | ast.stmt | None:
        """Return what last gave the name a value. Many a script calls each of its files `f`."""
        earlier = [source for source in self._sources[name.id] if source.lineno <= name.lineno]
        return max(earlier, key=lambda source: source.lineno, default=None)


def _files_in(top: ast.AST) -> list[tuple[int, str]]:
    files = []
    pending = [top]
    while pending:
        node = pending.pop()
        path = "/".join(_path_parts(node))
        if isinstance(node, ast.expr) and path.endswith(_LIST_SUFFIXES):
            files.append((node.lineno, path))
        elif not isinstance(node, ast.JoinedStr):
            pending += ast.iter_child_nodes(node)
    return sorted(files)


def _path_parts(node: ast.AST) -> list[str]:
    """List the strings of `"a"`, `here / "a" / "b"` or `join(here, "a", "b")`."""
    match node:
        case ast.Constant(str(text)):
            return [text.strip("/")]
        case ast.BinOp(left, ast.Div(), right):
            return _path_parts(left) + _path_parts(right)
        case ast.Call(ast.Attribute(_, "join" | "joinpath") | ast.Name("join" | "pjoin" | "Path"), arguments):
            return [part for argument in arguments for part in _path_parts(argument)]
    return []
