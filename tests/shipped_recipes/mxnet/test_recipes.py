"""What can be shown of the shipped recipes with no compiler and no network."""

import re

import pytest

from mlkiln.options import PlanOptions
from mlkiln.workflows.planning import make_plan

SWITCHES = {
    "cuda": ("USE_CUDA", "MXNET_USE_CUDA"),
    "cudnn": ("USE_CUDNN", "MSHADOW_USE_CUDNN"),
    "nccl": ("USE_NCCL", "MXNET_USE_NCCL"),
    "mkldnn": ("USE_MKLDNN", "MXNET_USE_MKLDNN"),
    "opencv": ("USE_OPENCV", "MXNET_USE_OPENCV"),
    "int64": ("USE_INT64_TENSOR_SIZE", "MSHADOW_INT64_TENSOR_SIZE"),
    "cpp-package": ("USE_CPP_PACKAGE", None),
}


def plan(recipe="mxnet-cu102", arch="P100", **options):
    return make_plan(PlanOptions(recipe=recipe, arch=[arch], glibc="2.17", **options))


@pytest.mark.parametrize("feature", SWITCHES)
@pytest.mark.parametrize("is_on", [True, False])
def test_each_feature_is_switched_and_confirmed_both_ways(feature, is_on):
    option, macro = SWITCHES[feature]
    settings = plan(**{"with_" if is_on else "without": [feature]}).settings
    assert settings.cmake[option] == ("ON" if is_on else "OFF")
    assert macro is None or settings.confirm.defines[macro] is is_on


def test_the_architecture_is_a_cmake_variable():
    settings = plan("mxnet-cu112", "sm_86+PTX, P100").settings
    assert settings.cmake["MXNET_CUDA_ARCH"] == "6.0;8.6+PTX"
    assert "MXNET_CUDA_ARCH" not in settings.env


@pytest.mark.parametrize(("cpu", "f16c"), [(None, "OFF"), ("sandybridge", "OFF"), ("ivybridge", "ON")])
def test_f16c_follows_the_target(cpu, f16c):
    assert plan(cpu=cpu).settings.cmake["USE_F16C"] == f16c


def test_offline_with_nothing_cached_names_all_that_it_lacks(mlkiln):
    answer = mlkiln("build", "--recipe", "mxnet-cu102", "--arch", "P100", "--accept-licenses", "--offline")
    assert answer.status == 4
    for file, sha256 in {
        "apache-mxnet-src-1.9.1-incubating.tar.gz": "11ea61328174d8c29b96f341977e03deb0bf4b0c37ace658f93e38d9eb8c9322",
        "cuda_10.2.89_440.33.01_linux.run": "560d07fdcf4a46717f2242948cd4f92c5f9b6fc7eae10dd996614da913d5ca11",
    }.items():
        assert sha256 in answer.error
        assert f"{mlkiln.home}/downloads/{file}" in answer.error
    for package in ("cudnn", "gxx_impl_linux-64 7.5", "openblas", "numpy", "cmake"):
        assert package in answer.error
    assert "--source" in answer.error and "--cuda-home" in answer.error
    assert not re.search(r"\block\b", answer.error)


def test_a_copy_of_the_source_is_not_asked_for_again(mlkiln, tmp_path):
    (tmp_path / "copy").mkdir()
    (tmp_path / "copy/CMakeLists.txt").touch()
    flags = ("--arch", "P100", "--accept-licenses", "--offline", "--source", "copy")
    answer = mlkiln("build", "--recipe", "mxnet-cu102", *flags)
    assert answer.status == 4
    assert "cuda_10.2.89" in answer.error and "apache-mxnet-src" not in answer.error


def test_the_list_says_that_they_have_not_been_run(mlkiln):
    rows = [row for row in mlkiln.ok("recipes").data["recipes"] if row["name"].startswith("mxnet")]
    assert len(rows) == 3
    assert all(row["proven"] == "planned" and "Not yet run on MXNet's own source" in row["note"] for row in rows)
