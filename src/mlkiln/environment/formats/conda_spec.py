"""Translates one of conda's package specs into what to take from PyPI or conda-forge."""

import re
from dataclasses import dataclass

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet

from mlkiln.base.versions import cuda_tag, major_minor, release_of
from mlkiln.catalog.environments import load_environment_data, why_left_out
from mlkiln.environment.spec import EnvironmentSpec, Line, NamedRequirement

_CHANNEL = r"(?:[\w./-]+::)?"
# As `conda env export` writes it. Of two = signs, the second starts the build string.
_EXPORTED = re.compile(_CHANNEL + r"([\w.+-]+)==?([^=\s]+)=(\S+)")
_WRITTEN = re.compile(_CHANNEL + r"([\w.+-]+)\s*((?:[<>=!~]*\s*[\d*][\w.*+!]*[,|]?\s*?)*)(?:[= ]\s*([\w.*+]+))?")
_HOW_TO_WRITE = "Write each like numpy=1.26 or numpy>=1.24,<2."


@dataclass(frozen=True)
class _CondaSpec:
    name: str
    release: str | None  # the version that it starts with
    specifier: str  # as pip writes it
    build: str

    @property
    def is_python_package(self) -> bool:
        return self.build.startswith("py") or re.search(r"py\d", self.build) is not None


def add_conda_spec(line: Line, text: str, spec: EnvironmentSpec) -> None:
    parsed = _parse(text.strip())
    if parsed is None:
        spec.refuse(line, "mlkiln cannot read this spec.", _HOW_TO_WRITE)
        return
    data = load_environment_data()
    name = parsed.name
    why = why_left_out(name, data.left_out | data.left_out_of_conda)
    if name == "python":
        _set_python(line, parsed, spec)
    elif name in data.names_the_cpu:
        spec.variant = "cpu"
        spec.warn(line, "taken to mean the framework's build for the CPU")
    elif name in data.names_the_cuda or (name == "cuda-version" and not spec.variant):
        spec.variant = parsed.release and cuda_tag(major_minor(parsed.release))
        spec.warn(line, "taken to mean the framework's build for that CUDA, which brings its own libraries")
    elif why:
        if text.strip() != "pip":  # conda asks for that line before a `pip:` section
            spec.warn(line, f"left out, as {why}")
    elif name in data.programs:
        spec.programs.append(name)
        spec.warn(line, "taken from conda-forge, in the release that fits the target")
    else:
        _add_requirement(line, parsed, spec)


def _parse(text: str) -> _CondaSpec | None:
    exported = _EXPORTED.fullmatch(text)
    match = exported or _WRITTEN.fullmatch(text)
    if match is None or "|" in text:
        return None
    name, versions, build = match.groups("")
    release = release_of(versions.lstrip("= "))
    if exported:
        versions = f"=={versions}"
    return _CondaSpec(re.sub(r"[-_]+", "-", name.lower()), release, _specifier(versions.replace(" ", "")), build)


def _specifier(versions: str) -> str:
    """Rewrite conda's version constraints as pip's. To conda, =1.9 is any 1.9.x."""
    clauses = []
    for sign, version in re.findall(r"([<>=!~]*)([^,]+)", versions):
        stem = version.removesuffix("*").removesuffix(".")
        if not stem:
            continue
        is_equality = sign in ("", "=", "==")
        is_open_ended = sign == "=" or stem != version
        if is_equality and is_open_ended and re.fullmatch(r"[\d.]+", stem):
            clauses.append(f"=={stem}.*")
        elif is_equality:
            clauses.append(f"=={stem}")
        else:
            clauses.append(sign + stem)
    return ",".join(clauses)


def _set_python(line: Line, parsed: _CondaSpec, spec: EnvironmentSpec) -> None:
    if parsed.release is None:
        spec.python &= SpecifierSet(parsed.specifier)
        return
    series = major_minor(parsed.release)
    spec.python &= SpecifierSet(f"=={series}.*")
    if parsed.release != series:
        spec.warn(line, f"taken as the newest Python {series}")


def _add_requirement(line: Line, parsed: _CondaSpec, spec: EnvironmentSpec) -> None:
    data = load_environment_data()
    renamed = (data.renamed | data.renamed_by_conda).get(parsed.name)
    if parsed.build and not parsed.is_python_package and not renamed:
        spec.warn(line, "left out, as a library of the system that this was exported on")
        return
    specifier = parsed.specifier
    if renamed == "opencv-python":  # its wheels add a number of their own to OpenCV's version
        specifier = re.sub(r"^(==[\d.]*\d)$", r"\1.*", specifier)
    try:
        requirement = Requirement((renamed or parsed.name) + specifier)
    except InvalidRequirement:
        spec.refuse(line, "PyPI has no versions of this form.", _HOW_TO_WRITE)
        return
    if renamed:
        spec.warn(line, f"taken as PyPI's {requirement}")
    may_be_conda_only = not (renamed or parsed.is_python_package)
    spec.requirements.append(NamedRequirement(line, requirement, may_be_conda_only=may_be_conda_only))
