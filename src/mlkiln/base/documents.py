"""YAML to plain values, with every scalar kept as text: `3.10` is not 3.1, and `OFF` is not False."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import webencodings
import yaml

from mlkiln.base.errors import BadInput

MAX_BYTES = 1024 * 1024
MAX_VALUES = 100_000
MAX_DEPTH = 40

Location = tuple[str | int, ...]
Position = tuple[int, int]  # line and column, from 0

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f]")
_PLAIN_TAGS = ("str", "int", "float", "bool", "null", "timestamp", "value", "merge", "seq", "map")
_QUOTE_IT = "Put quotes around a value that starts with '{{', '>', '!' or '*'."


@dataclass
class Document:
    path: Path
    text: str
    data: Any = None
    keys: dict[Location, Position] = field(default_factory=dict)
    values: dict[Location, Position] = field(default_factory=dict)
    scalars: dict[str, Position] = field(default_factory=dict)
    blanks: set[Location] = field(default_factory=set)  # left empty, as opposed to a written `null`

    def position_of(self, offset: int) -> Position:
        return self.text.count("\n", 0, offset), offset - self.text.rfind("\n", 0, offset) - 1

    def find(self, word: str, start: Position, length: int) -> Position:
        """Where `word` is in the value at `start`, which is about `length` long; else `start`."""
        offset = sum(len(line) + 1 for line in self.text.split("\n")[: start[0]]) + start[1]
        match = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)").search(self.text, offset, offset + 2 * length + 2)
        return self.position_of(match.start()) if word and match else start

    def error_at(self, position: Position, problem: str, *suggestions: str) -> BadInput:
        line, column = position
        lines = self.text.split("\n")
        shown = "".join(each if each.isprintable() else " " for each in lines[min(line, len(lines) - 1)])
        start = max(0, column - 80)
        excerpt = f"    {shown[start : start + 160]}\n    {' ' * (column - start)}^"
        return BadInput(f"{self.path}:{line + 1}:{column + 1}: {problem}\n{excerpt}", *suggestions)

    def error(self, location: Location, problem: str, *suggestions: str) -> BadInput:
        """Points at the value at `location`, or at the nearest one around it that the file has."""
        while location and location not in self.values:
            location = location[:-1]
        return self.error_at(self.values.get(location, (0, 0)), problem, *suggestions)

    @contextmanager
    def pointing_at(self, location: Location) -> Iterator[None]:
        """Gives the place in the file to an error from code that knows only the value."""
        try:
            yield
        except BadInput as error:
            raise self.error(location, error.message, *error.suggestions) from None


def read_document(path: Path, text: str | None = None) -> Document:
    """`text` is what `read_text` gave, for a file that may be a pipe."""
    document = Document(path, read_text(path) if text is None else text)
    if unprintable := _UNPRINTABLE.search(document.text):
        problem = f"this is not text: it holds the control character U+{ord(unprintable[0]):04X}"
        raise document.error_at(document.position_of(unprintable.start()), problem, "Check that it is the right file.")
    try:
        _refuse_deep_nesting(document)
        nodes = [node for node in yaml.compose_all(document.text, _LOADER) if node.value != ""]
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(document, error) from None
    except (yaml.YAMLError, ValueError) as error:
        raise BadInput(f"{path} is not YAML text: {error}", "Check that it is the right file.") from None
    if len(nodes) > 1:
        raise document.error_at(_position(nodes[1]), "a second document starts here", "Remove the `---` above it.")
    document.data = _Converter(document).convert(nodes[0], ()) if nodes else None
    return document


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.", "Check the path and its permissions.") from None
    if len(content) > MAX_BYTES:
        raise BadInput(f"{path} is over the limit of {MAX_BYTES // 1024} KiB.", "Check that it is the right file.")
    try:
        text, _ = webencodings.decode(content, "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}:{line}: this is not UTF-8 text.", "Save the file as UTF-8.") from None
    return _tidied(text)


def _tidied(text: str) -> str:
    """Undoes what Windows, a web page and a JSON writer do to text, where YAML would not understand it."""
    text = re.sub(r"\r\r?\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))
    if "\xa0" in text:
        text = re.sub(r"(?m)^[- \xa0]*(?:[\w.+-]+:[ \xa0]+)?", lambda start: start[0].replace("\xa0", " "), text)
    if text.lstrip().startswith("{"):
        text = re.sub(
            r"(?i)(?<!\\)(?:\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})+",
            lambda pairs: json.loads(f'"{pairs[0]}"'),
            text,
        )
    return text


def _syntax_error(document: Document, error: yaml.MarkedYAMLError) -> BadInput:
    marks = [(mark.line, mark.column) for mark in (error.problem_mark, error.context_mark) if mark]
    line, column = marks[0] if marks else (0, 0)
    lines = document.text.split("\n")
    rest = "\n".join(lines[line:])[column:]
    problem, hint = error.problem, "Line it up with the keys around it, and quote a value that holds ': ' or ' #'."
    shown = lines[min(line, len(lines) - 1)]
    if shown.startswith("```"):
        hint = "Remove the ``` lines, which came along from a web page."
    elif len(marks) > 1 and (not rest.strip() or "simple key" in (error.context or "")):
        line, column = marks[1]  # the parser noticed only later that something begun here has no end
        hint = "Close the quote or bracket that opens here, or write the line as `key: value`."
    elif len(marks) > 1 and "flow" in (error.context or "") and marks[1][0] != line:
        hint = f"Close the bracket that opens on line {marks[1][0] + 1}, or add a comma."
    elif "\t" in shown[: column + 1]:
        problem, hint = "this line is indented with a tab", "Indent with spaces."
    elif re.search(r"[:,\[-]\s*(\{\{|[>|*!%@`])", shown):
        hint = _QUOTE_IT
    return document.error_at((line, column), f"not valid YAML: {problem}", hint)


def _refuse_deep_nesting(document: Document) -> None:
    """libyaml's composer recurses without a limit, and would crash the interpreter."""
    depth = 0
    for event in yaml.parse(document.text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise document.error_at(_position(event), f"nested over {MAX_DEPTH} levels deep", "Check the brackets.")


def _position(node: Any) -> Position:
    return node.start_mark.line, node.start_mark.column


class _Converter:
    """Nodes to values, noting in the document where each is written."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._values = self._characters = 0

    def convert(self, node: yaml.Node, location: Location) -> Any:
        self._count(node, len(location))
        self._document.values[location] = _position(node)
        if (
            node.tag.removeprefix("tag:yaml.org,2002:") not in _PLAIN_TAGS
        ):  # `when: !features.cuda` would be an empty value
            raise self._error(node, f"YAML takes {node.tag!r} for a tag", _QUOTE_IT)
        if isinstance(node, yaml.ScalarNode):
            return self._scalar(node, location)
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(item, (*location, index)) for index, item in enumerate(node.value)]
        mapping = {}
        for name, (key, value) in self._entries(node, len(location)).items():
            self._document.keys[*location, name] = _position(key)
            mapping[name] = self.convert(value, (*location, name))
        return mapping

    def _scalar(self, node: yaml.ScalarNode, location: Location) -> str | None:
        text: str = node.value
        if node.style == ">" and not text:  # `gcc: >8` would be an empty value
            raise self._error(node, "YAML takes this '>' for the start of a paragraph", _QUOTE_IT)
        if "\0" in text:
            raise self._error(node, "a value cannot hold a NUL character", "Use single quotes to keep a backslash.")
        self._document.scalars.setdefault(text, _position(node))
        if not node.tag.endswith(":null"):
            return text
        if not text:
            self._document.blanks.add(location)
        return None

    def _entries(self, node: yaml.Node, depth: int) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        """Its own entries, over those that `<<` brings in."""
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(node, "a key must be text", _QUOTE_IT)
            if key.value in own:
                first = own[key.value][0].start_mark.line + 1
                raise self._error(key, f"{key.value!r} is also on line {first}", "Keep one of the two.")
            self._count(key, depth)
            if not key.tag.endswith(":merge"):
                own[key.value] = key, value
                continue
            for other in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                if not isinstance(other, yaml.MappingNode):
                    raise self._error(key, "`<<` takes an alias of `key: value` lines", "Write it as `<<: *name`.")
                self._count(other, depth)
                merged = self._entries(other, depth + 1) | merged
        return merged | own

    def _count(self, node: yaml.Node, depth: int) -> None:
        self._values += 1
        self._characters += len(node.value)
        if self._values > MAX_VALUES or self._characters > 4 * MAX_BYTES or depth > MAX_DEPTH:
            raise self._error(
                node,
                f"with its aliases expanded, the file has over {MAX_VALUES} values, 4 MiB or {MAX_DEPTH} levels",
                "Remove the aliases that repeat or contain themselves.",
            )

    def _error(self, node: yaml.Node, problem: str, suggestion: str) -> BadInput:
        return self._document.error_at(_position(node), problem, suggestion)
