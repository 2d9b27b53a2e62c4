"""A wheel's failed checks, as `build` and `verify` report them."""

import io
from pathlib import Path

import pytest

from mlkiln.building.failure import likely_causes
from mlkiln.cli.outcomes import result_output
from mlkiln.explain import explain_stream
from mlkiln.report.publish import BuildResult
from mlkiln.verify.results import CheckResult

MESSAGES = {
    "the wheel is empty; the recipe's `wheel.files` says what goes into it": "wheel-incomplete",
    "a/w.bin is a Git LFS pointer; run `git lfs pull` in a checkout, and name that with --source": "wheel-incomplete",
    "a.cpython-39.so is for Python 3.9, and the wheel is for 3.11": "wheel-for-another-python",
    "a.so uses Python's C API, so the tag py3-none is wrong; set `wheel.python_abi: true`": "wheel-for-another-python",
    "the wheel has no device code": "built-without-cuda",
    "a.so has no machine code for SM 6.0, 7.0": "no-kernel-image",
    "a.so has PTX for SM 5.2, which was not planned": "wheel-not-as-planned",
    "a.so needs GLIBC_2.34, and the plan promises 2.17": "glibc-too-old",
    "a.so calls getrandom, which came with glibc 2.25, and the plan promises 2.17": "glibc-too-old",
    "An executable stack is asked for by a.so, and glibc 2.41 and later refuse that at import.": "executable-stack",
    "a.so needs GLIBCXX_3.4.29, and its PyTorch runs on a libstdc++.so.6 without that": "libstdcxx-too-old",
    "a.so needs libcublas.so.12, which it cannot find in the wheel": "cuda-library-missing",
    "a.so needs libz.so.1, which it cannot find in the wheel": "wheel-incomplete",
    "a.so needs GLIBCXX_3.4.32, which the wheel's libstdc++-1a2b3c4d.so.6 lacks": "wheel-incomplete",
    "a/libcuda.so.1 would hide the target's NVIDIA driver": "wheel-not-as-planned",
    "a/liba.so.1 searches /opt/lib": "wheel-not-as-planned",
    "The wheel imports six, and does not require it. Add its package to the requirements.": "wheel-incomplete",
    "killed by signal 4": "illegal-instruction",
}


@pytest.fixture(autouse=True)
def no_output_folder(monkeypatch):
    monkeypatch.setattr(BuildResult, "required_wheels", [])


def reported(message):
    check = CheckResult(name="some", status="failed", message=message)
    return result_output(BuildResult(Path("out"), Path("tree"), Path("out/a.whl"), (check,), False))


def causes(text):
    return [finding.cause for finding in explain_stream(io.BytesIO(text.encode()))]


@pytest.mark.parametrize("message", MESSAGES)
def test_the_error_names_the_cause_and_so_does_explain_of_what_was_printed(message):
    output = reported(message)
    [advice, _] = output.data["error"]["suggestions"]
    assert advice.startswith(f"some: Cause ({MESSAGES[message]}, line 1): ")
    assert advice in output.text and "Run:" not in advice
    assert causes(output.text) == [MESSAGES[message]]


def test_a_check_that_ran_keeps_the_cause_from_its_whole_output(tmp_path):
    error = "AttributeError: module 'numpy' has no attribute 'bool'"
    (tmp_path / "log").write_text(error)
    output = reported("\n".join([error, "exit status 1", *likely_causes(tmp_path / "log", 0)]))
    [advice, _] = output.data["error"]["suggestions"]
    assert "needs.pypi" in advice
    assert causes(output.text) == ["numpy-incompatible"]


def test_an_unknown_failure_gets_no_cause():
    assert reported("AssertionError: 1 != 2\nexit status 1").data["error"]["suggestions"] == ["See out/raw.log"]
