"""Advice, --against and environments take the same official build. The expected ones are from PyTorch's RELEASE.md."""

import pytest
from support.index import Index

from mlkiln import api
from mlkiln.audit.official import Wish, find_offer
from mlkiln.machine.model import Gpu, Target
from mlkiln.options import TargetOptions

RELEASES = {"1.12.1": "manylinux1", "2.0.1": "manylinux1", "2.6.0": "manylinux1", "2.8.0": "manylinux_2_28"}


@pytest.mark.parametrize(
    ("sm", "driver", "glibc", "expected"),
    [
        ("6.0", "550.54.15", "2.17", "2.6.0"),
        ("7.0", "570.124.06", "2.17", "2.6.0"),
        ("7.0", "440.33.01", "2.17", "1.12.1"),
    ],
)
def test_all_three_agree(server, monkeypatch, write, sm, driver, glibc, expected):
    index = Index(server).use(monkeypatch)
    index.wheel("setuptools", "69.0")
    for version, platform in RELEASES.items():
        index.wheel("torch", version, tag=f"cp310-cp310-{platform}_x86_64")
    target = {"arch": sm, "driver": driver, "glibc": glibc, "python": "3.10"}
    write("", "ops/kernel.cu")
    ops = write("import torch\nsetup(name='ops')", "ops/setup.py").parent

    machine = Target(gpus=(Gpu(sm=sm),), driver=driver, glibc=glibc, python="3.10")
    offer = find_offer(
        "pytorch", machine, Wish(features=frozenset({"cuda", "cudnn"}), with_conda=False), TargetOptions()
    )
    environment = api.plan_environment(write("torch", "list.txt"), torch_index=f"{server.url}/whl", **target)
    assert (offer.release, environment.packages["torch"].version) == (expected, expected)
    assert api.plan(package=ops, against="torch", **target).reasons[0].startswith(f"torch {expected} has")
