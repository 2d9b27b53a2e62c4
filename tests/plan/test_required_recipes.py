"""A recipe that requires another, up to its plan."""

import pytest
import yaml
from support.cli import P100_ON_CENTOS7

INHERITED = ("sms", "ptx", "cuda", "libraries", "gcc", "python", "glibc", "cpu", "min_driver", "features")


def recipe(folder, name, **values):
    (folder / "source").mkdir(exist_ok=True)
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump({"sources": {"main": {"path": "source"}}, **values}))
    return path


@pytest.mark.parametrize(
    "flags",
    [P100_ON_CENTOS7, ("--arch=K80", "--glibc=2.17", "--without=nccl"), ("--without=cuda", "--python=3.9")],
    ids=["P100", "K80", "cpu"],
)
def test_torchvision_gets_exactly_the_choices_of_its_pytorch(mlkiln, flags):
    vision, torch = (mlkiln.ok("plan", "--recipe", name, *flags).data for name in ("torchvision-0.21", "pytorch-2.6"))
    assert (vision["recipe"], vision["require"], torch["require"]) == ("torchvision-0.21", "pytorch-2.6", None)
    assert {key: vision[key] for key in INHERITED} == {key: torch[key] for key in INHERITED}
    assert vision["env"].get("TORCH_CUDA_ARCH_LIST") == torch["env"].get("TORCH_CUDA_ARCH_LIST")
    assert vision["env"]["FORCE_CUDA"] == torch["env"]["USE_CUDA"]


def test_a_target_that_the_required_recipe_cannot_serve_is_refused_in_its_name(mlkiln):
    answer = mlkiln("plan", "--recipe=torchvision-0.21", "--arch=12.0")
    assert answer.status == 3
    assert "pytorch-2.6" in answer.error


def test_a_toolchain_that_the_recipe_does_not_accept_is_refused(mlkiln, tmp_path):
    path = recipe(tmp_path, "old", require="pytorch-2.6", accepts={"cuda": "<12", "sm": ">=7.0"})
    answer = mlkiln("plan", "--recipe", path, *P100_ON_CENTOS7)
    assert answer.status == 3
    assert "accepts cuda <12, and pytorch-2.6 has 12.4" in answer.error
    assert "accepts sm >=7.0, and pytorch-2.6 has 6.0" in answer.error


def test_a_library_that_the_required_recipe_lacks_is_refused(mlkiln, tmp_path):
    path = recipe(tmp_path, "talks", require="hello-cuda", features={"nccl": {"default": True}})
    assert "has the feature nccl, and hello-cuda does not" in mlkiln("plan", "--recipe", path, "--arch=P100").error


@pytest.mark.parametrize(
    ("require", "words"),
    [
        ("second", "first.yaml -> second.yaml -> first.yaml"),
        ("pytorh-2.7", "Did you mean"),
        ("pytorch-base", "only a base"),
    ],
)
def test_a_wrong_require_is_pointed_at(mlkiln, tmp_path, require, words):
    recipe(tmp_path, "second", require="first")
    answer = mlkiln("plan", "--recipe", recipe(tmp_path, "first", require=require), "--arch=P100")
    assert answer.status == 2
    assert words in answer.error
    assert ".yaml:1:" in answer.error


def test_the_cache_key_follows_the_required_recipe(mlkiln, tmp_path):
    path, keys = recipe(tmp_path, "top", require="base"), set()
    for value in "12":
        recipe(tmp_path, "base", env={"LEVEL": value})
        keys.add(mlkiln.ok("cache-key", "--recipe", path, "--glibc=2.17").data["key"])
    assert len(keys) == 2
