"""Splits a document, a shell script or a notebook into its blocks of commands and its prose."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from mlkiln.project.commands_shell import is_command

Numbered = tuple[int, str]

LONGEST_LINE = 10_000  # characters; a longer one is data

_FENCE = re.compile(r"(`{3,}+|~{3,}+)([^`]*+)")
_BULLET = re.compile(r"[\s>]*+(?:(?:[-*+]|\d{1,3}[.)]) ++)?")
_HEADING = re.compile(r"#{1,6}+ *+(\S.*)|<h[1-6]\b[^<>]*+>(.+)")
_UNDERLINE = re.compile(r"={3,}+|-{3,}+|\*{4,}+|\^{3,}+")
_INLINE_CODE = re.compile(r"`++([^`]++)`++")
_CODE_TAG = re.compile(r"</?(?:code|pre|tt)>")
_TAG_OR_LINK = re.compile(r"<[^<>]*+>|!\[[^\[\]]*+\]|(?<=\])\([^()]*+\)")
_COMMAND_IN_A_SENTENCE = re.compile(
    r"""(?:["“:]|\b(?:[Rr]un|running|with|via|using)) *+((?:pip|conda|python)[^"”]*+)"""
)
_TELLS_TO_RUN = re.compile(r"\b(?:run|running|execute|executing|launch|open|load|try)\b", re.IGNORECASE)
_SCRIPT_NAME = re.compile(r"(?<![\w./:-])[\w./-]{1,200}\.(?:py|sh|ipynb)\b")
_OTHER_LANGUAGES = ("bib", "latex", "tex", "json", "yaml", "yml", "cpp", "c++")
# Versions in these sections are those of other work, or of the past.
_ABOUT_OTHER_THINGS = re.compile(
    r"\W*+(?:citation|citing|cite|references?$|bibtex|acknowledg|licen[sc]e|related|change ?log|news|history)",
    re.IGNORECASE,
)


@dataclass
class Passages:
    title: str = ""
    blocks: list[list[Numbered]] = field(default_factory=list)  # lines that may be commands; a `cd` ends with its block
    prose: list[Numbered] = field(default_factory=list)
    images: list[Numbered] = field(default_factory=list)  # those that a Dockerfile starts from
    copies: dict[str, str] = field(default_factory=dict)  # where a Dockerfile puts files, and which


def numbered_lines(text: str) -> Iterator[Numbered]:
    for number, line in enumerate(text.split("\n"), start=1):
        if len(line) <= LONGEST_LINE:
            yield number, line


def joined_lines(lines: Iterable[Numbered]) -> list[Numbered]:
    """Join each line that ends in a backslash to the next, passing over the comments between them."""
    groups: list[tuple[int, list[str]]] = []
    continues = False
    for number, line in lines:
        text = line.strip()
        if continues and text.startswith("#"):
            continue
        if not continues:
            groups.append((number, []))
        before_comment = text.partition(" #")[0].rstrip()
        continues = before_comment.endswith("\\")
        groups[-1][1].append(before_comment[:-1] if continues else text)
    return [(number, " ".join(parts)) for number, parts in groups]


def split_script(text: str) -> Passages:
    return Passages(blocks=[joined_lines(numbered_lines(text))])


def split_notebook(text: str, limit: int) -> Passages:
    """Take the shell lines of its code cells, up to `limit` characters. `%cd` holds for all later cells."""
    try:
        cells = json.loads(text)["cells"]
        sources = [cell.get("source", "") for cell in cells if cell.get("cell_type") == "code"]
        cell_texts = ["".join(source) for source in sources]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Passages()
    commands = []
    for cell in cell_texts:
        limit -= len(cell)
        if limit < 0:
            break
        lines = cell.split("\n")
        is_shell = cell.startswith(("%%bash", "%%sh"))
        for number, line in joined_lines(numbered_lines(cell)):
            if is_shell or line.startswith(("!", "%", "pip install ")):
                commands.append((lines[number - 1], line))
    return Passages(blocks=[_placed_in_notebook(text, commands)])


def _placed_in_notebook(text: str, commands: list[tuple[str, str]]) -> list[Numbered]:
    """Give each command the line of the file that holds its first line. Jupyter writes one string to a line."""
    places: dict[str, int] = {}
    for number, line in numbered_lines(text):
        places.setdefault(line.strip().removesuffix(",").removesuffix('"').removesuffix("\\n"), number)
    block = []
    for first_line, command in commands:
        number = places.get(json.dumps(first_line, ensure_ascii=False)[:-1], 1)
        if command.startswith("!"):  # it has a shell of its own
            block += [(number, "("), (number, command), (number, ")")]
        else:
            block.append((number, command))
    return block


def split_document(text: str) -> Passages:
    """Split Markdown, reST or plain text."""
    document = _Document()
    for number, line in numbered_lines(text):
        document.read(number, line)
    passages = document.passages
    passages.blocks = [joined_lines(block) for block in passages.blocks if block]
    return passages


class _Document:
    def __init__(self) -> None:
        self.passages = Passages(blocks=[[]])
        self._fence = ""
        self._language = ""
        self._previous = ""
        self._is_about_other_things = False

    def read(self, number: int, line: str) -> None:
        bullet = _BULLET.match(line)
        text = line[bullet.end() if bullet else 0 :].rstrip()
        fence = _FENCE.fullmatch(text)
        if self._fence:
            self._read_fenced(number, line.strip(), text)
        elif fence:
            self._fence = fence[1][:3]
            self._language = fence[2].strip(" .{}").lower()
            self._end_block()
            if is_command(fence[2]) and " " in self._language:
                self._add_code(number, fence[2])
        elif text:
            self._read_unfenced(number, line, text)
        self._previous = text

    def _read_fenced(self, number: int, line: str, text: str) -> None:
        is_last = text.endswith(self._fence)
        if is_last:
            line = line.rstrip(self._fence[0])
        if not self._language.startswith(_OTHER_LANGUAGES):
            # People keep lists of versions in fences too.
            if not (self._continues() or is_command(line) or line.startswith("#")):
                self._add_prose(number, line)
            self._add_code(number, line)
        if is_last:
            self._fence = ""
            self._end_block()

    def _read_unfenced(self, number: int, line: str, text: str) -> None:
        is_indented = line.startswith(("  ", "\t"))
        heading = _HEADING.match(text)
        text = _CODE_TAG.sub("`", text)
        if self._continues() or (is_command(text) and "`" not in text):
            self._add_code(number, text)
        elif is_indented and line.lstrip().startswith("# "):
            return  # a comment in an indented block
        elif _UNDERLINE.fullmatch(text):
            self._start_section(self._previous)
        else:
            if heading:
                self._start_section(heading[1] or heading[2])
            if not is_indented or "`" in text or not line.lstrip().startswith(text):
                self._end_block()
            self._read_sentences(number, text)

    def _read_sentences(self, number: int, text: str) -> None:
        commands: list[str] = []
        prose = []
        for index, part in enumerate(_INLINE_CODE.split(text)):
            if index % 2 and is_command(part):
                commands.append(part)
            elif index % 2:
                prose.append(part)
            else:
                for match in _COMMAND_IN_A_SENTENCE.finditer(part):
                    if is_command(match[1]):
                        commands.append(match[1].partition(". ")[0].rstrip(",:"))
                prose.append(part)
        sentences = "".join(prose)
        for sentence in sentences.split(". "):
            if _TELLS_TO_RUN.search(sentence):
                commands += [f"./{name}" for name in _SCRIPT_NAME.findall(sentence) if not name.startswith("/")]
        self._add_prose(number, sentences)
        if commands:
            self.passages.blocks += [[(number, command) for command in commands], []]

    def _start_section(self, heading: str) -> None:
        words = _TAG_OR_LINK.sub("", heading).replace("[", "").replace("]", "").strip(" #*`")
        self._end_block()
        if words:
            self.passages.title = self.passages.title or words
            self._is_about_other_things = bool(_ABOUT_OTHER_THINGS.match(words)) and words != self.passages.title

    def _continues(self) -> bool:
        block = self.passages.blocks[-1]
        return bool(block) and block[-1][1].endswith("\\")

    def _add_code(self, number: int, text: str) -> None:
        self.passages.blocks[-1].append((number, text))

    def _add_prose(self, number: int, text: str) -> None:
        if not self._is_about_other_things:
            self.passages.prose.append((number, text))

    def _end_block(self) -> None:
        if self.passages.blocks[-1]:
            self.passages.blocks.append([])
