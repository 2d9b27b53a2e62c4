"""A message as a tool words it, with blanks. docs/how-to/contribute.md describes the notation.

Every blank has a longest length, so matching takes time linear in the log. The fixed words are known, so a
wording costs next to nothing wherever one of them is absent.
"""

import itertools
import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property

from mlkiln.explain.model import load_signatures
from mlkiln.explain.reading import Window

_SPACE = r"[ \t\xc2\xa0]{1,80}+"
# Or a line break, followed by whatever CI, pip or a job launcher puts before each line.
_SPACE_OR_BREAK = rf"(?:{_SPACE}|(?:[ \t]{{0,80}}+(?:\r{{0,2}}\n|\r|\\n)[^\r\n]{{0,120}}?){{1,2}}?)"
_QUOTE = r"""['"`\\?\x80-\xff]{0,9}+"""  # straight, curly, escaped, garbled or absent
_GAPS = {
    "...": r"[^\r\n]{0,400}?",
    "lines": r"(?s:.{0,1200}?)",
    "end": r"(?=[ \t]{0,80}(?:[\r\n]|\Z))",
}
_BLANK = re.compile(r"\{([^{}]*)\}")
_CHOICE = re.compile(r"\{([^{}]*\|[^{}]*)\}")


class Wording:
    def __init__(self, text: str, kinds: Mapping[str, str], *, wraps: bool) -> None:
        self.text = text
        self._kinds = kinds
        self._special = {" ": _SPACE_OR_BREAK if wraps else _SPACE, "'": _QUOTE}
        # Letters beside a blank (marked #) may be only part of a word. Those before the end of a line are a whole one.
        fixed = _BLANK.sub("#", text.replace("{end}", " ")).lower()
        self.words = frozenset(word.encode() for word in re.findall(r"(?<![a-z#])[a-z]+(?![a-z#])", fixed))

    @cached_property
    def regex(self) -> re.Pattern[bytes]:
        parts = _BLANK.split(self.text)  # fixed text and blanks in turn
        pattern = ""
        for index, part in enumerate(parts):
            is_blank = index % 2 == 1
            pattern += self._blank(part) if is_blank else self._fixed(part)
        # Whole words only. The check stands after the first word, so that `re` can still scan for that quickly.
        first_word = re.match(r"[a-z]+", parts[0].lower())
        if first_word:
            word = first_word[0]
            pattern = f"{word}(?<![a-z]{word}){pattern[len(word) :]}"
        if parts[-1][-1:].isalpha():
            pattern += "(?![a-z])"
        return re.compile(pattern.encode())

    def _fixed(self, text: str) -> str:
        return "".join(self._special.get(character) or re.escape(character) for character in text.lower())

    def _blank(self, blank: str) -> str:
        if blank in _GAPS:
            return _GAPS[blank]
        name, _, kind = blank.partition(":")
        pattern = self._kinds[kind or name]
        if name:
            return f"(?P<{name}>{pattern})"
        return f"(?:{pattern})"

    def matches(self, window: Window) -> Iterator[re.Match[bytes]]:
        for start, end, reach in window.spans_with(self.words):
            for match in self.regex.finditer(window.lower, start, reach):
                if match.start() < end:
                    yield match

    def search(self, window: Window, start: int, end: int) -> re.Match[bytes] | None:
        if not self.words <= window.words:
            return None
        return self.regex.search(window.lower, max(0, start), end)


def wordings(texts: tuple[str, ...], kinds: Mapping[str, str], *, wraps: bool = True) -> list[Wording]:
    """Return a wording for each way to make the `{this|that}` choices."""
    made = []
    for text in texts:
        alternatives = []
        for index, part in enumerate(_CHOICE.split(text)):  # other text and choices in turn
            is_choice = index % 2 == 1
            alternatives.append(part.split("|") if is_choice else [part])
        for chosen in itertools.product(*alternatives):
            made.append(Wording("".join(chosen), kinds, wraps=wraps))
    return made


@cache
def wrapping(texts: tuple[str, ...]) -> list[Wording]:
    """Return wordings that match even where the log has wrapped the line."""
    return wordings(texts, load_signatures().context.kinds)


@cache
def one_line(texts: tuple[str, ...]) -> list[Wording]:
    """Return wordings that match within one line. A fact's few words would otherwise join any number on the next."""
    return wordings(texts, load_signatures().context.kinds, wraps=False)


def first_of(texts: tuple[str, ...], window: Window, start: int, end: int) -> dict[str, str] | None:
    """Return the blanks of the first of these wordings that is found there, or None if none is."""
    for wording in wrapping(texts):
        match = wording.search(window, start, end)
        if match:
            return filled_blanks(match, window)
    return None


def filled_blanks(match: re.Match[bytes], window: Window) -> dict[str, str]:
    """Return what the blanks matched, in the log's own upper and lower case."""
    blanks = {}
    for name in match.groupdict():
        start, end = match.span(name)
        blanks[name] = window.text[start:end].decode(errors="replace")
    return blanks
