"""The right toolkit, compiler and libraries. The values are model-labelled from NVIDIA's tables."""

from pathlib import Path

import pytest

from mlkiln.base.errors import BadInput
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.pairs import usable_pairs
from mlkiln.machine.model import Builder, LocalToolkit

ALL_PARTS = frozenset(load_catalog().cuda.parts)


def builder_with(version, parts=ALL_PARTS):
    return Builder(glibc="2.39", toolkits=(LocalToolkit(Path("/opt/cuda"), version, f"{version}.1", parts),))


@pytest.mark.parametrize(
    ("arch", "driver", "glibc", "cuda", "gcc", "sysroot"),
    [
        ("6.1", "396.54", "2.17", "9.2", "7.5", "2.17"),
        ("7.5", "418.87.01", "2.27", "10.1", "8.5", "2.17"),
        ("3.0", None, "2.35", "10.2", "8.5", "2.17"),
        ("8.0", "450.51.05", "2.17", "11.0", "8.5", "2.17"),  # its own driver is below the compatibility floor
        (
            "8.6",
            "460.91.03",
            "2.31",
            "11.2",
            "8.5",
            "2.17",
        ),  # GCC 9 fails on <immintrin.h>, and some GCC 10 on <chrono>
        ("3.5", None, "2.17", "11.4", "8.5", "2.17"),  # Kepler's last driver is 470
        ("8.6", "510.108.03", "2.31", "11.6", "10.4", "2.17"),
        ("8.9", "520.61.05", "2.35", "11.8", "11.4", "2.17"),
        ("6.0", "535.183.01", "2.17", "12.2", "11.4", "2.17"),
        ("9.0a", "550", "2.28", "12.4", "11.4", "2.17"),  # a branch alone is enough
        ("8.0", "580.95.05", "2.17", "12.4", "11.4", "2.17"),  # the last that NVIDIA ships for CentOS 7
        ("5.2", "580.95.05", "2.39", "12.9", "13.4", "2.28"),  # nvidia-smi says "CUDA Version: 13.0"
        ("6.1 12.0", "580.95.05", "2.39", "12.9", "13.4", "2.28"),
        ("12.0", "580.95.05", "2.39", "13.0", "15.3", "2.28"),
        ("12.0", None, "2.39", "13.2", "15.3", "2.28"),  # the newest that has been tried
    ],
)
def test_the_newest_toolkit_that_runs_natively(plan, arch, driver, glibc, cuda, gcc, sysroot):
    choice = plan("hello-cuda", arch, driver, glibc).choice
    assert (choice.cuda.version, choice.gcc, choice.sysroot) == (cuda, gcc, sysroot)
    assert not any("compatibility" in warning for warning in choice.warnings)


@pytest.mark.parametrize(
    ("recipe", "arch", "driver", "glibc", "libraries"),
    [
        ("pytorch-1.5", "6.1", "418.39", "2.17", {"cudnn": "7.6.5", "nccl": "2.7.8"}),
        ("pytorch-1.13", "3.7", "470.82.01", "2.17", {"cudnn": "8.4.1", "nccl": "2.14.3"}),
        ("pytorch-1.13", "9.0", "535.54.03", "2.17", {"cudnn": "8.9.7", "nccl": "2.22.3"}),
        ("pytorch-2.6", "3.7", "470.82.01", "2.17", {"cudnn": "8.7.0", "nccl": "2.22.3"}),
        ("pytorch-2.6", "6.0", "550.54.15", "2.17", {"cudnn": "8.9.7", "nccl": "2.26.5"}),
        ("pytorch-2.14", "7.0", "580.95.05", "2.28", {"cudnn": "9.10.2", "nccl": "2.29.3"}),
        ("pytorch-2.14", "12.0", "580.95.05", "2.39", {"cudnn": "9.20.0", "nccl": "2.29.3"}),
    ],
)
def test_cudnn_and_nccl_fit_the_cards(plan, recipe, arch, driver, glibc, libraries):
    assert plan(recipe, arch, driver, glibc, with_=["cudnn", "nccl"]).choice.libraries == libraries


def test_minor_version_compatibility_drops_ptx_and_warns(plan):
    native = plan("hello-cuda", "8.0+PTX", "535.54.03").choice
    assert (native.cuda.version, native.ptx, native.min_driver) == ("12.2", ("8.0",), "535.54.03")
    pinned = plan("hello-cuda", "8.0+PTX", "535.54.03", cuda="12.6").choice
    assert (pinned.cuda.version, pinned.ptx, pinned.min_driver) == ("12.6", (), "525.60.13")
    assert any("minor-version compatibility" in warning for warning in pinned.warnings)


@pytest.mark.parametrize("spelling", ["13", "13.4", "13.4.0", "gcc-13", "GCC 13", "13.x"])
def test_a_pinned_compiler_is_used_and_its_flaw_is_named(plan, spelling):
    choice = plan("hello-cuda", "6.0", "550.54.15", gcc=spelling).choice
    assert (choice.cuda.version, choice.gcc) == ("12.4", "13.4")
    assert any("<immintrin.h>" in warning for warning in choice.warnings)


