"""pip's requirements file format, with the slips that are common in it."""

import os
import re
import shlex
import sys
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.markers import InvalidMarker, Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename

from mlkiln.base.documents import read_text
from mlkiln.base.errors import BadInput
from mlkiln.base.versions import major_minor, release_of
from mlkiln.catalog.environments import load_environment_data, why_left_out
from mlkiln.recipe.lists.conda_specs import add_conda_spec
from mlkiln.recipe.lists.model import Line, Page, Placed, Wanted, Wishes

_SHORT = {"-r": "requirement", "-c": "constraint", "-e": "editable", "-i": "index-url", "-f": "find-links"}
_WITHOUT_EFFECT = ("prefer-binary", "require-hashes", "only-binary", "no-build-isolation", "no-cache-dir", "upgrade")
_ARCHIVES = (".whl", ".tar.gz", ".tgz", ".zip", ".tar.bz2")
_URL = r"[\w+]+://|git\+|file:"


def read_pip_lines(
    file: Path, lines: Sequence[tuple[int, str]], wishes: Wishes, above: tuple[Path, ...] = (), *, limits: bool = False
) -> None:
    """With `limits`, they are constraints."""
    reader = _Reader(wishes, (*above, file), limits)
    for line in _joined(file, lines):
        # As pip has it: only this form, and only if the variable is set.
        text = re.sub(r"\$\{([A-Z0-9_]+)\}", lambda match: os.environ.get(match[1]) or match[0], line.text)
        reader.read(line, text)


def read_pyproject(file: Path, text: str, wishes: Wishes) -> None:
    try:
        project = tomllib.loads(text).get("project", {})
        wishes.python &= SpecifierSet(str(project.get("requires-python", "")))
    except (tomllib.TOMLDecodeError, InvalidSpecifier) as error:
        raise BadInput(f"{file}: {error}.", "Correct it.") from None
    if not isinstance(project.get("dependencies"), list):
        raise BadInput(
            f"{file} has no list `dependencies` under [project].",
            "Write a requirements file with the one line `-e .`, or export one from the tool that manages it.",
        )
    entries = list(map(str, project["dependencies"]))
    read_pip_lines(file, [(text[: max(0, text.find(each))].count("\n") + 1, each) for each in entries], wishes)


def _joined(file: Path, lines: Sequence[tuple[int, str]]) -> Iterator[Line]:
    pending, first = "", 0
    for number, text in (*lines, (0, "")):
        text = re.sub(r"(^|\s)#.*", "", unicodedata.normalize("NFKC", text).replace("\u200b", "")).strip()
        first, pending = first or number, pending + text.removesuffix("\\")
        if not text.endswith("\\"):
            if pending.strip():
                yield Line(file, first, pending.strip())
            pending, first = "", 0


