"""The advice not to build. The builds are those of PyTorch's install page and of conda-forge."""

import pytest

from mlkiln.audit.official import offer_for_plan, offer_text
from mlkiln.options import PlanOptions
from mlkiln.workflows.planning import make_plan

INDEX = "https://download.pytorch.org/whl"


def offer(recipe="pytorch", **flags):
    options = PlanOptions(recipe=recipe, **{"glibc": "2.17"} | flags)
    return offer_for_plan(make_plan(options), options)


@pytest.mark.parametrize(
    ("flags", "command"),
    [
        ({"arch": "P100", "glibc": "2.28"}, f"pip install torch==2.14.1+cu126 --index-url {INDEX}/cu126"),
        ({"arch": "P100", "driver": "410.79"}, f"pip install torch==1.7.1+cu92 'numpy<2' -f {INDEX}/torch_stable.html"),
        (
            {"arch": "V100", "driver": "418.87"},
            f"pip install torch==1.8.1+cu101 'numpy<2' -f {INDEX}/torch_stable.html",
        ),
        ({"arch": "V100", "cuda": "10.0"}, "pip install torch==1.2.0"),
        ({"recipe": "pytorch-2.1.0", "arch": "V100"}, "pip install torch==2.1.0 'numpy<2'"),
        ({"recipe": "pytorch-2.6", "arch": "K80"}, f"pip install torch==2.3.1+cu118 --index-url {INDEX}/cu118"),
        (
            {"recipe": "pytorch-2.6", "arch": "K40", "without": ["cudnn"]},
            "CONDA_OVERRIDE_CUDA=11.8 conda create -n torch -c conda-forge 'pytorch=2.3.1=cuda118*' python=3.11",
        ),
    ],
)
def test_the_command(flags, command):
    assert offer(**flags).pip == command


def test_no_download_stands_in_for_a_source_or_a_compiler_of_the_users(tmp_path):
    assert offer("pytorch-2.6", arch="P100")
    assert offer("pytorch-2.6", arch="P100", source=tmp_path) is None
    assert offer("pytorch-2.6", arch="P100", gcc="11") is None


def test_a_pinned_python_is_required():
    assert offer(arch="K40", python="3.13", without=["cudnn"]) is None


def test_an_unknown_driver_is_not_named():
    assert "580" not in offer_text(offer(arch="P100", glibc="2.28"))


def test_a_private_glibc_is_mentioned_where_it_gives_a_newer_release():
    assert "install --requirements` runs torch 2.14.1" in offer_text(offer(arch="P100"))
    assert "--requirements" not in offer_text(offer("pytorch-2.6", arch="P100"))
