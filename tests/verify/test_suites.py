"""`verify --suite`, with real pytest."""

import pytest
from support.projects import CPU_ONLY, c_project

pytestmark = pytest.mark.toolchain

TESTS = """\
import ctypes, time, pytest, tiny
def test_value(): assert tiny.value() == 1
def test_wrong(): assert tiny.value() == 2
def test_crash(): ctypes.string_at(0)
def test_hang(): time.sleep(600)
def test_skipped(): pytest.skip()
def test_left_out(): tiny.absent()
"""
MANY = "import pytest, six\n@pytest.mark.parametrize('n', range(20))\ndef test_n(n): pass\n"


def test_each_outcome_is_told_and_a_crash_ends_nothing(kiln, tmp_path):
    files = {"tests/test_a.py": TESTS, "tests/test_many.py": MANY, "tests/test_broken.py": "import absent\n"}
    known = {"*::test_left_out": "It is left out."}
    suites = {
        "all": {
            "folder": "tests",
            "files": ["test_a.py", "test_broken.py"],
            "known_failures": known,
            "timeout_seconds": 2,
        },
        "many": {"folder": "tests", "files": ["test_many.py"], "sample": 5},
    }
    recipe = c_project(tmp_path, files=files, suites=suites, needs={"checks": {"six": ""}})
    verify = ("verify", "--build", kiln.build("--recipe", recipe, target=CPU_ONLY).out, "--recipe", recipe)

    answer = kiln(*verify, "--suite=all")
    outcomes = {"value": "passed", "wrong": "failed", "crash": "crashed", "hang": "crashed", "skipped": "skipped"}
    expected = {f"test_a.py::test_{name}": outcome for name, outcome in (outcomes | {"left_out": "failed"}).items()}
    assert (answer.status, answer.data["tests"]) == (1, expected | {"test_broken.py": "failed"})
    assert answer.data["known_failures"] == {"test_a.py::test_left_out": "It is left out."}

    five, eight = (kiln.ok(*verify, "--suite=many", *flags).data["tests"] for flags in ([], ["--sample=8"]))
    assert (len(five), len(eight)) == (5, 8) and five.keys() < eight.keys()
    assert "Did you mean many" in kiln(*verify, "--suite=mny").error
