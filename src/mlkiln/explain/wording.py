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
        fixed = _BLANK.sub(lambda blank: " " if blank[1] == "end" else "#", text).lower()
        # Letters beside a blank may be only part of a word.
        self.words = frozenset(word.encode() for word in re.findall(r"(?<![a-z#])[a-z]+(?![a-z#])", fixed))

    @cached_property
    def regex(self) -> re.Pattern[bytes]:
        parts = _BLANK.split(self.text)
        pattern = "".join((self._blank if index % 2 else self._fixed)(part) for index, part in enumerate(parts))
        # Whole words only. The check stands after the first word, so that `re` can still scan for that quickly.
        if first := re.match(r"[a-z]+", parts[0].lower()):
            pattern = f"{first[0]}(?<![a-z]{first[0]}){pattern[first.end() :]}"
        return re.compile((f"{pattern}(?![a-z])" if parts[-1][-1:].isalpha() else pattern).encode())

    def _fixed(self, text: str) -> str:
        return "".join(self._special.get(character) or re.escape(character) for character in text.lower())

    def _blank(self, blank: str) -> str:
        if blank in _GAPS:
            return _GAPS[blank]
        name, _, kind = blank.partition(":")
        pattern = self._kinds[kind or name]
        return f"(?P<{name}>{pattern})" if name else f"(?:{pattern})"

    def matches(self, window: Window) -> Iterator[re.Match[bytes]]:
        for start, end, reach in window.spans_with(self.words):
            for match in self.regex.finditer(window.lower, start, reach):
                if match.start() < end:
                    yield match

    def search(self, window: Window, start: int, end: int) -> re.Match[bytes] | None:
        return self.regex.search(window.lower, max(0, start), end) if self.words <= window.words else None


def wordings(texts: tuple[str, ...], kinds: Mapping[str, str], *, wraps: bool = True) -> list[Wording]:
    """One for each way to make the `{this|that}` choices."""
    made = []
    for text in texts:
        options = [part.split("|") if index % 2 else [part] for index, part in enumerate(_CHOICE.split(text))]
        made += [Wording("".join(chosen), kinds, wraps=wraps) for chosen in itertools.product(*options)]
    return made


@cache
def wrapping(texts: tuple[str, ...]) -> list[Wording]:
    return wordings(texts, load_signatures().context.kinds)


@cache
def one_line(texts: tuple[str, ...]) -> list[Wording]:
    """Within one line: a fact's few words would otherwise join up with any number on the next."""
    return wordings(texts, load_signatures().context.kinds, wraps=False)


def first_of(texts: tuple[str, ...], window: Window, start: int, end: int) -> dict[str, str] | None:
    """The blanks of the first of these wordings that is found there."""
    for wording in wrapping(texts):
        if match := wording.search(window, start, end):
            return filled_blanks(match, window)
    return None


def filled_blanks(match: re.Match[bytes], window: Window) -> dict[str, str]:
    """In the log's own case."""
    return {name: window.text[slice(*match.span(name))].decode(errors="replace") for name in match.groupdict()}
