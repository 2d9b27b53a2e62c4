import io
import random
import tracemalloc
from contextlib import suppress

import pytest

from mlkiln.base.errors import StepFailed
from mlkiln.report import sorting
from mlkiln.report.build_log import write_build_log
from mlkiln.report.normalising import Normaliser
from mlkiln.report.run import read_run

LONG = "a-home-with-a-much-longer-name-than-the-other"

# Each target waits for a delay of its own, so the job count decides the order. `gate` fails or hangs on request.
NINJA = """
rule say
  command = sleep $delay; $text; touch $out
  description = $title
build a: say
  title = Building a
  delay = 0.3
  text = echo "$$TREE/a.c:1: warning: x[1/2] is odd"; echo "  its second line"
build b: say
  title = Building b
  delay = 0.1
  text = printf "no newline"
build quiet: say
  title = Building quiet
  delay = 0.15
  text = true
build terminal: say
  title = Using the terminal
  pool = console
  delay = 0.2
  text = echo from the console
build twin1: say
  title = Generating config.h
  delay = 0.2
  text = echo one twin
build twin2: say
  title = Generating config.h
  delay = 0
  text = echo another twin
build always: say | never-there
  title = Checking the version
  delay = 0
  text = if [ -e always ]; then echo unchanged; else echo updated; fi
build never-there: phony
build gate: say a b quiet terminal twin1 twin2 always
  title = Building gate
  delay = 0
  text = if [ -e trouble ]; then sh trouble || exit 1; fi; echo through
build install: say gate
  title = Install the project...
  pool = console
  delay = 0
  text = echo first half; if [ -e install-trouble ]; then sh install-trouble; exit 1; fi; echo second half
"""


@pytest.fixture
def programs(hello):
    """The locked cmake and ninja."""
    return {"PATH": f"{hello.tree}/bin:{hello.tree}/python/bin:/usr/bin:/bin"}


def run_ninja(bench, programs, jobs, watch=lambda output: None):
    (bench.tree / "build.ninja").write_text(NINJA)
    with bench.journal.stage("compile", resume=True):
        return bench.journal.attempt(bench.step("ninja", ["ninja", "install"], f"-j{jobs}", **programs), watch).status


def output_of(log):
    return log.partition("output:\n")[2].partition("\nstatus: ")[0].splitlines()


@pytest.mark.toolchain
def test_output_is_ordered_by_target_whatever_the_jobs(new_bench, programs):
    one, many = new_bench("one"), new_bench(LONG)
    assert run_ninja(one, programs, 1) == run_ninja(many, programs, 8) == 0
    assert one.log() == many.log()
    lines = output_of(one.log())
    assert lines[:5] == [
        "--> Building a",
        "$TREE/a.c:1: warning: x[1/2] is odd",
        "  its second line",
        "--> Building b",
        "no newline",
    ]
    assert {"one twin", "another twin", "from the console"} < set(lines)
    assert lines[-3:] == ["--> Install the project...", "first half", "second half"]
    assert (one.out / "raw.log").read_text() != (many.out / "raw.log").read_text()


@pytest.mark.toolchain
def test_failures_and_interruptions_on_the_way_leave_no_trace(new_bench, programs):
    smooth, rough = new_bench("smooth"), new_bench("rough")
    run_ninja(smooth, programs, 8)

    (rough.tree / "trouble").write_text("echo 'Killed signal terminated program cc1plus'; exit 1")
    assert run_ninja(rough, programs, 8) != 0
    assert "Killed signal" in rough.log()

    def interrupt(output):
        if b"hanging" in output:
            raise KeyboardInterrupt

    (rough.tree / "trouble").unlink()
    (rough.tree / "install-trouble").write_text("echo hanging; sleep 60")
    with pytest.raises(KeyboardInterrupt):
        run_ninja(rough, programs, 4, interrupt)
    assert "status: interrupted" in rough.log()

    kill_ninja = "kill -KILL $(cut -d' ' -f6 /proc/$$/stat)"  # it leads the step's session
    (rough.tree / "install-trouble").write_text(kill_ninja)
    assert run_ninja(rough, programs, 2) == -9

    (rough.tree / "install-trouble").unlink()
    assert run_ninja(rough, programs, 1) == 0
    assert rough.log() == smooth.log()
    assert "Killed signal" in (rough.out / "raw.log").read_text()


@pytest.mark.toolchain
def test_cmake_says_the_same_in_any_folder_and_when_it_installs_again(new_bench, programs):
    """The last step does what PyTorch's setup.py does: it runs ninja again, between lines of its own."""
    logs = []
    for name, packagings in (("a", 1), (LONG, 2)):
        bench = new_bench(name)
        (bench.tree / "headers").mkdir()
        for header in random.Random(name).sample(range(20), 20):
            (bench.tree / f"headers/{header}.h").touch()
        (bench.tree / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.20)\nproject(demo NONE)\n"
            'message(WARNING "Look in ${CMAKE_BINARY_DIR} for it. It is not in ${CMAKE_SOURCE_DIR} or near it.")\n'
            'message(STATUS "Host: ${CMAKE_SYSTEM}")\n'
            "install(DIRECTORY headers DESTINATION include)\n"
        )
        bench.stage("configure", "cmake -GNinja -B build -DCMAKE_INSTALL_PREFIX=$TREE/install", **programs)
        for _ in range(packagings):
            bench.stage("package", "echo before; cmake --build build --target install; echo after", **programs)
            (bench.tree / "CMakeLists.txt").touch()  # so that ninja runs CMake again
        file = io.StringIO()
        write_build_log(read_run(bench.lock, bench.tree, complete=True), file)
        logs.append(file.getvalue())
    assert "-- Up-to-date" in bench.tree.raw_log.read_text()
    assert logs[0] == logs[1]
    assert "\n  Look in $TREE/build for it. It is not in $TREE or near it.\n" in logs[0]
    assert "\n-- Host: Linux-KERNEL\n" in logs[0]
    assert "\nbefore\n--> Install the project...\n" in logs[0]
    assert "-- Installing: $TREE/install/include/headers/9.h\nafter\n" in logs[0]


