"""A refusal names the facts that collide and no others, and a way out."""

from pathlib import Path

import pytest

from mlkiln.base.errors import NoSolution
from mlkiln.machine.model import Builder, LocalToolkit


def test_a_pin_that_has_dropped_the_card(refused):
    facts, ways = refused("hello-cuda", "6.1", cuda="13.0")
    assert facts == ["SM 6.1 (sm_61) is compiled by CUDA 9.2 to 12.9.", "--cuda asks for 13.0."]
    assert ways == ["Use --cuda 12.4, or drop --cuda: that toolkit fits."]


def test_a_driver_that_is_too_old_for_the_recipe(refused):
    facts, ways = refused("pytorch-2.8", "7.5", "470.82.01")
    assert facts == [
        "pytorch-2.8 accepts CUDA 12.6 to 12.9.",
        "Driver 470.82.01 runs CUDA 9.2 to 11.8; 12.6 needs 525.60.13.",
    ]
    assert ways[0].startswith("These fit the target: --recipe pytorch-2.7 (CUDA 11.8), --recipe pytorch-2.6")
    assert "560.28.03" in ways[1]


def test_no_driver_is_suggested_that_has_dropped_the_card(refused):
    _, ways = refused("pytorch-2.8", "3.7", "470.82.01")
    assert not any("driver" in way for way in ways)


def test_glibc_says_whose_it_is(refused):
    facts, ways = refused("hello-cuda", "10.0", glibc="2.39", builder=Builder(glibc="2.17"))
    assert facts[1] == "The builder's glibc 2.17 loads CUDA 9.2 to 12.6; 12.8 needs glibc 2.27."
    assert ways == ["Build and run on glibc 2.28 or newer, for example in a container."]


def test_older_code_is_offered_only_where_the_card_runs_it(refused):
    assert any("--arch '8.6'" in way for way in refused("mxnet-cu112", "8.9")[1])
    assert not any("--arch" in way for way in refused("mxnet-cu112", "9.0")[1])


def test_cards_that_no_toolkit_has_in_common(refused):
    facts, ways = refused("hello-cuda", "3.0 7.0 8.0")
    assert [fact.split()[1] for fact in facts] == ["3.0", "8.0"]
    assert ways == ["Build two wheels: one with --arch '3.0', and one with --arch '7.0;8.0'."]


def test_a_library_alone_is_in_the_way(refused):
    facts, ways = refused("mxnet-1.9", "3.0", with_=["nccl"])
    assert [fact.split()[0] for fact in facts] == ["NCCL"]
    assert ways == ["Add --without nccl."]


def test_a_local_toolkit_that_lacks_parts(refused):
    builder = Builder(toolkits=(LocalToolkit(Path("/sw/cuda"), "10.2", "10.2.89", frozenset({"compiler", "nvrtc"})),))
    facts, ways = refused("mxnet-cu102", "6.0", builder=builder, cuda_provider="local")
    assert "CUDA 10.2 in /sw/cuda lacks cublas" in facts[0]
    assert "Drop --cuda-provider" in ways[0]


def test_apt_away_from_debian(refused):
    facts, ways = refused("hello-cuda", "3.5", cuda_provider="apt")
    assert facts == ["This machine's apt does not point at Debian, and no `debian_mirror` is set."]
    assert "`debian_mirror: [" in ways[0]


def test_a_pinned_compiler_that_fails_under_the_recipes_standard(refused):
    facts, ways = refused("hello-cuda", "6.0", cuda="12.9", gcc="14")
    assert any(fact.startswith("--gcc asks for 14.4, which works as C++11 with CUDA 13.0 to") for fact in facts)
    assert "Use --gcc 13.4, or drop --gcc: that compiler fits." in ways


def test_a_pinned_compiler_that_the_recipe_refuses(plan):
    with pytest.raises(NoSolution, match=r"cannot be built with GCC 13\.4, only with 9\.5, 10\.4, 11\.4, 12\.4"):
        plan("pytorch-2.6", "6.0", gcc="13")


def test_a_family_states_each_fact_once(refused):
    facts, ways = refused("pytorch", "12.0", "580.95.05", "2.17")
    assert len(facts) == len(set(facts)) <= 6
    assert ways == ["Build and run on glibc 2.28 or newer, for example in a container."]


def test_fermi_is_left_with_the_cpu(refused):
    assert refused("hello-cuda", "2.1")[1] == ["--without cuda builds for the CPU."]


def test_a_python_that_the_release_never_knew(plan):
    with pytest.raises(NoSolution, match=r"Python 3\.12") as raised:
        plan("pytorch-1.13", "7.0", python="3.12")
    assert "Use --python 3.10." in raised.value.suggestions


def test_a_default_library_that_the_card_cannot_have_is_left_out(mlkiln):
    """NCCL needs SM 3.5."""
    flags = ("plan", "--recipe=pytorch-1.5", "--arch=3.0", "--driver=450.66", "--glibc=2.32")
    assert "NCCL cannot be had" in " ".join(mlkiln.ok(*flags).data["warnings"])
    assert mlkiln(*flags, "--with=nccl").status == 3
