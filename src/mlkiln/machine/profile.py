"""Target profiles: the files of `detect --save` and `--target`."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from mlkiln.base.documents import Document, read_document, read_text
from mlkiln.base.model import Model
from mlkiln.base.validation import refuse_unknown_keys, validate
from mlkiln.catalog.cards import sms_of_card
from mlkiln.catalog.model import Catalog, load_catalog
from mlkiln.catalog.sm import in_order
from mlkiln.catalog.spellings import Architectures, normalise, parse_architectures, sm_of_card
from mlkiln.machine.facts import FACTS, read_fact
from mlkiln.machine.model import Gpu, Target
from mlkiln.machine.pasted import is_from_nvidia_smi, pasted_driver, pasted_gpus

_UNKNOWN = ("", "unknown", "none", "n/a")
_FROM_DETECT = Field(default=None, description="Printed by `detect --json`; ignored.")


class ProfileGpu(Model):
    """A name or an SM is enough; the SM wins."""

    name: str | None = Field(default=None, description="As nvidia-smi prints it.")
    sm: str | None = Field(default=None, description="The compute capability, such as 6.0 or sm_60.")


def _as_entry(value: Any) -> Any:
    return {"sm": value} if isinstance(value, str) else value


class Profile(Model):
    """Where a build must run. A key that is missing or empty is unknown."""

    format: int = 1
    gpus: tuple[Annotated[ProfileGpu, BeforeValidator(_as_entry)], ...] = ()
    ptx: tuple[str, ...] = Field(default=(), description="The SMs for which PTX is also wanted.")
    driver: str | None = Field(default=None, description="The NVIDIA driver, such as 440.33.01.")
    glibc: str | None = Field(default=None, description="Such as 2.17.")
    glibcxx: str | None = Field(default=None, description="The newest GLIBCXX version of the system's libstdc++.")
    platform: str | None = Field(
        default=None, description="As `uname -m` prints it. Default: that of the CPU or cards."
    )
    cpu: str | None = Field(default=None, description="An archspec name, such as haswell.")
    python: str | None = Field(default=None, description="The wheel's Python, such as 3.11.")
    toolkits: Any = _FROM_DETECT
    cores: Any = _FROM_DETECT
    memory_gb: Any = _FROM_DETECT
    sources: Any = _FROM_DETECT
    warnings: Any = _FROM_DETECT


def read_profile(path: Path, overridden: Collection[str] = ()) -> Target:
    """Every GPU of the result has its SM. The `overridden` keys are left unknown, so that a flag can mend a profile."""
    content = read_text(path)
    if is_from_nvidia_smi(content):
        gpus = () if "gpus" in overridden else pasted_gpus(content, path, load_catalog())
        driver = pasted_driver(content)
        return Target(gpus=gpus, driver=driver and read_fact("driver", driver))
    document = read_document(path, content)
    for key in ("gpus", "ptx"):
        _make_list(document, key)
    refuse_unknown_keys(document, Profile)
    values = {} if document.data is None else document.data
    if isinstance(values, dict):
        values = {key: value for key, value in values.items() if not _is_unknown(value)}
    profile = validate(document, Profile, values)
    facts: dict[str, Any] = {} if "gpus" in overridden else _architectures(profile, document, load_catalog())
    for name in FACTS:
        if (text := getattr(profile, name)) and name not in overridden:
            with document.pointing_at((name,)):
                facts[name] = read_fact(name, text)
    return Target(**facts)


def _make_list(document: Document, key: str) -> None:
    """A list of one may be written without its brackets."""
    value = document.data.get(key) if isinstance(document.data, dict) else None
    if isinstance(value, str | dict) and not _is_unknown(value):
        document.data[key] = [value]
        for positions in (document.keys, document.values):
            for inner in [location for location in positions if location[:1] == (key,) and location[1:]]:
                positions[key, 0, *inner[1:]] = positions.pop(inner)


def _is_unknown(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in _UNKNOWN)


def _architectures(profile: Profile, document: Document, catalog: Catalog) -> dict[str, Any]:
    gpus: list[Gpu] = []
    ptx: list[str] = []
    for index, entry in enumerate(profile.gpus):
        text, key = (entry.name, "name") if _is_unknown(entry.sm) else (entry.sm, "sm")
        if not text:
            raise document.error(("gpus", index), "a GPU needs a `name` or an `sm`", "Write it as {name: Tesla K80}.")
        with document.pointing_at(("gpus", index, key)):
            found = _named(text, catalog) if key == "name" else parse_architectures(text, catalog)
        name = entry.name or (text if sms_of_card(text, catalog) == found.sms else "")
        gpus += [Gpu(name=name, sm=sm) for sm in found.sms]
        ptx += found.ptx
    for index, text in enumerate(profile.ptx):
        with document.pointing_at(("ptx", index)):
            ptx += parse_architectures(text, catalog).sms
        if not set(ptx) <= {gpu.sm for gpu in gpus}:
            raise document.error(("ptx", index), f"no GPU of this profile is {text}", "Add it to `gpus`.")
    return {"gpus": tuple(gpus), "ptx": in_order(ptx)}


def _named(name: str, catalog: Catalog) -> Architectures:
    """A card's name may have any suffix, which a list of architectures cannot allow."""
    if sms_of_card(normalise(name), catalog):
        return Architectures((sm_of_card(name, catalog),), ())
    return parse_architectures(name, catalog)


def profile_text(target: Target, comments: dict[str, str]) -> str:
    """Values are written as JSON, which YAML reads, so that no editor takes 3.10 for a number."""

    def line(key: str, value: str) -> str:
        text = f"{key}: {value}".rstrip()
        return f"{text:<24}  # {' '.join(comments[key].split())}" if comments.get(key) else text

    lines = ["# A target profile for mlkiln: give it as --target.", f"format: {target.format}"]
    lines.append(line("gpus", "" if target.gpus else "[]"))
    lines += [f"  - {{name: {json.dumps(gpu.name)}, sm: {json.dumps(gpu.sm)}}}" for gpu in target.gpus]
    lines += [line("ptx", json.dumps(target.ptx))] if target.ptx else []
    lines += [line(name, json.dumps(getattr(target, name))) for name in FACTS if getattr(target, name)]
    return "\n".join(lines) + "\n"
