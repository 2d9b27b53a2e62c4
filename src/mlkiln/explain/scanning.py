"""One pass over a log, noting where signatures match and which versions it mentions."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice

from mlkiln.explain import lines
from mlkiln.explain.first_error import ErrorSearch
from mlkiln.explain.model import Signature, Strength, load_signatures
from mlkiln.explain.reading import Window
from mlkiln.explain.wording import Wording, filled_blanks, first_of, one_line, wrapping

_HITS_KEPT = 10  # of one wording; a failed build repeats itself
_MENTIONS_KEPT = 200
_NEAR = 2000  # bytes either side


@dataclass(frozen=True)
class Hit:
    cause: str
    signature: Signature
    strength: Strength
    position: int
    line: int
    evidence: str
    blanks: dict[str, str]


@dataclass
class Scan:
    hits: list[Hit] = field(default_factory=list)
    # By a fact's name and the rank of its wording: the positions and values.
    mentions: dict[tuple[str, int], list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))
    last_success: int = -1
    last_failure: int = -1
    errors: ErrorSearch = field(default_factory=ErrorSearch)

    def facts_at(self, position: int) -> dict[str, str]:
        """From each fact's most trusted wording: the last mention before `position`, or else the first after."""
        facts: dict[str, str] = {}
        for (name, _), mentions in sorted(self.mentions.items()):
            earlier = [value for where, value in mentions if where <= position]
            facts.setdefault(name, earlier[-1] if earlier else mentions[0][1])
        return facts


def scan(windows: Iterable[Window]) -> Scan:
    result, context = Scan(), load_signatures().context
    counts: Counter[object] = Counter()
    for window in windows:
        _note_facts(window, result)
        result.last_success = _last(context.succeeded, window, result.last_success, context.not_succeeded)
        result.last_failure = _last(context.failed, window, result.last_failure)
        result.errors.read(window, result.last_success)
        for cause, signature, wording in _signature_wordings():
            if wording.words <= window.words and _may_match(signature, window):
                hits = (_hit(cause, signature, window, match) for match in wording.matches(window))
                for hit in islice(filter(None, hits), _HITS_KEPT - counts[id(signature), wording]):
                    result.hits.append(hit)
                    counts[id(signature), wording] += 1
        result.hits += _hits_by_name(window, counts)
    return result


@cache
def _signatures() -> list[tuple[str, Signature]]:
    return [(name, signature) for name, cause in load_signatures().causes.items() for signature in cause.signatures]


@cache
def _signature_wordings() -> list[tuple[str, Signature, Wording]]:
    return [(name, signature, wording) for name, signature in _signatures() for wording in wrapping(signature.says)]


@lru_cache(maxsize=1024)
def _signatures_of(family: str, name: str) -> list[tuple[str, Signature]]:
    """Those that list the name, or else those for any other name."""
    own = [(cause, signature) for cause, signature in _signatures() if signature.lacks == family]
    listing = [each for each in own if each[1].names and lines.any_of(each[1].names).fullmatch(name)]
    return listing or [each for each in own if not each[1].names]


def _hits_by_name(window: Window, counts: Counter[object]) -> Iterator[Hit]:
    """A family's wordings are searched for once, however many signatures share them."""
    for family, texts in load_signatures().context.lacking.items():
        for wording in wrapping(texts):
            for match in wording.matches(window):
                blanks = filled_blanks(match, window)
                name = "::".join(filter(None, (blanks.get("scope"), blanks["name"])))
                for cause, signature in _signatures_of(family, name):
                    has_room = counts[id(signature), wording] < _HITS_KEPT and _may_match(signature, window)
                    if has_room and (hit := _hit(cause, signature, window, match)):
                        hit.blanks["name"] = name
                        counts[id(signature), wording] += 1
                        yield hit


def _note_facts(window: Window, result: Scan) -> None:
    for name, texts in load_signatures().context.facts.items():
        for rank, wording in enumerate(one_line(texts)):
            room = _MENTIONS_KEPT - len(result.mentions.get((name, rank), ()))
            for match in islice(wording.matches(window), room):
                value = filled_blanks(match, window).get(name, "yes")
                result.mentions[name, rank].append((window.offset + match.start(), value))


def _last(texts: tuple[str, ...], window: Window, earlier: int, unless_followed: tuple[str, ...] = ()) -> int:
    last_matches = (match for wording in one_line(texts) for match in deque(wording.matches(window), maxlen=1))
    kept = (
        match
        for match in last_matches
        if first_of(unless_followed, window, match.end(), window.line_end(window.line_end(match.end()) + 2)) is None
    )
    return max((window.offset + match.start() for match in kept), default=earlier)


def _may_match(signature: Signature, window: Window) -> bool:
    required = filter(None, (signature.on_line, signature.near))
    return all(any(other.words <= window.words for other in wrapping(texts)) for texts in required)


def _hit(cause: str, signature: Signature, window: Window, match: re.Match[bytes]) -> Hit | None:
    data = load_signatures()
    start, end = window.line_start(match.start()), window.line_end(match.end())
    if first_of(data.context.harmless, window, start, end) is not None:
        return None
    blanks = _surroundings(signature, window, (start, end), (match.start() - _NEAR, match.end() + _NEAR))
    if blanks is None:
        return None
    lead = lines.readable(window.text[start : match.start()])
    if lines.any_of(data.context.quoting).search(lead):
        return None
    strength = signature.strength
    if strength == "error" and lines.any_of(data.context.warning).search(lead):
        strength = data.causes[cause].in_a_warning
    position, line = window.offset + match.start(), window.line_number(match.start())
    blanks |= signature.implies | filled_blanks(match, window)
    return Hit(cause, signature, strength, position, line, lines.evidence(window.text[start:end], lead), blanks)


def _surroundings(
    signature: Signature, window: Window, line: tuple[int, int], near: tuple[int, int]
) -> dict[str, str] | None:
    """The blanks that the text around a match fills; None if that text rules the signature out."""
    blanks: dict[str, str] = {}
    for texts, span in ((signature.on_line, line), (signature.near, near)):
        found = first_of(texts, window, *span)
        if texts and found is None:
            return None
        blanks |= found or {}
    if first_of(signature.unless_near, window, *near) is not None:
        return None
    for text in signature.also_read:
        blanks = (first_of((text,), window, *line) or first_of((text,), window, *near) or {}) | blanks
    return blanks
