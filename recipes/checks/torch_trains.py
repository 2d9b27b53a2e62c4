"""A small convolutional network learns which half of an image is brighter."""

import subprocess
import sys

import torch
from torch import nn

torch.manual_seed(0)
labels = torch.arange(128) % 2
images = torch.randn(128, 1, 8, 8) * 0.3
images[labels == 0, :, :4] += 1
images[labels == 1, :, 4:] += 1

model = nn.Sequential(nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Flatten(), nn.Linear(144, 2))
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
for _ in range(40):
    optimizer.zero_grad()
    loss = nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()
assert loss.item() < 0.05, loss.item()

# LAPACK is dropped silently when configure cannot run its test program.
matrix = torch.eye(8) + 0.1
assert torch.allclose(torch.inverse(matrix) @ matrix, torch.eye(8), atol=1e-5)

# Convolutions call BLAS from inside a parallel loop. An OpenBLAS without OpenMP then prints a warning for each call.
convolve = "import torch; torch.set_num_threads(2); torch.nn.Conv2d(64, 64, 3)(torch.ones(4, 64, 32, 32))"
printed = subprocess.run([sys.executable, "-c", convolve], check=True, stderr=subprocess.PIPE).stderr
assert b"OpenBLAS" not in printed, printed[:200]
