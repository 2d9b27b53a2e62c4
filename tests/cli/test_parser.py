"""The command line's own behaviour, and that of the same commands as invoke tasks."""

import json
import os
import subprocess
import sys
import sysconfig

import pytest
from support import CHECKOUT

from mlkiln import __version__

PLAN = ("plan", "--recipe", "hello-cuda")


def printed(mlkiln, *words, **options):
    child = mlkiln.start(*words, **options)
    return (*child.communicate(), child.returncode)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("biuld",), "Did you mean build?"),
        (("--dry", "clean", "--all"), "the command comes first"),
        (("clean", "--all", "--dry"), "clean has no flag --dry"),
        (("plan", "--recipie", "x"), "Did you mean --recipe or"),
        (("plan", "hello-cuda"), "Did you mean --recipe hello-cuda?"),
        ((*PLAN, "--arch", "Tesla", "K80"), "Put quotes around"),
        ((*PLAN, "--target"), "--target needs a value"),
        ((*PLAN, "--target", "--arch", "6.0"), "--target needs a value"),
        ((*PLAN, "--target="), "--target is empty"),
        ((*PLAN, "--driver", "470", "--driver", "550"), "--driver is given twice"),
        (("clean", "--all=no"), "does not take a value"),
        (("explain", "a.log", "b.log"), "--log is given twice"),
        (("completion", "csh"), "bash, zsh, fish"),
    ],
)
def test_bad_usage_is_status_2_with_json(mlkiln, words, said):
    answer = mlkiln(*words)
    assert answer.status == 2
    assert said in answer.error


def test_a_log_or_a_path_needs_no_flag(mlkiln, tmp_path):
    (tmp_path / "~$error.log").write_text("c++: fatal error: Killed signal terminated program cc1plus\n")
    assert mlkiln.ok("explain", "~$error.log").data["findings"][0]["cause"] == "out-of-memory"
    assert mlkiln.ok("explain", "-", stdin="No space left on device").data["findings"][0]["cause"] == "disk-full"
    assert "absent.whl does not exist" in mlkiln("audit", "absent.whl").error


def test_help_is_grouped_has_examples_and_none_of_invokes_flags(mlkiln):
    overview, _, status = printed(mlkiln)
    assert (status, "Using a build:\n  verify" in overview) == (0, True)
    page = printed(mlkiln, "build", "--help")[0]
    assert page == printed(mlkiln, "help", "build")[0]
    assert page.index("What to build:") < page.index("--with FEATURE") < page.index("Building in Slurm jobs:")
    assert "Examples:\n  mlkiln build --recipe hello-cuda --arch 6.0\n" in page
    assert not any(word in overview + page for word in ("sudo", "--dry"))
    assert printed(mlkiln, "--version")[0] == f"mlkiln {__version__}\n"


@pytest.mark.parametrize("words", [("--help",), ("recipes",), ("schema", "--json")])
def test_a_closed_pipe_is_no_error_and_a_full_disk_is_a_clear_one(mlkiln, words):
    reader, writer = os.pipe()
    os.close(reader)
    assert printed(mlkiln, *words, stdout=writer)[1:] == ("", 0)
    os.close(writer)
    with open("/dev/full", "w") as full:
        said = "error: Cannot write to standard output: No space left on device.\n"
        assert printed(mlkiln, *words, stdout=full)[1:] == (said, 1)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("pl", ["plan"]),
        ("build --cuda-", ["--cuda-provider", "--cuda-home"]),
        ("plan --recipe mxnet-cu", ["mxnet-cu102", "mxnet-cu112"]),
        ("build --until co", ["configure", "compile"]),
    ],
)
def test_bash_completes(typed, offered):
    script = f"""eval "$(mlkiln completion bash)"; COMP_WORDS=(mlkiln {typed}); COMP_CWORD={len(typed.split())}
        _mlkiln_completion mlkiln; echo "${{COMPREPLY[@]}}" """
    env = os.environ | {"PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"}
    assert subprocess.check_output(["bash", "-c", script], env=env, text=True).split() == offered


def invoke(*words, **env):
    argv = [sys.executable, "-m", "invoke", "--search-root", CHECKOUT, *words]
    done = subprocess.run(argv, env=os.environ | env, capture_output=True, text=True)
    return done.returncode, json.loads(done.stdout)


def test_invoke_gives_what_mlkiln_gives(mlkiln):
    words = ("plan", "--recipe", "mxnet-cu102", "--arch", "P100", "--with", "cpp-package", "--json")
    assert invoke(*words, INVOKE_RUN_ECHO="1") == (0, mlkiln.ok(*words).data)


@pytest.mark.parametrize(
    ("words", "env", "said"),
    [
        (("clean", "--all", "--json", "--dry"), {}, "--dry"),
        (("-R", "clean", "--all", "--json"), {}, "--dry"),
        (("clean", "--all", "--json"), {"INVOKE_RUN_DRY": "1"}, "--dry"),
        (("--command-timeout=5", "clean", "--all", "--json"), {}, "--command-timeout"),
        (("build", "--json", "--recipe", "hello-cuda", "--target"), {}, "--target needs a value"),
    ],
)
def test_invoke_does_nothing_under_a_flag_that_it_would_not_honour(tmp_path, words, env, said):
    tree = tmp_path / "home/builds/a-0123456789ab/records"
    tree.mkdir(parents=True)
    status, data = invoke(*words, **env)
    assert (status, said in data["error"]["message"], tree.exists()) == (2, True, True)
