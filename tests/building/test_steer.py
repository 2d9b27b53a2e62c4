"""What the wrappers make of the commands that projects write."""

import pytest

from mlkiln.building.scripts.compiler_wrapper import steered

PLAN = {
    "tree": "/home/builds/x",
    "gencodes": ["-gencode=arch=compute_60,code=sm_60"],
    "standard": "17",
    "python_headers": "/home/builds/x/host/include/python3.11",
    "foreign": "(?!/home/)",
    "unwanted": r"-static-libstdc\+\+$",
}
OURS = "-ccbin=/home/builds/x/bin/g++ -gencode=arch=compute_60,code=sm_60"


def nvcc(command):
    return " ".join(steered("/cuda/bin/nvcc", command.split(), PLAN))


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-gencode arch=compute_75,code=sm_75 -gencode=arch=compute_90a,code=sm_90a",
        "--generate-code=arch=compute_80,code=[compute_80,sm_80]",
        '--generate-code arch=compute_70,code="sm_70,compute_70"',
        "-arch=native",
        "-arch sm_35 -code sm_35",
        "--gpu-architecture=compute_50 --gpu-code=sm_50 -dlto",
        "-ccbin /usr/bin/g++-4.8",
        "--compiler-bindir=/usr/bin",
    ],
)
def test_the_planned_sms_and_host_compiler_win(flags):
    assert nvcc(f"-O3 {flags} -c a.cu") == f"{OURS} -O3 -c a.cu"


def test_questions_and_output_for_one_sm_are_left_alone():
    assert nvcc("--version") == "--version"
    assert nvcc("-ptx -arch=sm_52 a.cu") == "-ccbin=/home/builds/x/bin/g++ -ptx -arch=sm_52 a.cu"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("-std=c++14", "-std=c++17"),
        ("--std c++11", "--std c++17"),
        ("-std=gnu++1y", "-std=gnu++17"),
        ("-std=c++98", "-std=c++17"),
        ("-std=c++2a", "-std=c++2a"),
        ("-std=c11", "-std=c11"),
        ("-x c++ -DX=c++14", "-x c++ -DX=c++14"),
        ("-I/usr/local/cuda/include -isystem /opt/x -L/usr/lib -Isrc -I/home/y", "-Isrc -I/home/y"),
        ("-I/usr/include/python3.11", "-I/home/builds/x/host/include/python3.11"),
        ("-static-libstdc++ /tmp/a.o", "/tmp/a.o"),
    ],
)
def test_other_flags(given, expected):
    assert " ".join(steered("/bin/g++", given.split(), PLAN)) == expected
