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
from mlkiln.base.heartbeat import HEARTBEAT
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
        HEARTBEAT.note(message if record.levelno == logging.INFO else "")
        stage = getattr(record, "stage", None)
        if stage:
            _say(self.style.end_group(), self.style.start_group(stage, message))
        elif record.levelno == logging.WARNING:
            _say(self.style.warning(message))
        else:
            _say(self.style.text(message))


_HANDLER = _StandardError(logging.INFO)


def present(command: Callable[[], Output], *, as_json: bool) -> int:
    """Run a command, print its result or its error, and return the exit status."""
    style = ci.log_style()
    _log_to_standard_error(style)
    _treat_signals_as_interrupts()
    output = _output_or_failure(command, style, as_json=as_json)
    output = Output(_masked(output.data), _masked(output.text), output.status)
    text = json.dumps(output.data, indent=2) if as_json else style.text(output.text)
    was_printed = _print(text)
    _report_to_ci(output, style)
    if output.status == 0 and not was_printed:
        return 1
    return output.status


def _log_to_standard_error(style: ci.Plain) -> None:
    _HANDLER.style = style
    logger = logging.getLogger("mlkiln")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(_HANDLER)


def _treat_signals_as_interrupts() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:  # nohup stays in force
            signal.signal(number, signal.default_int_handler)


def _output_or_failure(command: Callable[[], Output], style: ci.Plain, *, as_json: bool) -> Output:
    redirection = _standard_output_kept_clear() if as_json else nullcontext()
    try:
        with _ending_its_group(style), redirection:
            return command()
    except MlkilnError as error:
        return _failure(error, error.exit_status, style)
    except OSError as error:
        return _failure(from_os_error(error), 1, style)
    except KeyboardInterrupt:
        return _failure(MlkilnError("Interrupted.", "Run the same command again to resume."), INTERRUPTED, style)


def error_data(error: MlkilnError) -> dict[str, Any]:
    return {"error": {"message": error.message, "suggestions": error.suggestions, **error.details}}


def _masked(value: Any) -> Any:
    """Return a result without credentials. It may quote a user's log or a wheel's metadata."""
    if isinstance(value, dict):
        return {key: _masked(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(inner) for inner in value]
    if isinstance(value, str):
        return without_credentials(value)
    return value


def _print(text: str) -> bool:
    """Print to standard output, and tell whether that worked. A reader such as `head` may stop early."""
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
    """Send standard output to standard error meanwhile, even that of a program that the user runs with --json."""
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


def _say(*lines: str) -> None:
    """Print to standard error. It is looked up each time, because a progress bar redirects it while it is shown."""
    with suppress(OSError):  # a lost terminal must not end a build
        for line in filter(None, lines):
            print(line, file=sys.stderr, flush=True)


@contextmanager
def _ending_its_group(style: ci.Plain) -> Iterator[None]:
    """End the open group of a CI log afterwards, so that neither the result nor the error is folded away."""
    try:
        yield
    finally:
        _say(style.end_group())


def _report_to_ci(output: Output, style: ci.Plain) -> None:
    """Annotate a failure, and add to the job's summary if there is a file for that."""
    if output.status:
        failure = ci.failure_text(output.data)
        if failure:
            _say(style.annotation(failure))
    file = ci.summary_file()
    if file is None:
        return
    text = ci.summary(output.data)
    if not text:
        return
    try:
        with file.open("a", encoding="utf-8", errors="replace") as summary:
            summary.write(text)
    except OSError as error:
        _say(style.warning(f"Cannot write the job's summary to {file}: {error.strerror}."))


def _failure(error: MlkilnError, status: int, style: ci.Plain) -> Output:
    data = error_data(error)
    _say(style.text(f"error: {ci.failure_text(data)}"))
    return Output(data, "", status)
