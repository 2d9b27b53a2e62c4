import os
import subprocess
import sys

import pytest

from mlkiln.building import launcher
from mlkiln.building.compiling import job_count
from mlkiln.recipe.model import Estimate

GB = 1000**3


@pytest.mark.parametrize(
    ("given", "relative"),
    [
        ("/k/builds/t/src/a.cpp", "../a.cpp"),
        ("-I/k/builds/t/src/build", "-I."),
        ("-I/k/builds/t/src", "-I.."),
        ("-I/k/builds/t/src/build/gen", "-Igen"),
        ("-I/k/builds/t/src/building", "-I../building"),
        ("-isystem=/k/builds/t/cuda/../include", "-isystem=../../cuda/../include"),
        ("/k/prefixes/gcc/include", "../../../../prefixes/gcc/include"),
        ("/kernel/a.cpp", "/kernel/a.cpp"),
        ('-DDATA="/k/builds/t/src"', '-DDATA="/k/builds/t/src"'),
    ],
)
def test_paths_under_home_become_relative(given, relative):
    assert launcher.relative_paths([given], "/k/builds/t/src/build", "/k") == [relative]


def test_an_nvcc_command_is_the_same_in_any_folder(monkeypatch):
    def command(tree):
        monkeypatch.setattr(launcher, "__file__", f"{tree}/bin/launcher.py")
        argv = [f"{tree}/cuda/bin/nvcc", f"-ccbin={tree}/bin/g++", "-c", f"{tree}/src/k.cu", "-o", "k.o"]
        return launcher.portable_command(argv, f"{tree}/build", os.path.dirname(tree))[1:]

    assert command("/a/one") == command("/elsewhere/two")


def test_job_count_without_known_peaks_leaves_room_for_the_largest_job():
    estimate = Estimate(largest_job_gb=4, typical_job_gb=1)
    assert [job_count(estimate, False, 32, gb * GB) for gb in (3, 4, 8, 256)] == [1, 1, 5, 32]
    assert job_count(estimate, True, 32, 8 * GB) == 32


def test_jobs_are_admitted_by_their_recorded_peaks(tmp_path):
    """Each job notes who else is running. Two large ones do not fit at once; two small ones do."""
    (tmp_path / "history").write_text("".join(f"1\t{6 * GB}\tlarge{n}\n" for n in range(3)))
    (tmp_path / "ledger").mkdir()
    (tmp_path / "ledger" / f"{2**22 + 1}-{9 * GB}").touch()  # left by a killed job
    compiler = tmp_path / "cc"
    compiler.write_text(
        "#!/bin/sh\ntouch $2.running; ls *.running > $2\n"
        "case $2 in small*) until [ -e small0 ] && [ -e small1 ]; do sleep 0.01; done ;; *) sleep 0.1 ;; esac\n"
        "rm $2.running\n"
    )
    compiler.chmod(0o755)
    settings = {"HOME": tmp_path, "CCACHE": "", "BUDGET": 10 * GB, "TYPICAL": GB}
    settings |= {name: tmp_path / name.lower() for name in ("HISTORY", "LEDGER", "RECORDS")}
    env = os.environ | {f"MLKILN_LAUNCH_{name}": str(value) for name, value in settings.items()}
    outputs = ["large0", "large1", "large2", "small0", "small1"]
    argv = [sys.executable, "-IS", launcher.__file__, compiler, "-o"]
    jobs = [subprocess.Popen([*argv, output], cwd=tmp_path, env=env) for output in outputs]

    assert [job.wait(60) for job in jobs] == [0] * 5
    assert [(tmp_path / output).read_text().count("large") for output in outputs[:3]] == [1, 1, 1]


@pytest.mark.toolchain
def test_a_precompiled_headers_checksum_does_not_depend_on_when_its_headers_were_written(hello, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "all.h").write_text('#include "a.h"\n#include "b.h"\n')

    def precompiled(second_header, seconds_later):
        for name, text, time in (("a.h", "int f();", 1000), ("b.h", second_header, 1000 + seconds_later)):
            (tmp_path / name).write_text(f"#pragma once\n{text}\n")
            os.utime(name, (time, time))
        command = [str(hello.tree / "bin/g++"), "-xc++-header", "-MD", "-MF", "all.d", "-o", "all.gch", "all.h"]
        subprocess.run(command, check=True)
        launcher.write_header_checksum(command, "all.gch")
        return "b.h" in (tmp_path / "all.d").read_text(), (tmp_path / "all.gch.sum").read_text()

    lists_it, checksums = zip(
        precompiled("int f();", 0), precompiled("int f();", 1), precompiled("int g();", 0), strict=True
    )
    assert lists_it == (False, True, True)
    assert checksums[0] == checksums[1] != checksums[2]
