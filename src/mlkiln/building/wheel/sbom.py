"""Writes the bill of materials inside a wheel, as CycloneDX. It holds no time, serial number or path."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from email.parser import BytesHeaderParser
from pathlib import Path
from typing import Any

from packageurl import PackageURL

from mlkiln import __version__
from mlkiln.base.artifact import Artifact
from mlkiln.base.files import file_digest, walk, write_text
from mlkiln.binary.elf import is_elf, read_binary
from mlkiln.building.wheel.bundle import original_name
from mlkiln.building.wheel.metadata import dist_info, libs_folder
from mlkiln.lock.model import Lock

Json = dict[str, Any]

SBOM = "sboms/mlkiln.cdx.json"  # in .dist-info

# In the order in which the bundler looks for a library.
_LIBRARY_FOLDERS = {"cuda": "lib64", "cudnn": "lib", "nccl": "lib", "host": "lib", "gcc": "lib"}
_STATIC_CUDA_RUNTIME = "libcudart_static.a"


def write_sbom(stage: Path, lock: Lock, compiled: Sequence[Path]) -> None:
    """Write the bill of materials into a staged wheel.

    `stage` is in the build tree, and its libraries are bundled already. Of those, the build made `compiled`.
    """
    components = _components(stage, lock, compiled)
    wheel = _wheel_component(stage, lock)
    in_the_wheel = [component["bom-ref"] for component in components if component["scope"] == "required"]
    bom = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "version": 1,
        "metadata": {
            "tools": {"components": [{"type": "application", "name": "mlkiln", "version": __version__}]},
            "component": wheel,
        },
        "components": components,
        "dependencies": [{"ref": wheel["bom-ref"], "dependsOn": in_the_wheel}],
    }
    write_text(dist_info(stage) / SBOM, json.dumps(bom, indent=1) + "\n")


def bundled_files(dist_info: Path) -> set[str]:
    """Return the libraries of a wheel that come from the toolchain."""
    files = set()
    for component in json.loads((dist_info / SBOM).read_bytes())["components"]:
        for entry in component["properties"]:
            if entry["name"] == "mlkiln:bundled":
                files.add(entry["value"])
    return files


def _wheel_component(stage: Path, lock: Lock) -> Json:
    metadata = BytesHeaderParser().parsebytes((dist_info(stage) / "METADATA").read_bytes())
    name = str(metadata["Name"])
    version = str(metadata["Version"])
    choice = lock.plan.choice
    facts = {
        "recipe": lock.plan.recipe,
        "cuda": choice.cuda.version if choice.cuda else "",
        "sms": " ".join(choice.sms),
        "cpu": choice.cpu,
    }
    return {
        "type": "library",
        "bom-ref": "wheel",
        "name": name,
        "version": version,
        "purl": str(PackageURL("pypi", name=name, version=version)),
        **_licenses(lock.plan.license),
        "properties": [_property(key, value) for key, value in facts.items() if value],
    }


def _components(stage: Path, lock: Lock, compiled: Sequence[Path]) -> list[Json]:
    bundled: dict[str, list[str]] = defaultdict(list)  # files in the wheel, by the digest of their package
    unowned = []
    owners = _Owners(stage.parent, lock)
    for library in sorted(set(libs_folder(stage).glob("*")) - set(compiled)):
        owner = owners.of(original_name(library.name))
        if owner:
            bundled[owner.digest].append(str(library.relative_to(stage)))
        else:
            unowned.append(_file_component(library, stage))
    if lock.plan.choice.cuda and not _links_shared_cudart(stage):
        owner = owners.of(_STATIC_CUDA_RUNTIME)
        if owner:
            bundled[owner.digest].append(f"{_STATIC_CUDA_RUNTIME}, linked in")
    # A package may be locked for several roles. The first counts.
    unique: dict[str, Json] = {}
    for component in (*_locked_components(lock, bundled), *unowned):
        unique.setdefault(component["bom-ref"], component)
    return list(unique.values())


def _locked_components(lock: Lock, bundled: dict[str, list[str]]) -> Iterator[Json]:
    """Yield a component for each artifact of the lock. The packages that only the checks need come last."""
    for _, source in sorted(lock.plan.sources.items()):
        yield _component(source.artifact, "source")
    for patch in lock.plan.patches:
        yield _component(patch, "patch")
    for wheel in lock.required_wheels:
        yield _component(wheel, "required")
    for role in sorted(lock.packages, key=lambda role: (role == "checks", role)):
        for package in lock.packages[role]:
            files = bundled.get(package.digest)
            if files:
                yield _component(package, "bundled", files)
            elif role == "checks":
                yield _component(package, "check")
            else:
                yield _component(package, "build")


def _links_shared_cudart(stage: Path) -> bool:
    if any(libs_folder(stage).glob("libcudart*")):
        return True
    for path in walk(stage):
        if is_elf(path) and any(name.startswith("libcudart") for name in read_binary(path).needed):
            return True
    return False


def _component(artifact: Artifact, use: str, files: Sequence[str] = ()) -> Json:
    component: Json = {
        "type": "library",
        "bom-ref": f"{artifact.file}@{artifact.digest[:16]}",
        "name": artifact.name or artifact.file,
    }
    if use == "patch":
        component["type"] = "file"
        component["name"] = artifact.file
    if artifact.version:
        component["version"] = artifact.version
    component["scope"] = "excluded" if use in ("build", "check") else "required"
    component["hashes"] = [{"alg": "SHA-256", "content": artifact.digest}]
    component |= _licenses(artifact.license)
    purl = _package_url(artifact)
    if purl:
        component["purl"] = purl
    properties = [("use", use), ("file", artifact.file), ("commit", artifact.commit)]
    for file in files:
        properties.append(("bundled", file))
    component["properties"] = [_property(name, value) for name, value in properties if value]
    return component


def _file_component(library: Path, stage: Path) -> Json:
    """Describe a library that no locked package owns: an alias, or one whose package does not list its files."""
    place = str(library.relative_to(stage))
    component: Json = {"type": "library", "bom-ref": place, "name": original_name(library.name), "scope": "required"}
    if library.is_file():
        component["hashes"] = [{"alg": "SHA-256", "content": file_digest(library)}]
    component["properties"] = [_property("use", "bundled"), _property("bundled", place)]
    return component


def _property(name: str, value: str) -> Json:
    return {"name": f"mlkiln:{name}", "value": value}


def _licenses(text: str) -> Json:
    """Return the `licenses` key, if any. It gives a name, since registries do not always state an SPDX expression."""
    if not text:
        return {}
    return {"licenses": [{"license": {"name": text}}]}


def _package_url(artifact: Artifact) -> str:
    channel, _, subdir = artifact.channel.partition("/")
    fields_by_kind: dict[str, Json] = {
        "pypi": {"type": "pypi"},
        "conda": {"type": "conda", "qualifiers": {"channel": channel, "subdir": subdir}},
        "debian": {"type": "deb", "namespace": "debian", "qualifiers": {"distro": channel}},
    }
    if not artifact.name or not artifact.version or artifact.kind not in fields_by_kind:
        return ""
    return str(PackageURL(name=artifact.name, version=artifact.version, **fields_by_kind[artifact.kind]))


class _Owners:
    """Finds the locked package that a library of the toolchain came from."""

    def __init__(self, tree: Path, lock: Lock) -> None:
        self._tree = tree
        self._lock = lock
        self._conda_owners: dict[str, dict[str, Artifact]] = {}  # by role, and then by file name

    def of(self, library: str) -> Artifact | None:
        for role, folder in _LIBRARY_FOLDERS.items():
            if (self._tree / role / folder / library).exists():
                return self._owner_in(role, library)
        return None

    def _owner_in(self, role: str, library: str) -> Artifact | None:
        packages = self._lock.packages.get(role, [])
        if len(packages) == 1:
            return packages[0]
        if role not in self._conda_owners:
            self._conda_owners[role] = dict(self._conda_files(role))
        return self._conda_owners[role].get(library) or _debian_owner(library, packages)

    def _conda_files(self, role: str) -> Iterator[tuple[str, Artifact]]:
        """Yield the name of each library that conda's records list for a role, with its package."""
        prefix = (self._tree / role).resolve()
        library_folder = "lib/"
        if role == "cuda":
            prefix = prefix.parent  # the tree's link leads to the folder `toolkit` in the prefix
            # Where `lib` has only a link into `targets`, the package with the real file is the one.
            library_folder = "targets/"
        for package in self._lock.packages.get(role, []):
            record = prefix / "conda-meta" / re.sub(r"\.(conda|tar\.bz2)$", ".json", package.file)
            if package.kind != "conda" or not record.is_file():
                continue
            for name in json.loads(record.read_bytes()).get("files", []):
                if name.startswith(library_folder):
                    yield name.rpartition("/")[2], package


def _debian_owner(library: str, packages: list[Artifact]) -> Artifact | None:
    """Find a library's package by Debian's naming rule: libcublas.so.11 is in libcublas11."""
    if library == _STATIC_CUDA_RUNTIME:
        pattern = "nvidia-cuda-dev"
    else:
        pattern = re.escape(library.partition(".so")[0].lower()) + r"-?[\d.]+"
    for package in packages:
        if re.fullmatch(pattern, package.name):
            return package
    return None
