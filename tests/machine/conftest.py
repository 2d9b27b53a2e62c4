"""Stand-ins for what a machine without a GPU lacks: the driver's libraries, nvidia-smi, and /proc and /sys."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from mlkiln.base.files import write_text

# Prints the asked fields of the rows in `cards`, and refuses a field that they lack, as nvidia-smi does.
NVIDIA_SMI = r"""#!/bin/sh
echo "$*" >> "$0.calls"
[ "$1" = -L ] && exec cat "$0.list"
exec awk -F '|' -v asked="${1#--query-gpu=}" '
    NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; count = split(asked, fields, ","); next }
    { line = ""
      for (i = 1; i <= count; i++) {
          if (!(fields[i] in column)) { print "Field \"" fields[i] "\" is not a valid field to query."; exit 2 }
          line = line (i > 1 ? ", " : "") $column[fields[i]] }
      print line }' "$0.cards"
"""


class Machine:
    def __init__(self, folder):
        self.root, self.bin = folder / "root", folder / "bin"

    def write(self, files):
        for name, text in files.items():
            write_text(self.root / name, f"{text}\n")

    def program(self, name, script):
        write_text(self.bin / name, f"#!/bin/sh\n{script}\n", executable=True)

    def nvidia_smi(self, driver, *cards, listing=""):
        """Each card is (name, PCI id, SM); without an SM, nvidia-smi is one that has no compute_cap."""
        rows = ["driver_version|uuid|pci.bus_id|pci.device_id|name" + ("|compute_cap" if cards[0][2] else "")]
        for index, (name, pci_id, sm) in enumerate(cards):
            device = f"0x{pci_id:04X}10DE" if pci_id else "[N/A]"
            rows.append(f"{driver}|GPU-{index}0ab|00000000:3{index}:00.0|{device}|{name}|{sm}")
        write_text(self.bin / "nvidia-smi", NVIDIA_SMI, executable=True)
        write_text(self.bin / "nvidia-smi.cards", "\n".join(rows) + "\n")
        write_text(self.bin / "nvidia-smi.list", listing)

    def pci_device(self, address, device, kind="0x030200", vendor="0x10de"):
        files = {"vendor": vendor, "device": f"0x{device:04x}", "class": kind}
        self.write({f"sys/bus/pci/devices/{address}/{name}": text for name, text in files.items()})


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """One whose own driver, if it has one, is out of sight."""
    machine = Machine(tmp_path)
    machine.program("nvidia-smi", "exit 127")
    write_text(tmp_path / "unloadable/libnvidia-ml.so.1", "")
    write_text(tmp_path / "unloadable/libcuda.so.1", "")
    _put_first(monkeypatch, "PATH", machine.bin)
    _put_first(monkeypatch, "LD_LIBRARY_PATH", tmp_path / "unloadable")
    for name in [name for name in os.environ if name.startswith(("CUDA", "SLURM_", "EBROOT"))]:
        monkeypatch.delenv(name)
    return machine


@pytest.fixture(scope="session")
def _driver_libraries(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("the stand-in driver needs a C compiler")
    folder = tmp_path_factory.mktemp("driver")
    source = Path(__file__).with_name("stand_in_driver.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", folder / "libnvidia-ml.so.1"], check=True)
    shutil.copy(folder / "libnvidia-ml.so.1", folder / "libcuda.so.1")
    return folder


@pytest.fixture
def driver(machine, _driver_libraries, monkeypatch):
    """Installs the stand-in libraries. Call it with the name of a fault."""
    _put_first(monkeypatch, "LD_LIBRARY_PATH", _driver_libraries)
    return lambda fault: monkeypatch.setenv("STAND_IN", fault)


def _put_first(monkeypatch, variable, folder):
    monkeypatch.setenv(variable, str(folder), prepend=os.pathsep)
