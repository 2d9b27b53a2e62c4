"""The texts of a pylock.toml (PEP 751) and of a requirements file."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from packaging.markers import Marker
from packaging.pylock import Package, PackageArchive, PackageDirectory, PackageSdist, PackageVcs, PackageWheel, Pylock
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from mlkiln.fetch.download import local_path
from mlkiln.install.export.inventory import Entry, Inventory


def requirements_text(inventory: Inventory) -> str:
    lines = _heading(inventory, "`pip install --no-deps -r FILE`, or the same with `uv pip`")
    lines += map(_requirement, inventory.entries)
    return "\n".join(lines) + "\n"


def pylock_text(inventory: Inventory, folder: Path) -> str:
    """`folder` is where the file will lie, from which it names local files."""
    lock = Pylock(
        lock_version=Version("1.0"),
        environments=[Marker("sys_platform == 'linux' and platform_machine == 'x86_64'")],
        requires_python=SpecifierSet(f"=={inventory.python}.*"),
        created_by="mlkiln",
        packages=[_package(entry, folder) for entry in inventory.entries],
    )
    lock.validate()
    top = dict(lock.to_dict())
    packages = top.pop("packages") if lock.packages else []
    pip = "pip install -r FILE"
    if any(entry.kind in ("vcs", "directory") for entry in inventory.entries):
        pip += " --no-require-hashes"  # or it refuses those, which have none. It still checks the others'.
    lines = [*_heading(inventory, f"`{pip}` or `uv pip install -r FILE`"), *_pairs(top)]
    for package in packages:
        lines += ["", "[[packages]]", *_pairs(package)]
    return "\n".join(lines) + "\n"


def _heading(inventory: Inventory, commands: str) -> list[str]:
    lines = [f"# Written by `mlkiln export`. Install it with {commands}.", "# It does not hold:"]
    for sentence in inventory.not_held:
        plain = sentence.encode("ascii", "backslashreplace").decode()  # an old pip reads by the locale
        lines.append(f"#   {' '.join(plain.split())}")
    return lines


def _requirement(entry: Entry) -> str:
    if entry.kind == "index":
        return f"{entry.name}=={entry.version}"
    if entry.kind == "directory":
        url = (local_path(entry.url) / entry.subfolder).as_uri()
        return f"-e {url}" if entry.is_editable else f"{entry.name} @ {url}"
    url = entry.url
    if entry.kind == "vcs":
        url = f"{entry.vcs}+{url}@{entry.commit}"
    fragments = []
    if entry.sha256:
        fragments.append(f"sha256={entry.sha256}")
    if entry.subfolder:
        fragments.append(f"subdirectory={entry.subfolder}")
    if fragments:
        url += "#" + "&".join(fragments)
    return f"{entry.name} @ {url}"


def _package(entry: Entry, folder: Path) -> Package:
    package = Package(name=canonicalize_name(entry.name))
    subfolder = entry.subfolder or None
    if entry.kind == "vcs":
        vcs = PackageVcs(type=entry.vcs, url=entry.url, commit_id=entry.commit, subdirectory=subfolder)
        return replace(package, vcs=vcs)
    if entry.kind == "directory":
        path = _path_from(folder, local_path(entry.url) / entry.subfolder)
        return replace(package, directory=PackageDirectory(path=path, editable=entry.is_editable))
    package = replace(package, version=Version(entry.version))
    hashes = {"sha256": str(entry.sha256)}
    if entry.url.startswith("file:"):
        path = _path_from(folder, local_path(entry.url))
        return replace(package, archive=PackageArchive(path=path, hashes=hashes, subdirectory=subfolder))
    if entry.kind == "index" and entry.file.endswith(".whl"):
        return replace(package, wheels=[PackageWheel(name=entry.file, url=entry.url, hashes=hashes)])
    if entry.kind == "index" and entry.file.endswith((".tar.gz", ".zip")):  # all that the format takes for an sdist
        return replace(package, sdist=PackageSdist(name=entry.file, url=entry.url, hashes=hashes))
    return replace(package, archive=PackageArchive(url=entry.url, hashes=hashes, subdirectory=subfolder))


def _path_from(folder: Path, place: Path) -> str:
    path = os.path.relpath(place, folder)
    return path if path.startswith("../") else f"./{path}"


def _pairs(table: Mapping[str, Any]) -> list[str]:
    return [f"{key} = {_toml(value)}" for key, value in table.items()]


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(_pairs(value)) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)  # TOML writes texts and truth values as JSON does
