"""What PyTorch hands to BLAS, LAPACK, its FFT and its vector mathematics comes back right.

A library with another calling convention than configure assumed gives wrong numbers, not an error.
"""

import numpy
import torch

# Each takes the module, a well-conditioned matrix and a vector.
WORK = {
    "dot": lambda xp, matrix, vector: xp.dot(vector, matrix[0]),
    "vdot": lambda xp, matrix, vector: xp.vdot(vector, matrix[0]),
    "matrix times vector": lambda xp, matrix, vector: matrix @ vector,
    "matrix times matrix": lambda xp, matrix, vector: matrix @ matrix.T,
    "solve": lambda xp, matrix, vector: xp.linalg.solve(matrix, vector),
    "cholesky": lambda xp, matrix, vector: xp.linalg.cholesky(matrix @ matrix.conj().T),
    "qr": lambda xp, matrix, vector: abs(xp.linalg.qr(matrix)[1]),
    "svd": lambda xp, matrix, vector: xp.linalg.svd(matrix)[1],
    "eigvalsh": lambda xp, matrix, vector: xp.linalg.eigvalsh(matrix + matrix.conj().T),
    "fft": lambda xp, matrix, vector: xp.fft.fft2(matrix),
    "exp, sin and tanh": lambda xp, matrix, vector: xp.exp(vector) + xp.sin(vector) * xp.tanh(vector.real),
    "log and power": lambda xp, matrix, vector: xp.log(abs(matrix)) + abs(matrix) ** 1.5,
}

random = numpy.random.default_rng(0)
wrong = []
for dtype in ("float32", "float64", "complex64", "complex128"):
    values = random.normal(size=(41, 40)) + (1j * random.normal(size=(41, 40)) if "complex" in dtype else 0)
    inputs = (values[1:] + 20 * numpy.eye(40)).astype(dtype), values[0].astype(dtype)
    for name, work in WORK.items():
        expected, found = work(numpy, *inputs), work(torch, *map(torch.from_numpy, inputs)).numpy()
        if not abs(found - expected).max() <= 1000 * numpy.finfo(dtype).eps * abs(expected).max():
            wrong.append(f"{name} in {dtype}")
assert not wrong, wrong
