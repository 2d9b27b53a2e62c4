"""PyTorch's own account of itself agrees with the plan, in both directions."""

import json
import os
import re

import torch
import torch.distributed

plan = json.loads(os.environ["MLKILN_PLAN"])
features = plan["features"]

assert torch.__version__.startswith(plan["version"]), torch.__version__
assert torch.version.cuda == (plan["cuda"] and plan["cuda"]["version"]), torch.version.cuda
assert torch.backends.cudnn.is_available() == features["cudnn"]
assert torch.distributed.is_available() == features["distributed"]
assert (torch.distributed.is_available() and torch.distributed.is_nccl_available()) == features["nccl"]
if "onednn" in features:  # most recipes offer no choice
    assert torch.backends.mkldnn.is_available() == features["onednn"]

# Without a GPU, torch.cuda.get_arch_list() and torch.__config__.show() name no SM. 1.5 keeps no record of them at all.
if plan["cuda"] and not plan["version"].startswith("1.5."):
    compiled = set(re.findall(r"sm_(\w+)", torch._C._cuda_getArchFlags()))
    assert compiled == {sm.replace(".", "") for sm in plan["sms"]}, compiled

# From 1.13 both libraries give their versions without a GPU.
if tuple(map(int, plan["version"].split(".")[:2])) >= (1, 13):
    reported = {}
    if features["cudnn"]:
        reported["cudnn"] = [torch._C._cudnn.getCompileVersion(), torch._C._cudnn.getRuntimeVersion()]
    if features["nccl"]:
        reported["nccl"] = [torch.cuda.nccl.version()]
    for name, planned in plan["libraries"].items():
        series = planned.split(".")[:2]
        assert all(list(map(str, found[: len(series)])) == series for found in reported[name]), (name, reported[name])
