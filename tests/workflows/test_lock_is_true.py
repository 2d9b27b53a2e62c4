"""The wheel comes from what the lock pins, whatever happens to the source, the tree and the toolchain."""

import os
import subprocess
import zipfile

import pytest
from support.projects import CPU_ONLY, c_project, value_of

from mlkiln import api
from mlkiln.base.paths import Home
from mlkiln.fetch.toolchain.prefixes import ensure_prefix
from mlkiln.pipeline import build as pipeline

toolchain = pytest.mark.toolchain


@toolchain
def test_an_edit_after_the_plan_is_noticed(kiln, tmp_path, monkeypatch):
    recipe, real = c_project(tmp_path), pipeline.run_stages

    def after_an_edit(*arguments):
        (tmp_path / "tiny-source/value.c").write_text("int value(void) { return 2; }")
        real(*arguments)

    monkeypatch.setenv("MLKILN_HOME", str(kiln.home))
    monkeypatch.setattr(pipeline, "run_stages", after_an_edit)
    with pytest.raises(api.BadInput, match="has changed since the build began"):
        api.build(recipe, glibc="2.17", python="3.11", out=tmp_path / "out")


@toolchain
def test_edits_and_damage_in_the_tree_are_undone(kiln, tmp_path):
    command = ("--recipe", c_project(tmp_path))
    tree = kiln.build(*command, "--until=configure", target=CPU_ONLY).tree
    (tree / "src/value.c").write_text("int value(void) { return 2; }")
    assert "was modified (value.c)" in kiln.build(*command, "--until=compile", target=CPU_ONLY).stderr
    assert "return 2" in next(tree.glob("edited-*/value.c")).read_text()

    (tree / "install/tiny/__init__.py").unlink()
    os.utime(tree / "src/value.c")  # as people do against a purge
    built = kiln.build(*command, target=CPU_ONLY)
    assert ("Unpacking" in built.stderr, value_of(built.wheel, tmp_path)) == (False, 1)

    os.truncate(next(tree.glob("dist/*.whl")), 1000)
    assert zipfile.ZipFile(kiln.build(*command, "--out=again", target=CPU_ONLY).wheel).testzip() is None


@toolchain
def test_the_compiler_cache_sees_a_new_header_and_a_system_header(kiln, tmp_path):
    files = {"default/config.h": "#define V 1\n", "site/notes.md": ""}
    cmake = """
        target_include_directories(tiny SYSTEM PRIVATE site default)
        target_compile_options(tiny PRIVATE -MMD)
    """
    recipe = c_project(tmp_path, "#include <config.h>\nint value(void) { return V; }", files=files, cmake=cmake)
    for value in (1, 2, 3):
        assert value_of(kiln.build("--recipe", recipe, target=CPU_ONLY).wheel, tmp_path) == value
        (tmp_path / "tiny-source/site/config.h").write_text(f"#define V {value + 1}\n")


@toolchain
def test_a_patch_from_powershell_and_a_process_that_a_check_leaves(kiln, tmp_path):
    patch = "--- a/value.c\r\n+++ b/value.c\r\n@@ -1 +1 @@\r\n"
    patch += "-int value(void) { return 1; }\r\n+int value(void) { return 5; }\r\n"
    (tmp_path / "fix.patch").write_bytes(patch.encode("utf-16"))
    leaves = f"import os; os.system('setsid sleep 300 & echo $! > {tmp_path}/pid')"
    recipe = c_project(tmp_path, patches=[{"file": "fix.patch"}], checks={"leaves": {"script": leaves}})
    assert value_of(kiln.build("--recipe", recipe, target=CPU_ONLY).wheel, tmp_path) == 5
    assert "Waiting" not in kiln.build("--recipe", recipe, target=CPU_ONLY).stderr
    subprocess.run(["sh", "-c", f"kill $(cat {tmp_path}/pid)"])


def test_a_damaged_file_of_a_prefix_is_noticed_and_a_touched_one_is_not(tmp_path):
    home = Home(tmp_path)
    prefix = ensure_prefix(home, home.prefixes / "gcc", install := lambda prefix: (prefix / "cc1").write_text("whole"))
    os.utime(prefix / "cc1", (1, 1))
    ensure_prefix(home, prefix, lambda _: pytest.fail("installed twice"))
    (prefix / "cc1").write_text("holes")
    assert (ensure_prefix(home, prefix, install) / "cc1").read_text() == "whole"


def test_a_prefix_of_release_1_is_kept(write, tmp_path):
    write("whole", "prefixes/gcc/cc1")
    prefix = write(b"cc1", "prefixes/gcc/.mlkiln-contents").parent
    assert ensure_prefix(Home(tmp_path), prefix, lambda _: pytest.fail("installed again")) == prefix
