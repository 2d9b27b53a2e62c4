"""Compiles a CUDA file that shows whether an nvcc and a GCC work together.

toolchains/pairs.yaml holds what it found.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.files import write_text
from mlkiln.catalog.pairs import STANDARD_LIBRARY
from mlkiln.catalog.sm import compact

COMMON_HEADERS = ("immintrin.h", "random", "cuda_fp16.h")

_SOURCE = """\
#include <chrono>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <tuple>
#include <vector>

// nvcc only warns of a standard that its host compiler lacks.
static_assert(__cplusplus / 100 > 2000 + STANDARD - 3, "the compilers do not have this C++ standard");

__global__ void probe(float* x) { *x = sqrtf(*x); }

int main() {
  std::function<void(float*)> launch = [](float* x) { probe<<<1, 1>>>(x); };
  launch(nullptr);
}
"""
# The compilers' verdict on a line of code. A full disk or a killed compiler reads differently.
_REJECTION = re.compile(r"[\d)]: error\b")
IDENTITY = (_SOURCE, COMMON_HEADERS)  # part of the key of a stored result


class Inconclusive(Exception):
    """nvcc failed for a reason that says nothing of the pair."""


def probe_command(
    folder: Path, nvcc: Path, host: Path, standard: str, sms: Sequence[str], headers: Sequence[str] = ()
) -> list[str]:
    """Write the CUDA file into `folder`, and return the command that compiles and links it there."""
    includes = "".join(f"#include <{header}>\n" for header in headers)
    write_text(folder / "probe.cu", includes + _SOURCE.replace("STANDARD", standard))
    gencodes = [f"-gencode=arch=compute_{compact(sm)},code=sm_{compact(sm)}" for sm in sms]
    # Optimised, as builds are: GCC's headers then define more of their intrinsics as functions.
    flags = (f"-ccbin={host}", f"-std=c++{standard}", "-O3", "-Wno-deprecated-gpu-targets", *gencodes)
    return [str(nvcc), *flags, "probe.cu", "-o", "probe"]


def rejected_parts(folder: Path, nvcc: Path, host: Path, standard: str, sm: str, tools: Path) -> tuple[str, ...]:
    """Return what the pair cannot compile: the standard library, or those of the common headers that fail.

    The result is empty for a pair that works.
    """

    def rejects(*headers: str) -> bool:
        argv = probe_command(folder, nvcc, host, standard, [sm], headers)
        answer = process.capture(argv, env={"PATH": str(tools), "TMPDIR": str(folder), "LC_ALL": "C"}, cwd=folder)
        if answer.status and not _REJECTION.search(answer.output):
            raise Inconclusive(answer.output)
        return bool(answer.status)

    if not rejects(*COMMON_HEADERS):
        return ()
    if rejects():
        return (STANDARD_LIBRARY,)
    failing = tuple(header for header in COMMON_HEADERS if rejects(header))
    return failing or COMMON_HEADERS  # if none fails alone, they fail together
