"""Names the cause of a failed build or a run-time error from its log, and the fix."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from mlkiln.base.errors import BadInput
from mlkiln.explain.findings import Finding, findings_of
from mlkiln.explain.first_error import FirstError
from mlkiln.explain.reading import windows
from mlkiln.explain.scanning import Harmless, scan

__all__ = [
    "Explanation",
    "Finding",
    "FirstError",
    "Harmless",
    "explain_check",
    "explain_log",
    "explain_step",
    "explain_stream",
    "read_log",
    "read_stream",
]

_SKIPPED_AT_ONCE = 1 << 20  # bytes


@dataclass(frozen=True)
class Explanation:
    findings: list[Finding]
    first_error: FirstError | None  # only where no cause is certain
    harmless: list[Harmless]


def explain_log(path: str | os.PathLike[str]) -> list[Finding]:
    """List the known causes in a log file, root cause first. The list is empty if there is none."""
    return read_log(path).findings


def explain_stream(stream: BinaryIO, name: str = "The log") -> list[Finding]:
    return read_stream(stream, name).findings


def read_log(path: str | os.PathLike[str]) -> Explanation:
    try:
        with open(path, "rb") as file:
            return read_stream(file, str(path))
    except OSError as error:
        raise BadInput(
            f"Cannot read {path}: {error.strerror}.", "Give the path of a log file, or - for standard input."
        ) from None


def read_stream(stream: BinaryIO, name: str = "The log") -> Explanation:
    scanned = scan(windows(stream, name))
    findings = findings_of(scanned, {})
    harmless = sorted(scanned.harmless.values(), key=lambda note: note.line)
    if any(finding.certain for finding in findings):
        return Explanation(findings, None, harmless)
    return Explanation(findings, scanned.errors.best, harmless)


def explain_step(output: Path, offset: int, earlier: Iterable[Path], *, in_build: bool = True) -> list[Finding]:
    """Explain a step of an mlkiln build, whose output starts at `offset`. The `earlier` logs name the versions."""
    known: dict[str, str] = {}
    for path in earlier:
        with path.open("rb") as file:
            known |= scan(windows(file, str(path))).facts_at(0)
    with output.open("rb") as file:
        lines_skipped = _skip(file, offset)
        scanned = scan(windows(file, str(output), lines_skipped))
    return findings_of(scanned, known, in_build=in_build)


def _skip(file: BinaryIO, size: int) -> int:
    """Read past `size` bytes, and return how many lines end in them."""
    lines = 0
    for done in range(0, size, _SKIPPED_AT_ONCE):
        lines += file.read(min(_SKIPPED_AT_ONCE, size - done)).count(b"\n")
    return lines


def explain_check(message: str) -> list[Finding]:
    """Explain the message of a wheel's failed check."""
    text = io.BytesIO(b" " + message.encode(errors="replace"))  # with the space, it cannot begin like an archive
    return findings_of(scan(windows(text, "The check's message")), {}, in_build=True)
