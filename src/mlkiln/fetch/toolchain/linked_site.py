"""Makes a folder like site-packages that links to an installed dependency and what it requires, and nothing else."""

import os
from pathlib import Path

from mlkiln.base.distributions import installed_in, required_by
from mlkiln.base.files import link
from mlkiln.base.paths import Home
from mlkiln.fetch.toolchain.prefixes import ensure_prefix, prefix_path
from mlkiln.frameworks.dependency import Dependency

# A link to the conda environment, if the dependency is in one. It finds its headers and libraries there.
CONDA = ".conda"
_NOT_TOP_NAMES = {"", ".", "..", "__pycache__"}


def linked_site(dependency: Dependency, home: Home) -> Path:
    """Return that folder. The environment's other packages must reach neither a build nor a check."""
    origin = dependency.given_wheel
    site = origin.local_path
    entries = {}
    for name in sorted(_top_names(dependency, site)):
        if os.path.exists(site / name):
            entries[name] = site / name
    root = site.parent.parent.parent
    if (root / "conda-meta").is_dir():
        entries[CONDA] = root

    def link_all(prefix: Path) -> None:
        for name, target in entries.items():
            link(prefix / name, target)

    identity = [origin.digest, *map(str, entries.values())]
    return ensure_prefix(home, prefix_path(home, "required", identity), link_all)


def _top_names(dependency: Dependency, site: Path) -> set[str]:
    """Return the names in `site` that may belong to the dependency or to what it requires."""
    installed = installed_in(site)
    tops = set()
    for name in required_by([dependency.name], installed, dependency.given_abi.python):
        tops.add(name.replace("-", "_"))
        if name in installed:
            distribution = installed[name]
            tops.add(distribution.info.name)
            for path in (*distribution.text("top_level.txt").split(), *distribution.files()):
                tops.add(path.partition("/")[0])
    tops -= _NOT_TOP_NAMES
    return tops | {f"{top}.py" for top in tops}
