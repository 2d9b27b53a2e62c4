"""How messages look in the log of GitHub Actions or GitLab CI, and the job's summary. This module prints nothing."""

import html
import os
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_PLACE = re.compile(r"(?P<file>[^\n:]+):(?P<line>\d+):(?P<col>\d+): ")
_STATUS_MARKS = {"passed": "✅", "failed": "❌", "not-run": "⏭️"}


class Plain:
    """A terminal or a file. Each method returns what to print, which may be nothing."""

    def text(self, text: str) -> str:
        return text

    def start_group(self, name: str, title: str) -> str:
        return self.text(title)

    def end_group(self) -> str:
        return ""

    def warning(self, message: str) -> str:
        return self.text(f"warning: {message}")

    def annotation(self, message: str) -> str:
        """Shows an error outside the log."""
        return ""


class GitHub(Plain):
    _is_open = False

    def text(self, text: str) -> str:
        """The runner obeys lines that look like its commands, and a compiler's output may hold any."""
        return re.sub(r"(?m)(^|\r)([^\S\r\n]*::)", r"\1| \2", text).replace("##[", "## [")

    def start_group(self, name: str, title: str) -> str:
        self._is_open = True
        return f"::group::{_escaped(title)}"

    def end_group(self) -> str:
        was_open, self._is_open = self._is_open, False
        return "::endgroup::" if was_open else ""

    def warning(self, message: str) -> str:
        return f"::warning title=mlkiln::{_escaped(message)}"

    def annotation(self, message: str) -> str:
        properties = {"title": "mlkiln", **_place_in_repository(message)}
        listed = ",".join(f"{key}={_escaped(value, ':,')}" for key, value in properties.items())
        return f"::error {listed}::{_escaped(message)}"


class GitLab(Plain):
    _open = ""

    def text(self, text: str) -> str:
        return re.sub(r"\b(section_(?:start|end)):", r"\1 :", text)

    def start_group(self, name: str, title: str) -> str:
        self._open = f"mlkiln_{name}"
        return f"\x1b[0Ksection_start:{int(time.time())}:{self._open}[collapsed=true]\r\x1b[0K{self.text(title)}"

    def end_group(self) -> str:
        name, self._open = self._open, ""
        return name and f"\x1b[0Ksection_end:{int(time.time())}:{name}\r\x1b[0K"


def log_style() -> Plain:
    if os.environ.get("GITHUB_ACTIONS") == "true":
        return GitHub()
    return GitLab() if os.environ.get("GITLAB_CI") == "true" else Plain()


def summary_file() -> Path | None:
    name = os.environ.get("MLKILN_SUMMARY") or os.environ.get("GITHUB_STEP_SUMMARY")
    return Path(name) if name else None


def summary(data: Mapping[str, Any]) -> str:
    """Of a command's JSON object; empty for one with no wheel and no failure.

    It is HTML with no blank line inside, so that Markdown reads nothing into a recipe's or a compiler's text.
    """
    failure, wheel = failure_text(data), data.get("wheel") if "checks" in data else None
    if not (failure or wheel):
        return ""
    success = (
        "⏳ mlkiln built a wheel that is not yet verified"
        if "finish_with" in data
        else "✅ mlkiln built a verified wheel"
    )
    lines = [f"<h3>{'❌ mlkiln failed' if failure else success}</h3>"]
    lines += [f"<p><code>{_html(Path(wheel).name)}</code></p>"] if wheel else []
    lines += [f"<pre>{_html(failure)}</pre>"] if failure else []
    if checks := data.get("checks"):
        lines += ["<table>", "<tr><th>Check</th><th>Status</th><th>Note</th></tr>", *map(_row, checks), "</table>"]
    return "\n".join(lines) + "\n\n"


def failure_text(data: Mapping[str, Any]) -> str:
    if error := data.get("error"):
        return "\n".join([error["message"], *(f"  -> {text}" for text in error["suggestions"])])
    problems = data.get("problems", ()) if data.get("runs") is False else ()  # of an audit
    return "\n".join(f"{problem['message']}\n  -> {problem['fix']}" for problem in problems)


def _row(check: Mapping[str, str]) -> str:
    cells = (check["name"], f"{_STATUS_MARKS[check['status']]} {check['status']}", check.get("message", "")[-1000:])
    return "<tr>" + "".join(f"<td>{_html(cell)}</td>" for cell in cells) + "</tr>"


def _html(text: str) -> str:
    return html.escape(text).replace("\r", "").replace("\n", "&#10;")


def _escaped(text: str, also: str = "") -> str:
    return "".join(f"%{ord(sign):02X}" if sign in f"%\r\n{also}" else sign for sign in text)


def _place_in_repository(message: str) -> dict[str, str]:
    """A mistake in a team's recipe is then shown at its line."""
    workspace = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    if (place := _PLACE.match(message)) and os.path.isfile(place["file"]):
        file = Path(place["file"]).resolve()
        if file.is_relative_to(workspace):
            return place.groupdict() | {"file": str(file.relative_to(workspace))}
    return {}
