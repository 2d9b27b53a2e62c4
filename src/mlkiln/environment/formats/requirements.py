"""Reads pip's requirements file format: its lines, its options and the files that it includes."""

import os
import re
import shlex
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.documents import read_text
from mlkiln.environment.formats.requirement_line import PackageReader
from mlkiln.environment.spec import EnvironmentSpec, IndexOption, Line
from mlkiln.project.reference import is_url

_SHORT_WITH_VALUE = {"-r": "requirement", "-c": "constraint", "-e": "editable", "-i": "index-url", "-f": "find-links"}
_SHORT_SWITCHES = {"-U": "upgrade", "-q": "quiet"}
_WITH_VALUE = {*_SHORT_WITH_VALUE.values(), "extra-index-url", "trusted-host", "only-binary"}
_WITHOUT_EFFECT = {
    "prefer-binary",
    "require-hashes",
    "only-binary",
    "no-build-isolation",
    "no-cache-dir",
    "upgrade",
    "quiet",
}
_PIP_COMMAND = re.compile(r"!?(?:python3? -m )?pip3? install +(.*)")


@dataclass(frozen=True)
class RequirementsReader:
    spec: EnvironmentSpec
    file: Path
    included_by: tuple[Path, ...] = ()
    as_constraints: bool = False

    def read_text(self, text: str) -> None:
        self.read_lines(enumerate(text.splitlines(), start=1))

    def read_lines(self, numbered_lines: Iterable[tuple[int, str]]) -> None:
        for line in _logical_lines(self.file, numbered_lines):
            self._read_line(line, _with_variables(line.text))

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
            package, *options = re.split(r"\s+(?=--?[a-z])", text, maxsplit=1)
            hashes = tuple(re.findall(r"--hash[= ]+sha256:(\w+)", text))
            self._packages(line).read(package, hashes=hashes)
            self._read_options(line, re.sub(r"--hash[= ]+\S+", "", "".join(options)))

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
            file = self.file.parent / os.path.expanduser(value.replace("\\", "/"))
            self._include(line, file, as_constraints=self.as_constraints or name == "constraint")
        elif name == "editable":
            self._packages(line).read(value, is_editable=True)
        elif name in ("index-url", "extra-index-url", "find-links"):
            if not is_url(value):
                value = (self.file.parent / os.path.expanduser(value)).resolve().as_uri()
            spec.indexes.append(IndexOption(line, name, value))
        elif name == "trusted-host":
            spec.trusted_hosts.append(value)
        elif name == "no-index":
            spec.no_index = True
        elif name == "pre":
            spec.prereleases = True
        elif name in _WITHOUT_EFFECT:
            spec.warn(line, f"--{name} has no effect")
        else:
            return False
        return True

    def _include(self, line: Line, file: Path, *, as_constraints: bool) -> None:
        open_files = (*self.included_by, self.file)
        if not file.is_file():
            self.spec.refuse(line, f"there is no file {file}.")
        elif any(file.samefile(other) for other in open_files):
            self.spec.refuse(line, "the files include each other in a cycle.")
        else:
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
        pending += text.removesuffix("\\")
        if text.endswith("\\"):
            continue
        if pending.strip():
            yield Line(file, first_number, pending.strip())
        pending = ""
        first_number = 0
    if pending.strip():
        yield Line(file, first_number, pending.strip())


def _with_variables(text: str) -> str:
    """Fill in ${NAME} as pip does: only in this form, and only if the variable is set."""
    return re.sub(r"\$\{([A-Z0-9_]+)\}", lambda match: os.environ.get(match[1]) or match[0], text)


def _words(text: str) -> list[str]:
    """Split a line of options. A lone -e or -r may have a path with spaces and no quotes."""
    lone = re.fullmatch(r"(-e|--editable|-r|--requirement)[ =]+([^'\"].*)", text)
    if lone and " -" not in text:
        return [lone[1], lone[2]]
    return shlex.split(text.replace("\\", "/"))


def _name_and_value(word: str) -> tuple[str, str]:
    if word.startswith("--"):
        name, _, value = word.removeprefix("--").partition("=")
        return name, value
    if word[:2] in _SHORT_WITH_VALUE:
        return _SHORT_WITH_VALUE[word[:2]], word[2:]
    return _SHORT_SWITCHES.get(word, word), ""
