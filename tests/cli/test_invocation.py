"""Advice spells mlkiln's commands in the way that the user started it."""

import io
import json
import os
import subprocess
import sys
import zipfile

import pytest
from markupsafe import _speedups
from support import CHECKOUT

from mlkiln.explain import explain_stream

AS_THE_SCRIPT_DOES = "from dev.commands import main; main()"
TASKS_OF_A_TEAM = """\
import invoke
import mlkiln.tasks

namespace = invoke.Collection()
namespace.add_collection(mlkiln.tasks.collection(), "kiln")
"""
# Python's arguments, the namespace of the tasks, and how advice must then begin.
STARTS = {
    "mlkiln": (["-m", "mlkiln"], "", "mlkiln "),
    "script": (["-c", AS_THE_SCRIPT_DOES], "", "./invoke "),
    "invoke": (["-m", "invoke", "--search-root", str(CHECKOUT)], "", "invoke "),
    "namespace": (["-m", "invoke"], "kiln.", "invoke kiln."),
}
NO_NVCC = """\
  File "/env/lib/python3.11/site-packages/torch/utils/cpp_extension.py", line 2416, in _join_cuda_home
OSError: CUDA_HOME environment variable is not set. Please set it to your CUDA install root."""


class Program:
    def __init__(self, folder, arguments, namespace, prefix):
        self.folder = folder
        self.arguments = arguments
        self.namespace = namespace
        self.prefix = prefix

    def answer(self, command, *flags):
        argv = [sys.executable, *self.arguments, self.namespace + command, *flags, "--json"]
        python_path = os.pathsep.join([str(CHECKOUT / "src"), str(CHECKOUT)])
        env = os.environ | {"PYTHONPATH": python_path}
        done = subprocess.run(argv, cwd=self.folder, env=env, capture_output=True, text=True, check=False)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)


@pytest.fixture(params=STARTS)
def program(request, tmp_path):
    (tmp_path / "tasks.py").write_text(TASKS_OF_A_TEAM)
    return Program(tmp_path, *STARTS[request.param])


def test_explain_spells_its_own_command_and_quotes_the_log_as_it_is(program):
    (program.folder / "error.log").write_text(f"{NO_NVCC} (after mlkiln audit)\n")
    (finding,) = program.answer("explain", "--log", "error.log")["findings"]
    assert finding["command"] == f"{program.prefix}run -- pip install ."
    assert finding["evidence"].endswith("(after mlkiln audit)")


def test_audit(program):
    name = "ops-1.0-cp311-cp311-manylinux_2_28_x86_64.whl"
    with zipfile.ZipFile(program.folder / name, "w") as wheel:
        wheel.write(_speedups.__file__, "ops/_C.so")  # any small library will do
        wheel.writestr("ops-1.0.dist-info/METADATA", "Name: ops\nVersion: 1.0\n")
        wheel.writestr("ops-1.0.dist-info/WHEEL", "Tag: cp311-cp311-manylinux_2_28_x86_64\n")
    answer = program.answer("audit", "--path", name, "--arch", "6.0", "--driver", "550.54.15", "--glibc", "2.17")
    assert f"Build it: {program.prefix}build --package ops==1.0" in answer["problems"][0]["fix"]


def test_an_error(program):
    assert program.answer("fetch")["error"]["suggestions"] == [f"`{program.prefix}lock` writes the lock."]


@pytest.mark.parametrize("start", ["mlkiln run", "./invoke run", "invoke run", "invoke kiln.run"])
def test_run_is_not_advised_where_the_log_shows_it_in_any_spelling(start):
    (finding,) = explain_stream(io.BytesIO(f"$ {start} -- pip install .\n{NO_NVCC}\n".encode()))
    assert finding.facts["under_run"] == "yes"
    assert "run --" not in (finding.command or "")
