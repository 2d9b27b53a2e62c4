"""How messages look in the log of GitHub Actions or GitLab CI, and the job's summary. This module prints nothing."""

import html
import os
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# How a message about a YAML file begins. The groups have the names of GitHub's properties.
_PLACE = re.compile(r"(?P<file>[^\n:]+):(?P<line>\d+):(?P<col>\d+): ")
_NOTE_LENGTH = 1000
_STATUS_MARKS = {"passed": "✅", "failed": "❌", "not-run": "⏭️"}


class Plain:
    """The style for a terminal or a file. Each method returns what to print, which may be nothing."""

    def text(self, text: str) -> str:
        return text

    def start_group(self, name: str, title: str) -> str:
        return self.text(title)

    def end_group(self) -> str:
        return ""

    def warning(self, message: str) -> str:
        return self.text(f"warning: {message}")

    def annotation(self, message: str) -> str:
        """Return the line that shows an error outside the log."""
        return ""


class GitHub(Plain):
    _is_open = False

    def text(self, text: str) -> str:
        """Disarm lines that look like the runner's commands. It obeys them, and a compiler's output may hold any."""
        return re.sub(r"(?m)(^|\r)([^\S\r\n]*::)", r"\1| \2", text).replace("##[", "## [")

    def start_group(self, name: str, title: str) -> str:
        self._is_open = True
        return f"::group::{_escaped(title)}"

    def end_group(self) -> str:
        if not self._is_open:
            return ""
        self._is_open = False
        return "::endgroup::"

    def warning(self, message: str) -> str:
        return f"::warning title=mlkiln::{_escaped(message)}"

    def annotation(self, message: str) -> str:
        properties = {"title": "mlkiln", **_place_in_repository(message)}
        listed = ",".join(f"{key}={_escaped(value, ':,')}" for key, value in properties.items())
        return f"::error {listed}::{_escaped(message)}"


class GitLab(Plain):
    _open = ""

    def text(self, text: str) -> str:
        """Disarm text that looks like the runner's marks for a section."""
        return re.sub(r"\b(section_(?:start|end)):", r"\1 :", text)

    def start_group(self, name: str, title: str) -> str:
        self._open = f"mlkiln_{name}"
        return f"\x1b[0Ksection_start:{int(time.time())}:{self._open}[collapsed=true]\r\x1b[0K{self.text(title)}"

    def end_group(self) -> str:
        if not self._open:
            return ""
        name = self._open
        self._open = ""
        return f"\x1b[0Ksection_end:{int(time.time())}:{name}\r\x1b[0K"


def log_style() -> Plain:
    if os.environ.get("GITHUB_ACTIONS") == "true":
        return GitHub()
    if os.environ.get("GITLAB_CI") == "true":
        return GitLab()
    return Plain()


def summary_file() -> Path | None:
    name = os.environ.get("MLKILN_SUMMARY") or os.environ.get("GITHUB_STEP_SUMMARY")
    return Path(name) if name else None


def summary(data: Mapping[str, Any]) -> str:
    """Return the job's summary for a command's JSON object. It is empty for one with no wheel and no failure.

    It is HTML with no blank line inside, so that Markdown reads nothing into a recipe's or a compiler's text.
    """
    failure = failure_text(data)
    wheel = None
    if "checks" in data:  # only a command that built or verified a wheel has checks
        wheel = data.get("wheel")
    if failure:
        heading = "❌ mlkiln failed"
    elif not wheel:
        return ""
    elif "finish_with" in data:
        heading = "⏳ mlkiln built a wheel that is not yet verified"
    else:
        heading = "✅ mlkiln built a verified wheel"
    lines = [f"<h3>{heading}</h3>"]
    if wheel:
        lines.append(f"<p><code>{_html(Path(wheel).name)}</code></p>")
    if failure:
        lines.append(f"<pre>{_html(failure)}</pre>")
    if data.get("checks"):
        lines += ["<table>", "<tr><th>Check</th><th>Status</th><th>Note</th></tr>"]
        lines += [_row(check) for check in data["checks"]]
        lines.append("</table>")
    return "\n".join(lines) + "\n\n"


def failure_text(data: Mapping[str, Any]) -> str:
    """Return what a command's JSON object says went wrong, with the fixes, or an empty string."""
    lines = []
    error = data.get("error")
    if error:
        lines.append(error["message"])
        lines += [f"  -> {suggestion}" for suggestion in error["suggestions"]]
    elif data.get("runs") is False:  # an audit
        for problem in data.get("problems", ()):
            lines += [problem["message"], f"  -> {problem['fix']}"]
    return "\n".join(lines)


def _row(check: Mapping[str, str]) -> str:
    status = check["status"]
    end_of_message = check.get("message", "")[-_NOTE_LENGTH:]
    cells = (check["name"], f"{_STATUS_MARKS[status]} {status}", end_of_message)
    return "<tr>" + "".join(f"<td>{_html(cell)}</td>" for cell in cells) + "</tr>"


def _html(text: str) -> str:
    return html.escape(text).replace("\r", "").replace("\n", "&#10;")


def _escaped(text: str, also: str = "") -> str:
    """Percent-encode the characters that would end a part of one of GitHub's commands."""
    for character in f"%\r\n{also}":  # the percent sign first, since the others bring new ones
        text = text.replace(character, f"%{ord(character):02X}")
    return text


def _place_in_repository(message: str) -> dict[str, str]:
    """Return the file, line and column that a message names, so that a mistake in a team's recipe is shown there."""
    workspace = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    place = _PLACE.match(message)
    if not (place and os.path.isfile(place["file"])):
        return {}
    file = Path(place["file"]).resolve()
    if not file.is_relative_to(workspace):
        return {}
    return place.groupdict() | {"file": str(file.relative_to(workspace))}
