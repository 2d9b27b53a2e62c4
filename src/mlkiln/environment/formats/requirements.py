"""Reads pip's requirements file format: its lines, its options and the files that it includes."""

import os
import re
import shlex
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.documents import read_text
from mlkiln.base.variables import expand_variables
from mlkiln.environment.formats.conda_spec import add_conda_spec
from mlkiln.environment.formats.requirement_line import PackageReader
from mlkiln.environment.spec import PIP_SWITCHES, EnvironmentSpec, Hashes, IndexOption, Line
from mlkiln.project.reference import is_url

DEEPEST_INCLUDE = 50

_SHORT_WITH_VALUE = {"-r": "requirement", "-c": "constraint", "-e": "editable", "-i": "index-url", "-f": "find-links"}
_SHORT_SWITCHES = {"-U": "upgrade", "-q": "quiet"}
_PLACES = ("index-url", "extra-index-url", "find-links")
_WITH_VALUE = {*_SHORT_WITH_VALUE.values(), *_PLACES, "trusted-host", "only-binary", "no-binary", "use-feature"}
_WITHOUT_EFFECT = {"use-feature", "no-build-isolation", "no-cache-dir", "upgrade", "quiet"}
_HASH = re.compile(r"--hash[= ]+(\S+)")
_STRONG_HASH = re.compile(r"sha(256|384|512):\w+")
_PIP_COMMAND = re.compile(r"!?(?:python3? -m )?pip3? install +(.*)")
_CONDAS_HEADER = re.compile(r"^(# \$ conda create --name .*|@EXPLICIT)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class RequirementsReader:
    spec: EnvironmentSpec
    file: Path
    included_by: tuple[Path, ...] = ()
    as_constraints: bool = False

    def read_text(self, text: str) -> None:
        numbered_lines = enumerate(text.splitlines(), start=1)
        if not _CONDAS_HEADER.search(text):
            self.read_lines(numbered_lines)
            return
        for line in _logical_lines(self.file, numbered_lines):  # the output of `conda list`
            if "==" in line.text or line.text.startswith(("-", ".", "git+")):  # somebody has added pip's lines
                self._read_line(line, expand_variables(line.text))
            elif line.text != "@EXPLICIT":
                add_conda_spec(line, line.text, self.spec, in_an_export=True)

    def read_lines(self, numbered_lines: Iterable[tuple[int, str]]) -> None:
        for line in _logical_lines(self.file, numbered_lines):
            self._read_line(line, expand_variables(line.text))

    def _packages(self, line: Line) -> PackageReader:
        return PackageReader(self.spec, line, self.as_constraints)

    def _read_line(self, line: Line, text: str) -> None:
        command = _PIP_COMMAND.match(text)
        if command:
            self.spec.warn(line, "read as the arguments of that command")
            self._read_options(line, command[1], words_are_packages=True)
        elif text.startswith("-"):
            self._read_options(line, text)
        else:
            package, *rest = re.split(r"\s+(?=--?[a-zC])", text, maxsplit=1)
            self._packages(line).read(package, hashes=self._hashes(line, "".join(rest)))
            options = _HASH.sub("", "".join(rest)).strip()
            if options:
                self.spec.warn(line, "its options are applied to the whole list, where pip would ignore them")
                self._read_options(line, options)

    def _hashes(self, line: Line, options: str) -> Hashes | None:
        allowed = frozenset(value.strip("'\"").lower() for value in _HASH.findall(options))
        if not allowed:
            return None
        self.spec.requires_hashes = True
        if not all(map(_STRONG_HASH.fullmatch, allowed)):
            self.spec.refuse(line, "--hash takes sha256, sha384 or sha512.", "Write it like --hash=sha256:DIGITS.")
        return Hashes(line, allowed)

    def _read_options(self, line: Line, text: str, *, words_are_packages: bool = False) -> None:
        try:
            words = iter(_words(text))
        except ValueError:
            self.spec.refuse(line, "a quote is not closed.")
            return
        for word in words:
            if words_are_packages and not word.startswith("-"):
                self._packages(line).read(word)
                continue
            name, value = _name_and_value(word)
            if name in _WITH_VALUE:
                value = value or next(words, "")
                if not value:
                    self.spec.refuse(line, f"{word} needs a value.")
                    return
            if not self._apply_option(line, name, value):
                self.spec.refuse(line, f"{word} is not supported.", f"Remove {word} from line {line.number}.")
                return

    def _apply_option(self, line: Line, name: str, value: str) -> bool:
        """Return False for an option that mlkiln does not know."""
        spec = self.spec
        if name in ("requirement", "constraint"):
            self._include(line, value, as_constraints=name == "constraint")
        elif name == "editable":
            self._packages(line).read(value, is_editable=True)
        elif name in _PLACES:
            if not is_url(value):
                value = (self.file.parent / os.path.expanduser(value)).resolve().as_uri()
            spec.indexes.append(IndexOption(line, name, value))
        elif name == "trusted-host":
            spec.trusted_hosts.append(value)
        elif name in ("only-binary", "no-binary"):
            spec.formats.apply(name, value)
        elif name in PIP_SWITCHES:
            spec.switch_on(name)
        elif name in _WITHOUT_EFFECT:
            spec.warn(line, f"--{name} has no effect")
        else:
            return False
        return True

    def _include(self, line: Line, name: str, *, as_constraints: bool) -> None:
        open_files = (*self.included_by, self.file)
        file = self.file.parent / os.path.expanduser(name.replace("\\", "/"))
        if is_url(name):
            self.spec.refuse(line, "a file cannot be included by its URL.", "Download it, and name the copy.")
        elif not os.path.isfile(file):
            self.spec.refuse(line, f"there is no file {file}.")
        elif any(file.samefile(other) for other in open_files):
            self.spec.refuse(line, "the files include each other in a cycle.")
        elif len(open_files) > DEEPEST_INCLUDE:
            self.spec.refuse(line, f"files may be nested only {DEEPEST_INCLUDE} deep.", "Join some of them.")
        elif (file.resolve(), as_constraints) not in self.spec.included:
            self.spec.included.add((file.resolve(), as_constraints))
            self.spec.files.append(file)
            RequirementsReader(self.spec, file, open_files, as_constraints).read_text(read_text(file))


def _logical_lines(file: Path, numbered_lines: Iterable[tuple[int, str]]) -> Iterator[Line]:
    """Join continued lines, and drop comments and the odd characters that come with text copied from a page."""
    pending = ""
    first_number = 0
    for number, raw in numbered_lines:
        text = unicodedata.normalize("NFKC", raw).replace("\u200b", "")
        text = re.sub(r"(^|\s)#.*", "", text).strip()
        first_number = first_number or number
        if text.startswith("--hash") and pending:
            pending += " "
        pending += text.removesuffix("\\")
        if text.endswith("\\"):
            continue
        if pending.strip():
            yield Line(file, first_number, pending.strip())
        pending = ""
        first_number = 0
    if pending.strip():
        yield Line(file, first_number, pending.strip())


def _words(text: str) -> list[str]:
    """Split a line of options. A lone -e or -r may have a path with spaces and no quotes."""
    lone = re.fullmatch(r"(-e|--editable|-r|--requirement)[ =]+([^'\"].*)", text)
    if lone and " -" not in text:
        return [lone[1], lone[2]]
    return shlex.split(text.replace("\\", "/"))


def _name_and_value(word: str) -> tuple[str, str]:
    if word.startswith("--"):
        name, _, value = word.removeprefix("--").partition("=")
        return _long_name(name), value
    if word[:2] in _SHORT_WITH_VALUE:
        return _SHORT_WITH_VALUE[word[:2]], word[2:]
    return _SHORT_SWITCHES.get(word, word), ""


def _long_name(written: str) -> str:
    """Complete an option's name. pip takes any beginning that only one option has."""
    if written == "pypi-url":
        return "index-url"
    names = [name for name in (*_WITH_VALUE, *PIP_SWITCHES) if name.startswith(written)]
    if len(names) == 1:
        return names[0]
    return written
