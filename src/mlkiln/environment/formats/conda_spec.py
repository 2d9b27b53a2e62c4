"""Translates one of conda's package specs into what to take from PyPI or conda-forge."""

import re
from dataclasses import dataclass

from packaging.requirements import InvalidRequirement, Requirement

from mlkiln.base.errors import BadInput
from mlkiln.base.requirements import newest_patch
from mlkiln.base.versions import cuda_tag, major_minor
from mlkiln.catalog.environments import load_environment_data, why_left_out
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.run_time import CUDNN
from mlkiln.environment.families import is_in_a_family, with_own_index
from mlkiln.environment.formats.conda_versions import pip_specifier
from mlkiln.environment.formats.match_spec import HOW_TO_WRITE, MatchSpec, admits, parse_match_spec
from mlkiln.environment.spec import EnvironmentSpec, Line, NamedRequirement

_INSTALLED_BY_PIP = "pypi_0"  # the build string that `conda list` makes up for such a package
_TOOLKITS = ("cudatoolkit", "cuda-toolkit", "cuda-version", "cuda")
_CUDA_IN_A_BUILD = re.compile(r"cu(?:da)?_?(?P<major>1\d|[89])\.?(?P<minor>\d)")
_ONE_PYTHON = re.compile(r"(?<![^,|(])(?:==)?(?P<series>\d+\.\d+)[^,|)]*")


@dataclass(frozen=True, kw_only=True)
class CondaRequirement(NamedRequirement):
    """What to take from PyPI for a conda spec, unless conda-forge shows that it is no Python package."""

    written: MatchSpec
    has_known_name: bool  # the catalog says what PyPI calls it
    is_exported: bool  # conda wrote the line, and nobody may have asked for the package
    build_variant: str | None = None  # the framework's build that its build string names
    refusal: BadInput | None = None  # why PyPI cannot supply it. It is among the list's problems.


def add_conda_spec(line: Line, text: str, spec: EnvironmentSpec, *, in_an_export: bool = False) -> None:
    """Add a spec, or the URL of a conda package. One that names a whole build string counts as exported anyway."""
    try:
        written = parse_match_spec(text.strip())
        if written.build == _INSTALLED_BY_PIP:
            _add_pips_package(line, written, spec)
        else:
            count = len(spec.warnings)
            _add_condas_package(line, written, spec, is_exported=in_an_export or written.names_one_build)
            _note_cuda_line(written, spec.warnings[count:], spec)
    except BadInput as error:
        spec.refuse(line, error.message, *error.suggestions)


def plain_name(name: str) -> str:
    """Spell a name as the catalog does. conda keeps `_` and `-` apart, and PyPI does not."""
    return re.sub(r"[-_]+", "-", name)


def _note_cuda_line(written: MatchSpec, warnings: list[str], spec: EnvironmentSpec) -> None:
    """Keep what a line says of CUDA's libraries, for a framework that brings none."""
    name = plain_name(written.name)
    series = written.release and major_minor(written.release)
    if name == CUDNN:
        spec.cuda_lines.cudnn = series
    elif name in _TOOLKITS:
        spec.cuda_lines.toolkit = series or spec.cuda_lines.toolkit
    else:
        return
    spec.cuda_lines.warnings += warnings


def _add_pips_package(line: Line, written: MatchSpec, spec: EnvironmentSpec) -> None:
    """Add a package that came from PyPI, so that its name is PyPI's already."""
    name = plain_name(written.name)
    why = why_left_out(name, load_environment_data().left_out)
    if why:
        spec.warn(line, f"left out, as {why}")
    else:
        spec.requirements.append(NamedRequirement(line, _requirement(name, written.versions)))


def _add_condas_package(line: Line, written: MatchSpec, spec: EnvironmentSpec, *, is_exported: bool) -> None:
    data = load_environment_data()
    name = plain_name(written.name)
    why = why_left_out(name, data.left_out | data.left_out_of_conda)
    if name == "python":
        _set_python(line, written, spec)
    elif name in data.names_the_cpu:
        _prefer_variant(line, "cpu", "the framework's build for the CPU", spec)
    elif name in data.names_the_cuda or (name == "cuda-version" and not spec.variant):
        _prefer_cuda(line, written, spec)
    elif why:
        if written != MatchSpec("pip"):  # conda asks for that line before a `pip:` section
            spec.warn(line, f"left out, as {why}")
    elif name == "setuptools" and not written.versions:
        spec.warn(line, "left out, as the environment brings its own")
    elif name in data.programs and (is_exported or not written.versions + written.build):
        spec.programs.append(name)
        spec.warn(line, "taken from conda-forge, in the release that fits the target")
    elif name in data.programs:
        add_program(line, written, spec)
    elif name.startswith("lib") and written.names_one_build and not written.is_built_for_python:
        leave_out_exported_library(line, spec)
    else:
        _add_requirement(line, written, spec, is_exported=is_exported)


def add_program(line: Line, written: MatchSpec, spec: EnvironmentSpec) -> None:
    """Take a program or a library from conda-forge, in the versions and the builds that the line asks for."""
    versions = written.versions.replace("==", "")
    if "|" not in versions:  # the order that it was written in must not change the plan
        versions = ",".join(sorted(versions.split(",")))
    words = [written.name, versions]
    if written.build:
        words = [written.name, versions or "*", written.build]
    spec.programs.append(" ".join(words).strip())
    spec.warn(line, "taken from conda-forge")


