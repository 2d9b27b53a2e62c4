"""Reads and writes a wheel's .dist-info folder and its tags."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from packaging.utils import parse_wheel_filename
from packaging.version import InvalidVersion, Version

from mlkiln.base.artifact import Artifact
from mlkiln.base.distributions import Distribution
from mlkiln.base.errors import BadInput
from mlkiln.base.files import write_text
from mlkiln.base.wheel_tags import abi_tag, platform_tags
from mlkiln.binary.elf import is_elf
from mlkiln.plan.model import Plan


def write_metadata(stage: Path, plan: Plan) -> None:
    """Write METADATA for a project that has no Python packaging of its own."""
    wheel = plan.settings.wheel
    name = re.sub(r"[-_.]+", "_", wheel.name or plan.recipe).lower()  # as a wheel's file name must spell it
    try:
        version = Version(wheel.version or plan.version)
    except InvalidVersion:
        raise BadInput(
            f"`wheel.version` is {wheel.version!r}, which pip would refuse.", "Write it like 1.0+cu124."
        ) from None
    fields = [("Metadata-Version", "2.1"), ("Name", name), ("Version", str(version))]
    if plan.license:
        fields.append(("License", plan.license))
    for requirement in wheel.requires:
        fields.append(("Requires-Dist", requirement))
    text = ""
    for key, value in fields:
        on_one_line = " ".join(value.split())
        text += f"{key}: {on_one_line}\n"
    write_text(stage / f"{name}-{version}.dist-info/METADATA", text)


def add_requirements(stage: Path, requirements: list[str]) -> None:
    path = dist_info(stage) / "METADATA"
    first, _, rest = path.read_bytes().partition(b"\n")
    added = "".join(f"Requires-Dist: {requirement}\n" for requirement in requirements)
    path.write_bytes(first + b"\n" + added.encode() + rest)


def dist_info(stage: Path) -> Path:
    return next(stage.glob("*.dist-info"))


def libs_folder(stage: Path) -> Path:
    return stage / f"{dist_info(stage).name.partition('-')[0]}.libs"


def retag(stage: Path, plan: Plan) -> str:
    """Write the tags that the plan promises, and return the wheel's file name."""
    choice = plan.choice
    abi = "py3-none"
    if plan.settings.wheel.python_abi:
        abi = f"cp{choice.python.replace('.', '')}-{abi_tag(choice.python)}"
    platforms = sorted(platform_tags(choice.glibc))  # as PEP 425 asks
    tags = "".join(f"Tag: {abi}-{platform}\n" for platform in platforms)
    write_text(dist_info(stage) / "WHEEL", f"Wheel-Version: 1.0\nGenerator: mlkiln\nRoot-Is-Purelib: false\n{tags}")
    return f"{dist_info(stage).name.removesuffix('.dist-info')}-{abi}-{'.'.join(platforms)}.whl"


def installed_path(member: Path, python: str) -> Path:
    """Return where pip puts a file or folder of a wheel, if the environment is at /."""
    site = f"/lib/python{python}/site-packages"
    if len(member.parts) < 2 or not member.parts[0].endswith(".data"):
        return Path(site, member)
    _, scheme, *rest = member.parts  # NAME.data/SCHEME/...
    folders = {"scripts": "/bin", "data": "/"}
    return Path(folders.get(scheme, site), *rest)


def installed_dist_info(site_packages: Path, wheel: str) -> Path:
    name_and_version = "-".join(wheel.split("-")[:2])
    return site_packages / f"{name_and_version}.dist-info"


def installed_libraries(site_packages: Path, wheels: Sequence[Artifact]) -> Iterator[str]:
    """Yield the shared libraries of these installed wheels, as paths under `site_packages`."""
    for wheel in wheels:
        for name in Distribution(installed_dist_info(site_packages, wheel.file)).files():
            if ".so" in name and not name.startswith("..") and is_elf(site_packages / name):
                yield name


def exact_requirement(wheel: Artifact) -> str:
    """Return a requirement with the wheel's local version, which no index has, so pip can never bring another build."""
    name, version, *_ = parse_wheel_filename(wheel.file)
    return f"{name}=={version}"
