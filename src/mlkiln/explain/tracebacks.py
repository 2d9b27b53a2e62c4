"""Reads Python's tracebacks: which files were running, and which name or library was missing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

ASKED_FOR = "mlkiln asks for "  # before a traceback, a check prints this and the name that it was trying

_FRAME = re.compile(r'\s*File "([^"]+)", line \d+')
_ERROR = re.compile(r"[\w.]*(?:Error|Exception)\b")
_FROM_IMPORT = re.compile(r"\s*from ([\w][\w.]*) import ")
_LACKS_A_NAME = (
    re.compile(r"No module named '(?P<module>[\w.]+)'"),
    re.compile(r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'"),
    re.compile(r"AttributeError: module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'"),
)
_LACKS_A_NAME_IN_PYTHON_3_6 = re.compile(r"cannot import name '(\w+)'$")
_LACKS_A_LIBRARY = re.compile(r"\b(lib[\w+-]+\.so[.\d]*): cannot open shared object|OSError: (\w+) library not found")


@dataclass(frozen=True)
class Fault:
    error: str  # the exception's first line
    files: tuple[str, ...] = ()  # of the frames, the innermost last
    module: str = ""  # the module that is missing, or that lacks `attribute`
    attribute: str = ""
    library: str = ""  # a shared library that was not found
    asked_for: str = ""  # the name that the check was trying

    @property
    def missing(self) -> str:
        return f"{self.module}.{self.attribute}".rstrip(".")


def faults_in(lines: Iterable[str]) -> list[Fault]:
    """List the exceptions, each of a chain by itself."""
    faults = []
    files: list[str] = []
    asked_for = ""
    imported_from = ""
    for line in lines:
        if frame := _FRAME.match(line):
            files.append(frame[1])
            imported_from = ""
        elif statement := _FROM_IMPORT.match(line):
            imported_from = statement[1]
        elif line.startswith(ASKED_FOR):
            asked_for = line.removeprefix(ASKED_FOR).strip()
        elif files and _ERROR.match(line):
            module, attribute = missing_in(line, imported_from)
            library = _LACKS_A_LIBRARY.search(line)
            soname = (library[1] or library[2]) if library else ""
            faults.append(Fault(line.strip(), tuple(files), module, attribute, soname, asked_for))
            files = []
    return faults


def lacks_in_a_package(error: str) -> bool:
    """Tell whether an error shows that the module is an installed one."""
    return "-packages/" in error.replace("\\", "/")


def missing_in(error: str, imported_from: str = "") -> tuple[str, str]:
    """Return the module and the attribute that an error says are missing. Either may be empty."""
    for pattern in _LACKS_A_NAME:
        match = pattern.search(error)
        if match:
            return match["module"], match.groupdict().get("name", "")
    match = _LACKS_A_NAME_IN_PYTHON_3_6.search(error.strip())
    if match and imported_from:
        return imported_from, match[1]
    return "", ""
