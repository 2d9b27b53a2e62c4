"""Computes with PaddlePaddle in an installed environment."""

import ctypes
import os
import re
import sys

import paddle

LIBRARIES = ("Cublas", "Curand", "Cusolver", "Cusparse")
CORE = re.compile(r"paddle\.(base|fluid)\.(libpaddle|core_avx)")


def compute(on_gpu):
    paddle.set_device("gpu" if on_gpu else "cpu")
    x = paddle.arange(6, dtype="float32").reshape([2, 3])
    assert x.place.is_gpu_place() == on_gpu, "it fell back on the CPU"
    assert paddle.matmul(x, x, transpose_y=True).numpy().tolist() == [[5, 14], [14, 50]]
    image = paddle.ones([1, 1, 3, 3])
    assert paddle.nn.functional.conv2d(image, image).numpy().item() == 9


def open_libraries():
    assert paddle.device.get_cudnn_version(), "Paddle's own loader does not find cuDNN"
    core = ctypes.CDLL(next(module.__file__ for name, module in sys.modules.items() if CORE.fullmatch(name)))
    for library in LIBRARIES:
        function = f"Get{library}DsoHandle"
        name = f"_ZN3phi7dynload{len(function)}{function}Ev"
        if hasattr(core, name):  # older releases do not export their loader
            getattr(core, name).restype = ctypes.c_void_p
            assert getattr(core, name)(), f"Paddle cannot open its {library} library"
        ctypes.CDLL(f"lib{library.lower()}.so", mode=os.RTLD_NOLOAD)
