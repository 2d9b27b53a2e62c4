"""Reads what a library's strings and kernels say about how it was built."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from mlkiln.binary.elf import Binary
from mlkiln.binary.fatbin import DeviceCode, toolkit_of
from mlkiln.catalog.sm import generated_code

_CHUNK = 8 << 20
_OVERLAP = 4096  # so that a match across the end of a chunk is found
# Strings and symbol names in a library are separated by NUL bytes.
_GENCODE = re.compile(rb"-gencode[; =]arch=compute_\d+[af]?,code=[ -~]+\0")
_NCCL_BANNER = re.compile(rb"NCCL version (\d+\.\d+\.\d+)\+cuda")
_NCCL_CALL = re.compile(rb"\0ncclCommInit")
_CUDNN_CALL = re.compile(rb"\0cudnnCreate\0")
_CUDNN_INSIDE = re.compile(rb"CUDNN_STATUS_ALLOC_FAILED\0")
_PYTHON_MODULE = re.compile(rb"\0PyInit_")
_IMPORT_ARRAY = re.compile(rb"module compiled against ABI version")
_NUMPY_2 = re.compile(rb"numpy\._core")  # Rust modules add the rest of the name at run time
# How mangled names spell std::string in each of libstdc++'s two ABIs.
_NEW_ABI_STRINGS = (b"St7__cxx1112basic_string",)
_OLD_ABI_STRINGS = (b"_ZNSs", b"_ZNKSs", b"RKSs")


@dataclass(frozen=True)
class Traits:
    """How one library was built."""

    kernels: DeviceCode | None = None  # its own, without those of NVIDIA's static libraries
    recorded: DeviceCode | None = None  # from the -gencode flags that PyTorch keeps for torch.__config__
    toolkit: str | None = None
    nccl: bool = False
    nccl_version: str | None = None  # of a copy that is linked in
    cudnn: bool = False
    new_abi: int = 0  # how many symbols name each of the two std::string types
    old_abi: int = 0
    for_numpy_1: bool = False


def read_traits(file: IO[bytes], binary: Binary) -> Traits:
    symbols = binary.sections.get(".dynstr", range(0))
    # Only a library with device code has its strings searched for signs of CUDA.
    strings = binary.sections.get(".rodata", range(0)) if binary.device_code else range(0)
    kernels = _own_kernels(binary)
    nccl_version = _static_nccl_version(file, strings)
    return Traits(
        kernels=kernels,
        recorded=_recorded_code(file, strings),
        toolkit=toolkit_of(file, kernels) if kernels else None,
        nccl=nccl_version is not None or _contains(file, symbols, _NCCL_CALL),
        nccl_version=nccl_version,
        cudnn=_contains(file, symbols, _CUDNN_CALL) or _contains(file, strings, _CUDNN_INSIDE),
        new_abi=_count(file, symbols, _NEW_ABI_STRINGS),
        old_abi=_count(file, symbols, _OLD_ABI_STRINGS),
        for_numpy_1=_contains(file, symbols, _PYTHON_MODULE) and _is_for_numpy_1(file, binary),
    )


def _own_kernels(binary: Binary) -> DeviceCode | None:
    """Return the first device code. A linker lays out a project's own objects before those of static libraries."""
    for code in binary.device_code:
        if code.sms or code.ptx:
            return code
    return None


def _recorded_code(file: IO[bytes], strings: range) -> DeviceCode | None:
    """Return the device code that the -gencode flags among the library's strings ask for."""
    flags = _search(file, strings, _GENCODE)
    if flags is None:
        return None
    sms, ptx = generated_code(flags[0].decode().replace(";", " "))
    if not sms and not ptx:
        return None
    return DeviceCode(frozenset(sms), frozenset(ptx))


def _static_nccl_version(file: IO[bytes], strings: range) -> str | None:
    banner = _search(file, strings, _NCCL_BANNER)
    return banner[1].decode() if banner else None


def _is_for_numpy_1(file: IO[bytes], binary: Binary) -> bool:
    """Tell whether a module was compiled against NumPy 1.

    NumPy's import_array is compiled into each module that uses it, and from NumPy 2 it asks for numpy._core.
    """
    strings = binary.sections.get(".rodata", range(0))
    return _contains(file, strings, _IMPORT_ARRAY) and not _contains(file, strings, _NUMPY_2)


def _chunks(file: IO[bytes], section: range, overlap: int) -> Iterator[bytes]:
    for start in section[::_CHUNK]:
        file.seek(start)
        yield file.read(min(_CHUNK + overlap, section.stop - start))


def _search(file: IO[bytes], section: range, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
    for chunk in _chunks(file, section, _OVERLAP):
        match = pattern.search(chunk)
        if match:
            return match
    return None


def _contains(file: IO[bytes], section: range, pattern: re.Pattern[bytes]) -> bool:
    return _search(file, section, pattern) is not None


def _count(file: IO[bytes], section: range, words: tuple[bytes, ...]) -> int:
    total = 0
    for chunk in _chunks(file, section, overlap=0):
        for word in words:
            total += chunk.count(word)
    return total
