"""Makes one pass over a log, noting where signatures match and which versions it mentions."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from mlkiln.explain import lines, surroundings
from mlkiln.explain.first_error import ErrorSearch
from mlkiln.explain.model import Signature, Strength, load_signatures
from mlkiln.explain.reading import Window
from mlkiln.explain.wording import Wording, filled_blanks, first_of, one_line, wrapping

_HITS_KEPT = 10  # of one wording; a failed build repeats itself
_MENTIONS_KEPT = 200
_NEAR = 2000  # bytes either side

# How many hits there are so far, by a signature's id() and a wording.
_HitCounts = Counter[tuple[int, Wording]]


@dataclass(frozen=True)
class Hit:
    cause: str
    signature: Signature
    strength: Strength
    position: int
    end_of_line: int
    line: int
    evidence: str
    blanks: dict[str, str]


@dataclass(frozen=True)
class Harmless:
    """A line that looks alarming and is not."""

    line: int
    evidence: str
    why: str


class Mention(NamedTuple):
    position: int
    value: str


@dataclass
class Scan:
    hits: list[Hit] = field(default_factory=list)
    # By a fact's name and the rank of its wording.
    mentions: dict[tuple[str, int], list[Mention]] = field(default_factory=lambda: defaultdict(list))
    frameworks: set[str] = field(default_factory=set)
    harmless: dict[str, Harmless] = field(default_factory=dict)  # the first of each kind
    size: int = 0
    last_success: int = -1
    last_failure: int = -1
    errors: ErrorSearch = field(default_factory=ErrorSearch)

    def facts_at(self, position: int) -> dict[str, str]:
        """Return each fact as its most trusted wording last gave it before `position`, or else first after it."""
        facts: dict[str, str] = {}
        for (name, _), mentions in sorted(self.mentions.items()):
            if name in facts:
                continue
            facts[name] = mentions[0].value
            for mention in mentions:
                if mention.position <= position:
                    facts[name] = mention.value
        return facts | self._framework(facts)

    def _framework(self, facts: dict[str, str]) -> dict[str, str]:
        """Return the fact `framework`, if the log as a whole is about one."""
        if len(self.frameworks) == 1:
            return {"framework": min(self.frameworks)}
        for name, framework in load_signatures().frameworks.frameworks.items():
            if facts.keys() & framework.facts:
                return {"framework": name}
        return {}


def scan(windows: Iterable[Window]) -> Scan:
    context = load_signatures().context
    result = Scan()
    counts: _HitCounts = Counter()
    for window in windows:
        result.size = window.offset + window.end
        result.frameworks |= surroundings.frameworks_in(window)
        _note_facts(window, result)
        _note_noise(window, result)
        result.last_success = _last(context.succeeded, window, result.last_success, context.not_succeeded)
        result.last_failure = _last(context.failed, window, result.last_failure)
        result.errors.read(window, result.last_success)
        result.hits += _hits_by_wording(window, counts)
        result.hits += _hits_by_name(window, counts)
    return result


@cache
def _signatures() -> list[tuple[str, Signature]]:
    """List every signature with the name of its cause."""
    signatures = []
    for name, cause in load_signatures().causes.items():
        for signature in cause.signatures:
            signatures.append((name, signature))
    return signatures


@cache
def _signature_wordings() -> list[tuple[str, Signature, Wording]]:
    wordings = []
    for cause, signature in _signatures():
        for wording in wrapping(signature.says):
            wordings.append((cause, signature, wording))
    return wordings


@lru_cache(maxsize=1024)
def _signatures_of(family: str, name: str) -> list[tuple[str, Signature]]:
    """Return the family's signatures that list the name, or else those that are for any other name."""
    for_this_name = []
    for_any_name = []
    for cause, signature in _signatures():
        if signature.lacks != family:
            continue
        if not signature.names:
            for_any_name.append((cause, signature))
        elif lines.any_of(signature.names).fullmatch(name):
            for_this_name.append((cause, signature))
    return for_this_name or for_any_name


def _hits_by_wording(window: Window, counts: _HitCounts) -> Iterator[Hit]:
    """Yield the hits of the signatures that have wordings of their own."""
    for cause, signature, wording in _signature_wordings():
        if not (wording.words <= window.words and _may_match(signature, window)):
            continue
        key = (id(signature), wording)
        hits = (_hit(cause, signature, window, match) for match in wording.matches(window))
        room = _HITS_KEPT - counts[key]
        for hit in islice(filter(None, hits), room):
            counts[key] += 1
            yield hit


def _hits_by_name(window: Window, counts: _HitCounts) -> Iterator[Hit]:
    """Yield the hits of the signatures that say what is lacking.

    A family's wordings are searched for once, however many signatures share them.
    """
    for family, texts in load_signatures().context.lacking.items():
        for wording in wrapping(texts):
            yield from _hits_in_family(family, wording, window, counts)


