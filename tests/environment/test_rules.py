"""The rules that mlkiln adds to a resolver's answer. They start no process and reach no server."""

import socket
import subprocess

import pytest
from support.table_index import TableIndex

from mlkiln.base.errors import NoSolution, Unavailable
from mlkiln.environment.formats import read_list
from mlkiln.environment.platform import resolve_list
from mlkiln.environment.request import Request
from mlkiln.machine.model import Gpu, Target
from mlkiln.plan.hints import Hint

OLD = [f"cp{python}-cp{python}-manylinux2014_x86_64" for python in ("310", "311")]
NEW = [f"cp{python}-cp{python}-manylinux_2_28_x86_64" for python in ("310", "311")]
MIRROR = "https://mirror.invalid/whl"
P100 = ("6.0", "550.54.15")


@pytest.fixture(autouse=True)
def _no_process_and_no_server(monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    monkeypatch.setattr(socket, "socket", None)


@pytest.fixture
def index():
    index = TableIndex()
    for version in ("69.5.1", "80.9.0", "82.0.0"):
        index.add("setuptools", version)
    for version in ("1.23.5", "1.26.4", "2.2.6"):
        index.add("numpy", version, tags=OLD)
    for torch, audio, tags in (("2.0.1", "2.0.2", OLD), ("2.6.0", "2.6.0", OLD), ("2.8.0", "2.8.0", NEW)):
        index.add("torch", torch, tags=tags)
        index.add("torchaudio", audio, tags=tags)  # with no pin of torch, so only mlkiln can match them
    return index


@pytest.fixture
def solve(index, write):
    def solve(lines, machine=P100, python="3.11", hints=()):
        target = Target(gpus=(Gpu(sm=machine[0]),), driver=machine[1], glibc="2.17", python=python)
        spec = read_list(write(lines.replace(" ", "\n"), "requirements.txt"))
        request = Request(spec=spec, target=target, glibc="2.17", mirrors={"pytorch": MIRROR}, hints=hints)
        return resolve_list(request, index)

    return solve


def versions(solution, *names):
    return [solution.packages[name].version for name in names]


def publish(index, variant, *releases):
    index.pages[f"{MIRROR}/{variant}/torch/"] = [
        f"torch-{release}+{variant}-cp311-cp311-linux_x86_64.whl" for release in releases
    ]


@pytest.mark.parametrize(
    ("machine", "expected"),
    [
        (P100, ["2.6.0", "2.6.0", "2.2.6", "80.9.0"]),
        # Driver 470 runs no CUDA 12. torch 2.0 needs NumPy 1, and setuptools' pkg_resources.packaging.
        (("6.0", "470.82.01"), ["2.0.1", "2.0.2", "1.26.4", "69.5.1"]),
    ],
)
def test_the_framework_its_companions_and_its_limits(solve, machine, expected):
    assert versions(solve("torchaudio torch numpy", machine), "torch", "torchaudio", "numpy", "setuptools") == expected


def test_the_frameworks_own_index_is_not_asked_when_pypi_has_the_newest_that_runs(solve, index):
    solve("torch")
    assert index.pages_read == []


def test_a_variant_is_taken_where_it_gives_a_newer_release(solve, index):
    publish(index, "cu118", "2.3.1", "2.6.0")
    assert versions(solve("torch", ("6.0", "470.82.01")), "torch") == ["2.6.0+cu118"]


def test_a_cudnn_without_the_card_is_the_last_resort(solve, index):
    """RELEASE.md: the CUDA 11.8 builds have cuDNN 8.7 up to 2.3, and 9.1 from 2.4. Kepler ends with 8.7."""
    publish(index, "cu118", "2.3.1", "2.4.1", "2.6.0")
    k80 = ("3.7", "470.82.01")
    assert versions(solve("torch", k80), "torch") == ["2.3.1+cu118"]
    solution = solve("torch>=2.4", k80)
    assert versions(solution, "torch") == ["2.6.0+cu118"]
    assert "2.6" in [build.series for build in solution.selections[0].without_cudnn]


@pytest.mark.parametrize(("status", "error"), [(403, NoSolution), (404, NoSolution), (None, Unavailable)])
def test_a_missing_page_is_told_from_an_unreachable_index_by_its_status(solve, index, status, error):
    index.pages[f"{MIRROR}/cu118/torch/"] = Unavailable("any words, even HTTP 404", http_status=status)
    with pytest.raises(error):
        solve("torch==2.6.0", ("6.0", "470.82.01"))


def test_the_private_glibc_is_taken_only_when_needed(solve):
    v100 = ("7.0", "570.124.06")
    assert solve("torch", v100).glibc == "2.17"
    solution = solve("torch>=2.7", v100)
    assert (solution.glibc, versions(solution, "torch")) == ("2.28", ["2.8.0"])


def test_a_wheel_beats_a_newer_source_unless_that_is_pure(solve, index):
    index.add("fast", "1.0", tags=OLD)
    index.add("fast", "2.0", tags=(), source="compiled")
    index.add("plain", "1.0")
    index.add("plain", "2.0", tags=(), source="pure")
    assert versions(solve("fast plain"), "fast", "plain") == ["1.0", "2.0"]


def test_the_python_is_one_for_which_the_pins_have_wheels(solve, index):
    index.add("tokenizers", "0.12.1", tags=OLD[:1], source="compiled")
    assert solve("tokenizers==0.12.1 numpy", python=None).python == "3.10"


def test_only_an_old_wheel_that_uses_numpy_holds_it_back(solve, index):
    index.add("image", "1.0", "numpy", tags=OLD, day="2023-06-01")
    index.add("parser", "1.0", tags=OLD, day="2023-06-01")
    assert versions(solve("parser numpy"), "numpy") == ["2.2.6"]
    assert versions(solve("image numpy"), "numpy") == ["1.26.4"]


def test_a_client_keeps_to_the_releases_that_its_extra_states(solve, index):
    index.add("transformers", "4.40", "torch>=1.11; extra == 'torch'")
    index.add("transformers", "4.57", "torch>=2.2; extra == 'torch'")
    assert versions(solve("torch==2.0.1 transformers"), "transformers") == ["4.40"]


def test_a_date_hint_holds_only_for_the_release_that_taught_it(solve, index):
    index.add("old", "1.0", "cloud")
    index.add("old", "2.0", "cloud")
    index.add("cloud", "1.0", day="2023-03-20")
    index.add("cloud", "2.0")
    hint = Hint(kind="released-by", package="old", version="1.0", requirements=("cloud",), day="2023-04-14")
    assert versions(solve("old==1.0"), "cloud") == ["2.0"]
    assert versions(solve("old==1.0", hints=[hint]), "cloud") == ["1.0"]
    assert versions(solve("old==2.0", hints=[hint]), "cloud") == ["2.0"]
    assert versions(solve("old==1.0 cloud", hints=[hint]), "cloud") == ["2.0"]  # the list's own word wins


def test_a_conflict_names_the_reason_for_mlkilns_own_constraint(solve):
    with pytest.raises(NoSolution) as refusal:
        solve("torch==2.0.1 numpy>=2")
    assert "mlkiln asked for numpy<2. torch 2.0.1 needs that. It was built for NumPy 1" in " ".join(
        refusal.value.suggestions
    )
