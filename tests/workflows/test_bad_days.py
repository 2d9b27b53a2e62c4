"""Real processes, killed, starved or run side by side."""

import os
import random
import signal
import subprocess
import time
import uuid
from pathlib import Path

import pytest
from support.projects import CPU_ONLY, compiles, gated_project, tiny_project, wait_until

from mlkiln.base.files import file_digest

pytestmark = pytest.mark.toolchain

STAGE_WORDS = ["Preparing the toolchain", "Unpacking", "Configuring", "Compiling", "Packaging", "Verifying"]


def read_until(build, words):
    for line in build.stderr:
        if words in line:
            return
    pytest.fail(f"the build ended without printing {words!r}")


def processes_in(tree):
    folders = (Path(os.path.realpath(link)) for link in Path("/proc").glob("[0-9]*/cwd") if os.path.exists(link))
    return [folder for folder in folders if folder.is_relative_to(tree)]


def interrupt_and_resume(kiln, tmp_path, moments):
    files = {f"part{n}.cpp": f"#include <string>\nstd::string part{n}() {{ return __FILE__; }}\n" for n in range(3)}
    command = ("--recipe", tiny_project(tmp_path, name="interrupted", files=files), "--no-cache")
    whole = kiln.build(*command, "--rebuild", target=CPU_ONLY)
    expected = file_digest(whole.wheel)
    for words, delay, number in moments:
        build = kiln.start("build", *command, "--rebuild", *CPU_ONLY)
        read_until(build, words)
        time.sleep(delay)
        build.send_signal(number)
        build.communicate()
        if number != signal.SIGKILL:
            assert build.returncode in (130, 0, -number)  # it may have been finishing
            assert processes_in(whole.tree) == []
        assert file_digest(kiln.build(*command, target=CPU_ONLY).wheel) == expected, (words, delay, number)


def test_a_killed_build_resumes_to_the_same_wheel(kiln, tmp_path):
    interrupt_and_resume(kiln, tmp_path, [("Configuring", 0.1, signal.SIGKILL), ("Compiling", 0.2, signal.SIGINT)])


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_build_killed_at_random_in_every_stage_resumes_to_the_same_wheel(kiln, tmp_path, number):
    moments = random.Random(int(number))
    interrupt_and_resume(kiln, tmp_path, [(words, moments.uniform(0, 0.4), number) for words in STAGE_WORDS])


def test_sigterm_leaves_nothing_running_and_finished_work_is_kept(kiln, tmp_path):
    command = ("--recipe", gated_project(tmp_path), "--until", "compile")
    build = kiln.start("build", *command, *CPU_ONLY)
    wait_until((tmp_path / "waiting").exists)
    build.terminate()
    stderr = build.communicate()[1]
    assert build.returncode == 130
    assert "same command again" in stderr
    assert processes_in(kiln.home / "builds") == []

    (tmp_path / "hold").unlink()
    assert len(compiles(kiln.build(*command, target=CPU_ONLY).tree)) == 1


def test_a_tree_stays_locked_while_the_steps_of_a_killed_build_live(kiln, tmp_path):
    command = ("build", "--recipe", gated_project(tmp_path), "--until", "compile", *CPU_ONLY)
    first = kiln.start(*command)
    wait_until((tmp_path / "waiting").exists)
    first.kill()
    first.communicate()

    second = kiln.start(*command)
    try:
        read_until(second, "Waiting for another process")
    finally:
        (tmp_path / "hold").unlink()
    second.communicate()
    assert second.returncode == 0


def test_a_compiler_killed_for_memory_costs_jobs_not_the_build(kiln, tmp_path):
    # What the kernel's OOM killer does, done once to the real cc1plus.
    killer = f'[ -e {tmp_path}/killed ] && exec "$@"\ntouch {tmp_path}/killed\nkill -9 $$\n'
    cmake = "target_compile_options(tiny PRIVATE -wrapper bash,${CMAKE_SOURCE_DIR}/killer.sh)"
    recipe = tiny_project(tmp_path, files={"one.cpp": "int one;\n", "killer.sh": killer}, cmake=cmake)
    built = kiln.build("--recipe", recipe, "--jobs", "2", "--no-cache", "--until", "compile", target=CPU_ONLY)
    assert "carrying on with fewer jobs" in built.stderr
    assert (built.tree / "install/tiny/libtiny.so").exists()


def test_a_compile_error_shows_the_diagnostic_and_the_log(kiln, tmp_path):
    answer = kiln("build", "--recipe", tiny_project(tmp_path, files={"bad.cpp": "int x = nowhere;\n"}), *CPU_ONLY)
    assert answer.status == 1
    assert "bad.cpp:1:9: error: 'nowhere' was not declared" in answer.error
    log = next(word for word in answer.error.split() if word.endswith("ninja.log"))
    assert "FAILED" in Path(log).read_text()


def test_builds_side_by_side_share_one_home(kiln, tmp_path):
    files = {"one.cpp": f"int one_{uuid.uuid4().hex};\n"}
    recipes = [tiny_project(tmp_path, name=name, files=files) for name in ("left", "right")] * 4
    quiet = {"stderr": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    builds = [kiln.start("build", "--recipe", r, "--out", f"out{n}", *CPU_ONLY, **quiet) for n, r in enumerate(recipes)]
    assert [build.wait() for build in builds] == [0] * 8
    assert len({file_digest(next(tmp_path.glob(f"out{n}/*.whl"))) for n in range(8)}) == 2


def test_a_prefix_thinned_out_by_a_purge_is_installed_again(kiln, tmp_path):
    command = ("--recipe", tiny_project(tmp_path), "--until", "toolchain")
    tree = kiln.build(*command, target=CPU_ONLY).tree
    (tree / "tools/bin/sed").unlink()
    assert "files of it are missing" in kiln.build(*command, target=CPU_ONLY).stderr
    assert (tree / "tools/bin/sed").exists()


def test_sources_and_output_may_have_spaces_and_any_letters(kiln, tmp_path):
    folder = tmp_path / "my prøject 模型"
    built = kiln.build("--recipe", tiny_project(folder), "--out", folder / "out put", target=CPU_ONLY)
    assert built.wheel.parent == folder / "out put"
    assert built.wheel.exists()
