"""A target has a platform, and mlkiln builds for one only."""

import platform

import pytest

from mlkiln.base.errors import NoSolution
from mlkiln.options import PlanOptions
from mlkiln.workflows.planning import make_plan


def plan(**options):
    return make_plan(PlanOptions(recipe="hello-cuda", glibc="2.35", **options))


@pytest.mark.parametrize(
    "options",
    [
        {"arch": ["GH200"]},
        {"arch": ["NVIDIA GB200"]},
        {"arch": ["Jetson AGX Orin"]},
        {"arch": ["12.1"]},
        {"arch": ["A100"], "cpu": "neoverse_n1"},
        {"arch": ["V100"], "platform": "ppc64le"},
    ],
)
def test_another_platform_is_refused(options):
    with pytest.raises(NoSolution, match=r"^mlkiln builds only for x86-64 Linux, and the target is \w+\.$"):
        plan(**options)


@pytest.mark.parametrize(
    "text", ["gpus: [{name: NVIDIA GH200 480GB}]", "gpus: [H100]\nplatform: aarch64", "gpus: [GH200]"]
)
def test_also_in_a_profile(write, text):
    with pytest.raises(NoSolution, match="aarch64"):
        plan(target=write(text))


@pytest.mark.parametrize(
    "options", [{"arch": ["H200"]}, {"arch": ["8.0;8.6;8.7;9.0"]}, {"arch": ["GH200"], "platform": "amd64"}]
)
def test_what_may_be_x86_64_is_planned_and_its_lock_has_no_platform(options):
    assert plan(**options).target.platform is None


def test_a_builder_of_another_platform(monkeypatch):
    monkeypatch.setattr("mlkiln.machine.target.machine", lambda: "aarch64")
    with pytest.raises(NoSolution, match="this machine is aarch64"):
        plan(arch=["A100"])


def test_detect_records_it(mlkiln, tmp_path):
    assert mlkiln.ok("detect", "--save", tmp_path / "here.yaml").data["platform"] == platform.machine()
    assert f'platform: "{platform.machine()}"' in (tmp_path / "here.yaml").read_text()
