"""What a plan and its checks need to know of this machine."""

import sys
from pathlib import Path

from mlkiln.catalog.model import Catalog
from mlkiln.machine.apt import debian_archives
from mlkiln.machine.gpus import survey_gpus
from mlkiln.machine.model import Builder, Gpu, LocalToolkit
from mlkiln.machine.system import glibc_version
from mlkiln.machine.toolkits import find_toolkits, named_toolkit


def detect_gpus(catalog: Catalog) -> tuple[tuple[Gpu, ...], str | None]:
    """Return the GPUs that a program could run on now, and the driver's version."""
    survey = survey_gpus(catalog)
    if not survey.usable:
        return (), survey.driver
    gpus = tuple(Gpu(name=card.name, sm=card.sm, uuid=card.uuid) for card in survey.cards)
    return gpus, survey.driver


def detect_builder(catalog: Catalog, cuda_home: Path | None = None, provider: str | None = None) -> Builder:
    """Describe the machine that compiles. Given a `provider`, it does not look for what only the others need."""
    toolkits: tuple[LocalToolkit, ...] = ()
    if cuda_home:
        toolkits = (named_toolkit(cuda_home, catalog),)
    elif provider in (None, "local"):
        toolkits = find_toolkits(catalog)
    may_use_apt = not cuda_home and provider in (None, "apt")
    return Builder(
        glibc=glibc_version(),
        python=f"{sys.version_info.major}.{sys.version_info.minor}",
        toolkits=tuple(toolkit for toolkit in toolkits if not toolkit.problem),
        has_debian_apt=may_use_apt and bool(debian_archives()),
    )
