"""A wheel's .dist-info folder and its tags."""

import re
from pathlib import Path

from packaging.version import InvalidVersion, Version

from mlkiln.errors import BadInput
from mlkiln.files import write_text
from mlkiln.plan.model import Plan


def write_metadata(stage: Path, plan: Plan) -> None:
    """For a project that has no Python packaging of its own."""
    wheel = plan.settings.wheel
    name = re.sub(r"[-_.]+", "_", wheel.name or plan.recipe).lower()
    try:
        version = Version(wheel.version or plan.version)
    except InvalidVersion:
        raise BadInput(
            f"`wheel.version` is {wheel.version!r}, which pip would refuse.", "Write it like 1.0+cu124."
        ) from None
    fields = [("Metadata-Version", "2.1"), ("Name", name), ("Version", str(version))]
    fields += [("License", plan.license)] if plan.license else []
    fields += [("Requires-Dist", requirement) for requirement in wheel.requires]
    text = "".join(f"{key}: {' '.join(value.split())}\n" for key, value in fields)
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
    """Writes the tags that the plan promises, and returns the wheel's file name."""
    choice = plan.choice
    python = "cp" + choice.python.replace(".", "")
    abi = f"{python}-{python}{'m' * (python == 'cp37')}" if plan.settings.wheel.python_abi else "py3-none"
    platforms = [f"manylinux_{choice.glibc.replace('.', '_')}_x86_64"]
    platforms += ["manylinux2014_x86_64"] if choice.glibc == "2.17" else []  # for pip before 20.3
    tags = "".join(f"Tag: {abi}-{platform}\n" for platform in platforms)
    write_text(dist_info(stage) / "WHEEL", f"Wheel-Version: 1.0\nGenerator: mlkiln\nRoot-Is-Purelib: false\n{tags}")
    return f"{dist_info(stage).name.removesuffix('.dist-info')}-{abi}-{'.'.join(platforms)}.whl"