@pytest.mark.parametrize(
    ("printed", "logged"),
    [
        ("In /old/home/builds/torch-2.6-0123456789ab/cuda/include/a.h:1", "In $TREE/cuda/include/a.h:1"),
        ("-I/old/home/prefixes/host-0123456789ab/include", "-I$TREE/host/include"),
        ("from ../../../prefixes/cuda-0123456789ab/toolkit/include/a.h", "from $TREE/cuda/include/a.h"),
        ("{home}/downloads/a and {home}2/b", "$MLKILN_HOME/downloads/a and {home}2/b"),
        ("ld: {tree}/tmp/ccAb12Cd.o: in main", "ld: $TREE/tmp/ccXXXXXX.o: in main"),
        ("{tree}/tmp/tmpxft_00001a2b_00000000-6_a.ptx", "$TREE/tmp/tmpxft_XXXXXX_a.ptx"),
        ("--dist-dir {tree}/tmp/wheel", "--dist-dir $TREE/tmp/wheel"),
        ("cmake --build . --target install -- -j 16", "cmake --build . --target install"),
        ("-- Configuring done (73.1s)", "-- Configuring done"),
        ("\x1b[1mwarning\x1b[0m", "warning"),
        ("/usr/include/stdio.h", "/usr/include/stdio.h"),
    ],
)
def test_what_varies_is_taken_out(bench, printed, logged):
    places = {"home": bench.tree.home.root, "tree": bench.tree.root}
    assert Normaliser(bench.tree).text(printed.format(**places)) == logged.format(**places)


def test_a_toolkit_of_the_builders_own_is_not_named(bench, tmp_path):
    (bench.tree / "cuda").symlink_to(tmp_path / "cuda-11.2")
    assert Normaliser(bench.tree).text(f"-L{tmp_path}/cuda-11.2/lib64") == "-L$TREE/cuda/lib64"


def test_checks_that_depend_on_the_machine_are_only_in_the_raw_log(new_bench):
    logs = []
    for status in ("passed", "failed", "not-run"):
        bench = new_bench(status)
        checks = bench.lock.plan.checks
        bench.replan(checks=checks | {"big": checks["computes-on-the-cpu"].model_copy(update={"memory_gb": 8})})
        varying = [(name, status, f"because {status}") for name in ("computes-on-the-gpu", "big")]
        bench.finish(checks=[("computes-on-the-cpu", "passed", ""), *varying])
        logs.append((bench.out / "build.log").read_text())
        assert ("ran big" in (bench.out / "raw.log").read_text()) == (status != "not-run")
    assert logs[0] == logs[1] == logs[2]
    assert "ran computes-on-the-cpu\n" in logs[0]
    assert "passed   computes-on-the-cpu\n" in logs[0]


def test_no_check_is_logged_for_a_cpu_that_not_every_builder_has(bench):
    bench.replan(choice=bench.lock.plan.choice.model_copy(update={"cpu": "skylake_avx512"}))
    bench.finish(checks=[("glibc", "passed", ""), ("computes-on-the-cpu", "passed", "")])
    log = (bench.out / "build.log").read_text()
    assert "passed   glibc" in log
    assert "computes-on-the-cpu" not in log


def test_odd_output_stays_text(bench):
    bench.stage("configure", r"printf '==> result\n\377 caf\303\251\n[1/2] kept'", ODD="two\n==> lines")
    log = bench.log()
    assert output_of(log) == [" ==> result", r"\xff café", "[1/2] kept"]
    assert log.count("\n==> result\n") == 1
    assert "\n==> lines" not in log


def test_damaged_records_do_not_stop_a_build(bench):
    with suppress(StepFailed):
        bench.stage("compile", "echo one; exit 1")
    for record in ("00-step.json", "stage"):
        (bench.tree.records / "compile" / record).write_text("{")
    bench.tree.compile_records.write_text("1.0\t2.0\t3\t0\tmiss\ta.o\nnonsense\n1.0\t2.0\t3\t0\tmiss\tcut-sh")
    bench.stage("compile", "echo two")
    assert output_of(bench.log()) == ["two"]
    assert "==> compile: objects\na.o\n\n" in bench.log()


def test_memory_does_not_grow_with_the_log(new_bench, monkeypatch, tmp_path):
    monkeypatch.setattr(sorting, "_BATCH_CHARACTERS", 1 << 16)  # so that a small log is several batches

    def peak(targets):
        bench = new_bench(str(targets))
        bench.stage("compile", "true")
        with (bench.tree.records / "compile/00-step.log").open("w") as output:
            for number in range(targets):
                output.write(f"[{number}/{targets}] Building {targets - number:06}.o\n{'warning ' * 500}\n")
            output.write(f"[{targets}/{targets}] Install the project...\n")
            output.writelines(f"-- Installing: {'folder/' * 20}{number}\n" for number in range(targets))
        run = read_run(bench.lock, bench.tree, complete=False)
        with (tmp_path / "build.log").open("w") as file:
            tracemalloc.start()
            write_build_log(run, file)
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        titles = [line for line in (tmp_path / "build.log").read_text().splitlines() if line.startswith("--> B")]
        assert titles == [f"--> Building {number:06}.o" for number in range(1, targets + 1)]
        return most

    small, large = peak(600), peak(2400)  # 2.5 MB and 10 MB
    assert large - small < 250_000
