"""What nvidia-smi printed, as a target: its table, `-L`, `-q`, or a query as CSV."""

import csv
import re
from pathlib import Path

from mlkiln.base.errors import BadInput
from mlkiln.catalog.cards import sms_of_card, sms_of_cut_name
from mlkiln.catalog.model import Catalog
from mlkiln.catalog.sm import parse_sm
from mlkiln.machine.model import Gpu

_SIGNS = re.compile(r"(?m)^[^#\n]*(NVIDIA-SMI \d|NVSMI LOG|GPU \d+: .*\(UUID: )")
_BUS_ID = r"\| *[0-9A-Fa-f]+:[0-9A-Fa-f]{2}:"
_NAMES = (
    r"^[ >]*\| +\d+ +(\S.*?) +(?:On|Off|N/A|WDDM|TCC) *" + _BUS_ID,
    r"^[ >]*GPU \d+: (.*?) \(UUID: ",
    r"^ *Product Name +: (.*\S)",
)


def is_from_nvidia_smi(text: str) -> bool:
    return bool(_SIGNS.search(text) or _csv(text)) and not re.search(r"(?m)^gpus *:", text)


def pasted_driver(text: str) -> str | None:
    stated = re.search(r"(?:Driver|KMD) Version *: *(\d{3}[\d.]*)", text)
    return stated[1] if stated else next((row.get("driver_version") for row in _csv_rows(text)), None)


def pasted_gpus(text: str, path: Path, catalog: Catalog) -> tuple[Gpu, ...]:
    """A list's names are whole, so they win over the table's."""
    table, *lists = (re.findall(pattern, text.replace("\xa0", " "), re.MULTILINE) for pattern in _NAMES)
    queried = {row["name"]: row.get("compute_cap", "") for row in _csv_rows(text)}
    cards = queried or dict.fromkeys([name for names in lists for name in names] or table, "")
    is_ragged = any(len(row) not in (1, len(_csv(text)[0])) for row in _csv(text))
    if is_ragged or (not (queried or any(lists)) and len(table) != len(re.findall(_BUS_ID, text))):
        raise BadInput(f"{path} has a GPU's line that cannot be read.", "Save the output of `nvidia-smi -L` instead.")
    if not cards:
        raise BadInput(f"{path} is from nvidia-smi, and lists no GPU.", "Paste all of it, or name the GPU with --arch.")
    gpus = []
    for name, stated in cards.items():
        is_cut = name.endswith(("...", "\u2026"))
        sm = parse_sm(stated)
        sms = (sm,) if sm else sms_of_cut_name(name, catalog) if is_cut else sms_of_card(name, catalog)
        if len(sms) != 1:
            raise BadInput(
                f"{path}: the name {name!r} {'is cut short, and ' if is_cut else ''}does not settle which GPU it is.",
                "Add the output of `nvidia-smi -L` to the file." if is_cut else "",
                "--arch names the GPU instead.",
            )
        gpus.append(Gpu(name=name, sm=sms[0]))
    return tuple(gpus)


def _csv(text: str) -> list[list[str]]:
    """From the header on. Nothing if no line is one."""
    lines = [line for line in text.replace("\0", "").splitlines() if line.strip() and not line.startswith("#")]
    rows = [[field.strip() for field in next(csv.reader([line[:4096]], skipinitialspace=True))] for line in lines]
    for index, row in enumerate(rows):
        if "name" in (header := [field.lower().removeprefix("gpu_") for field in row]) and ":" not in lines[index]:
            return [header, *rows[index + 1 :]]
    return []


def _csv_rows(text: str) -> list[dict[str, str]]:
    header, *rows = _csv(text) or [[]]
    return [dict(zip(header, row, strict=True)) for row in rows if len(row) == len(header)]
