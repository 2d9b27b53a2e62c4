"""`activate` and `deactivate` in real shells. A script stands in for each environment's Python."""

import shutil
import subprocess
import sys

import pytest

from mlkiln.base.files import write_text
from mlkiln.install.activation import activation_script

SHELLS = [shell for shell in ("sh", "dash", "bash", "zsh", "ksh") if shutil.which(shell)]
PATH = "/usr/bin:/bin:/own"
VARIABLES = "env | grep -v '^_=' | sort"


@pytest.fixture(params=SHELLS)
def shell(request, tmp_path):
    for name in ("one", "t[w]o *"):
        root = tmp_path / name / "versions/v1"
        write_text(root / "env/bin/python", f"#!/bin/sh\necho '{name}'\n", executable=True)
        (root / "prefix/bin").mkdir(parents=True)
        write_text(tmp_path / name / "activate", activation_script(root))

    def run(script, **env):
        argv = [shutil.which(request.param), "-uc", script]
        return subprocess.run(argv, cwd=tmp_path, env={"PATH": PATH} | env, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("env", [{}, {"VIRTUAL_ENV": "/v", "PYTHONHOME": "/h", "CMAKE_PREFIX_PATH": "/a::/b"}])
def test_deactivate_restores_every_variable(shell, env):
    both = ". one/activate; python; . one/activate; . 't[w]o */activate'; python; echo ${PYTHONHOME-none}"
    done = shell(f"set -e; {both}; deactivate; command -v deactivate || {VARIABLES}", **env)
    assert (done.stdout, done.stderr) == ("one\nt[w]o *\nnone\n" + shell(VARIABLES, **env).stdout, "")


def test_entries_do_not_pile_up_in_a_job_and_those_of_others_stay(shell, tmp_path):
    job = ". one/activate; echo $PATH; deactivate; echo $PATH"
    done = shell(f". 't[w]o */activate'; PATH=/module:$PATH; sh -c '{job}'")
    root = tmp_path / "one/versions/v1"
    assert done.stdout.split() == [f"{root}/env/bin:{root}/prefix/bin:/module:{PATH}", f"/module:{PATH}"]


def test_a_plain_virtual_environment_is_left_first(shell, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "plain"], check=True)
    done = shell(". plain/bin/activate; . one/activate; python; deactivate; echo $PATH ${VIRTUAL_ENV-none}")
    assert done.stdout == f"one\n{PATH} none\n"


@pytest.mark.parametrize("command", ["mv", "cp -a"])
def test_it_refuses_in_another_folder_and_changes_nothing(shell, command, tmp_path):
    done = shell(f"{command} one other; . other/activate; echo $?; {VARIABLES}")
    assert done.stdout == "1\n" + shell(VARIABLES).stdout
    assert f"Repair it with: '{tmp_path}/other/relocate'" in done.stderr


def test_another_name_of_the_folder_and_a_copy_of_the_script_are_no_move(shell):
    done = shell("ln -s one alias; cp one/activate .; . alias/activate && python && . ./activate && python")
    assert done.stdout == "one\none\n"
    assert shell("rm -r one; . ./activate").returncode == 1
