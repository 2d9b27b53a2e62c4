"""Computes with PyTorch in an installed environment."""

import importlib.util

import torch


def compute(on_gpu):
    x = torch.arange(6.0, device="cuda" if on_gpu else "cpu").reshape(2, 3).requires_grad_()
    (x @ x.t()).sum().backward()
    assert x.grad.tolist() == [[6, 10, 14]] * 2, x.grad
    image = torch.ones(1, 1, 3, 3, device=x.device)
    assert torch.nn.functional.conv2d(image, image).item() == 9
    if importlib.util.find_spec("numpy"):
        assert torch.from_numpy(x.grad.cpu().numpy()).sum() == 60