def _hits_in_family(family: str, wording: Wording, window: Window, counts: _HitCounts) -> Iterator[Hit]:
    for match in wording.matches(window):
        blanks = filled_blanks(match, window)
        name = "::".join(filter(None, (blanks.get("scope"), blanks["name"])))
        for cause, signature in _signatures_of(family, name):
            key = (id(signature), wording)
            if counts[key] >= _HITS_KEPT or not _may_match(signature, window):
                continue
            hit = _hit(cause, signature, window, match)
            if hit:
                hit.blanks["name"] = name
                hit.blanks["importer"] = surroundings.importer(window, window.line_start(match.start()), name)
                counts[key] += 1
                yield hit


def _note_facts(window: Window, result: Scan) -> None:
    for name, texts in load_signatures().context.facts.items():
        for rank, wording in enumerate(one_line(texts)):
            room = _MENTIONS_KEPT - len(result.mentions.get((name, rank), ()))
            for match in islice(wording.matches(window), room):
                value = filled_blanks(match, window).get(name, "yes")
                result.mentions[name, rank].append(Mention(window.offset + match.start(), value))


def _note_noise(window: Window, result: Scan) -> None:
    for noise in load_signatures().context.noise:
        for wording in one_line(noise.says):
            match = None if noise.why in result.harmless else next(wording.matches(window), None)
            if match is None:
                continue
            start = window.line_start(match.start())
            lead = lines.readable(window.text[start : match.start()])
            evidence = lines.evidence(window.text[start : window.line_end(match.end())], lead)
            result.harmless[noise.why] = Harmless(window.line_number(match.start()), evidence, noise.why)


def _last(texts: tuple[str, ...], window: Window, earlier: int, unless_followed: tuple[str, ...] = ()) -> int:
    """Return where in the log the window last says one of `texts`, or `earlier` if it says none.

    A match does not count if one of `unless_followed` comes after it on its line or the next.
    """
    positions = []
    for wording in one_line(texts):
        last_match = deque(wording.matches(window), maxlen=1)
        if not last_match:
            continue
        match = last_match[0]
        end_of_next_line = window.line_end(window.line_end(match.end()) + len(b"\r\n"))
        if first_of(unless_followed, window, match.end(), end_of_next_line) is None:
            positions.append(window.offset + match.start())
    return max(positions, default=earlier)


def _may_match(signature: Signature, window: Window) -> bool:
    """Tell quickly whether the window has the words that the signature needs around a match."""
    for texts in (signature.on_line, signature.near):
        if texts and not any(wording.words <= window.words for wording in wrapping(texts)):
            return False
    return True


def _hit(cause: str, signature: Signature, window: Window, match: re.Match[bytes]) -> Hit | None:
    """Return the hit that a match amounts to, or None if its line or the text around it rules the signature out."""
    data = load_signatures()
    start = window.line_start(match.start())
    end = window.line_end(match.end())
    if not signature.when_harmless and first_of(data.context.harmless, window, start, end) is not None:
        return None
    near = (match.start() - _NEAR, match.end() + _NEAR)
    blanks = _surroundings(signature, window, (start, end), near)
    if blanks is None:
        return None
    lead = lines.readable(window.text[start : match.start()])
    if lines.any_of(data.context.quoting).search(lead):
        return None
    strength = signature.strength
    if strength in ("error", "general") and lines.any_of(data.context.warning).search(lead):
        strength = data.causes[cause].in_a_warning
    framework = data.causes[cause].framework or surroundings.framework_near(window, end)
    if framework:
        blanks["framework"] = framework
    if signature.reads_traceback:
        blanks |= surroundings.traceback_blanks(window, start)
    blanks |= signature.implies | filled_blanks(match, window)
    return Hit(
        cause=cause,
        signature=signature,
        strength=strength,
        position=window.offset + match.start(),
        end_of_line=window.offset + end,
        line=window.line_number(match.start()),
        evidence=lines.evidence(window.text[start:end], lead),
        blanks=blanks,
    )


def _surroundings(
    signature: Signature, window: Window, line: tuple[int, int], near: tuple[int, int]
) -> dict[str, str] | None:
    """Return the blanks that the text around a match fills, or None if that text rules the signature out."""
    blanks: dict[str, str] = {}
    for texts, span in ((signature.on_line, line), (signature.near, near)):
        if not texts:
            continue
        found = first_of(texts, window, *span)
        if found is None:
            return None
        blanks |= found
    if first_of(signature.unless_near, window, *near) is not None:
        return None
    for text in signature.also_read:
        found = first_of((text,), window, *line) or first_of((text,), window, *near)
        if found:
            blanks = found | blanks  # what is filled already stays
    return blanks
