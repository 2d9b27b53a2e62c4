"""The ways to ask about GPUs without root. Whatever enters the driver runs in a process with a time limit."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlkiln.base import process
from mlkiln.catalog.sm import parse_sm
from mlkiln.machine.model import Card, Reading, pci_address
from mlkiln.machine.system import read_line

# Many GPUs without persistence mode take long to wake: https://github.com/NVIDIA/nvidia-docker/issues/628
SECONDS = 60.0

_DRIVER_VERSION = r"[0-9]{3,4}(?:\.[0-9]+){1,2}"
# One unknown field fails a whole query, and nvidia-smi up to 470 has no compute_cap. A name may hold a comma.
_SMI_QUERIES = (
    ("driver_version", "uuid", "pci.bus_id", "pci.device_id", "compute_cap", "name"),
    ("driver_version", "uuid", "pci.bus_id", "pci.device_id", "name"),
    ("driver_version", "name"),
)
_SMI_INVALID_ARGUMENT = 2  # an exit status
_NVIDIA_VENDOR_ID = "0x10de"
_DISPLAY_CLASS = "0x03"


def ask_nvml() -> Reading:
    answer = _ask_library("nvml")
    cards = []
    for fields in answer.pop("cards", ()):
        fields["instances"] = tuple(fields["instances"])
        cards.append(Card(**fields))
    return Reading("NVML", tuple(cards), **answer)


def ask_cuda_for_addresses() -> list[str]:
    return [pci_address(address) for address in _ask_library("cuda").get("addresses", ())]


def _ask_library(name: str) -> dict[str, Any]:
    """Run driver_query.py for `nvml` or `cuda`, and return what it printed."""
    program = Path(__file__).with_name("driver_query.py")
    answer = process.capture([sys.executable, "-P", program, name], timeout=SECONDS)
    if answer.status == process.TIMED_OUT:
        return {"problem": f"no answer in {SECONDS:g} s", "hung": True}
    try:
        return dict(json.loads(answer.stdout.splitlines()[-1]))  # a stub library prints a banner first
    except (ValueError, IndexError):
        return {"problem": f"the query ended with status {answer.status}"}


def ask_nvidia_smi() -> Reading:
    for fields in _SMI_QUERIES:
        answer = _nvidia_smi(f"--query-gpu={','.join(fields)}", "--format=csv,noheader")
        if answer.status != _SMI_INVALID_ARGUMENT and "not a valid field" not in answer.output:
            break
    if answer.status == process.NOT_RUNNABLE:
        return Reading("nvidia-smi")
    if answer.status == process.TIMED_OUT:
        return Reading("nvidia-smi", problem=f"no answer in {SECONDS:g} s", hung=True)
    return _read_smi_query(answer, fields)


def _read_smi_query(answer: process.Finished, fields: tuple[str, ...]) -> Reading:
    rows = []
    complaints = []
    for line in answer.output.splitlines():
        values = [value.strip() for value in line.split(",", len(fields) - 1)]
        if len(values) == len(fields) and re.fullmatch(_DRIVER_VERSION, values[0]):
            rows.append(dict(zip(fields, values, strict=True)))
        elif line.strip():
            complaints.append(line.strip())

    problem = ""
    if answer.status or not rows:
        problem = complaints[0] if complaints else f"exit status {answer.status}"
    return Reading(
        "nvidia-smi",
        cards=tuple(_smi_card(row) for row in rows),
        driver=rows[0]["driver_version"] if rows else None,
        problem=problem,
        version_mismatch="version mismatch" in problem,  # nvidia-smi's own words
        omits_mig_instances=True,
    )


def _nvidia_smi(*arguments: str) -> process.Finished:
    return process.capture(["nvidia-smi", *arguments], timeout=SECONDS)


def _smi_card(row: dict[str, str]) -> Card:
    # A field that nvidia-smi cannot fill reads `[N/A]` or the like.
    row = {field: value for field, value in row.items() if not value.startswith("[")}
    pci_id = re.fullmatch(r"0x([0-9a-f]{4})10de", row.get("pci.device_id", "").lower())  # the device, then the vendor
    return Card(
        name=row.get("name", ""),
        sm=parse_sm(row.get("compute_cap", "")),
        uuid=row.get("uuid", ""),
        address=pci_address(row.get("pci.bus_id", "")),
        pci_id=int(pci_id[1], 16) if pci_id else None,
    )


def with_mig_instances(cards: tuple[Card, ...]) -> tuple[Card, ...]:
    """Add the MIG instances from `nvidia-smi -L`, which lists each card's instances under it."""
    instances: dict[str, list[str]] = {}
    of_this_card: list[str] = []
    for uuid in re.findall(r"\(UUID: ([^)\s]+)\)", _nvidia_smi("-L").stdout):
        if uuid.startswith("MIG-"):
            of_this_card.append(uuid)
        else:
            of_this_card = instances.setdefault(uuid, [])
    return tuple(replace(card, instances=tuple(instances.get(card.uuid, ()))) for card in cards)


def read_kernel_module(root: Path) -> Reading:
    """Read the version of the module that is loaded, whatever libraries have been installed since."""
    for name in ("proc/driver/nvidia/version", "sys/module/nvidia/version"):
        version = re.search(rf"\b{_DRIVER_VERSION}", read_line(root / name))
        if version:
            return Reading(f"/{name}", driver=version[0])
    return Reading("/proc/driver/nvidia/version")


def read_proc_cards(root: Path) -> Reading:
    source = "/proc/driver/nvidia/gpus"
    cards = []
    for path in sorted(root.glob("proc/driver/nvidia/gpus/*/information")):
        answer = process.capture(["/bin/cat", path], timeout=SECONDS)  # the driver itself writes this file
        if answer.status == process.TIMED_OUT:
            return Reading(source, problem=f"no answer in {SECONDS:g} s", hung=True)
        # The lines are `Key: value`. A value that the driver does not know is written with question marks.
        facts = dict(re.findall(r"^([^:\n]+):[ \t]*([^?\n]*?)[ \t]*$", answer.stdout, re.MULTILINE))
        name = facts.get("Model", "")
        if name == "Unknown":
            name = ""
        cards.append(Card(name=name, uuid=facts.get("GPU UUID", ""), address=pci_address(path.parent.name)))
    return Reading(source, tuple(cards))


def read_pci_bus(root: Path) -> Reading:
    cards = []
    for device in sorted(root.glob("sys/bus/pci/devices/*")):
        is_nvidia = read_line(device / "vendor") == _NVIDIA_VENDOR_ID
        if is_nvidia and read_line(device / "class").startswith(_DISPLAY_CLASS):
            pci_id = int(read_line(device / "device") or "0", 16)
            cards.append(Card(address=pci_address(device.name), pci_id=pci_id))
    return Reading("/sys/bus/pci", tuple(cards))
