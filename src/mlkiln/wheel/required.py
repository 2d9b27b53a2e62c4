"""The wheels of required recipes, as they lie installed beside the one that is being made."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

from packaging.utils import parse_wheel_filename

from mlkiln.artifact import Artifact
from mlkiln.binary.elf import is_elf


def installed_libraries(site_packages: Path, wheels: Sequence[Artifact]) -> Iterator[str]:
    """By path under `site_packages`."""
    for wheel in wheels:
        record = site_packages / f"{'-'.join(wheel.file.split('-')[:2])}.dist-info/RECORD"
        for name, *_ in csv.reader(record.read_text(encoding="utf-8").splitlines()):
            if ".so" in name and not name.startswith("..") and is_elf(site_packages / name):
                yield name


def exact_requirement(wheel: Artifact) -> str:
    """With its local version, which no index has: so pip can never bring another build in its place."""
    name, version, *_ = parse_wheel_filename(wheel.file)
    return f"{name}=={version}"
