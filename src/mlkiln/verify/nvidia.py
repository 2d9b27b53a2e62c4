"""The checks that every build gets if it bundles NVRTC or cuDNN. They need no GPU."""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import PurePosixPath

from mlkiln.binary.contents import Contents
from mlkiln.plan.model import PlannedCheck

_LOAD = """\
import ctypes, os, sysconfig
library = ctypes.CDLL(os.path.join(sysconfig.get_path("platlib"), {path!r}))
"""

_COMPILES = """\
program = ctypes.c_void_p()
source = b"__global__ void sine(float* x) { *x = sinf(*x); }"
library.nvrtcGetErrorString.restype = ctypes.c_char_p
status = library.nvrtcCreateProgram(ctypes.byref(program), source, b"sine.cu", 0, None, None)
status = status or library.nvrtcCompileProgram(program, 0, None)
if status:
    raise SystemExit("NVRTC cannot compile a kernel: " + library.nvrtcGetErrorString(status).decode())
"""

# From release 8, each of these lives in a part that is opened at its first use.
_MAKES_DESCRIPTORS = """\
try:
    ctypes.CDLL("libcuda.so.1")
    kinds = ("Tensor", "Convolution", "RNN")
except OSError:  # a build without a toolkit has no stub of the driver, which the later parts may need
    kinds = ("Tensor",)
for kind in kinds:
    status = getattr(library, "cudnnCreate%sDescriptor" % kind)(ctypes.byref(ctypes.c_void_p()))
    if status:
        raise SystemExit("cudnnCreate%sDescriptor gives the status %d" % (kind, status))
"""

_BY_LIBRARY = {
    "libnvrtc.so.*": ("bundled-nvrtc-compiles", _COMPILES),
    "libcudnn.so.*": ("bundled-cudnn-makes-descriptors", _MAKES_DESCRIPTORS),
}


def nvidia_checks(contents: Contents) -> Iterator[tuple[str, PlannedCheck]]:
    """Yield the name and the check for each of these libraries that is bundled."""
    for pattern, (name, script) in _BY_LIBRARY.items():
        path = _first_library(contents, pattern)
        if path:
            yield name, PlannedCheck(script=_LOAD.format(path=path) + script, stub_driver=True, timeout_seconds=900)


def _first_library(contents: Contents, pattern: str) -> str | None:
    for path in contents.binaries:
        if fnmatch(PurePosixPath(path).name, pattern):
            return path
    return None
