"""The one place that prints results and errors, and chooses the exit status."""

import json
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any

from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import MlkilnError, from_os_error
from mlkiln.cli import ci

INTERRUPTED = 130


@dataclass(frozen=True)
class Output:
    data: dict[str, Any]  # with --json
    text: str  # without
    status: int = 0


class _StandardError(logging.Handler):
    style = ci.Plain()

    def emit(self, record: logging.LogRecord) -> None:
        message = without_credentials(record.getMessage())
        if stage := getattr(record, "stage", None):
            _say(self.style.end_group(), self.style.start_group(stage, message))
        else:
            _say(self.style.warning(message) if record.levelno == logging.WARNING else self.style.text(message))


_HANDLER = _StandardError(logging.INFO)


def present(command: Callable[[], Output], *, as_json: bool) -> int:
    style = _HANDLER.style = ci.log_style()
    logger = logging.getLogger("mlkiln")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(_HANDLER)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:  # nohup stays in force
            signal.signal(number, signal.default_int_handler)
    try:
        with _ending_its_group(style), _standard_output_kept_clear() if as_json else nullcontext():
            output = command()
    except MlkilnError as error:
        output = _failure(error, error.exit_status, style)
    except OSError as error:
        output = _failure(from_os_error(error), 1, style)
    except KeyboardInterrupt:
        output = _failure(MlkilnError("Interrupted.", "Run the same command again to resume."), INTERRUPTED, style)
    output = Output(_shown(output.data), _shown(output.text), output.status)
    printed = _print(json.dumps(output.data, indent=2) if as_json else style.text(output.text))
    _tell_the_job(output, style)
    return output.status or int(not printed)


def error_data(error: MlkilnError) -> dict[str, Any]:
    return {"error": {"message": error.message, "suggestions": error.suggestions, **error.details}}


def _shown(value: Any) -> Any:
    """A result may quote a user's log or a wheel's metadata."""
    if isinstance(value, dict):
        return {key: _shown(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_shown, value))
    return without_credentials(value) if isinstance(value, str) else value


def _print(text: str) -> bool:
    """A reader that has seen enough, such as `head`, is no failure."""
    if not (text and sys.stdout):
        return True
    try:
        # A log's curly quotes must not stop the answer under an ASCII or Latin-1 locale.
        print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding), flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python tries again as it exits
        if not isinstance(error, BrokenPipeError):
            _say(f"error: Cannot write to standard output: {error.strerror}.")
            return False
    return True


@contextmanager
def _standard_output_kept_clear() -> Iterator[None]:
    """With --json, even a program that the user runs through a command writes to standard error."""
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


def _say(*lines: str) -> None:
    """Looks standard error up each time, because a progress bar redirects it while it is shown."""
    with suppress(OSError):  # a lost terminal must not end a build
        for line in filter(None, lines):
            print(line, file=sys.stderr, flush=True)


@contextmanager
def _ending_its_group(style: ci.Plain) -> Iterator[None]:
    """So that neither the result nor the error is folded away."""
    try:
        yield
    finally:
        _say(style.end_group())


def _tell_the_job(output: Output, style: ci.Plain) -> None:
    if output.status and (failure := ci.failure_text(output.data)):
        _say(style.annotation(failure))
    if (file := ci.summary_file()) and (text := ci.summary(output.data)):
        try:
            with file.open("a", encoding="utf-8", errors="replace") as summary:
                summary.write(text)
        except OSError as error:
            _say(style.warning(f"Cannot write the job's summary to {file}: {error.strerror}."))


def _failure(error: MlkilnError, status: int, style: ci.Plain) -> Output:
    data = error_data(error)
    _say(style.text(f"error: {ci.failure_text(data)}"))
    return Output(data, "", status)
