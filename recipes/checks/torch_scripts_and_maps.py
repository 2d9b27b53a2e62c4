"""TorchScript and vmap give what plain calls give.

Both rest on tables that are filled as the libraries load, so a file that is lost or out of order shows only here.
"""

import io

import torch
from torch import nn

SOURCE = """
def clipped_sum(rows: List[Tensor], limit: float) -> Tuple[Tensor, str]:
    total = torch.zeros_like(rows[0])
    for index, row in enumerate(rows):
        if index % 2 == 0:
            total = total + 2 * row.clamp(max=limit)
    return total, "{} rows".format(len(rows))
"""

torch.manual_seed(0)
rows = torch.randn(5, 8)
scripted = torch.jit.CompilationUnit(SOURCE).clipped_sum
for _ in range(4):  # the first calls are profiled, and the later ones run the optimized graph
    total, words = scripted(list(rows), 0.5)
    assert torch.allclose(total, 2 * rows[::2].clamp(max=0.5).sum(0), atol=1e-5) and words == "5 rows"

model = nn.Sequential(nn.Conv2d(2, 4, 3), nn.ReLU(), nn.Flatten(), nn.Linear(64, 3))
images = torch.randn(5, 2, 6, 6)
for convert in (torch.jit.script, lambda module: torch.jit.trace(module, images)):
    saved = io.BytesIO()
    torch.jit.save(convert(model), saved)
    assert torch.allclose(torch.jit.load(io.BytesIO(saved.getvalue()))(images), model(images), atol=1e-5)

if not torch.__version__.startswith("1."):  # before 2.0, vmap is another package
    assert torch.allclose(torch.vmap(torch.dot)(rows, rows), rows.square().sum(1), atol=1e-5)
    assert torch.allclose(torch.vmap(model)(images[:, None])[:, 0], model(images), atol=1e-5)
    gradients = torch.vmap(torch.func.grad(lambda row: row.sin().sum()))(rows)
    assert torch.allclose(gradients, rows.cos(), atol=1e-5)
