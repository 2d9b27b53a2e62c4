"""Reads a target from what nvidia-smi printed: its table, `-L`, `-q`, or a query as CSV."""

import csv
import re
from pathlib import Path

from mlkiln.base.errors import BadInput
from mlkiln.catalog.cards import sms_of_card, sms_of_cut_name
from mlkiln.catalog.model import Catalog
from mlkiln.catalog.sm import parse_sm
from mlkiln.machine.model import Gpu

# The heading of the table, the heading of `-q`, or a line of `-L`; but not inside a comment.
_SIGNS_OF_NVIDIA_SMI = re.compile(r"(?m)^[^#\n]*(NVIDIA-SMI \d|NVSMI LOG|GPU \d+: .*\(UUID: )")
_BUS_ID = r"\| *[0-9A-Fa-f]+:[0-9A-Fa-f]{2}:"
# A line may start with the `>` of a quoted mail.
_NAME_IN_TABLE = r"^[ >]*\| +\d+ +(\S.*?) +(?:On|Off|N/A|WDDM|TCC) *" + _BUS_ID  # |  0  Tesla K80  Off | 0000:04:00.0
_NAME_IN_LIST = r"^[ >]*GPU \d+: (.*?) \(UUID: "  # of `-L`
_NAME_IN_LOG = r"^ *Product Name +: (.*\S)"  # of `-q`


def is_from_nvidia_smi(text: str) -> bool:
    if re.search(r"(?m)^gpus *:", text):  # a profile
        return False
    return bool(_SIGNS_OF_NVIDIA_SMI.search(text) or _csv_table(text))


def pasted_driver(text: str) -> str | None:
    stated = re.search(r"(?:Driver|KMD) Version *: *(\d{3}[\d.]*)", text)
    if stated:
        return stated[1]
    records = _csv_records(text)
    return records[0].get("driver_version") if records else None


def pasted_gpus(text: str, path: Path, catalog: Catalog) -> tuple[Gpu, ...]:
    """Return one GPU for each name in the text."""
    cards = _read_cards(text, path)
    if not cards:
        raise BadInput(f"{path} is from nvidia-smi, and lists no GPU.", "Paste all of it, or name the GPU with --arch.")
    gpus = []
    for name, compute_capability in cards.items():
        sm = parse_sm(compute_capability) or _sm_of_name(name, path, catalog)
        gpus.append(Gpu(name=name, sm=sm))
    return tuple(gpus)


def _read_cards(text: str, path: Path) -> dict[str, str]:
    """Return the cards' names, each with its compute capability, which is empty unless a query states it.

    The table cuts long names short, so every other form wins over it.
    """
    if _is_ragged(_csv_table(text)):
        raise _unreadable_line(path)
    records = _csv_records(text)
    if records:
        return {record["name"]: record.get("compute_cap", "") for record in records}

    names = _find_names(_NAME_IN_LIST, text) + _find_names(_NAME_IN_LOG, text)
    if not names:
        names = _find_names(_NAME_IN_TABLE, text)
        if len(names) != len(re.findall(_BUS_ID, text)):  # each card has a bus id, so a card was missed
            raise _unreadable_line(path)
    return dict.fromkeys(names, "")


def _find_names(pattern: str, text: str) -> list[str]:
    return re.findall(pattern, text.replace("\xa0", " "), re.MULTILINE)  # web pages have no-break spaces


def _unreadable_line(path: Path) -> BadInput:
    return BadInput(f"{path} has a GPU's line that cannot be read.", "Save the output of `nvidia-smi -L` instead.")


def _sm_of_name(name: str, path: Path, catalog: Catalog) -> str:
    if name.endswith(("...", "\u2026")):
        sms = sms_of_cut_name(name, catalog)
        problem = "is cut short, and does not settle which GPU it is"
        advice = "Add the output of `nvidia-smi -L` to the file."
    else:
        sms = sms_of_card(name, catalog)
        problem = "does not settle which GPU it is"
        advice = ""
    if len(sms) != 1:
        raise BadInput(f"{path}: the name {name!r} {problem}.", advice, "--arch names the GPU instead.")
    return sms[0]


def _csv_table(text: str) -> list[list[str]]:
    """Return the header and the rows after it, or nothing if no line is a header."""
    table: list[list[str]] = []
    for line in text.replace("\0", "").splitlines():
        if not line.strip() or line.startswith("#"):
            continue
        fields = _csv_fields(line)
        if table:
            table.append(fields)
            continue
        header = [field.lower().removeprefix("gpu_") for field in fields]
        if "name" in header and ":" not in line:
            table.append(header)
    return table


def _csv_fields(line: str) -> list[str]:
    reader = csv.reader([line[:4096]], skipinitialspace=True)  # cut, because csv refuses a very long field
    return [field.strip() for field in next(reader)]


def _is_ragged(table: list[list[str]]) -> bool:
    """Tell whether a row does not fit the header. A line of one field, such as the shell's prompt, is no row."""
    return any(len(row) not in (1, len(table[0])) for row in table)


def _csv_records(text: str) -> list[dict[str, str]]:
    """Return the rows that fit the header, each by the names of the columns."""
    table = _csv_table(text)
    if not table:
        return []
    header, *rows = table
    return [dict(zip(header, row, strict=True)) for row in rows if len(row) == len(header)]
