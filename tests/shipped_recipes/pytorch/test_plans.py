"""What the PyTorch recipes plan, era by era."""

import pytest

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import NoSolution
from mlkiln.building.backends.pytorch import configure_command
from mlkiln.environment.framework_recipes import companions_of
from mlkiln.environment.spec import EnvironmentSpec
from mlkiln.frameworks.dependency import Abi, Dependency
from mlkiln.frameworks.library import load_frameworks
from mlkiln.options import PlanOptions
from mlkiln.package.recipes import plan_against
from mlkiln.plan.hints import Hint
from mlkiln.recipe.library import recipe_files
from mlkiln.workflows.planning import make_plan


def plan(recipe, **options):
    return make_plan(PlanOptions(recipe=recipe, **{"glibc": "2.17"} | options))


@pytest.mark.parametrize(
    ("arch", "driver", "recipe", "cuda", "gcc", "python"),
    [
        ("6.1", "410.48", "pytorch-1.9", "10.0", "7.5", "3.9"),
        ("7.5", "418.39", "pytorch-1.9", "10.1", "8.5", "3.9"),
        ("7.5", "440.33.01", "pytorch-1.13", "10.2", "8.5", "3.10"),
        ("3.0", "470.256.02", "pytorch-1.13", "10.2", "8.5", "3.10"),
    ],
)
def test_an_old_driver_or_card_gets_an_old_release(arch, driver, recipe, cuda, gcc, python):
    planned = plan("pytorch", arch=arch, driver=driver, without=["nccl"])  # NCCL starts at SM 3.5
    choice = planned.choice
    assert (planned.recipe, choice.cuda.version, choice.gcc, choice.python) == (recipe, cuda, gcc, python)


@pytest.mark.parametrize(
    ("recipe", "cuda"),
    [("pytorch-1.5", "11.0"), ("pytorch-1.13", "12.0"), ("pytorch-2.8", "13.0"), ("pytorch-2.14", "12.4")],
)
def test_a_toolkit_of_another_era_is_refused(recipe, cuda):
    with pytest.raises(NoSolution):
        plan(recipe, arch="7.5", cuda=cuda, glibc="2.28")


@pytest.mark.parametrize(
    "recipe", ["pytorch-1.5", "pytorch-1.13", "pytorch-1.13-debian", "pytorch-2.8", "pytorch-2.14"]
)
def test_every_recipe_plans_without_cuda(recipe):
    env = plan(recipe, without=["cuda"]).settings.env
    assert (env["USE_CUDA"], env["USE_CUDNN"], env["USE_NCCL"]) == ("0", "0", "0")
    assert "TORCH_CUDA_ARCH_LIST" not in env


@pytest.mark.parametrize("recipe", ["pytorch-1.5", "pytorch-1.13-debian", "pytorch-2.6-debian", "pytorch-2.14"])
def test_without_distributed_there_is_no_back_end_and_no_check_of_one(recipe):
    planned = plan(recipe, arch="6.0", without=["distributed"])
    assert [planned.settings.env[name] for name in ("USE_DISTRIBUTED", "USE_GLOO", "USE_NCCL")] == ["0", "0", "0"]
    assert not {"gloo-all-reduce", "trains-over-tcp"} & set(planned.checks)
    assert "gloo-all-reduce" in plan(recipe, arch="6.0").checks


@pytest.mark.parametrize("on", [True, False])
def test_onednn_brings_its_sources_its_patch_and_its_check(on):
    planned = plan("pytorch-2.6-debian", arch="6.0", with_=["onednn"] if on else [])
    assert planned.settings.env["USE_MKLDNN"] == str(int(on))
    assert ({"ideep", "onednn"} <= set(planned.sources)) == on
    assert any("onednn" in patch.file for patch in planned.patches) == on
    assert ("agrees-without-onednn" in planned.checks) == on


def test_the_built_recipe_turns_on_only_what_its_build_proved():
    def unproven(recipe, **options):
        return [line for line in plan(recipe, arch="6.0", **options).warnings if "proven" in line]

    assert unproven("pytorch-2.6-debian") == []
    assert unproven("pytorch-2.6-debian", with_=["cudnn", "onednn"]) == []
    assert "cudnn" in unproven("pytorch-2.6")[0]


@pytest.mark.parametrize("on", [True, False])
def test_groups_are_the_default_and_can_be_turned_off(on):
    planned = plan("pytorch-2.6-debian", arch="3.5", without=[] if on else ["shortcuts"])
    assert bool(planned.settings.groups.files) == on
    assert any("no-ampere-only" in patch.file for patch in planned.patches) == on


