"""Written here in the layouts that nvidia-smi prints; no GPU was at hand to print them."""

import pytest

from mlkiln import api
from mlkiln.base.errors import BadInput
from mlkiln.machine.model import Gpu, Target
from mlkiln.machine.needs import Demands, Kernels
from mlkiln.machine.profile import read_profile
from mlkiln.machine.verdict import judge

TABLE = """\
[me@gpu01 ~]$ nvidia-smi
Tue Dec  1 10:00:00 2026
+-----------------------------------------------------------------------------+
| NVIDIA-SMI 470.82.01    Driver Version: 470.82.01    CUDA Version: 11.4     |
|-------------------------------+----------------------+----------------------+
| GPU  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |
|===============================+======================+======================|
|   0  {:<19} Off  | 00000000:04:00.0 Off |                    0 |
| N/A   32C    P0    26W / 250W |      0MiB / 16280MiB |      0%      Default |
+-------------------------------+----------------------+----------------------+
|    0   N/A  N/A      1234      C   python train_v100.py             100MiB |
"""
LISTED = "GPU 0: NVIDIA GeForce RTX 3090 (UUID: GPU-0ab)\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("text", "sms", "driver"),
    [
        (TABLE.format("Tesla P100-PCIE..."), ("6.0",), "470.82.01"),
        (TABLE.format("GeForce GTX 108..."), ("6.1",), "470.82.01"),
        (TABLE.format("Tesla K80"), ("3.7",), "470.82.01"),
        (TABLE.format("NVIDIA GeForce ...") + LISTED, ("8.6",), "470.82.01"),
        (LISTED + "GPU 1: Tesla T4 (UUID: GPU-0cd)\n", ("7.5", "8.6"), None),
        ("name, driver_version, memory.total [MiB]\nTesla V100-SXM2-32GB, 535.54.03, 1 MiB\n", ("7.0",), "535.54.03"),
        ("==NVSMI LOG==\nDriver Version  : 440.33.01\n    Product Name   : Tesla K40m\n", ("3.5",), "440.33.01"),
    ],
)
def test_nvidia_smis_output_is_a_target(write, text, sms, driver, encoding):
    target = read_profile(write(text.replace("\n", "\r\n").encode(encoding)))
    assert (target.sms, target.driver, target.glibc) == (sms, driver, None)


@pytest.mark.parametrize("name", ["NVIDIA GeForce ...", "NVIDIA RTX 500..."])
def test_a_name_that_is_cut_too_short(write, name):
    with pytest.raises(BadInput, match="is cut short"):
        read_profile(write(TABLE.format(name)))


@pytest.mark.parametrize(
    "text",
    [
        TABLE.format("Tesla K80") + "|   1  ERR!    ERR!  | 00000000:05:00.0 Off |\n",
        "Name, Driver_Version\nTesla K80, 470.82.01\nTesla, T4, 470.82.01\n",
    ],
)
def test_no_gpu_is_dropped_in_silence(write, text):
    with pytest.raises(BadInput, match="cannot be read"):
        read_profile(write(text))


def test_a_driver_under_wsl_is_of_its_branch():
    demands = Demands(cuda="12.4", uses_cuda=True, kernels=(Kernels("a", ("6.1",), ()),))
    runs = [judge(demands, Target(gpus=(Gpu(sm="6.1"),), driver=driver)).runs for driver in ("581.57", "591.44")]
    assert runs == [True, False]
    assert not any("no longer" in text for text in api.plan("hello-cuda", arch="6.1", driver="581.57").warnings)
