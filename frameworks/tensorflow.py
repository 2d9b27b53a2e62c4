"""Computes with TensorFlow 1 or 2 in an installed environment."""

import ctypes
import glob
import os

import tensorflow as tf

RELEASE = tuple(int(number) for number in tf.__version__.split(".")[:2])
# What it must open to register a GPU, and the namespaces that its loader has had.
LIBRARIES = {
    "CudaRuntime": "cudart",
    "Cublas": "cublas",
    "Cufft": "cufft",
    "Cusolver": "cusolver",
    "Cusparse": "cusparse",
    "Cudnn": "cudnn",
}
NAMESPACES = ("15stream_executor", "3tsl")


def _work():
    x = tf.constant([[0.0, 1, 2], [3, 4, 5]])
    image = tf.ones([1, 3, 3, 1])
    return tf.matmul(x, x, transpose_b=True), tf.nn.conv2d(image, tf.ones([3, 3, 1, 1]), [1, 1, 1, 1], "VALID")


def compute(on_gpu):
    device = "/GPU:0" if on_gpu else "/CPU:0"
    if RELEASE < (2, 0):
        with tf.device(device):
            tensors = _work()
        with tf.Session(config=tf.ConfigProto(allow_soft_placement=False)) as session:
            product, convolved = session.run(tensors)
    else:
        tf.config.set_soft_device_placement(False)
        with tf.device(device):
            tensors = _work()
            if on_gpu and RELEASE >= (2, 5):  # XLA needs ptxas and libdevice
                assert tf.function(tf.exp, jit_compile=True)(tf.zeros([2])).numpy().tolist() == [1, 1]
        assert all(tensor.device.endswith(device[1:]) for tensor in tensors), "it fell back on the CPU"
        product, convolved = (tensor.numpy() for tensor in tensors)
    assert product.tolist() == [[5, 14], [14, 50]], product
    assert convolved.item() == 9, convolved


def open_libraries():
    """Have its own loader open each library. With no driver, TensorFlow never gets as far as calling that."""
    if RELEASE < (1, 14):  # it links them, so importing it has loaded them
        return
    (path,) = glob.glob(os.path.join(tf.sysconfig.get_lib(), "libtensorflow_framework.so.?"))
    framework = ctypes.CDLL(path)
    for title, library in LIBRARIES.items():
        function = f"Get{title}DsoHandle"
        names = [f"_ZN{namespace}8internal9DsoLoader{len(function)}{function}Ev" for namespace in NAMESPACES]
        # It returns a status and the library's handle, in a layout that differs between releases.
        result = (ctypes.c_void_p * 32)()
        getattr(framework, next(name for name in names if hasattr(framework, name)))(result)
        assert _handles_of(library) & set(result), f"TensorFlow cannot open its {title} library"


def _handles_of(library):
    """Return the loader's handle of each copy of a library that this process has."""
    with open("/proc/self/maps", "rb") as maps:
        paths = {line[line.index(b"/") :].rstrip(b"\n") for line in maps if f"/lib{library}.so".encode() in line}
    return {ctypes.CDLL(os.fsdecode(path), mode=os.RTLD_NOLOAD)._handle for path in paths}
