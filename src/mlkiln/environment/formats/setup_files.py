"""Reads the requirements and the extras of a setup.py or a setup.cfg, running neither."""

import configparser
import re
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from mlkiln.base.documents import read_text
from mlkiln.base.errors import BadInput
from mlkiln.environment.formats.entries import Entry
from mlkiln.environment.formats.requirements import RequirementsReader
from mlkiln.environment.spec import EnvironmentSpec, Line
from mlkiln.project.metadata import setup_cfg_parser
from mlkiln.project.setup_lists import StatedList
from mlkiln.project.setup_script import SetupScript


def read_setup_py(file: Path, spec: EnvironmentSpec) -> None:
    script = _script(file)
    stated = script.requirements()
    _limit_python(file, str(script.arguments.get("python_requires") or ""), spec)
    for number in stated.unknown:
        spec.warn(Line(file, number, "install_requires"), "this part is left out, as only running the script tells it")
    entries = _entries(stated)
    for key, extra in script.extras().items():
        if key.startswith(":"):  # setuptools takes a marker in place of an extra's name
            entries += [(number, f"{text} ; {key[1:]}") for number, text in extra.requirements if text.strip()]
    RequirementsReader(spec, file).read_lines(entries)
    beside = file.with_name("setup.cfg")
    if stated == StatedList() and beside.is_file():
        spec.files.append(beside)
        read_setup_cfg(beside, spec)


def setup_py_groups(file: Path) -> dict[str, list[Entry]]:
    extras = _script(file).extras()
    return {name: _entries(stated) for name, stated in extras.items() if not name.startswith(":")}


def _script(file: Path) -> SetupScript:
    script = SetupScript(read_text(file))
    if not script.is_valid:
        raise BadInput(f"{file} is not valid Python 3.", "Correct it, or list its packages in a requirements file.")
    return script


def _entries(stated: StatedList) -> list[Entry]:
    return [*stated.requirements, *((number, f"-r {name}") for number, name in stated.files)]


def _limit_python(file: Path, text: str, spec: EnvironmentSpec) -> None:
    try:
        spec.python &= SpecifierSet(re.sub(r"([<>]=? *[\d.]{1,20})\.\*", r"\1", text))  # old setuptools took >=3.6.*
    except InvalidSpecifier:
        raise BadInput(f"{file}: python_requires is not a range of versions.", "Write it like >=3.9,<3.13.") from None


def read_setup_cfg(file: Path, spec: EnvironmentSpec) -> None:
    config = _Config(file)
    _limit_python(file, config.text("options", "python_requires"), spec)
    RequirementsReader(spec, file).read_lines(config.entries("options", "install_requires"))


def setup_cfg_groups(file: Path) -> dict[str, list[Entry]]:
    config = _Config(file)
    section = "options.extras_require"
    return {name: config.entries(section, name) for name in config.keys_of(section)}


class _Config:
    def __init__(self, file: Path) -> None:
        text = read_text(file)
        self._lines = text.split("\n")
        self._parser = setup_cfg_parser()
        try:
            self._parser.read_string(text, str(file))
        except configparser.Error as error:
            raise BadInput(
                f"{file} is not a valid setup.cfg: {' '.join(error.message.split())}", "Correct it."
            ) from None

    def keys_of(self, section: str) -> list[str]:
        return self._parser.options(section) if self._parser.has_section(section) else []

    def text(self, section: str, key: str) -> str:
        return self._value(section, key).partition("#")[0]

    def entries(self, section: str, key: str) -> list[Entry]:
        value = self._value(section, key)
        index = self._index_of(section, key)
        if value.startswith("file:"):
            return [(index + 1, f"-r {name.strip()}") for name in value.removeprefix("file:").split(",")]
        parts = value.split("\n")
        if len(parts) == 1 and not re.search("['\"]", value):  # with quotes, the ; starts a marker
            parts = value.split(";")
        entries = []
        for part in parts:
            while part not in self._lines[index] and index + 1 < len(self._lines):
                index += 1
            entries.append((index + 1, part))
        return entries

    def _value(self, section: str, key: str) -> str:
        with_dashes = self._parser.get(section, key.replace("_", "-"), fallback="")
        return self._parser.get(section, key, fallback=with_dashes)

    def _index_of(self, section: str, key: str) -> int:
        is_in_section = False
        for index, line in enumerate(self._lines):
            written = re.split("[=:]", line)[0].strip().lower()
            if line.lstrip().startswith("["):
                is_in_section = line.lstrip().startswith(f"[{section}]")
            elif is_in_section and written in (key, key.replace("_", "-")):
                return index
        return 0
