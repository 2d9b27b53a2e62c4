"""What PyTorch hands to oneDNN comes back as PyTorch's own kernels compute it, gradients included.

A recipe may pair PyTorch with another release of oneDNN than the one that it bundles.
"""

import torch
from torch import nn

torch.manual_seed(0)
WORK = {
    "convolution": (nn.Conv2d(16, 32, 3, padding=1), (4, 16, 28, 28)),
    "grouped, strided convolution": (nn.Conv2d(16, 32, 5, stride=2, groups=4), (4, 16, 28, 28)),
    "transposed convolution": (nn.ConvTranspose2d(16, 8, 3, stride=2), (4, 16, 14, 14)),
    "3-D convolution": (nn.Conv3d(8, 16, 3), (4, 8, 12, 12, 12)),
    "LSTM": (nn.LSTM(32, 48), (10, 4, 32)),
    "GELU": (nn.GELU(), (64, 128)),
}


def results(layer: nn.Module, given: torch.Tensor, *, onednn: bool) -> list[torch.Tensor]:
    torch.backends.mkldnn.enabled = onednn
    output = layer(given)
    output = output[0] if isinstance(output, tuple) else output
    return [output, *torch.autograd.grad(output.square().sum(), [given, *layer.parameters()])]


assert torch.backends.mkldnn.is_available()
wrong = []
for name, (layer, shape) in WORK.items():
    given = torch.randn(shape, requires_grad=True)
    pairs = zip(results(layer, given, onednn=True), results(layer, given, onednn=False))
    if not all((found - expected).abs().max() <= 1e-4 * expected.abs().max() for found, expected in pairs):
        wrong.append(name)
assert not wrong, wrong
