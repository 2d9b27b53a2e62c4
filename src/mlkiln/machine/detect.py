"""What a plan and its checks need to know of this machine."""

import sys
from pathlib import Path

from mlkiln.catalog.model import Catalog
from mlkiln.machine.apt import debian_archives
from mlkiln.machine.gpus import survey_gpus
from mlkiln.machine.model import Builder, Gpu
from mlkiln.machine.system import glibc_version
from mlkiln.machine.toolkits import find_toolkits, named_toolkit


def detect_gpus(catalog: Catalog) -> tuple[tuple[Gpu, ...], str | None]:
    """The GPUs that a program could run on now, and the driver's version."""
    survey = survey_gpus(catalog)
    cards = survey.cards if survey.usable else ()
    return tuple(Gpu(name=card.name, sm=card.sm, uuid=card.uuid) for card in cards), survey.driver


def detect_builder(catalog: Catalog, cuda_home: Path | None = None, provider: str | None = None) -> Builder:
    """Given a `provider`, it does not look for what only the others need."""
    if cuda_home:
        toolkits = [named_toolkit(cuda_home, catalog)]
    else:
        toolkits = list(find_toolkits(catalog)) if provider in (None, "local") else []
    return Builder(
        glibc=glibc_version(),
        python=f"{sys.version_info.major}.{sys.version_info.minor}",
        toolkits=tuple(toolkit for toolkit in toolkits if not toolkit.problem),
        has_debian_apt=not cuda_home and provider in (None, "apt") and bool(debian_archives()),
    )