@pytest.mark.parametrize("on", [True, False])
def test_the_loops_of_1_13_are_rolled_only_with_shortcuts(on):
    planned = plan("pytorch-1.13-debian", arch="3.5", without=[] if on else ["shortcuts"])
    assert any("rolled-strided-loops" in patch.file for patch in planned.patches) == on
    assert "TORCH_NVCC_FLAGS" not in planned.settings.env  # that would replace the value of a recipe that extends it


@pytest.mark.parametrize(("recipe", "expected"), [("pytorch-2.8", "7.5;8.6+PTX"), ("pytorch-2.14", "7.5 8.6+PTX")])
def test_the_arch_list(recipe, expected):
    assert plan(recipe, arch="8.6+PTX,7.5", glibc="2.28").settings.env["TORCH_CUDA_ARCH_LIST"] == expected


def test_2_14_allows_every_sm_that_the_official_wheel_adds_to_the_same_list():
    extra = plan("pytorch-2.14", arch="7.5 8.0 8.6 9.0 10.0 12.0", glibc="2.28").settings.wheel.extra_sms
    assert {"8.9", "9.0a", "10.0a", "10.3f", "12.0a", "12.1a"} <= set(extra)
    assert plan("pytorch-2.14", arch="7.5 8.0", glibc="2.28").settings.wheel.extra_sms == ()


@pytest.mark.parametrize("recipe", ["pytorch-1.13", "pytorch-2.8", "pytorch-2.14"])
def test_centos_7_gets_no_shared_memory_transport(recipe):
    assert plan(recipe, arch="6.0").settings.cmake["TP_ENABLE_SHM"] == "OFF"


@pytest.mark.parametrize(
    ("recipe", "first"), [("pytorch-1.13", "7.5"), ("pytorch-2.8", "8.0"), ("pytorch-2.14", "8.0")]
)
def test_flash_attention_is_built_only_if_a_card_can_run_it(recipe, first):
    assert plan(recipe, arch="7.0").settings.env["USE_FLASH_ATTENTION"] == "0"
    assert "USE_FLASH_ATTENTION" not in plan(recipe, arch=f"7.0 {first}").settings.env


def test_cudnn_is_named_by_its_folder_because_cmake_would_not_find_a_file():
    assert plan("pytorch-1.5", arch="6.0").settings.env["CUDNN_LIBRARY"].endswith("/cudnn/lib")


def test_each_release_is_asked_to_configure_in_its_own_way():
    assert configure_command("1.5.1") == configure_command("2.6.0") == ("python", "setup.py", "build", "--cmake-only")
    assert configure_command("2.8.0") == ("env", "CMAKE_ONLY=1", "python", "setup.py", "build")
    assert configure_command("2.10.0") == configure_command("2.8.0")


@pytest.mark.parametrize(
    ("cpu", "avx2", "avx512"),
    [(None, "ON", "ON"), ("x86_64_v2", "ON", "ON"), ("ivybridge", "OFF", "OFF"), ("haswell", "ON", "OFF")],
)
def test_the_cpu_kernels_of_1_13_follow_the_target_and_not_the_builder(cpu, avx2, avx512):
    cmake = make_plan(PlanOptions(recipe="pytorch-1.13", arch=["V100"], cuda="11.8", gcc="11", cpu=cpu)).settings.cmake
    assert (cmake["CXX_HAS_AVX2_2"], cmake["CXX_HAS_AVX512_2"]) == (avx2, avx512)


@pytest.mark.parametrize("recipe", ["torchvision-0.14", "torchaudio-0.13"])
def test_a_companion_against_a_wheel_has_the_tools_that_its_setup_py_needs(recipe):
    abi = Abi(python="3.9", cuda="11.2", sms=("3.5",), glibc="2.17", cxx11_abi=True, cxx_standard="14")
    torch = Dependency(name="torch", version="1.13.1", wheel=Artifact(kind="local", file="torch.whl"), abi=abi)
    options = PlanOptions(arch=["K40"], driver="460.106.00", glibc="2.17")
    needs = plan_against(recipe_files()[recipe], options, torch).settings.needs
    assert "setuptools" in needs.pypi
    assert "cusparse" in needs.cuda  # ATen/cuda/CUDAContext.h includes its header


def test_a_companion_requires_what_its_build_has_shown():
    hint = Hint(kind="runs-with", package="torchvision", version="0.14.1+cu112", requirements=("requests",))
    vision, audio = companions_of(load_frameworks()["pytorch"], "1.13.1", EnvironmentSpec(), [hint])
    assert (vision.metadata.version, audio.metadata.version) == ("0.14.1", "0.13.1")
    assert ("requests" in vision.metadata.requires, "requests" in audio.metadata.requires) == (True, False)
