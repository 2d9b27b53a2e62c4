"""Asks the NVIDIA driver's libraries, and prints the answer as JSON.

A program of its own, because a call into a wedged driver never returns. It imports nothing of mlkiln, to start fast.
"""

import ctypes
import json
import sys
from collections.abc import Callable
from typing import Any


def nvml() -> dict[str, Any]:
    """Return the driver's version, the cards, and what went wrong. The keys are the fields of a `Reading`."""
    ctypes.CDLL("libnvidia-ml.so.1")  # pynvml is slow to import, and most builders have no driver
    import pynvml

    answer: dict[str, Any] = {"cards": []}
    try:
        pynvml.nvmlInit()
        answer["driver"] = pynvml.nvmlSystemGetDriverVersion()
        count = pynvml.nvmlDeviceGetCount()
    except pynvml.NVMLError as error:
        if error.value == pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH:
            return answer | {"problem": "Driver/library version mismatch", "version_mismatch": True}
        return answer | {"problem": str(error)}
    for index in range(count):
        try:
            answer["cards"].append(_card(index))
        except pynvml.NVMLError as error:
            if error.value == pynvml.NVML_ERROR_NO_PERMISSION:  # a card of someone else's job
                continue
            answer["problem"] = f"GPU {index}: {error}"
            answer["version_mismatch"] = error.value == pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH
    return answer


def _card(index: int) -> dict[str, Any]:
    """Describe one card. The keys are the fields of a `Card`."""
    import pynvml

    handle = pynvml.nvmlDeviceGetHandleByIndex(index)
    card: dict[str, Any] = {
        "name": _ask(pynvml.nvmlDeviceGetName, handle) or "",
        "sm": None,
        "uuid": _ask(pynvml.nvmlDeviceGetUUID, handle) or "",
        "address": "",
        "pci_id": None,
        "instances": [],
    }
    capability = _ask(pynvml.nvmlDeviceGetCudaComputeCapability, handle)
    if capability:
        card["sm"] = f"{capability[0]}.{capability[1]}"
    pci = _ask(pynvml.nvmlDeviceGetPciInfo, handle)
    if pci:
        card["address"] = f"{pci.domain:04x}:{pci.bus:02x}:{pci.device:02x}.0"
        card["pci_id"] = pci.pciDeviceId >> 16  # the lower half is the vendor's id
    slots = _ask(pynvml.nvmlDeviceGetMaxMigDeviceCount, handle) or 0
    for slot in range(slots):
        instance = _ask(pynvml.nvmlDeviceGetMigDeviceHandleByIndex, handle, slot)
        if instance:
            card["instances"].append(_ask(pynvml.nvmlDeviceGetUUID, instance) or "")
    return card


def _ask(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function of NVML, and return None if it fails. Old drivers lack some, and some cards refuse some."""
    import pynvml

    try:
        return function(*arguments)
    except pynvml.NVMLError:
        return None


def cuda() -> dict[str, Any]:
    """Return the PCI addresses of the cards that CUDA_VISIBLE_DEVICES leaves to a CUDA program."""
    library = ctypes.CDLL("libcuda.so.1")  # its functions return 0 for success
    count = ctypes.c_int()
    if library.cuInit(0) or library.cuDeviceGetCount(ctypes.byref(count)):
        return {}
    addresses = []
    for index in range(count.value):
        device = ctypes.c_int()
        address = ctypes.create_string_buffer(32)
        if library.cuDeviceGet(ctypes.byref(device), index) or library.cuDeviceGetPCIBusId(address, 32, device):
            return {}
        addresses.append(address.value.decode())
    return {"addresses": addresses}


if __name__ == "__main__":
    query = {"nvml": nvml, "cuda": cuda}[sys.argv[1]]
    try:
        print(json.dumps(query()))
    except OSError:  # no such library
        print("{}")
