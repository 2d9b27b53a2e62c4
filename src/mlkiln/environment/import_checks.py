"""Reads which releases of other packages a package insists on when it is imported. None of its code is run."""

import ast
import re
import tarfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path, PurePosixPath

from packaging.version import InvalidVersion, Version

from mlkiln.base.syntax import parse_python

_SIGNS: dict[type[ast.cmpop], str] = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
_UNGUARDED_IMPORT = re.compile(rb"^(?:from|import) (\w+\.\w+)", re.MULTILINE)

# What an expression stands for: a release, or the name of the module whose `__version__` it is.
_Value = Version | str | None


@dataclass(frozen=True)
class ImportChecks:
    ranges: dict[str, str] = field(default_factory=dict)  # by the module whose release is asserted
    constants: dict[str, str] = field(default_factory=dict)  # the file's names that hold a release
    parts: tuple[str, ...] = ()  # of those modules, such as `mmcv.ops`, that some file imports with no guard


def read_checks(package: Path, file: str) -> ImportChecks:
    """Read a wheel, an archive of a source, or a folder. `file` has the checks, such as `mmdet/__init__.py`."""
    try:
        return checks_in(dict(_python_files(package, file.partition("/")[0])), file)
    except (zipfile.BadZipFile, tarfile.TarError, EOFError):
        return ImportChecks()  # installing it says what is wrong


def checks_in(files: Mapping[str, bytes], file: str) -> ImportChecks:
    """`files` are the package's Python files, by their paths."""
    places = [path for path in files if PurePosixPath(path).match(file)]
    if not places:
        return ImportChecks()
    place = min(places, key=len)
    tree = parse_python(files[place])
    if tree is None:
        return ImportChecks()
    values: dict[str, _Value] = {}
    clauses: dict[str, list[tuple[str, Version]]] = {}
    for statement in tree.body:
        _note_assignments(statement, values)
        if isinstance(statement, ast.Assert):
            for module, sign, bound in _comparisons(statement.test, values):
                clauses.setdefault(module, []).append((sign, bound))
    folder = f"{PurePosixPath(place).parent}/"
    imported: set[str] = set()
    for path, text in files.items():
        if path.startswith(folder) and "/." not in path.removeprefix(folder[:-1]):
            imported.update(name.decode() for name in _UNGUARDED_IMPORT.findall(text))
    return ImportChecks(
        ranges={module: _range_of(bounds) for module, bounds in clauses.items()},
        constants={name: str(value) for name, value in values.items() if isinstance(value, Version)},
        parts=tuple(sorted(name for name in imported if name.partition(".")[0] in clauses)),
    )


def _python_files(package: Path, folder: str) -> Iterator[tuple[str, bytes]]:
    def is_wanted(path: str) -> bool:
        return path.endswith(".py") and folder in path.split("/")

    if package.is_dir():
        for path in (*package.glob(f"{folder}/**/*.py"), *package.glob(f"src/{folder}/**/*.py")):
            with suppress(OSError):  # such as a link to nothing
                yield str(path.relative_to(package)), path.read_bytes()
    elif zipfile.is_zipfile(package):
        with zipfile.ZipFile(package) as wheel:
            for name in filter(is_wanted, wheel.namelist()):
                yield name, wheel.read(name)
    else:
        with tarfile.open(package) as archive:
            for member in archive:
                if member.isfile() and is_wanted(member.name) and (stream := archive.extractfile(member)):
                    yield member.name, stream.read()


def _note_assignments(statement: ast.stmt, values: dict[str, _Value]) -> None:
    if isinstance(statement, ast.If):
        for inner in statement.body:
            _note_assignments(inner, values)
    elif isinstance(statement, ast.Assign):
        for target in statement.targets:
            if isinstance(target, ast.Name):
                values[target.id] = _value_of(statement.value, values)


def _value_of(node: ast.expr, values: Mapping[str, _Value]) -> _Value:
    match node:
        case ast.Constant(value=str(text)):
            with suppress(InvalidVersion):
                return Version(text)
        case ast.Name(id=name):
            return values.get(name)
        case ast.Attribute(value=ast.Name(id=module), attr="__version__"):
            return module
        case ast.Call(args=[argument]):  # whatever function makes versions comparable
            return _value_of(argument, values)
    return None


def _comparisons(test: ast.expr, values: Mapping[str, _Value]) -> Iterator[tuple[str, str, Version]]:
    """Yield the module, the sign and the bound of each comparison that must hold for the test to pass."""
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        for part in test.values:
            yield from _comparisons(part, values)
    elif isinstance(test, ast.Compare):
        operands = [_value_of(node, values) for node in (test.left, *test.comparators)]
        for operator, (left, right) in zip(test.ops, pairwise(operands), strict=True):
            sign = _SIGNS.get(type(operator))
            if sign and isinstance(left, str) and isinstance(right, Version):
                yield left, sign, right
            elif sign and isinstance(left, Version) and isinstance(right, str):
                yield right, _MIRRORED[sign], left


def _range_of(bounds: list[tuple[str, Version]]) -> str:
    with_prereleases = {Version(bound.base_version) for _, bound in bounds if bound.is_prerelease}
    clauses = []
    for sign, bound in bounds:
        if sign == "<=" and len(bound.release) < 3 and not bound.is_prerelease:
            clauses.append(f"<{bound}")  # compared as lists of numbers, 1.3.0 is above 1.3
        elif sign == "<" and bound in with_prereleases:
            clauses.append(f"<={bound},!={bound}")  # as a requirement, <2.0.0 would shut out 2.0.0rc4
        else:
            clauses.append(f"{sign}{bound}")
    return ",".join(clauses)
