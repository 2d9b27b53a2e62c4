"""What a failure teaches is a value in the lock, and nothing in MLKILN_HOME steers a later plan."""

import subprocess

import pytest
from support.cli import Cli
from support.index import Index
from support.projects import CPU_ONLY

from mlkiln.base.errors import StepFailed, Unavailable
from mlkiln.plan.hints import Hint, InstructiveFailure
from mlkiln.workflows.attempts import with_retries

NEEDS_SIX = Hint(kind="runs-with", package="paper", version="1.0", requirements=("six",))
OLDER = Hint(kind="released-by", package="old", version="1.0", requirements=("cloud",), day="2023-04-14")


def failing(*failures):
    """Returns an attempt that raises these in turn and then succeeds, and the hints that each call got."""
    calls = []

    def attempt(hints):
        calls.append(hints)
        if len(calls) <= len(failures):
            raise failures[len(calls) - 1]
        return "done"

    return attempt, calls


def taught(message, hint):
    return InstructiveFailure(StepFailed(message), [hint])


def test_each_attempt_gets_all_that_was_learnt():
    attempt, calls = failing(taught("one", NEEDS_SIX), taught("two", OLDER))
    assert (with_retries(attempt, ()), calls) == ("done", [(), (NEEDS_SIX,), (NEEDS_SIX, OLDER)])


def test_a_hint_that_did_not_help_is_not_tried_twice():
    attempt, calls = failing(taught("one", NEEDS_SIX), taught("two", NEEDS_SIX))
    with pytest.raises(StepFailed, match="two"):
        with_retries(attempt, ())
    assert len(calls) == 2


def test_if_a_guess_does_not_help_the_first_failure_is_shown():
    guess = Hint(kind="compiles", package="old", version="1.0", requirements=())
    attempt, _ = failing(taught("old does not build", guess), Unavailable("no such release"))
    with pytest.raises(StepFailed, match="old does not build"):
        with_retries(attempt, ())


def test_endless_news_end():
    hints = [NEEDS_SIX.model_copy(update={"requirements": (f"six=={number}",)}) for number in range(1000)]
    attempt, calls = failing(*(taught("again", hint) for hint in hints))
    with pytest.raises(StepFailed):
        with_retries(attempt, ())
    assert len(calls) < 100


@pytest.mark.toolchain
def test_an_old_release_gets_the_last_dependency_that_has_its_names(kiln, server, monkeypatch, write, tmp_path):
    index = Index(server).use(monkeypatch)
    index.wheel("setuptools", "80.0")
    index.wheel("good", "1.0")
    index.wheel("old", "1.0", "cloud", "good", files={"old.py": "from cloud import dropped"}, day="2023-03-15")
    index.wheel("cloud", "1.0", files={"cloud.py": "dropped = 1"}, day="2023-03-20")
    index.wheel("cloud", "2.0")
    request = ("--requirements", write("old\ngood", "list.txt"), *CPU_ONLY)

    done = kiln.ok("install", *request, "--prefix=env")
    assert subprocess.check_output([done.data["python"], "-c", "import old; print(old.dropped)"]) == b"1\n"
    assert "Held to cloud<=1.0: old 1.0 uses cloud.dropped, and cloud 1.0 is the last release" in done.stderr
    stored = "env/current/environment.lock"
    hints = done.data["hints"]
    assert [hint["requirements"] for hint in hints] == [["cloud<=1.0"]]
    assert kiln.ok("plan", "--lock", stored).data["hints"] == hints

    # The home that saw the failure locks what an empty one does.
    kiln.ok("lock", *request, "--refresh", "--out=here.lock")
    Cli(tmp_path, tmp_path / "empty-home").ok("lock", *request, "--out=there.lock")
    assert (tmp_path / "here.lock").read_text() == (tmp_path / "there.lock").read_text()
    for flags, cloud in (((), "2.0"), (("--hints", stored), "1.0")):
        planned = kiln.ok("plan", *request, *flags).data
        assert {each["name"]: each["version"] for each in planned["packages"]}["cloud"] == cloud
        assert planned["hints"] == (hints if flags else [])
