"""A folder like site-packages that holds a given PyTorch and what it requires, and nothing else."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib.metadata import Distribution
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput
from mlkiln.base.files import file_digest, link, value_digest, walk
from mlkiln.base.paths import Home
from mlkiln.fetch.toolchain.prefixes import ensure_prefix, prefix_path
from mlkiln.machine.pythons import current_sites
from mlkiln.recipe.project import applies

# Where a PyTorch keeps the libraries that it loads.
LIBRARY_FOLDERS = ("torch/lib", "torch.libs", "nvidia/*/lib")
# In the folder: the conda environment, if it is of one. Its PyTorch finds headers and libraries there.
CONDA = ".conda"


def torch_in(path: Path) -> Path | None:
    """The package's folder, given an environment, its python, its site-packages or an installation of mlkiln's."""
    root = path.absolute().parent.parent if path.is_file() else path.absolute()
    root = (root / "current/env").resolve() if (root / "current/env").is_dir() else root
    sites = [root, root.parent, *sorted(root.glob("lib*/python3*/*-packages"))]
    settings = (root / "pyvenv.cfg").read_text(errors="replace") if (root / "pyvenv.cfg").is_file() else ""
    values = {key.strip(): value.strip() for key, _, value in (line.partition("=") for line in settings.splitlines())}
    if values.get("include-system-site-packages") == "true" and "home" in values:
        sites += sorted(Path(values["home"]).parent.glob("lib*/python3*/*-packages"))
    return next((site / "torch" for site in sites if (site / "torch/version.py").is_file()), None)


def active_torch() -> Path | None:
    """The site-packages in which the user's own `python` finds it."""
    return next((site for site in current_sites() if (site / "torch/version.py").is_file()), None)


def local_torch(path: Path) -> Artifact:
    """A wheel, or an installed PyTorch. Its gigabytes of libraries count by name and size."""
    if path.suffix == ".whl" and path.is_file():
        return Artifact(kind="local", file=path.name, sha256=file_digest(path), path=path.resolve())
    package = torch_in(path)
    if package is None:
        raise BadInput(
            f"{path} {'has no PyTorch' if path.exists() else 'does not exist'}.",
            "--against takes a finished build, an environment that has torch, a wheel of it, or torch==VERSION.",
        )
    sizes = [(file.name, file.stat().st_size) for file in walk(package / "lib") if file.exists()]
    digest = value_digest(
        [file_digest(package / "version.py"), sizes, sorted(each.name for each in package.glob("_C*"))]
    )
    return Artifact(kind="local", file="installed-torch", sha256=digest, path=package.parent)


def linked_site(origin: Artifact, python: str, home: Home) -> Path:
    """Of an environment: links, since its other packages must reach neither a build nor a check."""
    entries = dict(sorted(_entries(origin.local_path, python)))
    if (root := origin.local_path.parent.parent.parent).joinpath("conda-meta").is_dir():
        entries[CONDA] = root
    identity = [origin.digest, *map(str, entries.values())]
    return ensure_prefix(home, prefix_path(home, "required", identity), partial(_link_all, entries))


def _link_all(entries: dict[str, Path], prefix: Path) -> None:
    for name, target in entries.items():
        link(prefix / name, target)


def _entries(site: Path, python: str) -> Iterator[tuple[str, Path]]:
    installed = {canonicalize_name(path.stem.partition("-")[0]): path for path in site.glob("*.*-info")}
    wanted, seen = [Requirement("torch")], set()
    for requirement in wanted:
        name = canonicalize_name(requirement.name)
        if (key := (name, *sorted(requirement.extras))) in seen:
            continue
        seen.add(key)
        tops = {name.replace("-", "_")}
        if info := installed.get(name):
            distribution = Distribution.at(info)
            listed = "\n".join(distribution.read_text(file) or "" for file in ("top_level.txt", "RECORD"))
            tops |= {info.name, *re.findall(r"^[^,/\s]+", listed, re.MULTILINE)}
            for line in distribution.requires or ():
                with suppress(InvalidRequirement):
                    each = Requirement(line)
                    wanted += [each] if any(applies(each, python, extra) for extra in ("", *requirement.extras)) else []
        names = {name for top in tops - {".", "..", "__pycache__"} for name in (top, f"{top}.py")}
        yield from ((name, site / name) for name in names if os.path.exists(site / name))


def libraries_in(site: Path) -> list[str]:
    """By path under `site`."""
    found = (path for folder in LIBRARY_FOLDERS for path in sorted(site.glob(f"{folder}/*.so*")))
    return [str(path.relative_to(site)) for path in found if path.is_file()]
