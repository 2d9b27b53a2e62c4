import random

import pytest

from mlkiln.building.shares import balance
from mlkiln.catalog.model import load_catalog
from mlkiln.machine.partition import labelled_gpus
from mlkiln.machine.slurm import Node, site_options


@pytest.mark.parametrize(
    ("gres", "features", "sms"),
    [
        ("(null)", "(null)", []),
        ("gpu:p100:1", "(null)", ["6.0"]),
        ("gpu:v100:4(S:0-1),min-vram:no_consume:32G", "", ["7.0"]),
        ("gpu:k80:2(S:0,2),gpu:tesla_t4:1(IDX:0-1)", "", ["3.7", "7.5"]),
        ("gpu:a100_1g.5gb:7", "", ["8.0"]),
        ("gpu:4", "haswell,v100,ib,64", ["7.0"]),
        ("gpu:tesla:2", "sm_61", ["6.1"]),
        ("gpu:4", "haswell,60", None),
        ("gpu:4", "k80,v100", None),
        ("gpu:4", "k8s,v100s", ["7.0"]),
        ("gpu:8", "p4d.24xlarge", None),
        ("gpu:4", "a2-highgpu-4g", None),
        ("gpu:4", "volta,ib", ["7.0"]),
        ("gpu:4", "pascal", None),
        ("gpu:4", "pascal,GPU_SKU:P100_PCIE", ["6.0"]),
        ("gpu:4", "gpu_a100-80gb", ["8.0"]),
    ],
)
def test_gpus_from_a_nodes_labels(gres, features, sms):
    gpus = labelled_gpus(Node("n", 1, 1, gres, tuple(features.split(","))), load_catalog())
    assert (gpus and [gpu.sm for gpu in gpus]) == sms


def test_shares_hold_every_file_once_and_differ_by_at_most_one_file():
    draw = random.Random(8)
    for count in (1, 2, 7, 64):
        costs = {str(n): draw.lognormvariate(1.5, 1.2) for n in range(500)}
        shares = balance(costs, count)
        loads = [sum(costs[name] for name in share) for share in shares]
        assert sorted(name for share in shares for name in share) == sorted(costs)
        assert max(loads) - min(loads) <= max(costs.values())


def test_site_options_become_one_word_each():
    assert site_options(["-A lab --time 2:00:00", "--exclusive"]) == ("-Alab", "--time=2:00:00", "--exclusive")


def test_slurm_flags_without_slurm_are_refused(mlkiln):
    answer = mlkiln("build", "--recipe", "hello-cuda", "--arch", "6.0", "--nodes", "2")
    assert answer.status == 2
    assert "--nodes goes with --slurm" in answer.error
