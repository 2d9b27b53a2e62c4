"""What is the same in every framework's loading check. It runs in the installed environment, and needs no GPU."""

import ctypes
import json
import os
import shutil
import subprocess
import tempfile
from typing import Any

_PTX = ".version 6.0\n.target sm_35\n.address_size 64\n.visible .entry nothing() { ret; }\n"


def check_libraries(folder: str, sm: str) -> None:
    """Call this once the framework has asked for its libraries. `folder` is the one that holds them."""
    with open(os.path.join(folder, "settings.json"), encoding="utf-8") as file:
        settings = json.load(file)
    loaded = {}
    for name in (*settings["libraries"], *settings["cudnn_parts"]):
        loaded[name.partition(".so")[0]] = ctypes.CDLL(os.path.join(folder, "lib", name))
    _require_only_own_copies(folder, loaded)
    if "libcudnn" in loaded:
        _make_descriptors(loaded["libcudnn"])
    if "libnvrtc" in loaded:
        _compile_a_kernel(loaded["libnvrtc"], folder)
    if settings["has_ptxas"]:
        _assemble(folder, sm)


def _require_only_own_copies(folder: str, loaded: "dict[str, Any]") -> None:
    """A copy from this machine's own CUDA would hide that the environment lacks one."""
    root = os.path.dirname(os.path.dirname(os.path.realpath(folder)))
    with open("/proc/self/maps", "rb") as maps:
        paths = {os.fsdecode(line[line.index(b"/") :]).rstrip("\n") for line in maps if b"/" in line}
    for path in sorted(paths):
        if os.path.basename(path).partition(".so")[0] in loaded and not path.startswith(root + "/"):
            raise SystemExit(f"{path} was loaded in place of the environment's own.")


def _make_descriptors(cudnn: Any) -> None:
    for kind in ("Tensor", "Convolution", "RNN"):
        status = getattr(cudnn, f"cudnnCreate{kind}Descriptor")(ctypes.byref(ctypes.c_void_p()))
        if status:
            raise SystemExit(f"cudnnCreate{kind}Descriptor gives the status {status}.")


def _compile_a_kernel(nvrtc: Any, folder: str) -> None:
    source = b"__global__ void sine(float* x) { *x = sinf(*x); }"
    options = []
    if os.path.isdir(os.path.join(folder, "include", "cooperative_groups")):  # conda's toolkits have no headers
        source = b"#include <cuda_fp16.h>\n" + source
        options.append(os.fsencode(f"-I{folder}/include"))
    program = ctypes.c_void_p()
    nvrtc.nvrtcGetErrorString.restype = ctypes.c_char_p
    status = nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"sine.cu", 0, None, None)
    status = status or nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options))
    if status:
        log = ctypes.create_string_buffer(1 << 20)
        nvrtc.nvrtcGetProgramLog(program, log)
        raise SystemExit(f"NVRTC cannot compile: {nvrtc.nvrtcGetErrorString(status).decode()}\n{log.value.decode()}")


def _assemble(folder: str, sm: str) -> None:
    """XLA writes PTX, links libdevice to it, and has ptxas turn that into the card's code."""
    ptxas = os.path.join(folder, "bin", "ptxas")
    if shutil.which("ptxas") != ptxas:
        raise SystemExit(f"{ptxas} is missing.")
    with open(os.path.join(folder, "nvvm/libdevice/libdevice.10.bc"), "rb") as libdevice:
        if libdevice.read(2) != b"BC":
            raise SystemExit(f"{libdevice.name} is damaged.")
    with tempfile.TemporaryDirectory() as scratch:
        with open(os.path.join(scratch, "nothing.ptx"), "w", encoding="utf-8") as file:
            file.write(_PTX)
        subprocess.run([ptxas, f"-arch=sm_{sm}", "nothing.ptx"], cwd=scratch, check=True)
