"""Tells the programs and libraries of a conda environment from its Python packages, by asking conda-forge."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from packaging.requirements import Requirement

from mlkiln.environment.conda_modules import Releases, add_conda_module, is_only_on_conda_forge, releases_on_the_index
from mlkiln.environment.formats.conda_spec import (
    CondaRequirement,
    add_program,
    asks_for_more_than_a_release,
    leave_out_exported_library,
    names_another_channel,
    plain_name,
)
from mlkiln.environment.spec import EnvironmentSpec
from mlkiln.fetch.supplier import Supplier

if TYPE_CHECKING:
    from mlkiln.fetch.conda import Contents

# conda-forge often splits a project into its code, under such a name, and a package that adds optional dependencies.
_SUFFIXES_OF_A_PART = ("-base", "-core")


def move_conda_programs(spec: EnvironmentSpec, supplier: Supplier) -> None:
    """Take conda's programs, libraries and own modules from conda-forge. PyPI's of the same name is somebody else's."""
    lines = [line for line in spec.requirements if isinstance(line, CondaRequirement)]
    doubtful = [line for line in lines if _is_doubtful(line, lines)]
    on_the_index = _ask_the_index(lines, spec, supplier)
    lacking = [line for line in lines if line not in doubtful and on_the_index.get(line.name) == set()]
    if not doubtful and not lacking:
        return
    from mlkiln.fetch import conda

    names: set[str] = set()
    for line in (*doubtful, *lacking):
        names.update(_spellings(line.written.name), _spellings(_whole_of(line.written.name)))
    channel = conda.contents_of(sorted(names), supplier.home.indexes / "conda", supplier.site)
    for line in (*doubtful, *lacking):
        contents = _look_up(line.written.name, channel)
        if contents and is_only_on_conda_forge(line, contents, on_the_index.get(line.name)):
            _withdraw(line, spec)
            add_conda_module(line, contents, spec)
        elif line in lacking:
            continue
        elif contents is None:
            _sort_unknown_package(line, channel, spec)
        elif contents.is_for_python or not line.may_be_conda_only:
            _sort_python_package(line, contents, channel, spec)
        elif line.is_exported:
            _withdraw(line, spec)
            leave_out_exported_library(line.line, spec)
        else:
            _withdraw(line, spec)
            add_program(line.line, replace(line.written, name=contents.name), spec)


def _ask_the_index(lines: Sequence[CondaRequirement], spec: EnvironmentSpec, supplier: Supplier) -> dict[str, Releases]:
    """Return the index's releases for each line that may be conda-forge's alone. A part has those of its whole too."""
    given = {reference.name for reference in spec.references}
    names = {line.name for line in lines if not line.has_known_name} - given
    releases = releases_on_the_index(sorted(names | set(map(_whole_of, names))), supplier)
    answers: dict[str, Releases] = {}
    for name in names:
        own = releases[name]
        of_the_whole = releases[_whole_of(name)]
        if own is not None and of_the_whole is not None:
            answers[name] = own | of_the_whole
    return answers


def _is_doubtful(line: CondaRequirement, lines: Sequence[CondaRequirement]) -> bool:
    if line.has_known_name:
        return False
    name = line.written.name
    if line.may_be_conda_only or names_another_channel(line.written) or _whole_of(name) != name:
        return True
    # A metapackage is named after its project, as nbconvert-pandoc is, and an export lists both.
    return any(name.startswith(f"{_whole_of(other.written.name)}-") for other in lines)


def _sort_unknown_package(line: CondaRequirement, channel: Mapping[str, "Contents"], spec: EnvironmentSpec) -> None:
    whole = _look_up(_whole_of(line.written.name), channel)
    if line.may_be_conda_only and line.is_exported and whole and not whole.is_for_python:  # such as ninja-base
        _withdraw(line, spec)
        leave_out_exported_library(line.line, spec)
    elif line.may_be_conda_only and line.written.names_one_build:
        _withdraw(line, spec)
        spec.warn(line.line, "left out, as conda-forge does not have it and its build is not for Python")
    elif names_another_channel(line.written):
        _withdraw(line, spec)
        spec.refuse(
            line.line,
            "mlkiln reads no other conda channel than conda-forge, which does not have this.",
            f"If PyPI's {line.name} is the same project, list it for pip.",
        )
    else:
        spec.warn(line.line, "taken from PyPI, as conda-forge does not have it")


def _sort_python_package(
    line: CondaRequirement, contents: "Contents", channel: Mapping[str, "Contents"], spec: EnvironmentSpec
) -> None:
    """Find the project's name on PyPI, where conda's may be one that only conda has."""
    name = plain_name(contents.name)
    whole = _look_up(_whole_of(name), channel)
    if whole and contents.name in whole.parts:
        requirement = Requirement(f"{plain_name(whole.name)}{line.requirement.specifier}")
        spec.requirements[spec.requirements.index(line)] = replace(line, requirement=requirement)
        spec.warn(line.line, f"taken as PyPI's {requirement}")
    elif contents.stands_for and not any(name in plain_name(part) for part in contents.stands_for):
        _withdraw(line, spec)
        _report_alias(line, contents, spec)
    elif line.may_be_conda_only and not line.refusal and asks_for_more_than_a_release(line.written):
        spec.warn(line.line, f"taken as PyPI's {line.requirement}")


def _report_alias(line: CondaRequirement, contents: "Contents", spec: EnvironmentSpec) -> None:
    """Deal with a name that only picks other conda packages. An export lists those too."""
    listed = {other.written.name for other in spec.requirements if isinstance(other, CondaRequirement)}
    packages = ", ".join(contents.stands_for)
    if listed.issuperset(contents.stands_for):
        spec.warn(line.line, f"left out, as it is only conda's name for a build of {packages}")
    else:
        spec.refuse(
            line.line,
            f"this is only conda's name for a build of {packages}.",
            "List that project for pip, by its name on PyPI.",
        )


def _withdraw(line: CondaRequirement, spec: EnvironmentSpec) -> None:
    """Stop asking PyPI for a package."""
    spec.requirements.remove(line)
    if line.refusal:
        spec.problems.remove(line.refusal)


def _look_up(name: str, channel: Mapping[str, "Contents"]) -> "Contents | None":
    for spelling in _spellings(name):
        if spelling in channel:
            return channel[spelling]
    return None


def _spellings(name: str) -> list[str]:
    return [name, plain_name(name), name.replace("-", "_")]


def _whole_of(name: str) -> str:
    """Return the name of the package that this may be a part of, or else the name itself."""
    for suffix in _SUFFIXES_OF_A_PART:
        if name.endswith(suffix):
            return name.removesuffix(suffix)
    return name
