"""PyTorch's own 2-D convolution, which a recipe may patch, gives the sums that define it."""

import itertools

import torch

torch.backends.mkldnn.enabled = False
torch.manual_seed(0)
wrong = []
for case in itertools.product(
    ((1, 3, 9, 8), (5, 3, 9, 8), (3, 24, 75, 61)),  # the last is large enough to be cut into bands of rows
    ((1, 1), (3, 2), (3, 3)),  # kernel
    (1, 2),  # stride
    ((0, 0), (1, 1), (2, 0), (0, 1)),  # padding
    (torch.contiguous_format, torch.channels_last),
    (torch.float32, torch.float64),
):
    shape, (height, width), stride, (above, beside), layout, dtype = case
    images = torch.randn(shape, dtype=dtype).contiguous(memory_format=layout)
    weight, bias = torch.randn(4, shape[1], height, width, dtype=dtype), torch.randn(4, dtype=dtype)
    padded = torch.nn.functional.pad(images, [beside, beside, above, above])
    windows = padded.unfold(2, height, stride).unfold(3, width, stride)
    expected = (windows[:, None] * weight[:, :, None, None]).sum((2, 5, 6)) + bias[:, None, None]
    if not torch.allclose(torch.conv2d(images, weight, bias, stride, (above, beside)), expected, atol=1e-4):
        wrong.append(case)
assert not wrong, wrong
