"""Target profiles: the files of `detect --save` and `--target`."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from mlkiln.base.documents import Document, Location, read_document, read_text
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
    """One GPU of a profile. A name or an SM is enough; the SM wins."""

    name: str | None = Field(default=None, description="As nvidia-smi prints it.")
    sm: str | None = Field(default=None, description="The compute capability, such as 6.0 or sm_60.")


def _as_entry(value: Any) -> Any:
    """Take a GPU that is written as plain text for `{sm: TEXT}`."""
    if isinstance(value, str):
        return {"sm": value}
    return value


class Profile(Model):
    """Where a build must run. A key that is missing or empty is unknown."""

    format: int = Field(default=1, description="The version of this file's format.")
    gpus: tuple[Annotated[ProfileGpu, BeforeValidator(_as_entry)], ...] = Field(
        default=(), description="The GPUs. Each is a card or an SM, such as P100 or 6.0, or has a `name` and an `sm`."
    )
    ptx: tuple[str, ...] = Field(default=(), description="The SMs for which PTX is also wanted.")
    driver: str | None = Field(default=None, description="The NVIDIA driver, such as 440.33.01.")
    glibc: str | None = Field(default=None, description="The version of the C library, such as 2.17.")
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
    """Read a profile, or what nvidia-smi printed. Every GPU of the result has its SM.

    The `overridden` keys are left unknown, so that a flag can mend a profile.
    """
    content = read_text(path)
    if is_from_nvidia_smi(content):
        return _pasted_target(content, path, overridden)
    document = read_document(path, content)
    profile = _validated(document)
    facts: dict[str, Any] = {}
    if "gpus" not in overridden:
        facts.update(_gpus_and_ptx(profile, document, load_catalog()))
    for name in FACTS:
        text = getattr(profile, name)
        if text and name not in overridden:
            with document.pointing_at((name,)):
                facts[name] = read_fact(name, text)
    return Target(**facts)


def _pasted_target(content: str, path: Path, overridden: Collection[str]) -> Target:
    gpus: tuple[Gpu, ...] = ()
    if "gpus" not in overridden:
        gpus = pasted_gpus(content, path, load_catalog())
    driver = pasted_driver(content)
    if driver:
        driver = read_fact("driver", driver)
    return Target(gpus=gpus, driver=driver)


def _validated(document: Document) -> Profile:
    for key in ("gpus", "ptx"):
        _make_list(document, key)
    refuse_unknown_keys(document, Profile)
    values = document.data
    if values is None:
        values = {}
    elif isinstance(values, dict):
        values = {key: value for key, value in values.items() if not _is_unknown(value)}
    return validate(document, Profile, values)


def _make_list(document: Document, key: str) -> None:
    """Put a single value into a list, since a list of one may be written without its brackets."""
    if not isinstance(document.data, dict):
        return
    value = document.data.get(key)
    if not isinstance(value, str | dict) or _is_unknown(value):
        return
    document.data[key] = [value]
    # What was inside the value is now inside the list's first item, and errors must still find its line.
    for positions in (document.keys, document.values):
        for location in list(positions):
            if len(location) > 1 and location[0] == key:
                positions[key, 0, *location[1:]] = positions.pop(location)


def _is_unknown(value: Any) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in _UNKNOWN)


def _gpus_and_ptx(profile: Profile, document: Document, catalog: Catalog) -> dict[str, Any]:
    """Return those two fields of the target."""
    gpus: list[Gpu] = []
    ptx: list[str] = []
    for index, entry in enumerate(profile.gpus):
        found, name = _read_gpu(entry, ("gpus", index), document, catalog)
        for sm in found.sms:
            gpus.append(Gpu(name=name, sm=sm))
        ptx += found.ptx
    for index, text in enumerate(profile.ptx):
        with document.pointing_at(("ptx", index)):
            ptx += parse_architectures(text, catalog).sms
        if not set(ptx) <= {gpu.sm for gpu in gpus}:
            raise document.error(("ptx", index), f"no GPU of this profile is {text}", "Add it to `gpus`.")
    return {"gpus": tuple(gpus), "ptx": in_order(ptx)}


def _read_gpu(entry: ProfileGpu, location: Location, document: Document, catalog: Catalog) -> tuple[Architectures, str]:
    """Return the architectures that an entry of `gpus` stands for, and its card's name if it has one."""
    if entry.sm and not _is_unknown(entry.sm):
        with document.pointing_at((*location, "sm")):
            found = parse_architectures(entry.sm, catalog)
        if not entry.name and sms_of_card(entry.sm, catalog) == found.sms:  # as in `gpus: [P100]`
            return found, entry.sm
        return found, entry.name or ""
    if not entry.name:
        raise document.error(location, "a GPU needs a `name` or an `sm`", "Write it as {name: Tesla K80}.")
    with document.pointing_at((*location, "name")):
        return _architectures_of_name(entry.name, catalog), entry.name


def _architectures_of_name(name: str, catalog: Catalog) -> Architectures:
    """Read a `name`. A card's name may have any suffix here, which a list of architectures cannot allow."""
    if sms_of_card(normalise(name), catalog):
        return Architectures((sm_of_card(name, catalog),), ())
    return parse_architectures(name, catalog)


def profile_text(target: Target, comments: dict[str, str]) -> str:
    """Write a target as a profile, with a comment behind each key that has one in `comments`.

    Values are written as JSON, which YAML reads, so that no editor takes 3.10 for a number.
    """
    lines = ["# A target profile for mlkiln: give it as --target.", f"format: {target.format}"]
    lines.append(_line("gpus", "" if target.gpus else "[]", comments))
    for gpu in target.gpus:
        lines.append(f"  - {{name: {json.dumps(gpu.name)}, sm: {json.dumps(gpu.sm)}}}")
    for key in ("ptx", *FACTS):
        value = getattr(target, key)
        if value:
            lines.append(_line(key, json.dumps(value), comments))
    return "\n".join(lines) + "\n"


def _line(key: str, value: str, comments: dict[str, str]) -> str:
    line = f"{key}: {value}".rstrip()
    if not comments.get(key):
        return line
    comment = " ".join(comments[key].split())  # on one line
    return f"{line:<24}  # {comment}"
