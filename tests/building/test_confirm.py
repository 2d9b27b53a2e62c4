import pytest
from support.cli import FROM_CONDA, P100_ON_CENTOS7

from mlkiln.catalog.sm import generated_code

CONFIGURE = ("build", *P100_ON_CENTOS7, "--until", "configure", "--recipe")


@pytest.mark.parametrize(
    ("flags", "sms", "ptx"),
    [
        ("-gencode arch=compute_60,code=sm_60", ["6.0"], []),
        ("-gencode=arch=compute_50,code=sm_52 -gencode=arch=compute_50,code=compute_50", ["5.2"], ["5.0"]),
        ('"--generate-code=arch=compute_90a,code=[compute_90a,sm_90a]"', ["9.0a"], ["9.0a"]),
        ("-gencode arch=compute_100,code=sm_100 -gencode arch=compute_86,code=sm_86", ["8.6", "10.0"], []),
        ("-arch=sm_70", ["7.0"], ["7.0"]),
        ("-arch compute_70", [], ["7.0"]),
        ("-arch=compute_60 -code=sm_60,sm_61", ["6.0", "6.1"], []),
        ("--gpu-architecture=compute_60 --gpu-code=sm_60,compute_60", ["6.0"], ["6.0"]),
        ("-I/home/sm_30 -DSM=sm_35", [], []),
    ],
)
def test_reads_every_spelling_of_nvccs_targets(flags, sms, ptx):
    assert generated_code(f"/cuda/bin/nvcc {flags} -c a.cu") == (tuple(sms), tuple(ptx))


@pytest.mark.toolchain
def test_a_project_that_drops_cuda_is_stopped_with_every_sign_of_it(kiln, recipe_for):
    confirm = {
        "cache": {"USE_CUDA": "ON", "NVCC": "OFF", "CMAKE_BUILD_TYPE": "Debug"},
        "defines": {"WITH_CUDA": True, "CPU_ONLY": False, "CPU": False},
        "files": {"config.h": ["#define WITH_CUDA ON", "#define"]},
        "never_prints": ["without CUDA"],
    }
    answer = kiln(*CONFIGURE, recipe_for("drops-cuda", confirm=confirm), *FROM_CONDA)
    assert answer.status == 1
    assert sorted(line.strip() for line in answer.data["error"]["message"].splitlines()[1:]) == [
        "CMAKE_BUILD_TYPE is Release, not Debug",
        "USE_CUDA is OFF, not ON",
        "a compile command defines CPU_ONLY",
        "config.h lacks '#define WITH_CUDA ON'",
        "it compiles no CUDA file",
        "it printed: Building without CUDA",
        "no compile command defines WITH_CUDA",
    ]


@pytest.mark.toolchain
def test_an_added_sm_is_refused_unless_the_recipe_declares_it(kiln, recipe_for):
    cmake = {"CMAKE_CUDA_ARCHITECTURES": "{{ cmake_architectures }}"}
    answer = kiln(*CONFIGURE, recipe_for("adds-an-sm", cmake=cmake), *FROM_CONDA)
    assert answer.status == 1
    assert "nvcc compiles for SM 6.0, 7.5, not for 6.0" in answer.error
    kiln.ok(*CONFIGURE, recipe_for("adds-an-sm", cmake=cmake, wheel={"extra_sms": ["7.5"]}), *FROM_CONDA)


@pytest.mark.toolchain
def test_another_compiler_and_the_systems_headers_are_refused(kiln, recipe_for):
    answer = kiln(*CONFIGURE, recipe_for("picks-another-compiler"), "--without", "cuda")
    assert answer.status == 1
    assert "/build/other/cc\n" in answer.error
    assert "it takes headers from /usr/share, outside the toolchain" in answer.error
