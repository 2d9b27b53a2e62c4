"""All that `detect` tells of a machine, with the source of each fact."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from platform import machine
from typing import Any

from mlkiln.base.errors import BadInput
from mlkiln.base.files import write_named
from mlkiln.base.invocation import invocation
from mlkiln.catalog.model import Catalog
from mlkiln.machine.cpu import host_cpu
from mlkiln.machine.gpus import Survey, survey_gpus
from mlkiln.machine.limits import GB, core_limit, process_memory_limit
from mlkiln.machine.model import Gpu, LocalToolkit, Target
from mlkiln.machine.profile import profile_text
from mlkiln.machine.system import glibc_version, system_glibcxx
from mlkiln.machine.toolkits import find_toolkits


@dataclass(frozen=True)
class Description:
    target: Target  # without Python: the one that runs mlkiln says nothing of the one that the wheel is for
    cores: int
    memory_gb: float
    toolkits: tuple[LocalToolkit, ...]
    sources: dict[str, str]  # by the name of the fact
    warnings: tuple[str, ...]


def describe_machine(catalog: Catalog) -> Description:
    survey = survey_gpus(catalog)
    cores = core_limit()
    memory = process_memory_limit()
    glibcxx, libstdcxx_file = system_glibcxx() or (None, None)
    gpus = tuple(Gpu(name=card.name, sm=card.sm) for card in survey.cards)
    target = Target(
        gpus=gpus, driver=survey.driver, glibc=glibc_version(), glibcxx=glibcxx, platform=machine(), cpu=host_cpu()
    )
    possible_sources = {
        "gpus": _gpu_source(survey),
        "driver": survey.driver_source,
        "glibc": "the running C library",
        "glibcxx": str(libstdcxx_file),
        "platform": "uname",
        "cpu": "/proc/cpuinfo",
    }
    sources = {fact: source for fact, source in possible_sources.items() if getattr(target, fact)}
    sources["cores"] = cores.source
    sources["memory_gb"] = memory.source
    return Description(
        target=target,
        cores=cores.value,
        memory_gb=round(memory.value / GB, 1),
        toolkits=find_toolkits(catalog),
        sources=sources,
        warnings=_warnings(survey),
    )


def _warnings(survey: Survey) -> tuple[str, ...]:
    warnings = list(survey.notes)
    names_without_sm = [card.name for card in survey.cards if not card.sm]
    for name in dict.fromkeys(names_without_sm):
        warnings.append(f"The SM of the {name} is unknown: give it with --arch.")
    if not survey.cards:
        warnings.append(
            f"No GPU is visible. To build for another machine, run `{invocation('detect --save gpu-node.yaml')}` "
            "there and give --target gpu-node.yaml here, or name its card, as in --arch P100."
        )
    return tuple(warnings)


def _gpu_source(survey: Survey) -> str:
    """Say where the list of cards comes from, and where their SMs do if that differs."""
    sm_sources: list[str] = []
    instances = 0
    for card in survey.cards:
        if card.sm_source not in ("", survey.cards_source, *sm_sources):
            sm_sources.append(card.sm_source)
        instances += len(card.instances)
    source = survey.cards_source
    if sm_sources:
        source += f"; the SM from {' or '.join(sm_sources)}"
    if instances:
        source += f"; MIG instances: {instances}"
    return source


def save_profile(description: Description, path: Path) -> None:
    comments = {fact: f"from {source}" for fact, source in description.sources.items()}
    text = profile_text(description.target, comments)
    try:
        write_named(path, text)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.", "Give --save a file that you can write.") from None


def description_json(description: Description) -> dict[str, Any]:
    """Return what `detect --json` prints, which can also be read as a profile."""
    return description.target.model_dump(mode="json", exclude={"ptx", "python"}) | {
        "cores": description.cores,
        "memory_gb": description.memory_gb,
        "toolkits": [_toolkit_json(toolkit) for toolkit in description.toolkits],
        "sources": description.sources,
        "warnings": list(description.warnings),
    }


def _toolkit_json(toolkit: LocalToolkit) -> dict[str, Any]:
    return {
        "version": toolkit.version,
        "release": toolkit.release,
        "home": str(toolkit.home),
        "parts": sorted(toolkit.parts),
        "source": toolkit.source,
        "problem": toolkit.problem or None,
    }


def description_text(description: Description) -> str:
    """Return the table that `detect` prints."""
    target = description.target
    sources = description.sources
    lines = []
    for gpu, count in Counter(target.gpus).items():
        sm = gpu.sm or "unknown"
        lines.append(_row("GPU", f"{count} x {gpu.name}, SM {sm}", sources.get("gpus")))
    if not target.gpus:
        lines.append(_row("GPU", "none", sources.get("gpus")))
    libstdcxx = f"GLIBCXX_{target.glibcxx}" if target.glibcxx else "none"
    lines += [
        _row("Driver", target.driver or "none", sources.get("driver")),
        _row("glibc", target.glibc or "none", sources.get("glibc")),
        _row("libstdc++", libstdcxx, sources.get("glibcxx")),
        _row("Platform", target.platform or "unknown", sources.get("platform")),
        _row("CPU", target.cpu or "unknown", sources.get("cpu")),
        _row("Cores", str(description.cores), sources.get("cores")),
        _row("Memory", f"{description.memory_gb:g} GB", sources.get("memory_gb")),
    ]
    for toolkit in description.toolkits:
        lines.append(_row("Toolkit", f"{toolkit.release} in {toolkit.home}", toolkit.source))
        if toolkit.problem:
            lines.append(_row("", f"not usable: {toolkit.problem}"))
        else:
            parts = ", ".join(sorted(toolkit.parts)) or "none"
            lines.append(_row("", f"parts: {parts}"))
    return "\n".join(lines)


def _row(label: str, value: str, source: str | None = None) -> str:
    row = f"{label:<10} {value:<36}"
    if source:
        return f"{row} ({source})"
    return row.rstrip()
