import pytest
from support.projects import CPU_ONLY, tiny_project

from mlkiln.build.history import History, expected_seconds
from mlkiln.build.ordering import slowest
from mlkiln.files import file_digest
from mlkiln.recipe.model import Estimate
from mlkiln.report.jobs import compiles


def test_a_record_counts_before_the_recipes_figure_and_that_before_a_share_of_its_total():
    history = History({"d/seen.cpp.o": 7}, {})
    estimate = Estimate(cpu_minutes=11, slow_files={"seen.cpp": 300, "sort.cu": 500})
    outputs = ["d/seen.cpp.o", "d/sort.cu.o", "d/resort.cu.o", "d/a.cpp.o", "d/b.cpp.o"]
    assert list(expected_seconds(outputs, history, estimate).values()) == [7, 500, 240, 60, 60]


def test_slow_files_take_at_most_a_quarter_of_the_jobs():
    seconds = {"a": 1, "b": 1, "c": 9, "d": 1, "e": 5, "f": 1, "g": 7}
    assert [slowest(seconds, jobs) for jobs in (2, 4, 8, 64)] == [[], ["c"], ["c", "g"], ["c", "g", "e"]]
    assert slowest({}, 8) == []


@pytest.mark.toolchain
def test_a_slow_file_starts_first_and_nothing_else_changes(kiln, tmp_path):
    files = {f"f{number:02}.cpp": f"int f{number};\n" for number in range(24)} | {"unwanted.cc": "#error\n"}
    recipe = tiny_project(
        tmp_path,
        name="ordered",
        files=files,
        # With such a glob, ninja looks each time whether CMake must run again.
        cmake="file(GLOB others CONFIGURE_DEPENDS *.cc)\nadd_library(unwanted EXCLUDE_FROM_ALL ${others})",
        estimate={"slow_files": {"f23.cpp": 100, "unwanted.cc": 200}},
    )

    def build(jobs):
        (kiln.home / "history/ordered.tsv").unlink(missing_ok=True)
        built = kiln.build("--recipe", recipe, "--rebuild", "--no-cache", f"--jobs={jobs}", target=CPU_ONLY)
        started = sorted(compiles(built.tree / "records/compiles.tsv"), key=lambda job: job.started)
        place = next(place for place, job in enumerate(started) if job.output.endswith("f23.cpp.o"))
        return place, [file_digest(built.wheel), (built.out / "build.log").read_text()]

    (usual_place, expected), (place, result) = build(1), build(4)
    assert (usual_place, place < 12) == (23, True)
    assert result == expected
