"""What a library's strings and kernels say about how it was built."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from mlkiln.binary.elf import Binary
from mlkiln.binary.fatbin import DeviceCode, toolkit_of
from mlkiln.catalog.sm import generated_code

_CHUNK, _OVERLAP = 8 << 20, 4096
_GENCODE = re.compile(rb"-gencode[; =]arch=compute_\d+[af]?,code=[ -~]+\0")
_NCCL_BANNER = re.compile(rb"NCCL version (\d+\.\d+\.\d+)\+cuda")
_NCCL_CALL = re.compile(rb"\0ncclCommInit")
_CUDNN_CALL = re.compile(rb"\0cudnnCreate\0")
_CUDNN_INSIDE = re.compile(rb"CUDNN_STATUS_ALLOC_FAILED\0")
_MODULE = re.compile(rb"\0PyInit_")
_IMPORT_ARRAY = re.compile(rb"module compiled against ABI version")
_NUMPY_2 = re.compile(rb"numpy\._core")  # Rust modules add the rest of the name at run time


@dataclass(frozen=True)
class Traits:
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
    strings = binary.sections.get(".rodata", range(0)) if binary.device_code else range(0)
    # A linker lays out a project's own objects before what it takes from static libraries.
    kernels = next((code for code in binary.device_code if code.sms or code.ptx), None)
    flags, banner = _search(file, strings, _GENCODE), _search(file, strings, _NCCL_BANNER)
    return Traits(
        kernels=kernels,
        recorded=_from_flags(flags[0].decode()) if flags else None,
        toolkit=toolkit_of(file, kernels) if kernels else None,
        nccl=bool(banner or _search(file, symbols, _NCCL_CALL)),
        nccl_version=banner[1].decode() if banner else None,
        cudnn=bool(_search(file, symbols, _CUDNN_CALL) or _search(file, strings, _CUDNN_INSIDE)),
        new_abi=_count(file, symbols, b"St7__cxx1112basic_string"),
        old_abi=_count(file, symbols, b"_ZNSs", b"_ZNKSs", b"RKSs"),
        for_numpy_1=bool(_search(file, symbols, _MODULE)) and _is_for_numpy_1(file, binary),
    )


def _is_for_numpy_1(file: IO[bytes], binary: Binary) -> bool:
    """NumPy's import_array is compiled into each module that uses it, and from NumPy 2 it asks for numpy._core."""
    strings = binary.sections.get(".rodata", range(0))
    return bool(_search(file, strings, _IMPORT_ARRAY)) and not _search(file, strings, _NUMPY_2)


def _from_flags(flags: str) -> DeviceCode | None:
    sms, ptx = generated_code(flags.replace(";", " "))
    return DeviceCode(frozenset(sms), frozenset(ptx)) if sms or ptx else None


def _chunks(file: IO[bytes], section: range, overlap: int) -> Iterator[bytes]:
    for start in section[::_CHUNK]:
        file.seek(start)
        yield file.read(min(_CHUNK + overlap, section.stop - start))


def _search(file: IO[bytes], section: range, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
    return next(filter(None, map(pattern.search, _chunks(file, section, _OVERLAP))), None)


def _count(file: IO[bytes], section: range, *words: bytes) -> int:
    return sum(chunk.count(word) for chunk in _chunks(file, section, 0) for word in words)
