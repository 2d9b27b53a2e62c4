"""`torch torchvision torchaudio` for every generation of GPUs, on a table that has the real indexes' gaps."""

import itertools
from collections import Counter

import pytest
from support.table_index import TableIndex

from mlkiln.base.errors import NoSolution, Unavailable
from mlkiln.environment.formats import read_list
from mlkiln.environment.platform import resolve_list
from mlkiln.environment.request import Request
from mlkiln.machine.model import Gpu, Target

MIRROR = "https://mirror.invalid/whl"
KEPLER, MAXWELL = (37, 50, 60, 70, 75, 80, 86), (50, 60, 70, 75, 80, 86, 90)
VOLTA, TURING = (70, 75, 80, 86, 90, 100, 120), (75, 80, 86, 90, 100, 120)
# From PyTorch's RELEASE.md and install page: torch, torchvision, torchaudio, glibc, and the SMs by CUDA, PyPI's first.
RELEASES = [
    ("2.0.1", "0.15.2", "2.0.2", 17, {117: KEPLER, 118: (*KEPLER, 90)}),
    ("2.3.1", "0.18.1", "2.3.1", 17, {121: MAXWELL, 118: (*KEPLER, 90)}),
    ("2.6.0", "0.21.0", "2.6.0", 17, {124: MAXWELL, 118: (*KEPLER, 90)}),
    ("2.7.1", "0.22.1", "2.7.1", 28, {126: MAXWELL, 128: TURING}),
    ("2.8.0", "0.23.0", "2.8.0", 28, {128: VOLTA, 126: MAXWELL}),
    ("2.11.0", "0.26.0", "2.11.0", 28, {130: TURING, 126: MAXWELL}),
    ("2.14.1", "0.29.1", "2.11.0", 28, {130: TURING, 126: MAXWELL}),
]
LATER_ON_PYPI = {("torchvision", "0.29.2"): 132, ("torchaudio", "2.11.1"): 132}
FAMILY = ("torch", "torchvision", "torchaudio")
CARDS = (35, 37, 52, 60, 61, 70, 75, 80, 86, 89, 90, 100, 120)
# From NVIDIA's release notes: the newest major CUDA that each driver runs.
DRIVERS = {"470.82.01": 11, "535.104.05": 12, "550.54.15": 12, "570.124.06": 12, "580.65.06": 13}


def make_index(missing=()):
    """Returns the index, and the CUDA of each release on it. `missing` are files that a variant lacks."""
    index, cudas = TableIndex(), dict(LATER_ON_PYPI)
    for (name, version), floor in zip(LATER_ON_PYPI, ("2.14", "2.11"), strict=True):
        index.add(name, version, f"torch>={floor}", tags=["cp311-cp311-manylinux_2_28_x86_64"])
    for *versions, glibc, builds in RELEASES:
        tag = f"cp311-cp311-manylinux_2_{glibc}_x86_64"
        for name, version in zip(FAMILY, versions, strict=True):
            if (name, version) in cudas:
                continue
            is_tied = name != "torch" and (name, version) != ("torchaudio", "2.11.0")
            index.add(name, version, *[f"torch=={versions[0]}"] * is_tied, tags=[tag])
            cudas[name, version] = next(iter(builds))
            for cuda in builds:
                cudas[name, f"{version}+cu{cuda}"] = cuda
                if f"{name}-{version}+cu{cuda}" not in missing:
                    page = index.pages.setdefault(f"{MIRROR}/cu{cuda}/{name}/", [])
                    page.append(f"{name}-{version}+cu{cuda}-{tag}.whl")
    return index, cudas


@pytest.fixture
def solve(write):
    def solve(index, card=60, driver="550.54.15", glibc=28, lines=FAMILY):
        target = Target(gpus=(Gpu(sm=f"{card / 10}"),), driver=driver, glibc=f"2.{glibc}", python="3.11")
        spec = read_list(write("\n".join(lines), "requirements.txt"))
        return resolve_list(Request(spec=spec, target=target, glibc=target.glibc, mirrors={"pytorch": MIRROR}), index)

    return solve


def versions(solution):
    return [solution.packages[name].version for name in FAMILY if name in solution.packages]


