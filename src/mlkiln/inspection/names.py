"""Tells from a release's files whether it has a name, such as `torch._six.inf`. None of its code is run."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from mlkiln.base.names import ReleaseFiles
from mlkiln.base.syntax import parse_python

_MOST_FILES = 12  # that are read for one name, along a chain of `from ... import *`
_WAYS_TO_BIND = ("globals", "exec")


@dataclass
class _Module:
    binds: set[str] = field(default_factory=set)
    stars: list[str] = field(default_factory=list)  # the modules that it imports everything from
    strings: set[str] = field(default_factory=set)
    is_dynamic: bool = False  # it may have names that its text does not show
    changes_paths: bool = False  # its submodules may lie elsewhere


class Names:
    def __init__(self, files: ReleaseFiles) -> None:
        self._files = files
        self._parsed: dict[str, _Module | None] = {}

    def has_module(self, module: str) -> bool:
        return module in self._files.modules

    def has(self, name: str, *, is_a_module: bool = False) -> bool | None:
        """Return None if only running the code can tell. `is_a_module` says that `import NAME` must work."""
        top, *parts = name.split(".")
        if top not in self._files.modules:
            return False
        module = top
        for part in parts:
            places = self._places_of(module)
            inner = [f"{place}.{part}" for place in places if f"{place}.{part}" in self._files.modules]
            if not inner:
                return self._may_make(module, part) if is_a_module else self._binds(module, part)
            module = inner[0]
        return True

    def _places_of(self, module: str) -> list[str]:
        """Add the twin to which a top package hands everything on, as `tensorflow` did to `tensorflow_core`."""
        if "." in module:
            return [module]
        parsed = self._parse(module)
        twins = [star for star in parsed.stars if "." not in star] if parsed else []
        return [module, *twins]

    def _may_make(self, module: str, part: str) -> bool | None:
        """Judge a submodule that has no file. A package may still put one into `sys.modules`."""
        parsed = self._parse(module)
        if parsed is None:
            return None
        is_mentioned = part in parsed.binds or part in parsed.strings
        if is_mentioned or (parsed.changes_paths and self._lies_elsewhere(module, part)):
            return None
        return False

    def _lies_elsewhere(self, module: str, part: str) -> bool:
        top = module.partition(".")[0]
        return any(other.startswith(top) and other.endswith(f".{part}") for other in self._files.modules)

    def _binds(self, module: str, name: str) -> bool | None:
        answer: bool | None = False
        pending = [module]
        seen: set[str] = set()
        while pending:
            current = pending.pop(0)
            if current in seen:
                continue
            seen.add(current)
            if len(seen) > _MOST_FILES:
                return None
            parsed = self._parse(current)
            if parsed and name in parsed.binds:
                return True
            if (
                parsed is None
                or parsed.is_dynamic
                or name in parsed.strings
                or (parsed.changes_paths and self._lies_elsewhere(current, name))
            ):
                answer = None
            if parsed:
                pending += parsed.stars
        return answer

    def _parse(self, module: str) -> _Module | None:
        """Return None for a module that is compiled, of another package, or not for today's Python."""
        if module not in self._parsed:
            self._parsed[module] = self._read(module)
        return self._parsed[module]

    def _read(self, module: str) -> _Module | None:
        top, _, rest = module.partition(".")
        if rest and module not in self._files.modules:
            module = f"{self._places_of(top)[-1]}.{rest}"
        stem = module.replace(".", "/")
        candidates = (f"{stem}/__init__.py", f"{stem}/__init__.pyi", f"{stem}.py", f"{stem}.pyi")
        paths = [path for path in candidates if path in self._files.paths]
        if not paths:
            return None
        parsed = _Module(is_dynamic=all(path.endswith(".pyi") for path in paths))
        for path in paths:
            tree = parse_python(self._files.read(path))
            if tree is None:
                return None
            _note(tree, path.split("/")[:-1], parsed)
        return parsed


def _note(tree: ast.Module, package: list[str], module: _Module) -> None:
    for node in _at_the_top(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                module.binds.add(name)
            case ast.Name(id=name, ctx=ast.Store()):
                module.binds.add(name)
            case ast.Name(id=name, ctx=ast.Del()):
                module.binds.discard(name)
            case ast.alias(name=name, asname=alias):
                module.binds.add(alias or name.partition(".")[0])
            case ast.Call(func=ast.Name(id="locals" | "vars")):
                module.is_dynamic = True
            case ast.ImportFrom(names=[ast.alias(name="*")]):
                above = package[: len(package) - node.level + 1] if node.level else []
                module.stars.append(".".join(filter(None, [*above, node.module])))
    module.is_dynamic = module.is_dynamic or "__getattr__" in module.binds
    for_one_name: list[ast.expr] = []
    for node in ast.walk(tree):
        match node:
            case ast.Call(args=[ast.Constant(value=str()), *others]):  # as in LazyLoader("keras", globals())
                for_one_name += others
            case ast.Call(func=ast.Name(id=name)) if name in _WAYS_TO_BIND and node not in for_one_name:
                module.is_dynamic = True
            case ast.Call(func=ast.Name(id="setattr"), args=[_, which, _]) if not isinstance(which, ast.Constant):
                module.is_dynamic = True
            case ast.Subscript(value=ast.Attribute(attr="modules"), ctx=ast.Store()):
                module.is_dynamic = True
            case ast.Constant(value=str(text)) if re.fullmatch(r"[\w.]+", text):
                module.strings.update(text.split("."))
            case ast.Name(id="__path__") | ast.Attribute(attr="__path__" | "meta_path" | "modules"):
                module.changes_paths = True
            case ast.Global(names=names):
                module.binds.update(names)


def _at_the_top(node: ast.AST) -> Iterator[ast.AST]:
    """Yield, in their order, the nodes that are not inside a function or a class."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
            yield from _at_the_top(child)