def test_the_standard_decides_between_compilers(plan, tmp_path):
    def gcc(standard):
        (tmp_path / "own.yaml").write_text(f"extends: hello-cuda\ncxx_standard: {standard}\n")
        return plan(str(tmp_path / "own.yaml"), "6.0", cuda="12.9").choice.gcc

    assert [gcc(each) for each in ("11", "c++17", "null")] == ["13.4", "14.4", "13.4"]


def test_each_toolkit_that_was_tried_defaults_to_a_pair_that_worked():
    catalog = load_catalog()
    for version in catalog.pairs:
        assert usable_pairs(catalog, catalog.toolkit(version))[0].works, version


@pytest.mark.parametrize(("cuda", "gcc"), [("11.4", "8.5"), ("12.3", "11.4"), ("12.5", "11.4")])
def test_one_that_was_not_avoids_what_fails_on_either_side(plan, cuda, gcc):
    assert plan("hello-cuda", "7.0", cuda=cuda).choice.gcc == gcc


def test_mxnet_gets_the_compiler_that_needs_least_memory_or_room_for_another(plan):
    default, pinned = plan("mxnet-cu102", "6.0"), plan("mxnet-cu102", "6.0", gcc="8")
    assert (default.choice.gcc, default.estimate.largest_job_gb) == ("7.5", 4)
    assert pinned.estimate.largest_job_gb > 11.3
    assert pinned.estimate.cpu_minutes == default.estimate.cpu_minutes


def test_a_major_version_pins_the_best_of_it(plan):
    assert plan("hello-cuda", "7.0", "495.29.05", cuda="11").toolkit.version == "11.5"


@pytest.mark.parametrize(
    ("arch", "driver", "words"),
    [
        ("3.7", "535.54.03", "planning for 470"),
        ("8.9", "470.82.01", "may not know SM 8.9"),
        ("8.7", "535.54.03", "Jetson"),
        ("10.7", None, "not confirmed"),
        ("6.0", None, "driver is unknown"),
    ],
)
def test_doubts_are_warned_of(plan, arch, driver, words):
    assert words in " ".join(plan("hello-cuda", arch, driver).choice.warnings)


def test_a_local_toolkit_wins_if_it_is_native_and_has_the_parts(plan):
    def chosen(recipe, driver, builder):
        toolkit = plan(recipe, "7.0", driver, builder=builder).toolkit
        return toolkit.version, toolkit.provider

    assert chosen("pytorch-2.6", "550.54.15", builder_with("12.1")) == ("12.1", "local")
    assert chosen("pytorch-2.6", "525.60.13", builder_with("12.1")) == ("12.0", "conda")
    assert chosen("pytorch-2.6", "550.54.15", builder_with("12.1", ALL_PARTS - {"cublas"})) == ("12.4", "conda")
    assert chosen("hello-cuda", "550.54.15", builder_with("12.1", ALL_PARTS - {"cublas"})) == ("12.1", "local")


def test_apt_is_offered_only_on_debian(plan):
    assert plan("hello-cuda", "3.5", cuda="11.8").toolkit.providers == ("runfile",)
    debian = Builder(has_debian_apt=True)
    assert plan("hello-cuda", "3.5", cuda="11.8", builder=debian).toolkit.providers == ("apt", "runfile")


def test_debians_other_thrust_is_named(plan):
    assert "Thrust" in " ".join(plan("hello-cuda", "3.5", cuda="11.8", builder=Builder(has_debian_apt=True)).warnings)
    assert "Thrust" not in " ".join(plan("hello-cuda", "3.5", cuda="11.8").warnings)


def test_the_builders_glibc_counts_too(plan):
    assert plan("hello-cuda", "8.0", "580.95.05", "2.39", builder=Builder(glibc="2.17")).toolkit.version == "12.4"


@pytest.mark.parametrize(
    ("arch", "driver", "python", "recipe"),
    [
        ("7.0", "418.67", None, "pytorch-1.9"),
        ("6.0", "440.64", None, "pytorch-1.13"),
        ("3.5", "470.256.02", None, "pytorch-2.7"),
        ("8.6", "580.95.05", None, "pytorch-2.14"),
        ("8.6", "580.95.05", "3.9", "pytorch-2.8"),
    ],
)
def test_a_family_gives_the_newest_release_that_fits(plan, arch, driver, python, recipe):
    assert plan("pytorch", arch, driver, "2.31", python=python).recipe == recipe


def test_a_family_names_a_safer_release(plan):
    warnings = plan("pytorch", "6.0", "550.54.15", "2.17").warnings
    assert any(warning.startswith("--recipe pytorch-2.7 (CUDA 12.4)") for warning in warnings)
    assert not any("--recipe" in warning for warning in plan("pytorch", "8.0", "580.95.05", "2.39").warnings)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"with_": ["ncl"]}, "Did you mean nccl"),
        ({"with_": ["nccl"], "without": ["cuda"]}, "nccl requires cuda"),
        ({"cuda": "12.4", "without": ["cuda"]}, "without CUDA"),
        ({"gcc": "13.2"}, "It has GCC 7.5, 8.5"),
        ({"gcc": "clang"}, "no such compiler"),
        ({"cuda_provider": "runfiles"}, "Did you mean runfile"),
    ],
)
def test_flags_that_make_no_sense(plan, options, words):
    with pytest.raises(BadInput) as raised:
        plan("pytorch-2.6", "6.0", **options)
    assert words in " ".join([raised.value.message, *raised.value.suggestions])