def runs(sms, cuda, card, driver):
    if card < 50 and not driver.startswith("470"):  # the last branch for Kepler
        return False
    return cuda // 10 <= DRIVERS[driver] and any(sm // 10 == card // 10 and sm <= card for sm in sms)


GAPS = ("torchaudio-2.11.0+cu126", "torchvision-0.21.0+cu118", "torch-2.8.0+cu126")


@pytest.mark.parametrize(
    ("missing", "step"),
    [((), 7), pytest.param((), 1, marks=pytest.mark.slow), pytest.param(GAPS, 1, marks=pytest.mark.slow)],
)
def test_each_plan_runs_and_has_one_cuda(solve, missing, step):
    index, cudas = make_index(missing)
    outcomes = Counter()
    for card, driver, glibc in list(itertools.product(CARDS, DRIVERS, (17, 28, 35)))[::step]:
        try:
            solution = solve(index, card, driver, glibc)
        except NoSolution:
            outcomes["refused"] += 1
            assert not any(runs(sms, cuda, card, driver) for row in RELEASES for cuda, sms in row[4].items())
            continue
        outcomes["planned"] += 1
        chosen = versions(solution)
        (cuda,) = {cudas[release] for release in zip(FAMILY, chosen, strict=True)}
        (row,) = [row for row in RELEASES if row[0] == chosen[0].partition("+")[0]]
        assert runs(row[4][cuda], cuda, card, driver), (card, driver, chosen)
        assert f"2.{row[3]}" <= solution.glibc
    assert outcomes["planned"] > 3 * outcomes["refused"]


def test_companions_follow_the_variant_and_not_pypis_newest(solve):
    index, _ = make_index()
    assert versions(solve(index)) == ["2.14.1+cu126", "0.29.1+cu126", "2.11.0+cu126"]


def test_a_torch_whose_variant_lacks_a_companion_is_passed_over(solve):
    index, _ = make_index(["torchvision-0.29.1+cu126"])
    solution = solve(index)
    assert versions(solution) == ["2.11.0+cu126", "0.26.0+cu126", "2.11.0+cu126"]
    assert "2.14.1+cu126 is passed over" in solution.warnings[0]


def test_a_pinned_companion_is_refused_only_where_it_cannot_work(solve):
    """torchaudio 2.11.1 compares only the major CUDA, in _extension/utils.py."""
    index, _ = make_index()
    lines = ["torch", "torchaudio==2.11.1"]
    assert versions(solve(index, 80, "580.65.06", lines=lines)) == ["2.14.1", "2.11.1"]
    with pytest.raises(NoSolution) as refusal:
        solve(index, lines=lines)
    assert "built for CUDA 13.2" in " ".join(refusal.value.suggestions)


def test_pypis_build_does_not_fill_a_gap_in_a_variant(solve):
    index, _ = make_index()
    index.add("torch", "2.3.2", tags=["cp311-cp311-manylinux2014_x86_64"])
    assert versions(solve(index, 37, "470.82.01", lines=["torch"])) == ["2.3.1+cu118"]


def test_pypi_stands_in_for_a_named_variant_only_with_the_same_cuda(solve):
    index, _ = make_index()
    index.pages = dict.fromkeys(index.pages, Unavailable("no answer"))
    solution = solve(index, lines=["torch==2.3.1+cu121", "torchvision==0.18.1+cu121"])
    assert (versions(solution), "in place of +cu121" in solution.warnings[0]) == (["2.3.1", "0.18.1"], True)
    with pytest.raises(Unavailable):
        solve(index, lines=["torch==2.3.1+cu118"])


def test_the_added_setuptools_lets_torch_1_10_import_tensorboard(solve):
    """https://github.com/pytorch/pytorch/issues/69894"""
    index = TableIndex()
    index.add("torch", "1.10.2", tags=["cp311-cp311-manylinux2014_x86_64"])
    index.add("setuptools", "69.5.1")
    assert solve(index, lines=["torch"]).packages["setuptools"].version == "69.5.1"
    index.add("setuptools", "59.5.0")
    assert solve(index, lines=["torch"]).packages["setuptools"].version == "59.5.0"
    assert solve(index, lines=["torch", "setuptools>60"]).packages["setuptools"].version == "69.5.1"
