"""The bill of materials inside a wheel, as CycloneDX. It holds no time, serial number or path."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from email.parser import BytesHeaderParser
from functools import cache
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
    """`stage` is in the build tree, and its libraries are bundled already. Of those, the build made `compiled`."""
    components = _components(stage, lock, compiled)
    wheel = _wheel_component(stage, lock)
    in_the_wheel = [each["bom-ref"] for each in components if each["scope"] == "required"]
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
    """The libraries of a wheel that come from the toolchain."""
    components = json.loads((dist_info / SBOM).read_bytes())["components"]
    return {each["value"] for part in components for each in part["properties"] if each["name"] == "mlkiln:bundled"}


def _wheel_component(stage: Path, lock: Lock) -> Json:
    metadata = BytesHeaderParser().parsebytes((dist_info(stage) / "METADATA").read_bytes())
    name, version = str(metadata["Name"]), str(metadata["Version"])
    choice = lock.plan.choice
    facts = {"recipe": lock.plan.recipe, "cuda": choice.cuda and choice.cuda.version, "sms": " ".join(choice.sms)}
    facts["cpu"] = choice.cpu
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
    libraries = sorted(set(libs_folder(stage).glob("*")) - set(compiled))
    owners = _Owners(stage.parent, lock)
    for library in libraries:
        if owner := owners.of(original_name(library.name)):
            bundled[owner.digest].append(str(library.relative_to(stage)))
        else:
            unowned.append(_file_component(library, stage))
    if lock.plan.choice.cuda and not _links_shared_cudart(stage) and (owner := owners.of(_STATIC_CUDA_RUNTIME)):
        bundled[owner.digest].append(f"{_STATIC_CUDA_RUNTIME}, linked in")

    components = [_component(source.artifact, "source") for _, source in sorted(lock.plan.sources.items())]
    components += [_component(patch, "patch") for patch in lock.plan.patches]
    components += [_component(wheel, "required") for wheel in lock.required_wheels]
    for role, packages in sorted(lock.packages.items(), key=lambda item: (item[0] == "checks", item[0])):
        for package in packages:
            files = bundled.get(package.digest, [])
            components.append(
                _component(package, "bundled" if files else "check" if role == "checks" else "build", files)
            )
    unique: dict[str, Json] = {}
    for component in (*components, *unowned):
        unique.setdefault(component["bom-ref"], component)
    return list(unique.values())


def _links_shared_cudart(stage: Path) -> bool:
    needed = (name for path in walk(stage) if is_elf(path) for name in read_binary(path).needed)
    return any(libs_folder(stage).glob("libcudart*")) or any(name.startswith("libcudart") for name in needed)


def _component(artifact: Artifact, use: str, files: Sequence[str] = ()) -> Json:
    properties = [("use", use), ("file", artifact.file), ("commit", artifact.commit), *(("bundled", f) for f in files)]
    purl = _package_url(artifact)
    return {
        "type": "file" if use == "patch" else "library",
        "bom-ref": f"{artifact.file}@{artifact.digest[:16]}",
        "name": artifact.file if use == "patch" else artifact.name or artifact.file,
        **({"version": artifact.version} if artifact.version else {}),
        "scope": "excluded" if use in ("build", "check") else "required",
        "hashes": [{"alg": "SHA-256", "content": artifact.digest}],
        **_licenses(artifact.license),
        **({"purl": purl} if purl else {}),
        "properties": [_property(name, value) for name, value in properties if value],
    }


def _file_component(library: Path, stage: Path) -> Json:
    """A library that no locked package owns: an alias, or one whose package does not list its files."""
    place = str(library.relative_to(stage))
    return {
        "type": "library",
        "bom-ref": place,
        "name": original_name(library.name),
        "scope": "required",
        **({"hashes": [{"alg": "SHA-256", "content": file_digest(library)}]} if library.is_file() else {}),
        "properties": [_property("use", "bundled"), _property("bundled", place)],
    }


def _property(name: str, value: str) -> Json:
    return {"name": f"mlkiln:{name}", "value": value}


def _licenses(text: str) -> Json:
    """By name, because what registries state is not always an SPDX expression."""
    return {"licenses": [{"license": {"name": text}}]} if text else {}


def _package_url(artifact: Artifact) -> str:
    channel, _, subdir = artifact.channel.partition("/")
    places: dict[str, Json] = {
        "pypi": {"type": "pypi"},
        "conda": {"type": "conda", "qualifiers": {"channel": channel, "subdir": subdir}},
        "debian": {"type": "deb", "namespace": "debian", "qualifiers": {"distro": channel}},
    }
    place = places.get(artifact.kind) if artifact.name and artifact.version else None
    return str(PackageURL(name=artifact.name, version=artifact.version, **place)) if place else ""


class _Owners:
    """Finds the locked package that a library of the toolchain came from."""

    def __init__(self, tree: Path, lock: Lock) -> None:
        self._tree, self._lock = tree, lock
        self._listed = cache(lambda role: dict(self._conda_files(role)))

    def of(self, library: str) -> Artifact | None:
        for role, folder in _LIBRARY_FOLDERS.items():
            if (self._tree / role / folder / library).exists():
                packages = self._lock.packages.get(role, [])
                if len(packages) == 1:
                    return packages[0]
                return self._listed(role).get(library) or _debian_owner(library, packages)
        return None

    def _conda_files(self, role: str) -> Iterator[tuple[str, Artifact]]:
        prefix = (self._tree / role).resolve()
        prefix = prefix.parent if role == "cuda" else prefix
        for package in self._lock.packages.get(role, []):
            record = prefix / "conda-meta" / re.sub(r"\.(conda|tar\.bz2)$", ".json", package.file)
            if package.kind == "conda" and record.is_file():
                for name in json.loads(record.read_bytes()).get("files", []):
                    # Where `lib` has only a link into `targets`, the package with the real file is the one.
                    if name.startswith("targets/" if role == "cuda" else "lib/"):
                        yield name.rpartition("/")[2], package


def _debian_owner(library: str, packages: list[Artifact]) -> Artifact | None:
    """Debian names a library's package for the library: libcublas.so.11 is in libcublas11."""
    if library == _STATIC_CUDA_RUNTIME:
        pattern = "nvidia-cuda-dev"
    else:
        pattern = re.escape(library.partition(".so")[0].lower()) + r"-?[\d.]+"
    return next((package for package in packages if re.fullmatch(pattern, package.name)), None)
