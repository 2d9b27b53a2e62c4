"""The one loop that plans again with what a failure has taught."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from mlkiln.base.errors import MlkilnError
from mlkiln.lock.environment import is_environment_lock, read_environment_lock
from mlkiln.lock.replay import read_lock
from mlkiln.plan.hints import Hint, InstructiveFailure

log = logging.getLogger(__name__)

T = TypeVar("T")

_MOST_ATTEMPTS = 20  # a long list may have several sources, each of which shows what it lacks in turn


def stored_hints(lock: Path | None) -> tuple[Hint, ...]:
    """Return the hints in the lock that --hints names."""
    if lock is None:
        return ()
    if is_environment_lock(lock):
        return read_environment_lock(lock).hints
    return read_lock(lock).plan.hints


def with_retries(attempt: Callable[[Sequence[Hint]], T], hints: Sequence[Hint]) -> T:
    """Call `attempt` with more hints after each failure that has new ones."""
    known = list(hints)
    # If a guess does not help, the user should see the failure that prompted it.
    before_guessing: MlkilnError | None = None
    attempts = 0
    while True:
        attempts += 1
        try:
            return attempt(tuple(known))
        except MlkilnError as failure:
            news = _new_hints(failure, known)
            if not news or attempts == _MOST_ATTEMPTS:
                raise (before_guessing or failure) from None
            for hint in news:
                log.warning("%s Trying again.", hint.in_words())
                if hint.is_a_guess:
                    before_guessing = before_guessing or failure
            known += news


def _new_hints(failure: MlkilnError, known: Sequence[Hint]) -> list[Hint]:
    if not isinstance(failure, InstructiveFailure):
        return []
    return [hint for hint in failure.hints if not hint.is_among(known)]
