"""From the hits in a log to findings: root cause first, each cause once, follow-on errors left out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from mlkiln.explain import lookups, templates
from mlkiln.explain.model import load_signatures
from mlkiln.explain.scanning import Hit, Scan

_RANK = {"error": 0, "notice": 1, "suspect": 2}


@dataclass(frozen=True)
class Finding:
    cause: str
    line: int
    evidence: str
    summary: str
    fix: str
    command: str | None = None  # to paste into a shell
    certain: bool = True  # False if it rests on a warning that came before an unknown failure
    facts: dict[str, str] = field(default_factory=dict)  # read from the log, or following from it


def findings_of(scan: Scan, known: Mapping[str, str], *, in_build: bool = False) -> list[Finding]:
    """`known` has facts from outside the log, which count where the log is silent."""
    chosen: dict[str, Hit] = {}
    for hit in sorted(scan.hits, key=lambda hit: (*_weight(hit, scan), hit.position)):
        wanted = hit.cause not in chosen and _stands(hit, scan, chosen.values())
        if wanted and templates.holds(hit.signature.when, _values(hit, scan, known)):
            chosen[hit.cause] = hit
    roots = [hit for hit in chosen.values() if not any(_explains(other, hit, scan) for other in chosen.values())]
    return [_finding(hit, _values(hit, scan, known), in_build) for hit in roots]


def _weight(hit: Hit, scan: Scan) -> tuple[bool, int]:
    """Lowest first: what ended the log comes before what a later success got past, errors before warnings."""
    return hit.position < scan.last_success or hit.strength == "suspect", _RANK[hit.strength]


def _stands(hit: Hit, scan: Scan, chosen: Iterable[Hit]) -> bool:
    if hit.strength == "suspect":
        unexplained = all(other.strength == "suspect" for other in chosen)
        return unexplained and scan.last_success < hit.position <= scan.last_failure
    passing = hit.signature.passing or load_signatures().causes[hit.cause].passing
    return not (passing and hit.position < scan.last_success)


def _explains(root: Hit, other: Hit, scan: Scan) -> bool:
    follow_on = load_signatures().causes[root.cause].explains + root.signature.explains
    return other.cause in follow_on and _weight(root, scan) <= _weight(other, scan)


def _values(hit: Hit, scan: Scan, known: Mapping[str, str]) -> dict[str, str]:
    return lookups.completed({**known, **scan.facts_at(hit.position), **hit.blanks})


def _finding(hit: Hit, values: dict[str, str], in_build: bool) -> Finding:
    cause, signature = load_signatures().causes[hit.cause], hit.signature
    fix, command = signature.fix or cause.fix, cause.command if signature.command is None else signature.command
    if in_build:
        # A build ignores the user's environment, and is already what most commands would lead to.
        fix, command = (cause.in_build if signature.in_build is None else signature.in_build) or fix, ""
    worded = templates.with_phrases(values)
    return Finding(
        cause=hit.cause,
        line=hit.line,
        evidence=hit.evidence,
        summary=templates.render(signature.summary or cause.summary, worded),
        fix=templates.render(fix, worded),
        command=templates.render(command, worded) or None,
        certain=hit.strength != "suspect",
        facts={name: value for name, value in sorted(values.items()) if value},
    )
