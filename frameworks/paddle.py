"""Computes with PaddlePaddle in an installed environment."""

import ctypes
import os

import paddle

LIBRARIES = ("libcudnn.so", "libcublas.so", "libcurand.so", "libcusolver.so", "libcusparse.so")


def compute(on_gpu):
    paddle.set_device("gpu" if on_gpu else "cpu")
    x = paddle.arange(6, dtype="float32").reshape([2, 3])
    assert x.place.is_gpu_place() == on_gpu, "it fell back on the CPU"
    assert paddle.matmul(x, x, transpose_y=True).numpy().tolist() == [[5, 14], [14, 50]]
    image = paddle.ones([1, 1, 3, 3])
    assert paddle.nn.functional.conv2d(image, image).numpy().item() == 9


def open_libraries():
    for library in LIBRARIES:
        ctypes.CDLL(os.path.join(os.environ["FLAGS_cuda_dir"], library))  # noqa: SIM112 - Paddle's spelling
    assert paddle.device.get_cudnn_version(), "Paddle's own loader does not find cuDNN"
