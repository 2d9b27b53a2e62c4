import pytest

from mlkiln.building.failure import step_failure

OLD_DRIVER = "noise\nRuntimeError: The NVIDIA driver on your system is too old (found version 10010).\n"


def test_json_from_standard_input(mlkiln):
    [finding] = mlkiln.ok("explain", "--log", "-", stdin=OLD_DRIVER).data["findings"]
    assert (finding["cause"], finding["line"]) == ("driver-too-old", 2)
    assert finding["evidence"] == OLD_DRIVER.splitlines()[1]
    assert "CUDA 10.1 or older" in finding["fix"]


def test_text_under_an_ascii_locale(mlkiln, tmp_path):
    log = "c++: error: unrecognized command line option \u2018-std=c++14\u2019\n"
    (tmp_path / "a b.log").write_text(log, encoding="utf-8")
    child = mlkiln.start("explain", "--log", "a b.log", env={"PYTHONIOENCODING": "ascii"})
    lines = child.communicate()[0].splitlines()
    assert child.returncode == 0
    assert lines[0] == "Cause: compiler-too-old"
    assert "  Line 1: c++: error: unrecognized command line option ?-std=c++14?" in lines
    assert lines[-1].startswith("  Run: conda install")


def test_no_known_cause_is_no_failure(mlkiln):
    child = mlkiln.start("explain", "--log", "-")
    assert child.communicate("KeyError: 'x'\n")[0].startswith("No known cause.")
    assert child.returncode == 0


@pytest.mark.parametrize(
    ("args", "words"), [((), "--log FILE"), (("--log", "absent"), "No such file"), (("--log", "."), "Is a directory")]
)
def test_bad_input(mlkiln, args, words):
    answer = mlkiln("explain", *args)
    assert answer.status == 2
    assert words in answer.error


def test_a_resumed_step_is_explained_from_its_own_run_and_the_configured_versions(tmp_path):
    for stage in ("configure", "compile"):
        (tmp_path / stage).mkdir()
    (tmp_path / "configure/00-cmake.log").write_text("-- The CUDA compiler identification is NVIDIA 13.0.88\n")
    earlier = "c++: fatal error: Killed signal terminated program cc1plus\n"
    output = tmp_path / "compile/00-ninja.log"
    output.write_text(earlier + "nvcc fatal   : Unsupported gpu architecture 'compute_70'\n")

    error = step_failure("ninja", 1, output, len(earlier))

    [finding] = error.details["findings"]
    assert (finding["cause"], finding["line"]) == ("arch-too-old-for-toolkit", 2)
    assert "this build uses 13.0" in error.suggestions[0]
    assert "--cuda 12.9" in error.suggestions[0]
