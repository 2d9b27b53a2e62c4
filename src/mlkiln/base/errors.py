"""The failures that users can act on. Each kind has its own exit status."""

import difflib
import errno
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

from mlkiln.base.credentials import without_credentials


class MlkilnError(Exception):
    exit_status = 1

    def __init__(self, message: str, *suggestions: str, details: dict[str, Any] | None = None) -> None:
        # Any message may quote a URL with a password in it, such as a recipe's line.
        self.message = without_credentials(message)
        super().__init__(self.message)
        self.suggestions = [without_credentials(text) for text in suggestions if text]
        self.details = details or {}  # further keys of the JSON error object
        self.packages: Sequence[str] = ()  # the members of an environment without which it would not have happened
        self.others: Sequence[MlkilnError] = ()  # the failures of further members, in the same attempt

    def caused_by(self, *packages: str) -> Self:
        self.packages = packages
        return self


class StepFailed(MlkilnError):
    """A build step or a check failed."""


class BadInput(MlkilnError):
    exit_status = 2


class NoSolution(MlkilnError):
    """No toolkit, compiler and library satisfy both the recipe and the target."""

    exit_status = 3


class Unavailable(MlkilnError):
    """An input could not be obtained, or failed its checksum."""

    exit_status = 4

    def __init__(self, message: str, *suggestions: str, http_status: int | None = None) -> None:
        super().__init__(message, *suggestions)
        self.http_status = http_status  # if a server has refused


@contextmanager
def blaming(package: str) -> Iterator[None]:
    """Mark an error of the block as that of one member of an environment."""
    try:
        yield
    except MlkilnError as error:
        error.caused_by(package)
        raise


def did_you_mean(word: str, valid: Iterable[str]) -> str:
    """Return a question that suggests the nearest valid words, or an empty string if none is near."""
    by_lower_case = {name.lower(): name for name in valid}
    nearest = difflib.get_close_matches(word.lower(), by_lower_case, n=3)
    if not nearest:
        return ""
    names = " or ".join(by_lower_case[name] for name in nearest)
    return f"Did you mean {names}?"


def from_os_error(error: OSError) -> MlkilnError:
    message = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return MlkilnError(message, "Free some space, or set MLKILN_HOME to scratch space, and run the command again.")
    return MlkilnError(message, "Check that MLKILN_HOME and the folders you named exist and can be written.")


def error_for_status(status: int) -> type[MlkilnError]:
    """Return the kind of error that has this exit status."""
    for kind in (BadInput, NoSolution, Unavailable):
        if kind.exit_status == status:
            return kind
    return StepFailed


class MissingInputs:
    """Collects everything that cannot be had, so that the user learns of it all at once."""

    def __init__(self) -> None:
        self._errors: list[Unavailable] = []

    @contextmanager
    def noted(self, suggestion: str = "") -> Iterator[None]:
        """Keep an Unavailable that the block raises for later, with one more suggestion."""
        try:
            yield
        except Unavailable as error:
            self._errors.append(Unavailable(error.message, *error.suggestions, suggestion))

    def raise_if_any(self, heading: str = "", *suggestions: str) -> None:
        """Raise one error that holds all that were noted, without repeating a message or a suggestion."""
        if not self._errors:
            return
        messages = []
        advice: list[str] = []
        for error in self._errors:
            messages.append(error.message)
            advice += error.suggestions
        advice += suggestions
        message = "\n".join(dict.fromkeys(messages))
        if heading:
            message = f"{heading}\n  " + message.replace("\n", "\n  ")
        raise Unavailable(message, *dict.fromkeys(advice))
