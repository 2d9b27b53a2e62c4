"""Pins and installs cuDNN and NCCL. Each gets a prefix of its own, with `include` and `lib`."""

from pathlib import Path
from typing import Literal

from mlkiln.base.artifact import Artifact
from mlkiln.base.files import link, remove
from mlkiln.base.versions import at_least, within
from mlkiln.catalog.model import load_catalog, load_downloads
from mlkiln.fetch.archives import only_folder, unpack
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain import licenses
from mlkiln.plan.model import Plan

Origin = Literal["conda", "wheel", "archive"]


def origins(name: str, plan: Plan) -> list[Origin]:
    """List where the planned release can come from, in the order in which they are tried."""
    version = plan.choice.libraries[name]
    releases = [release for release in load_catalog().libraries[name] if release.version == version]
    found: list[Origin] = []
    if all(release.conda for release in releases):
        found.append("conda")
    if _wheels(name, plan):
        found.append("wheel")
    if _archives(name, plan):
        found.append("archive")
    return found


def pin(name: str, origin: Origin, plan: Plan, supplier: Supplier) -> list[Artifact]:
    match origin:
        case "conda":
            return _conda_packages(name, plan, supplier)
        case "wheel":
            return _wheels(name, plan)
        case "archive":
            return _archives(name, plan)


def _conda_packages(name: str, plan: Plan, supplier: Supplier) -> list[Artifact]:
    cuda = plan.toolkit.version
    toolkit = "cuda-version" if at_least(cuda, "12") else "cudatoolkit"
    if name == "cudnn" and at_least(cuda, "11"):
        # One build serves a whole major version, and conda-forge may lack this minor's cuBLAS, which it depends on.
        cuda = cuda.partition(".")[0]
    specs = [f"{name} {plan.choice.libraries[name]}.*", f"{toolkit} {cuda}.*"]
    # Only the library itself: the toolkit is the planned one, whichever provider it came from.
    return [package for package in supplier.solve_conda(specs, plan.choice.glibc) if name in package.name]


def install(artifacts: list[Artifact], prefix: Path, plan: Plan, supplier: Supplier) -> None:
    if artifacts[0].kind == "conda":
        from mlkiln.fetch import conda

        conda.install([supplier.get(artifact) for artifact in artifacts], prefix)
    elif artifacts[0].kind == "pypi":
        _install_wheel(supplier.get(artifacts[0]), prefix)
    else:
        licenses.accept(artifacts, supplier.home, by_flag=plan.accept_licenses)
        _install_archive(supplier.get(artifacts[0]), prefix)


def _archives(name: str, plan: Plan) -> list[Artifact]:
    version = plan.choice.libraries[name]
    files = load_downloads().archives.get(name, {}).get(version, {})
    return [file.artifact(name, version) for cuda, file in files.items() if within(plan.toolkit.version, cuda)]


def _wheels(name: str, plan: Plan) -> list[Artifact]:
    version = plan.choice.libraries[name]
    files = load_downloads().wheels.get(name, {}).get(version, {})
    wheels = []
    for cuda, wheel in files.items():
        if within(plan.toolkit.version, cuda):
            wheels.append(Artifact(kind="pypi", file=wheel.file, sha256=wheel.sha256, name=name, version=version))
    return wheels


def _install_wheel(wheel: Path, prefix: Path) -> None:
    """Move the wheel's nvidia/NAME/include and lib into the prefix, and add the links that a linker looks for."""
    unpacked = prefix / "unpacked"
    unpack(wheel, unpacked)
    for entry in [*unpacked.glob("nvidia/*/include"), *unpacked.glob("nvidia/*/lib"), *unpacked.glob("*/License*")]:
        entry.rename(prefix / entry.name)
    for library in list(prefix.glob("lib/*.so.*")):
        stem = library.name.partition(".so.")[0]
        link(library.with_name(f"{stem}.so"), library.name)
    remove(unpacked)


def _install_archive(archive: Path, prefix: Path) -> None:
    """Move the archive's files into the prefix, but for static libraries."""
    unpacked = prefix / "unpacked"
    unpack(archive, unpacked)
    for entry in list(only_folder(unpacked).iterdir()):
        # Older archives hold cuda/lib64, newer ones NAME/lib.
        name = "lib" if entry.name == "lib64" else entry.name
        entry.rename(prefix / name)
    for unwanted in (unpacked, *prefix.glob("lib/*.a")):
        remove(unwanted)
