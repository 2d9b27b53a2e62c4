"""DistributedDataParallel takes a step over the TCP store, which torchrun and init_process_group use by default."""

import os

import torch
import torch.distributed.optim

os.environ["GLOO_SOCKET_IFNAME"] = "lo"
store = torch.distributed.TCPStore("127.0.0.1", 0, 1, True)
torch.distributed.init_process_group("gloo", store=store, rank=0, world_size=1)
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(2, 1))
model(torch.tensor([[3.0, 4.0]])).sum().backward()
assert model.module.weight.grad.tolist() == [[3, 4]], model.module.weight.grad
torch.distributed.destroy_process_group()