class _Reader:
    def __init__(self, wishes: Wishes, files: tuple[Path, ...], limits: bool) -> None:
        self._wishes, self._files, self._limits = wishes, files, limits

    def read(self, line: Line, text: str) -> None:
        if command := re.match(r"!?(?:python3? -m )?pip3? install +(.*)", text):
            self._wishes.note(line, "read as the arguments of that command")
            self._options(line, command[1], words_are_packages=True)
        elif text.startswith("-"):
            self._options(line, text)
        else:
            package, *options = re.split(r"\s+(?=--?[a-z])", text, maxsplit=1)
            self._package(line, package, tuple(re.findall(r"--hash[= ]+sha256:(\w+)", text)))
            self._options(line, re.sub(r"--hash[= ]+\S+", "", "".join(options)))

    def _options(self, line: Line, text: str, *, words_are_packages: bool = False) -> None:
        try:
            whole = re.fullmatch(r"(-e|--editable|-r|--requirement)[ =]+([^'\"].*)", text)
            words = iter(whole.groups() if whole and " -" not in text else shlex.split(text.replace("\\", "/")))
        except ValueError:
            return self._wishes.refuse(line, "a quote is not closed.")
        for word in words:
            if word.startswith("--"):
                name, _, value = word[2:].partition("=")
            elif word[:2] in _SHORT:
                name, value = _SHORT[word[:2]], word[2:]
            elif words_are_packages and not word.startswith("-"):
                self._package(line, word, ())
                continue
            else:
                name, value = {"-U": "upgrade", "-q": "upgrade"}.get(word, word), ""
            takes_value = name in (*_SHORT.values(), "extra-index-url", "trusted-host", "only-binary")
            if takes_value and not (value := value or next(words, "")):
                return self._wishes.refuse(line, f"{word} needs a value.")
            if not self._option(line, name, value):
                return self._wishes.refuse(line, f"mlkiln cannot honour {word}.", "Remove what it cannot honour.")
        return None

    def _option(self, line: Line, name: str, value: str) -> bool:
        wishes, beside = self._wishes, line.file.parent
        if name in ("requirement", "constraint"):
            self._include(line, beside / os.path.expanduser(value.replace("\\", "/")), name == "constraint")
        elif name == "editable":
            self._package(line, value, (), is_editable=True)
        elif name in ("index-url", "extra-index-url", "find-links"):
            url = value if re.match(_URL, value) else (beside / os.path.expanduser(value)).resolve().as_uri()
            wishes.pages.append(Page(line, name, url))
        elif name == "trusted-host":
            wishes.trusted_hosts.append(value)
        elif name in ("no-index", "pre"):
            wishes.flags.add(name)
        elif name in _WITHOUT_EFFECT:
            wishes.note(line, f"--{name} has no effect")
        else:
            return False
        return True

    def _include(self, line: Line, file: Path, limits: bool) -> None:
        if not file.is_file():
            self._wishes.refuse(line, f"there is no file {file}.")
        elif any(map(file.samefile, self._files)):
            self._wishes.refuse(line, "the files include each other in a cycle.")
        else:
            lines = list(enumerate(read_text(file).splitlines(), start=1))
            read_pip_lines(file, lines, self._wishes, self._files, limits=limits or self._limits)

    def _package(self, line: Line, text: str, hashes: tuple[str, ...], *, is_editable: bool = False) -> None:
        named = re.fullmatch(r"([\w.-]+)(\[.*?\])? *@ *(.+)", text)
        named = named if named and not re.match(r"git@|[\w.-]+@[\w.-]+:[^/]", text) else None
        place, _, marker = (named[3] if named else text).partition(";")
        place = place.strip()
        is_a_path = place.startswith((".", "~")) or bool(re.search(r"[/\\]", place)) or place.endswith(_ARCHIVES)
        if named or is_editable or is_a_path:
            try:
                Marker(marker or "os_name == 'posix'")
            except InvalidMarker:
                return self._wishes.refuse(line, "what follows the ; is no marker.")
            extras = re.search(r"\[([\w, -]*)\]$", (named and named[2]) or place)
            place = place.removesuffix(extras[0]) if extras else place
            wanted = Placed(line, place, tuple(re.findall(r"[\w-]+", extras[1] if extras else "")), marker, is_editable)
            return self._placed(wanted, named[1] if named else "")
        return self._named(line, text, hashes)

    def _placed(self, placed: Placed, name: str) -> None:
        line, place = placed.line, placed.place
        if re.match(_URL, place) and not place.startswith("file:"):
            return self._wishes.placed.append(placed)
        written = unquote(urlsplit(place).path) if place.startswith("file:") else place.replace("\\", "/")
        path = (line.file.parent / os.path.expanduser(written)).absolute()
        if os.path.exists(path):
            return self._wishes.placed.append(replace(placed, place=str(path.resolve())))
        if name and not path.name.endswith(_ARCHIVES) and (path.name == "work" or "conda-bld" in path.parts):
            self._wishes.note(line, f"taken as {name}: that is only where conda once built it")
            return self._named(line, name, ())
        fix = ""
        with suppress(ValueError):
            its_name, version, _, tags = parse_wheel_filename(path.name)
            python = re.fullmatch(r"cp3(\d+)", next(iter(tags)).interpreter)
            fix = (
                f"By its name it is {its_name}=={version}{f' for Python 3.{python[1]}' if python else ''}: write that."
            )
            self._wishes.wanted.append(Wanted(line, Requirement(f"{its_name}=={version}")))  # for the other lines' sake
        return self._wishes.refuse(line, f"there is no {path} on this machine.", fix)

    def _named(self, line: Line, text: str, hashes: tuple[str, ...]) -> None:
        wishes, data = self._wishes, load_environment_data()
        if re.fullmatch(r"[\w.-]+=[^=\s]+=\S+", text):  # from `conda list --export`
            wishes.note(line, "read as a spec of conda's")
            return add_conda_spec(line, text, wishes)
        mended = re.sub(r"^([\w.-]+(?:\[.*?\])?)(?: *= *| +)(?=\d)", r"\1==", text).rstrip(",")
        try:
            requirement = Requirement(mended)
        except InvalidRequirement:
            return wishes.refuse(line, "this is no requirement.", "Write each like numpy==1.26.4, one to a line.")
        name = canonicalize_name(requirement.name)
        if name == "python":
            pins = (release_of(each.version) for each in requirement.specifier if each.operator == "==")
            pin = next(filter(None, pins), None)
            wishes.python &= SpecifierSet(f"=={major_minor(pin)}.*") if pin else requirement.specifier
            return wishes.note(line, "taken as the version of Python")
        if name == "cudatoolkit":
            return add_conda_spec(line, text, wishes)
        why = (
            "it is part of Python" if requirement.name in sys.stdlib_module_names else why_left_out(name, data.left_out)
        )
        if why:
            return None if requirement.marker or self._limits else wishes.note(line, f"left out, as {why}")
        requirement.name = data.renamed.get(name, requirement.name)
        if name in data.renamed or mended != text:
            wishes.note(line, f"taken as {requirement}")
        return (wishes.constraints if self._limits else wishes.wanted).append(Wanted(line, requirement, hashes))
