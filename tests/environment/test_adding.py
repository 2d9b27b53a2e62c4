"""Changing an installation, with the real uv and pip, and an index on loopback."""

import os
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.index import Index
from support.projects import CPU_ONLY


@pytest.fixture
def index(server, monkeypatch):
    index = Index(server).use(monkeypatch)
    index.wheel("setuptools", "80.0")
    index.wheel("steady", "1.0")
    index.wheel("pinned", "1.0")
    index.wheel("base", "1.0")
    index.wheel("top", "1.0", "base", "steady")
    return index


@pytest.fixture
def installed(kiln, index, write):
    done = kiln.ok("install", "--requirements", write("top\npinned==1.0", "list.txt"), "--prefix=env", *CPU_ONLY)
    for name in ("steady", "pinned", "base", "top"):
        index.wheel(name, "2.0")
    return done


def versions(python, *names):
    code = f"import {', '.join(names)}; print({', '.join(f'{name}.version' for name in names)})"
    return subprocess.check_output([python, "-c", code], text=True).split()


@pytest.mark.toolchain
def test_an_addition_moves_only_what_it_must_and_copies_nothing_else(kiln, index, installed, tmp_path):
    index.wheel("extra", "1.0", "base>=2")
    index.wheel("rival", "1.0", "pinned>=2")
    shutil.move(tmp_path / "list.txt", tmp_path / "gone.txt")
    before = installed.data["python"]

    added = kiln.ok("install", "--prefix=env", "--add=extra")
    after = added.data["python"]
    assert versions(after, "extra", "base", "steady", "top", "pinned") == ["1.0", "2.0", "1.0", "1.0", "1.0"]
    assert versions(before, "base") == ["1.0"]  # a running job keeps what it has
    assert {check["name"] for check in added.data["checks"]} == {"imports-extra", "imports-top"}
    file = "../../lib/python3.11/site-packages/steady/__init__.py"
    assert os.path.samefile(os.path.normpath(f"{before}/{file}"), os.path.normpath(f"{after}/{file}"))
    locked = kiln.ok("plan", "--lock=env/current/environment.lock").data["packages"]
    assert {each["name"]: each["version"] for each in locked}["extra"] == "1.0"

    refused = kiln("install", "--prefix=env", "--add=rival")
    assert (refused.status, "pinned" in refused.error) == (3, True)
    assert kiln("install", "--prefix=env", "--add=extra", "--arch=K80").status == 2
    moved = kiln.ok("install", "--prefix=env", "--add=pinned==2.0").data["python"]
    shutil.rmtree(Path(before).parents[2])
    assert versions(moved, "pinned", "extra", "steady") == ["2.0", "1.0", "1.0"]

    # The list again: it has its own pin back, and what it does not name is kept.
    again = kiln.ok("install", "--requirements=gone.txt", "--prefix=env", *CPU_ONLY)
    assert versions(again.data["python"], "pinned", "extra") == ["1.0", "1.0"]


@pytest.mark.slow
@pytest.mark.toolchain
def test_a_kill_at_any_moment_leaves_the_environment_whole(kiln, index, installed, tmp_path):
    chance = random.Random(30)
    for number in range(12):
        index.wheel(f"extra{number}", "1.0")
    started = time.monotonic()
    kiln.ok("install", "--prefix=env", "--add=extra0")
    seconds = time.monotonic() - started
    for number in range(1, 12):
        child = kiln.start("install", "--prefix=env", f"--add=extra{number}")
        time.sleep(chance.uniform(0.4, 1.05) * seconds)
        child.kill()
        child.communicate()
        command = ". env/activate && python -c 'import top, base, extra0; print(base.version)'"
        assert subprocess.check_output(["sh", "-c", command], cwd=tmp_path) == b"1.0\n"
        kiln.ok("verify", "--prefix=env")
    assert versions(kiln.ok("install", "--prefix=env", "--add=extra11").data["python"], "extra11") == ["1.0"]


def test_add_alone_needs_an_installation(mlkiln):
    refused = mlkiln("install", "--prefix=env", "--add=six")
    assert (refused.status, "no installation" in refused.error) == (2, True)


def test_silence_is_broken():
    script = """
import time
from pathlib import Path
from mlkiln.base import heartbeat
heartbeat.SILENT_SECONDS = 0
with heartbeat.HEARTBEAT.running():
    heartbeat.HEARTBEAT.note("Choosing releases")
    input()
"""
    streams = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **streams) as child:
        line = child.stderr.readline()
        child.communicate("\n")
    assert re.fullmatch(r"Choosing releases \.\.\. \d+ s\n", line)
