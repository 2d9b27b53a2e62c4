"""A TOML or JSON file whose values know their lines. A value of the wrong kind is refused with its place."""

import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import webencodings
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from mlkiln.base.documents import MAX_BYTES, Location, read_text
from mlkiln.base.errors import BadInput

LARGEST_LOCK = 16 << 20  # bytes; a lock lists every file of every release

_STRING = r'''"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}|\'\'\'(?:[^']++|'(?!\'\'))*+'{3,5}|"(?:[^"\\]++|\\.)*+"|'[^']*+\''''
_TOKEN = re.compile(rf"""{_STRING}|#[^\n]*+|[\n\[\]{{}}=:,.]|[^\s\[\]{{}}=:,.#"']++""", re.DOTALL)
_KINDS = {dict: "a table", list: "a list", str: "text in quotes", bool: "true or false"}

Kind = TypeVar("Kind")


@dataclass(frozen=True)
class Value:
    """It may be absent, and then stands for an empty table, list or text."""

    file: Path
    data: Any
    location: Location
    lines: dict[Location, int]

    def __bool__(self) -> bool:
        return self.data is not None

    def __getitem__(self, key: str) -> "Value":
        return self._child(key, self._as(dict).get(key))

    @property
    def line(self) -> int:
        location = self.location
        while location and location not in self.lines:
            location = location[:-1]
        return self.lines.get(location, 1)

    @property
    def text(self) -> str:
        return self._as(str)

    @property
    def is_true(self) -> bool:
        return self._as(bool)

    def items(self) -> list[tuple[str, "Value"]]:
        return [(key, self[key]) for key in self._as(dict)]

    def elements(self) -> list["Value"]:
        return [self._child(index, data) for index, data in enumerate(self._as(list))]

    def one_or_more(self) -> list["Value"]:
        if isinstance(self.data, list) or not self:
            return self.elements()
        return [self]

    def texts(self) -> list[str]:
        return [element.text for element in self.elements()]

    def specifier(self) -> SpecifierSet:
        try:
            return SpecifierSet(self.text)
        except InvalidSpecifier:
            self.refuse("is not a range of versions", "Write it like >=3.9,<3.13.")

    def required(self) -> "Value":
        if not self:
            self.refuse("is missing")
        return self

    def refuse(self, words: str, fix: str = "Correct it.") -> NoReturn:
        name = ".".join(part for part in self.location if isinstance(part, str)) or "the file"
        raise BadInput(f"{self.file}:{self.line}: `{name}` {words}.", fix)

    def _child(self, key: str | int, data: Any) -> "Value":
        return Value(self.file, data, (*self.location, key), self.lines)

    def _as(self, kind: type[Kind]) -> Kind:
        if self.data is None:
            return kind()
        if not isinstance(self.data, kind):
            self.refuse(f"must be {_KINDS[kind]}")
        return self.data


def read_toml(file: Path) -> Value:
    text = _text_of(file)
    try:
        return Value(file, tomllib.loads(text), (), _Scanner(text).read_toml())
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{file} is not valid TOML: {error}.", "Correct it.") from None


def read_json(file: Path) -> Value:
    text = _text_of(file)
    try:
        return Value(file, json.loads(text), (), _Scanner(text).read_json())
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{file} is not valid JSON: {error}.", "Correct it.") from None


def _text_of(file: Path) -> str:
    try:
        size = file.stat().st_size
        if size > LARGEST_LOCK:
            raise BadInput(f"{file} is over the limit of {LARGEST_LOCK >> 20} MiB.", "Check that it is the right file.")
        if size > MAX_BYTES:
            return str(webencodings.decode(file.read_bytes(), "utf-8")[0])
    except OSError:
        pass  # read_text says what is wrong
    return read_text(file)


class _Scanner:
    """Finds the line of each value, which neither tomllib nor json keeps. The text must have passed their parser."""

    def __init__(self, text: str) -> None:
        self._matches = _TOKEN.finditer(text)
        self._lines: dict[Location, int] = {}
        self._line = 1
        self._token = ""
        self._advance()

    def read_json(self) -> dict[Location, int]:
        self._read_value(())
        return self._lines

    def read_toml(self) -> dict[Location, int]:
        table: Location = ()
        lengths: dict[Location, int] = {}  # of the arrays of tables
        while self._token:
            if self._token == "[":
                table = self._read_header(lengths)
            elif self._token == "\n":
                self._advance()
            else:
                self._read_pair(table)
        return self._lines

    def _advance(self) -> None:
        self._line += self._token.count("\n")
        match = next(self._matches, None)
        self._token = match[0] if match else ""
        if self._token.startswith("#"):
            self._advance()

    def _read_header(self, lengths: dict[Location, int]) -> Location:
        self._advance()
        is_array = self._token == "["
        if is_array:
            self._advance()
        keys = self._read_keys()
        table: Location = ()
        for count, key in enumerate(keys, start=1):
            table = (*table, key)
            if is_array and count == len(keys):
                lengths[table] = lengths.get(table, 0) + 1
            if table in lengths:
                table = (*table, lengths[table] - 1)
        self._lines[table] = self._line
        while self._token == "]":
            self._advance()
        return table

    def _read_keys(self) -> list[str]:
        keys = []
        while self._token not in ("=", ":", "]", ""):
            if self._token not in (".", "\n"):
                keys.append(self._token.strip("\"'"))
            self._advance()
        return keys

    def _read_pair(self, table: Location) -> None:
        location = table
        for key in self._read_keys():
            location = (*location, key)
            self._lines.setdefault(location, self._line)
        self._advance()
        self._read_value(location)

    def _read_value(self, location: Location) -> None:
        while self._token == "\n":
            self._advance()
        self._lines.setdefault(location, self._line)
        opening = self._token
        self._advance()
        if opening not in ("[", "{"):
            while self._token not in ("\n", ",", "]", "}", ""):  # the rest of a number or a date
                self._advance()
            return
        index = 0
        while self._token not in ("]", "}", ""):
            if self._token in ("\n", ","):
                self._advance()
            elif opening == "{":
                self._read_pair(location)
            else:
                self._read_value((*location, index))
                index += 1
        self._advance()
