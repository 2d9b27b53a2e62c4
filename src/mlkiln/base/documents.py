"""Reads YAML into plain values, with every scalar kept as text: `3.10` is not 3.1, and `OFF` is not False."""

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
    """A file's values and where each is written, so that an error can point at its line."""

    path: Path
    text: str
    data: Any = None
    keys: dict[Location, Position] = field(default_factory=dict)
    values: dict[Location, Position] = field(default_factory=dict)
    scalars: dict[str, Position] = field(default_factory=dict)
    blanks: set[Location] = field(default_factory=set)  # left empty, as opposed to a written `null`

    def position_of(self, offset: int) -> Position:
        line = self.text.count("\n", 0, offset)
        line_start = self.text.rfind("\n", 0, offset) + 1
        return line, offset - line_start

    def find(self, word: str, start: Position, length: int) -> Position:
        """Return where `word` is in the value at `start`, which is about `length` long, or else `start`."""
        if not word:
            return start
        line, column = start
        offset = sum(len(earlier) + 1 for earlier in self.text.split("\n")[:line]) + column
        end = offset + 2 * length + 2  # quotes and escapes make a value longer in the file
        match = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)").search(self.text, offset, end)
        if match is None:
            return start
        return self.position_of(match.start())

    def error_at(self, position: Position, problem: str, *suggestions: str) -> BadInput:
        """Make an error that quotes the line, with a caret under the position."""
        line, column = position
        printable = "".join(char if char.isprintable() else " " for char in _line_of(self.text, line))
        start = max(0, column - 80)
        excerpt = printable[start : start + 160]
        caret = " " * (column - start) + "^"
        return BadInput(f"{self.path}:{line + 1}:{column + 1}: {problem}\n    {excerpt}\n    {caret}", *suggestions)

    def error(self, location: Location, problem: str, *suggestions: str) -> BadInput:
        """Make an error that points at the value at `location`, or at the nearest one around it that the file has."""
        while location and location not in self.values:
            location = location[:-1]
        return self.error_at(self.values.get(location, (0, 0)), problem, *suggestions)

    @contextmanager
    def pointing_at(self, location: Location) -> Iterator[None]:
        """Add the place in the file to an error from code that knows only the value."""
        try:
            yield
        except BadInput as error:
            raise self.error(location, error.message, *error.suggestions) from None


def _line_of(text: str, line: int) -> str:
    """Return one line of the text, or the last for a position beyond the end."""
    lines = text.split("\n")
    return lines[min(line, len(lines) - 1)]


def read_document(path: Path, text: str | None = None) -> Document:
    """Read a YAML file. A caller that has used `read_text` passes the `text`, since a pipe can be read only once."""
    if text is None:
        text = read_text(path)
    document = Document(path, text)
    unprintable = _UNPRINTABLE.search(text)
    if unprintable:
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
    if nodes:
        document.data = _Converter(document).convert(nodes[0], ())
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
    """Undo what Windows, a web page and a JSON writer do to text, where YAML would not understand it."""
    text = text.lstrip("\ufeff").removesuffix("\x1a")  # a byte order mark, and DOS's end of file
    text = re.sub(r"\r\r?\n|\r", "\n", text)
    if "\xa0" in text:
        # No-break spaces count as spaces in the indentation and after a key, and stay inside a value.
        text = re.sub(r"(?m)^[- \xa0]*(?:[\w.+-]+:[ \xa0]+)?", lambda start: start[0].replace("\xa0", " "), text)
    if text.lstrip().startswith("{"):
        # JSON escapes a character beyond U+FFFF as a pair of surrogates, which YAML does not join.
        surrogate_pairs = r"(?i)(?<!\\)(?:\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})+"
        text = re.sub(surrogate_pairs, lambda pairs: json.loads(f'"{pairs[0]}"'), text)
    return text


def _syntax_error(document: Document, error: yaml.MarkedYAMLError) -> BadInput:
    """Turn the parser's complaint into an error that names the likeliest fix."""
    mark = error.problem_mark or error.context_mark
    line, column = (mark.line, mark.column) if mark else (0, 0)
    # Where the quote, bracket or key that the parser was reading begins.
    opening = error.context_mark if error.problem_mark else None
    context = error.context or ""
    faulty_line = _line_of(document.text, line)
    rest_of_file = "\n".join(document.text.split("\n")[line:])[column:]

    problem = error.problem
    if faulty_line.startswith("```"):
        hint = "Remove the ``` lines, which came along from a web page."
    elif opening and (not rest_of_file.strip() or "simple key" in context):
        line, column = opening.line, opening.column  # the parser noticed only later that this has no end
        hint = "Close the quote or bracket that opens here, or write the line as `key: value`."
    elif opening and "flow" in context and opening.line != line:
        hint = f"Close the bracket that opens on line {opening.line + 1}, or add a comma."
    elif "\t" in faulty_line[: column + 1]:
        problem = "this line is indented with a tab"
        hint = "Indent with spaces."
    elif re.search(r"[:,\[-]\s*(\{\{|[>|*!%@`])", faulty_line):  # a value starts with one of YAML's own signs
        hint = _QUOTE_IT
    else:
        hint = "Line it up with the keys around it, and quote a value that holds ': ' or ' #'."
    return document.error_at((line, column), f"not valid YAML: {problem}", hint)


def _refuse_deep_nesting(document: Document) -> None:
    """Check the depth before composing. libyaml's composer recurses without a limit, and would crash Python."""
    depth = 0
    for event in yaml.parse(document.text, _LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > MAX_DEPTH:
            raise document.error_at(_position(event), f"nested over {MAX_DEPTH} levels deep", "Check the brackets.")


def _position(node: Any) -> Position:
    return node.start_mark.line, node.start_mark.column


class _Converter:
    """Converts nodes to values, noting in the document where each is written."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._values = 0
        self._characters = 0

    def convert(self, node: yaml.Node, location: Location) -> Any:
        self._count(node, len(location))
        self._document.values[location] = _position(node)
        tag = node.tag.removeprefix("tag:yaml.org,2002:")
        if tag not in _PLAIN_TAGS:  # `when: !features.cuda` would be an empty value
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
        """Return a mapping's key and value nodes by name. Its own entries win over those that `<<` brings in."""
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
            others = value.value if isinstance(value, yaml.SequenceNode) else [value]
            for other in others:
                if not isinstance(other, yaml.MappingNode):
                    raise self._error(key, "`<<` takes an alias of `key: value` lines", "Write it as `<<: *name`.")
                self._count(other, depth)
                merged = self._entries(other, depth + 1) | merged
        return merged | own

    def _count(self, node: yaml.Node, depth: int) -> None:
        """Count a node against the limits, since aliases can make a small file expand without end."""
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
