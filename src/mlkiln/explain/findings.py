"""Turns the hits in a log into findings: root cause first, each cause once, follow-on errors left out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, get_args

from mlkiln.explain import lookups, templates
from mlkiln.explain.model import Cause, Signature, Strength, load_signatures
from mlkiln.explain.scanning import Hit, Scan

_RANK = {strength: rank for rank, strength in enumerate(get_args(Strength))}
_UNCERTAIN = ("suspect", "aside")
_LAST_WORDS = 1000  # bytes
_LONG_BLANKS = ("offered", "ignored")


@dataclass(frozen=True)
class Finding:
    cause: str
    line: int
    evidence: str
    summary: str
    fix: str
    command: str | None = None  # to paste into a shell
    certain: bool = True  # False if it rests on a warning that is often harmless
    facts: dict[str, str] = field(default_factory=dict)  # read from the log, or following from it


class _Order(NamedTuple):
    """Lowest first: what ended the log comes before what a later success got past, and errors before warnings."""

    is_minor: bool  # a later success got past it, or it is uncertain
    strength: int


def findings_of(scan: Scan, known: Mapping[str, str], *, in_build: bool = False) -> list[Finding]:
    """List the causes that the hits show. `known` has facts from outside the log, which count where it is silent."""
    chosen: dict[str, Hit] = {}
    hits = [_as_the_log_went_on(hit, scan) for hit in scan.hits]
    for hit in sorted(hits, key=lambda hit: (_order(hit, scan), hit.position)):
        if hit.cause in chosen or not _counts(hit, scan, chosen.values()):
            continue
        if templates.holds(hit.signature.when, _values(hit, scan, known)):
            chosen[hit.cause] = hit
    findings = []
    for hit in chosen.values():
        is_follow_on = any(_explains(other, hit, scan) for other in chosen.values())
        if not is_follow_on:
            findings.append(_finding(hit, _values(hit, scan, known), in_build))
    return findings


def _as_the_log_went_on(hit: Hit, scan: Scan) -> Hit:
    if hit.signature.goes_on and scan.last_failure > hit.end_of_line:
        return replace(hit, strength="suspect")
    return hit


def _order(hit: Hit, scan: Scan) -> _Order:
    is_minor = hit.position < scan.last_success or hit.strength in _UNCERTAIN
    return _Order(is_minor, _RANK[hit.strength])


def _counts(hit: Hit, scan: Scan, chosen: Iterable[Hit]) -> bool:
    """Tell whether a hit is worth reporting, given how the log went on and the hits chosen so far."""
    strengths = {other.strength for other in chosen}
    was_got_past = hit.position < scan.last_success
    may_pass = hit.signature.passing or load_signatures().causes[hit.cause].passing
    if hit.strength in ("error", "notice"):
        return not (may_pass and was_got_past)
    if was_got_past:
        return False
    if hit.strength == "general":
        return "error" not in strengths
    if hit.strength == "symptom":
        return strengths <= {"symptom"}
    if hit.strength == "aside":
        return not strengths and hit.position > scan.last_failure
    # People also ask about a warning by itself. One that holds a real error counts if the log ends with it.
    ends_the_log = hit.signature.strength == "error" and not may_pass and scan.size - hit.position < _LAST_WORDS
    return not strengths & {"error", "notice"} and (hit.position <= scan.last_failure or ends_the_log)


def _explains(root: Hit, other: Hit, scan: Scan) -> bool:
    follow_on = load_signatures().causes[root.cause].explains + root.signature.explains
    is_its_symptom = root.signature.goes_on and other.strength == "symptom"
    return other.cause in follow_on and (is_its_symptom or _order(root, scan) <= _order(other, scan))


def _values(hit: Hit, scan: Scan, known: Mapping[str, str]) -> dict[str, str]:
    return lookups.completed({**known, **scan.facts_at(hit.position), **hit.blanks})


def _finding(hit: Hit, values: dict[str, str], in_build: bool) -> Finding:
    cause = load_signatures().causes[hit.cause]
    signature = hit.signature
    fix = signature.fix or cause.fix
    command = cause.command if signature.command is None else signature.command
    if in_build:
        # A build ignores the user's environment, and is already what most commands would lead to.
        fix = _fix_in_build(cause, signature) or fix
        command = ""
    worded = templates.with_phrases(values)
    return Finding(
        cause=hit.cause,
        line=hit.line,
        evidence=hit.evidence,
        summary=templates.render(signature.summary or cause.summary, worded),
        fix=templates.render(fix, worded),
        command=templates.render(command, worded) or None,
        certain=hit.strength not in _UNCERTAIN,
        facts={name: value for name, value in sorted(values.items()) if value and name not in _LONG_BLANKS},
    )


def _fix_in_build(cause: Cause, signature: Signature) -> str:
    """Return the fix for use inside an mlkiln build, or an empty string if the usual one holds there too."""
    if signature.in_build is None:
        return cause.in_build
    return signature.in_build
