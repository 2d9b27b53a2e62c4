"""What is shown of a log with no known cause."""

import io

import pytest

from mlkiln.explain import read_stream, reading

NOISE = """\
fatal: not a git repository (or any of the parent directories): .git
ERROR: pip's dependency resolver does not currently take into account all the packages that are installed.
-- Performing Test HAS_WERROR - Failed
[3/9] c++ -Werror -c src/error.cpp
a.cpp:2:1: warning: unused variable 'error' [-Wunused]
epoch 3, train error: 0.25
Test Error: 0.31
    except KeyError:
    raise ValueError("error: no")
"""


def first_error(text):
    return read_stream(io.BytesIO(text.encode())).first_error


@pytest.mark.parametrize(
    "error",
    [
        "a.cpp:3:5: error: expected ';' before 'x'",
        'a.cu(3): error: identifier "x" is undefined',
        "ptxas error   : Entry function 'k' uses too much shared data",
        "nvcc fatal   : A single input file is required",
        "a.cpp:(.text+0x5): undefined reference to `f()'",
        "CMake Error at CMakeLists.txt:3 (message):",
        "KeyError: 'lr'",
        "AssertionError",
        "torch.linalg.LinAlgError: The matrix is singular.",
        "Exception: no data",
        "error[E0432]: unresolved import",
        "ERROR: Directory is not installable",
        "Segmentation fault (core dumped)",
    ],
)
def test_it_is_the_tools_own_line_and_not_the_wrappers_around_it(error):
    found = first_error(f"{NOISE}error: subprocess-exited-with-error\nFAILED: a.o\n{error}\nTypeError: later\n")
    assert (found.line, found.text) == (NOISE.count("\n") + 3, error)
    assert found.context[-3:] == ["FAILED: a.o", error, "TypeError: later"]


def test_a_wrapper_is_shown_if_there_is_nothing_else():
    assert first_error("make: *** [Makefile:3: all] Error 1\n").line == 1


@pytest.mark.parametrize(
    "log", ["", NOISE, "KeyError: 'x'\nSuccessfully installed a-1\n", "OSError: No space left on device\n"]
)
def test_none_in_a_harmless_log_or_beside_a_known_cause(log):
    assert first_error(log) is None


def test_an_error_that_was_got_past_gives_way_to_a_later_one_far_on():
    filler = "line\n" * (reading.CHUNK // 4)
    found = first_error(f"KeyError: 'a'\n{filler}Successfully installed a-1\n{filler}KeyError: 'b'\n{filler}OSError: c")
    assert (found.line, found.text, len(found.context)) == (2 * filler.count("\n") + 3, "KeyError: 'b'", 9)


@pytest.mark.parametrize("padding", [0, 370, 4070, 5000])
def test_no_password_and_no_control_code_is_shown(padding):
    line = "x " * (padding // 2) + "https://me:hunter2hunter2hunter2@example.org/a \x07\x9b\x1b[31m"
    found = first_error(f"{line}\nValueError: {line}\n{line}\n")
    for text in (found.text, *found.context):
        assert "hunt" not in text and text.isprintable() and len(text) <= 400


def test_the_command_shows_it(mlkiln):
    log = 'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: x\n'
    data = mlkiln.ok("explain", "-", stdin=log).data
    first = {"line": 3, "text": "KeyError: x", "context": log.splitlines()}
    assert data == {"findings": [], "first_error": first, "harmless": []}
    text = mlkiln.start("explain", "-").communicate(log)[0]
    assert "First error, line 3: KeyError: x\n  | Traceback" in text
