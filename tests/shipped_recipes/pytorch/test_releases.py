"""Every release of PyTorch, torchvision and torchaudio plans."""

import pytest

from mlkiln.base.errors import BadInput
from mlkiln.options import PlanOptions
from mlkiln.recipe.library import family_members
from mlkiln.recipe.releases import releases_of
from mlkiln.workflows.planning import make_plan


def plan(recipe, **options):
    return make_plan(PlanOptions(recipe=recipe, **{"arch": "T4", "glibc": "2.28"} | options))


def test_the_family_has_every_series_and_no_variant():
    series = [*(f"1.{minor}" for minor in range(5, 14)), *(f"2.{minor}" for minor in range(15))]
    assert [member.name for member in family_members("pytorch")] == [f"pytorch-{each}" for each in reversed(series)]


def test_every_exact_release_plans_with_a_source_of_its_own():
    sources = set()
    for release in releases_of("pytorch"):
        planned = plan(f"pytorch-{release}")
        assert planned.settings.env["PYTORCH_BUILD_VERSION"].startswith(f"{release}+cu")
        sources.add(planned.sources["main"].artifact.commit or planned.sources["main"].artifact.sha256)
    assert len(sources) == len(releases_of("pytorch")) > 40


@pytest.mark.parametrize(
    ("recipe", "torch"),
    [
        ("torchvision-0.6", "1.5.1"),
        ("torchvision-0.11.2", "1.10.1"),
        ("torchvision-0.15", "2.0.1"),
        ("torchvision-0.16.0", "2.1.0"),
        ("torchvision", "2.13.0"),
        ("torchaudio-0.7", "1.7.1"),
        ("torchaudio-2.0.1", "2.0.0"),
        ("torchaudio-2.6", "2.6.0"),
    ],
)
def test_a_companion_requires_its_own_release(recipe, torch):
    assert plan(recipe).required.version == torch


@pytest.mark.parametrize("family", ["torchvision", "torchaudio"])
def test_every_series_of_a_companion_plans(family):
    assert all(plan(member.name).required for member in family_members(family))


@pytest.mark.parametrize(("recipe", "nearest"), [("pytorch-2.16", "2.14.1"), ("pytorch-2.1.7", "2.1.0, 2.1.1, 2.1.2")])
def test_a_release_without_a_source_is_refused(recipe, nearest):
    with pytest.raises(BadInput, match="knows no source") as caught:
        plan(recipe)
    assert nearest in caught.value.suggestions[0]


def test_a_recipe_may_extend_a_release(write):
    planned = plan(write("extends: pytorch-2.1.1\nenv: {MINE: x}\n", "mine.yaml"))
    assert (planned.version, planned.settings.env["MINE"]) == ("2.1.1", "x")


@pytest.mark.parametrize(("recipe", "warns"), [("pytorch-1.13", True), ("pytorch-2.0", False)])
def test_an_sm_that_the_extension_builder_rejects(recipe, warns):
    assert any("extension builder" in each for each in plan(recipe, arch="H100").warnings) == warns


def test_a_toolkit_older_than_upstreams_is_the_last_resort():
    assert plan("pytorch-2.4", arch="K80").toolkit.version == "11.8"
    assert any("may not with 11.4" in each for each in plan("pytorch-2.4", arch="K80", cuda="11.4").warnings)


@pytest.mark.parametrize(
    ("driver", "flags", "has_nccl", "words"),
    [("418.87", [], True, None), ("410.79", [], False, "leaves NCCL out"), ("410.79", ["nccl"], True, "may fail")],
)
def test_nccl_is_on_wherever_it_is_known_to_exist(driver, flags, has_nccl, words):
    planned = plan("pytorch-1.5", arch="V100", driver=driver, with_=flags)
    assert planned.choice.features["nccl"] == has_nccl
    assert [words in each for each in planned.warnings if "No NCCL" in each] == ([True] if words else [])
