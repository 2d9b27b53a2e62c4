"""PyTorch's own 2-D convolution, which a recipe may patch, gives the sums that define it."""

import itertools

import torch

torch.backends.mkldnn.enabled = False
torch.manual_seed(0)
wrong = []
for case in itertools.product(
    (1, 5),  # samples
    ((1, 1), (3, 2)),  # kernel
    (1, 2),  # stride
    (0, 1),  # padding
    (torch.contiguous_format, torch.channels_last),
    (torch.float32, torch.float64),
):
    samples, (height, width), stride, padding, layout, dtype = case
    images = torch.randn(samples, 3, 9, 8, dtype=dtype).contiguous(memory_format=layout)
    weight, bias = torch.randn(4, 3, height, width, dtype=dtype), torch.randn(4, dtype=dtype)
    windows = torch.nn.functional.pad(images, [padding] * 4).unfold(2, height, stride).unfold(3, width, stride)
    expected = (windows[:, None] * weight[:, :, None, None]).sum((2, 5, 6)) + bias[:, None, None]
    if not torch.allclose(torch.conv2d(images, weight, bias, stride, padding), expected, atol=1e-4):
        wrong.append(case)
assert not wrong, wrong
