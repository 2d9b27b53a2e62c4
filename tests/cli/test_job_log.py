"""What a command leaves in the log and the summary of a CI job."""

import logging
import re
import signal

import pytest

from mlkiln.base.errors import StepFailed
from mlkiln.cli.output import Output, present

log = logging.getLogger("mlkiln.build")

HOSTILE = "100% bad\n  ::add-mask::a\r::error::b ##[group]c section_end:1:d\n\n# <script>[x](y)"


@pytest.fixture
def job(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(signal, "signal", lambda *args: None)
    for name in ("GITHUB_ACTIONS", "GITLAB_CI", "MLKILN_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))

    def run(system, command):
        monkeypatch.setenv(system, "true")
        present(command, as_json=False)
        printed = capsys.readouterr()
        return printed.err + printed.out

    return run


def failing_build():
    log.info("Configuring", extra={"stage": "configure"})
    log.info("Compiling", extra={"stage": "compile"})
    log.info("%s", HOSTILE)
    log.warning("low\nmemory")
    raise StepFailed(HOSTILE, "See https://me:hunter2@host/log")


def test_github_folds_stages_and_obeys_only_mlkiln(job):
    printed = job("GITHUB_ACTIONS", failing_build)
    commands = [line for line in printed.splitlines() if line.lstrip().startswith("::")]
    assert commands[:-1] == [
        "::group::Configuring",
        "::endgroup::",
        "::group::Compiling",
        "::warning title=mlkiln::low%0Amemory",
        "::endgroup::",
    ]
    assert commands[-1].startswith("::error title=mlkiln::100%25 bad%0A  ::add-mask::a%0D")
    assert printed.rindex("::endgroup::") < printed.index("error: 100% bad")
    assert "##[" not in printed.replace(commands[-1], "")
    assert "hunter2" not in printed


def test_gitlab_folds_stages(job):
    sections = re.findall(r"section_(\w+):\d+:(\w+)", job("GITLAB_CI", failing_build))
    assert sections == [(edge, f"mlkiln_{stage}") for stage in ("configure", "compile") for edge in ("start", "end")]


def test_elsewhere_the_log_is_plain(job):
    assert job("ELSEWHERE", failing_build).startswith(
        f"Configuring\nCompiling\n{HOSTILE}\nwarning: low\nmemory\nerror: "
    )


def test_text_stays_text_in_the_summary(job, tmp_path):
    checks = [{"name": "<b>", "status": "failed", "message": HOSTILE}]
    data = {"wheel": "out/unverified/a.whl", "checks": checks, "error": {"message": HOSTILE, "suggestions": []}}
    assert "::error title=mlkiln::" in job("GITHUB_ACTIONS", lambda: Output(data, "", 1))
    summary = (tmp_path / "summary").read_text().strip()
    assert set(re.findall(r"<(\w+)", summary)) == {"h3", "p", "code", "pre", "table", "tr", "th", "td"}
    assert "\n\n" not in summary
    assert "mlkiln failed" in summary


def test_a_summary_that_cannot_be_written_does_not_hide_the_error(job, tmp_path):
    (tmp_path / "summary").mkdir()
    printed = job("GITHUB_ACTIONS", failing_build)
    assert "error: 100% bad" in printed
    assert "Cannot write the job's summary" in printed
