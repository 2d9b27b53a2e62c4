import io
import sys
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from mlkiln.base.errors import BadInput
from mlkiln.options import CompareOptions
from mlkiln.report.compare.builds import compare, comparison_text


def compared(old, new):
    return compare(CompareOptions(old=old.out, new=new.out))


@pytest.fixture
def old(new_bench):
    return new_bench("old")


@pytest.fixture
def new(new_bench):
    return new_bench("newer")


def test_equal_builds_in_two_folders_are_identical(old, new, mlkiln):
    for bench in (old, new):
        bench.stage("configure", "pwd")
        bench.finish({"a.py": "same"}, folder="cpp")
    answer = mlkiln.ok("compare", "--old", old.out, "--new", new.out)
    assert answer.data == {"identical": True, "inputs": [], "step": None, "later_steps": [], "files": [], "results": []}


def test_inputs_come_first_then_the_first_step_then_files(old, new):
    gcc = new.lock.packages["gcc"][0].model_copy(update={"file": "gcc-14.1.0-0.conda", "sha256": "b" * 64})
    new.lock = new.lock.model_copy(update={"packages": {"gcc": [gcc]}})
    new.replan(choice=new.lock.plan.choice.model_copy(update={"python": "3.10", "reasons": ("Another.",)}))
    for bench, version in ((old, "13"), (new, "14")):
        (bench.tree / "version").write_text(f"command: a line of output\nGCC {version}\nthe same\n")
        bench.stage("source", "echo the same")
        bench.stage("configure", "cat version", name="cmake")
        bench.stage("compile", "cat version", name="ninja")
    old.finish({"same.py": "1", "gone.py": "", "a.py": "1\n2\n"}, folder="cpp")
    new.finish({"same.py": "1", "new.py": "", "a.py": "1\n33\n"}, version="2.0", folder="cpp")
    assert comparison_text(compared(old, new)).splitlines() == [
        "Inputs:",
        "  plan.choice.python: 3.11 -> 3.10",
        f"  packages.gcc.gcc: gcc-13.4.0-0.conda (sha256 {'a' * 16}) -> gcc-14.1.0-0.conda (sha256 {'b' * 16})",
        "",
        "First differing step:",
        "  configure: cmake (output)",
        "     output:",
        "     command: a line of output",
        "    -GCC 13",
        "    +GCC 14",
        "     the same",
        "     status: 0",
        "  Later steps that differ: compile: ninja",
        "",
        "Files:",
        "  changed  (the wheel): demo-1.0-py3-none-any.whl -> demo-2.0-py3-none-any.whl",
        "  changed  (beside the wheel) cpp/demo.h: from line 1",
        "  changed  a.py: 4 -> 5 bytes; from line 2",
        "  removed  gone.py",
        "  added    new.py",
        "",
        "Results: no difference",
    ]


@pytest.mark.parametrize(
    ("script", "env", "part", "line"),
    [("true;", {}, "command", "+command: /bin/sh -c 'true;'"), ("true", {"CC": "x"}, "environment", "+  CC=x")],
)
def test_the_part_of_the_step_that_differs_is_named(old, new, script, env, part, line):
    old.stage("configure", "true")
    new.stage("configure", script, **env)
    old.publish(), new.publish()
    step = compared(old, new).step
    assert step.part == part
    assert line in step.diff


def test_a_step_that_only_one_build_has_comes_in_its_place(old, new):
    new.stage("source", "true", name="patch-1")
    new.journal.run(new.step("patch-2", "true"))
    old.stage("source", "true", name="patch-1")
    old.stage("configure", "echo a")
    new.stage("configure", "echo b")
    for pair, part in (((old, new), "only in new"), ((new, old), "only in old")):
        old.publish(), new.publish()
        step = compared(*pair).step
        assert (step.name, step.part) == ("source: patch-2", part)


def test_the_sections_of_a_library_that_differ_are_named(old, new):
    library = bytearray(Path(sys.executable).read_bytes())
    old.finish({"a.so": bytes(library)})
    library[ELFFile(io.BytesIO(library)).get_section_by_name(".rodata")["sh_offset"]] ^= 1
    new.finish({"a.so": bytes(library)})
    assert compared(old, new).files[1].detail == "sections .rodata"


def test_a_failed_build_can_be_compared_with_the_last_good_one(bench):
    bench.stage("configure", "true")
    bench.finish()
    bench.fail("configure")
    comparison = compare(CompareOptions(old=bench.out / "previous", new=bench.out))
    assert comparison.step.name == "configure: step"
    assert "build: verified -> failed" in comparison_text(comparison)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("manifest.json", None, "has no manifest.json"),
        ("build.log", None, "has no build.log"),
        ("mlkiln.lock", b"a: [\xff", "mlkiln.lock is damaged"),
        ("demo-1.0-py3-none-any.whl", None, "is missing"),
        ("demo-1.0-py3-none-any.whl", b"cut", r"newer/out/demo.* is damaged"),
    ],
)
def test_a_damaged_folder_is_bad_input(old, new, name, content, message):
    old.finish(), new.finish()
    (new.out / name).write_bytes(content) if content else (new.out / name).unlink()
    with pytest.raises(BadInput, match=message):
        compared(old, new)


def test_both_folders_must_be_named(old, mlkiln):
    old.finish()
    assert mlkiln("compare", "--old", old.out).status == 2
    assert f"Did you mean {old.out}?" in mlkiln("compare", "--old", old.out.parent, "--new", old.out).error
