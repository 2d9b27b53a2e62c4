"""cuDNN and NCCL. Each gets a prefix of its own, with `include` and `lib`."""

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
    """Where the planned release can come from, in the order they are tried."""
    version = plan.choice.libraries[name]
    rows = [row for row in load_catalog().libraries[name] if row.version == version]
    has: dict[Origin, object] = {
        "conda": all(row.conda for row in rows),
        "wheel": _wheels(name, plan),
        "archive": _archives(name, plan),
    }
    return [origin for origin, offer in has.items() if offer]


def pin(name: str, origin: Origin, plan: Plan, supplier: Supplier) -> list[Artifact]:
    if origin != "conda":
        return _archives(name, plan) if origin == "archive" else _wheels(name, plan)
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
    fitting = (wheel for cuda, wheel in files.items() if within(plan.toolkit.version, cuda))
    return [Artifact(kind="pypi", file=each.file, sha256=each.sha256, name=name, version=version) for each in fitting]


def _install_wheel(wheel: Path, prefix: Path) -> None:
    """It holds nvidia/NAME/include and lib, and none of the links that a linker looks for."""
    unpacked = prefix / "unpacked"
    unpack(wheel, unpacked)
    for entry in [*unpacked.glob("nvidia/*/include"), *unpacked.glob("nvidia/*/lib"), *unpacked.glob("*/License*")]:
        entry.rename(prefix / entry.name)
    for library in list(prefix.glob("lib/*.so.*")):
        link(library.with_name(library.name.partition(".so.")[0] + ".so"), library.name)
    remove(unpacked)


def _install_archive(archive: Path, prefix: Path) -> None:
    """Older archives hold cuda/lib64, newer ones NAME/lib."""
    unpacked = prefix / "unpacked"
    unpack(archive, unpacked)
    for entry in list(only_folder(unpacked).iterdir()):
        entry.rename(prefix / ("lib" if entry.name == "lib64" else entry.name))
    for unwanted in (unpacked, *prefix.glob("lib/*.a")):
        remove(unwanted)
