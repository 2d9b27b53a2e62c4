"""Computes with JAX in an installed environment."""

import importlib
import importlib.util

import jax
import jax.numpy as jnp
import jax.scipy.linalg

# JAX asks these for their versions when it starts its GPU, and takes the CPU if one does not answer. It skips cuSOLVER.
# It asks the runtime and CUPTI too, but some of their releases answer only with a driver.
LIBRARIES = ("cudnn", "cublas", "cufft", "cusparse")
MODULES = ("jax_cuda13_plugin", "jax_cuda12_plugin", "jax_cuda11_plugin", "jaxlib.cuda")


def compute(on_gpu):
    if not on_gpu:  # older releases refuse to start if they have a plugin and no GPU
        jax.config.update("jax_platforms", "cpu")
    (device, *_) = jax.devices("gpu" if on_gpu else "cpu")
    x = jax.device_put(jnp.arange(6.0).reshape(2, 3), device)
    gradient = jax.jit(jax.grad(lambda x: (x @ x.T).sum()))(x)
    assert gradient.tolist() == [[6, 10, 14]] * 2, gradient
    image = jax.device_put(jnp.ones((1, 1, 3, 3)), device)
    assert jax.lax.conv(image, image, (1, 1), "VALID").item() == 9


def open_libraries():
    plugin = next(name for name in MODULES if importlib.util.find_spec(name))
    if importlib.util.find_spec(f"{plugin}._versions") is None:  # before 0.4.17, which opens them at their first use
        return
    versions = importlib.import_module(f"{plugin}._versions")
    for library in LIBRARIES:
        assert getattr(versions, f"{library}_get_version")() > 0, library