def leave_out_exported_library(line: Line, spec: EnvironmentSpec) -> None:
    spec.warn(line, "left out, as a library of the system that this was exported on. To keep it, give only its name")


def _set_python(line: Line, written: MatchSpec, spec: EnvironmentSpec) -> None:
    """Limit the series of Python. Of each, an environment gets the newest release."""
    if re.search(load_environment_data().other_pythons, written.build):
        raise BadInput("mlkiln has only the usual build of CPython.", "Remove the build string.")
    versions = _ONE_PYTHON.sub(r"\g<series>.*", written.versions)
    if "|" in versions:
        available = load_catalog().host.python
        allowed = [python for python in available if admits(versions, newest_patch(python))]
        if not allowed:
            raise BadInput(f"mlkiln has none of these Pythons, only {', '.join(available)}.", "Name one of those.")
        versions = "|".join(f"{python}.*" for python in allowed)
    spec.python &= pip_specifier(versions)
    for match in _ONE_PYTHON.finditer(written.versions):
        if match[0].removeprefix("==").removesuffix(".*") != match["series"]:
            spec.warn(line, f"taken as the newest Python {match['series']}")


def _prefer_cuda(line: Line, written: MatchSpec, spec: EnvironmentSpec) -> None:
    if written.release is None:
        spec.warn(line, "left out, as the framework brings its own CUDA. To choose that, name one release, like 11.8")
        return
    variant = cuda_tag(major_minor(written.release))
    _prefer_variant(line, variant, "the framework's build for that CUDA, which brings its own libraries", spec)


def _prefer_variant(line: Line, variant: str, meaning: str, spec: EnvironmentSpec) -> None:
    named = _variant_of_the_builds(spec)
    if named and named != variant:
        spec.warn(line, f"left out, as the framework's own line names its build {named}")
        return
    spec.variant = variant
    spec.warn(line, f"taken to mean {meaning}")


def _variant_of_the_builds(spec: EnvironmentSpec) -> str | None:
    """Return the variant that the framework's build string names, or else a companion's."""
    variants = {}
    for line in spec.requirements:
        if isinstance(line, CondaRequirement) and line.build_variant:
            variants[line.name] = line.build_variant
    for framework in with_own_index():
        for name in framework.family:
            if name in variants:
                return variants[name]
    return None


def _variant_of(written: MatchSpec) -> str | None:
    """Return `cu113` for a build such as py3.8_cuda11.3_cudnn8.2.0_0, py38_cu113 or cuda113py38h1234567_0."""
    cuda = _CUDA_IN_A_BUILD.search(written.build)
    if cuda:
        return cuda_tag(f"{cuda['major']}.{cuda['minor']}")
    if "cpu" in written.build or written.name.endswith("-cpu"):
        return "cpu"
    return None


def _add_requirement(line: Line, written: MatchSpec, spec: EnvironmentSpec, *, is_exported: bool) -> None:
    data = load_environment_data()
    name = plain_name(written.name)
    known_name = (data.renamed | data.renamed_by_conda).get(name)
    pypi_name = known_name or name
    if pypi_name in data.gpu_builds and re.search("cuda|gpu", written.build):
        raise BadInput(f"PyPI's {pypi_name} is for the CPU only.", data.gpu_builds[pypi_name])
    versions = written.versions
    if pypi_name == "opencv-python":  # its wheels add a number of their own to OpenCV's version
        versions = re.sub(r"==([\d.]*\d)(?![^,|)])", r"\1.*", versions)
    has_known_name = bool(known_name) or is_in_a_family(name) or name in data.named_as_on_pypi
    is_for_python = has_known_name or written.is_built_for_python
    refusal = None
    try:
        requirement = _requirement(pypi_name, versions)
    except BadInput as error:
        if is_for_python:
            raise
        requirement = _requirement(pypi_name, "")
        refusal = BadInput(f"{line}: {error.message}", *error.suggestions)
        spec.problems.append(refusal)
    added = CondaRequirement(
        line,
        requirement,
        may_be_conda_only=not is_for_python,
        written=written,
        has_known_name=has_known_name,
        is_exported=is_exported,
        build_variant=_variant_of(written) if is_in_a_family(pypi_name) else None,
        refusal=refusal,
    )
    spec.requirements.append(added)
    if added.build_variant:
        spec.variant = _variant_of_the_builds(spec)
        spec.warn(line, f"taken as PyPI's {requirement}, preferring the build {spec.variant}")
    elif pypi_name != name or (is_for_python and asks_for_more_than_a_release(written)):
        spec.warn(line, f"taken as PyPI's {requirement}")


def asks_for_more_than_a_release(written: MatchSpec) -> bool:
    """Tell whether a spec picks a kind of build or a channel of its own, neither of which PyPI has."""
    is_an_exported_build = written.names_one_build and written.is_built_for_python
    return names_another_channel(written) or (bool(written.build) and not is_an_exported_build)


def names_another_channel(written: MatchSpec) -> bool:
    return bool(written.channel) and written.channel not in load_environment_data().general_channels


def _requirement(name: str, versions: str) -> Requirement:
    try:
        return Requirement(f"{name}{pip_specifier(versions)}")
    except InvalidRequirement:
        raise BadInput("PyPI has no packages with such a name.", HOW_TO_WRITE) from None
