"""Finds the versions that prose, tables, badges and the names of container images state."""

import html
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from packaging.utils import canonicalize_name

from mlkiln.project.mentions_version import read_specifier

_ALWAYS = ("python", "cuda")
_BADGE = re.compile(r"/badge/([\w%.]{1,40}+)-([^-/\s)]{1,60}+)-")
_URL = re.compile(r"(?:https?://|www\.)[^\s)>\"'|]*+|(?<=\])\(\(?[^()\s]*+\)\)?")
_TAG = re.compile(r"</?[A-Za-z][^<>]*+>")
_DECORATION = re.compile(r"[`*\[\]\"'“”\\]")
_CITATION = re.compile(r"\s*+(?:@\w++\{|(?:title|booktitle|journal|note|howpublished) *+=|\[\d++\] )", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!;] | but | - |—")
_DENIAL = re.compile(r"\b(?:not|cannot|no longer|unsupported|incompatible|dropped|deprecated)\b", re.IGNORECASE)
_WORD = re.compile(r"(?<![\w.-])[A-Za-z][\w-]*+")
_NUMBER_CELL = re.compile(r"[\d.]++ ?%?")
_HEADS_VERSIONS = re.compile(r"version|require|depend|package|librar|software|environment", re.IGNORECASE)
_PART_OF_A_TAG = re.compile(r"(cuda|python|py)(\d++\.[\d.]++)")
_SIGNS = str.maketrans({"≥": ">=", "≤": "<=", "⩾": ">=", "\N{EN DASH}": "-", "\N{RIGHT SINGLE QUOTATION MARK}": "'"})


@dataclass(frozen=True)
class Mention:
    line: int
    name: str  # normalised
    specifier: str  # PEP 440


def mentions_in_prose(lines: list[tuple[int, str]], names: Collection[str]) -> list[Mention]:
    wanted = {*names, *_ALWAYS}
    mentions: dict[Mention, None] = {}
    header: list[str] = []
    for number, line in lines:
        if _CITATION.match(line):
            continue
        texts = [f"{unquote(name)} {unquote(value).replace('|', '/')}" for name, value in _BADGE.findall(line)]
        text = _plain(line)
        cells = [cell.strip() for cell in text.strip("| ").split("|")]
        if len(cells) == 1:
            header = []
            texts += [sentence for sentence in _SENTENCE_END.split(text) if not _DENIAL.search(sentence)]
        elif text.strip("|-:= "):
            header = header or cells
            texts += _statements_of_row(header, cells)
        for statement in texts:
            for name, specifier in _stated(statement, wanted):
                mentions[Mention(number, name, specifier)] = None
    return list(mentions)


def _plain(line: str) -> str:
    text = _TAG.sub(" ", _URL.sub("", line))
    text = unicodedata.normalize("NFKC", html.unescape(text)).translate(_SIGNS).replace("n't", " not")
    text = re.sub(r"(?<=\d)\.\\?\*(?!\*)", ".x", text)
    return " ".join(_DECORATION.sub("", text).split())


def _statements_of_row(header: list[str], cells: list[str]) -> list[str]:
    """Turn a table's row into phrases like `numpy 1.19`. A table of results gives none."""
    if header is not cells and any(title.lower() in _ALWAYS for title in header[:20]):
        return [f"{title} {cell}" for title, cell in zip(header, cells, strict=False)]
    numbers = [cell for cell in cells if _NUMBER_CELL.fullmatch(cell)]
    if not numbers:
        return [*cells, f"{cells[0]} {cells[1]}"]
    is_of_versions = numbers[0].count(".") == 2 or cells[0].lower() in _ALWAYS
    if len(numbers) == 1 and (is_of_versions or any(_HEADS_VERSIONS.search(title[:50]) for title in header[:20])):
        return [f"{cells[0]} {cells[1]}"]
    return []


def _stated(text: str, wanted: set[str]) -> Iterator[tuple[str, str]]:
    previous = ""
    for word in _WORD.finditer(text):
        name: str = canonicalize_name(word[0])
        stem = word[0].rstrip("0123456789")
        stems_name = canonicalize_name(stem.removesuffix("-v").rstrip("-_"))
        specifier = ""
        if f"{previous}-{name}" in wanted:
            name = f"{previous}-{name}"
        if name in wanted:
            specifier = read_specifier(text, word.end())
        elif stems_name in wanted:  # the version is joined to the name, as in python3.6
            name = stems_name
            is_dotted = text[word.end() : word.end() + 1] == "."
            specifier = read_specifier(text, word.start() + len(stem) if is_dotted else word.end())
        if specifier:
            yield name, specifier
        previous = name


def mentions_of_image(line: int, image: str) -> list[Mention]:
    """Read the tag of a project's own image. Another maker's tag, such as `21.05-py3`, is no version of it."""
    path, _, tag = image.lower().partition("@")[0].rpartition(":")
    *owners, name = path.split("/")
    first, *others = tag.split("-")
    stated = []
    if name in _ALWAYS or owners[-1:] == [name]:
        stated.append((name, first))
    for part in (first, *others):
        match = _PART_OF_A_TAG.fullmatch(part)
        if match:
            stated.append(("cuda" if match[1] == "cuda" else "python", match[2]))
    mentions = []
    for package, version in stated:
        specifier = read_specifier(version, 0)
        if specifier:
            mentions.append(Mention(line, canonicalize_name(package), specifier))
    return mentions
