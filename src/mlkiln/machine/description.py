"""All that `detect` tells of a machine, with the source of each fact."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from platform import machine
from typing import Any

from mlkiln.base.errors import BadInput
from mlkiln.base.files import write_named
from mlkiln.catalog.model import Catalog
from mlkiln.machine.cpu import host_cpu
from mlkiln.machine.gpus import Survey, survey_gpus
from mlkiln.machine.limits import GB, core_limit, process_memory_limit
from mlkiln.machine.model import Gpu, LocalToolkit, Target
from mlkiln.machine.profile import profile_text
from mlkiln.machine.system import glibc_version, system_glibcxx
from mlkiln.machine.toolkits import find_toolkits

_NO_GPU = (
    "No GPU is visible. To build for another machine, run `mlkiln detect --save gpu-node.yaml` there and give "
    "--target gpu-node.yaml here, or name its card, as in --arch P100."
)


@dataclass(frozen=True)
class Description:
    target: Target  # without Python: the one that runs mlkiln says nothing of the one that the wheel is for
    cores: int
    memory_gb: float
    toolkits: tuple[LocalToolkit, ...]
    sources: dict[str, str]  # by the name of the fact
    warnings: tuple[str, ...]


def describe_machine(catalog: Catalog) -> Description:
    survey, cores, memory = survey_gpus(catalog), core_limit(), process_memory_limit()
    glibcxx, library = system_glibcxx() or (None, None)
    gpus = tuple(Gpu(name=card.name, sm=card.sm) for card in survey.cards)
    target = Target(
        gpus=gpus, driver=survey.driver, glibc=glibc_version(), glibcxx=glibcxx, platform=machine(), cpu=host_cpu()
    )
    sources = {
        "gpus": _gpu_source(survey),
        "driver": survey.driver_source,
        "glibc": "the running C library",
        "glibcxx": str(library),
        "platform": "uname",
        "cpu": "/proc/cpuinfo",
    }
    known = {name: source for name, source in sources.items() if getattr(target, name)}
    unknown = [f"The SM of the {gpu.name} is unknown: give it with --arch." for gpu in gpus if not gpu.sm]
    return Description(
        target=target,
        cores=cores.value,
        memory_gb=round(memory.value / GB, 1),
        toolkits=find_toolkits(catalog),
        sources=known | {"cores": cores.source, "memory_gb": memory.source},
        warnings=(*survey.notes, *dict.fromkeys(unknown), *([] if gpus else [_NO_GPU])),
    )


def _gpu_source(survey: Survey) -> str:
    others = dict.fromkeys(card.sm_source for card in survey.cards if card.sm_source not in ("", survey.cards_source))
    instances = sum(len(card.instances) for card in survey.cards)
    sm_from = f"; the SM from {' or '.join(others)}" if others else ""
    return survey.cards_source + sm_from + (f"; MIG instances: {instances}" if instances else "")


def save_profile(description: Description, path: Path) -> None:
    text = profile_text(description.target, {name: f"from {source}" for name, source in description.sources.items()})
    try:
        write_named(path, text)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.", "Give --save a file that you can write.") from None


def description_json(description: Description) -> dict[str, Any]:
    """It can also be read as a profile."""
    toolkits = [
        {
            "version": toolkit.version,
            "release": toolkit.release,
            "home": str(toolkit.home),
            "parts": sorted(toolkit.parts),
            "source": toolkit.source,
            "problem": toolkit.problem or None,
        }
        for toolkit in description.toolkits
    ]
    return description.target.model_dump(mode="json", exclude={"ptx", "python"}) | {
        "cores": description.cores,
        "memory_gb": description.memory_gb,
        "toolkits": toolkits,
        "sources": description.sources,
        "warnings": list(description.warnings),
    }


def description_text(description: Description) -> str:
    target, source = description.target, description.sources.get
    cards = [f"{count} x {gpu.name}, SM {gpu.sm or 'unknown'}" for gpu, count in Counter(target.gpus).items()]
    rows = [
        *(("GPU", card, source("gpus")) for card in cards or ["none"]),
        ("Driver", target.driver or "none", source("driver")),
        ("glibc", target.glibc or "none", source("glibc")),
        ("libstdc++", f"GLIBCXX_{target.glibcxx}" if target.glibcxx else "none", source("glibcxx")),
        ("Platform", target.platform or "unknown", source("platform")),
        ("CPU", target.cpu or "unknown", source("cpu")),
        ("Cores", str(description.cores), source("cores")),
        ("Memory", f"{description.memory_gb:g} GB", source("memory_gb")),
    ]
    lines = [f"{label:<10} {value:<36} {f'({origin})' if origin else ''}".rstrip() for label, value, origin in rows]
    for toolkit in description.toolkits:
        lines.append(f"{'Toolkit':<10} {f'{toolkit.release} in {toolkit.home}':<36} ({toolkit.source})")
        parts = f"parts: {', '.join(sorted(toolkit.parts)) or 'none'}"
        lines.append(f"{'':<10} {f'not usable: {toolkit.problem}' if toolkit.problem else parts}")
    return "\n".join(lines)
