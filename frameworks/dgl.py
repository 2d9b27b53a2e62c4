"""Computes with DGL in an installed environment. It is checked only beside PyTorch, its default back end."""

import os

os.environ.setdefault("DGLBACKEND", "pytorch")

import dgl
import torch


def compute(on_gpu):
    device = "cuda" if on_gpu else "cpu"
    graph = dgl.graph(([0, 1], [2, 2])).to(device)
    sums = dgl.ops.copy_u_sum(graph, torch.tensor([[1.0], [2.0], [4.0]], device=device))
    assert sums.tolist() == [[0], [0], [3]], sums


def open_libraries():
    """It links them, so importing it has loaded them."""
