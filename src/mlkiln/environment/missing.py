"""Names the lines of a list that no index can meet."""

import re
from collections.abc import Sequence

from packaging.version import Version

from mlkiln.base.errors import NoSolution, Unavailable
from mlkiln.base.requirements import name_and_version
from mlkiln.catalog.model import load_catalog
from mlkiln.environment.families import chosen_frameworks, index_pages
from mlkiln.environment.index import PackageIndex, plain_requirement, wheels_of
from mlkiln.environment.spec import EnvironmentSpec

_FOR_ONE_PYTHON = re.compile(r"-cp(\d)(\d+)-cp\d")  # as in -cp36-cp36m-


def refuse_missing_packages(spec: EnvironmentSpec, index: PackageIndex) -> None:
    """Add a problem for each line that no index can meet on Linux, which uv would report only one at a time."""
    elsewhere = {reference.name for reference in spec.references}
    for framework in chosen_frameworks():
        if index_pages(framework, spec):  # that index has releases that PyPI lacks
            elsewhere.update(framework.with_variants)
    lines = []
    for line in spec.requirements:
        if not line.variant and line.holds_for_every_python and line.name not in elsewhere:
            lines.append(line)
    answers = index.files([plain_requirement(line.requirement) for line in lines])
    for line, files in zip(lines, answers, strict=True):
        if isinstance(files, Unavailable):
            suggestions = list(files.suggestions)
            if line.may_be_conda_only:
                suggestions.append("mlkiln reads no other conda channel than conda-forge.")
            spec.refuse(line.line, files.message, *suggestions, kind=Unavailable)
        elif not any(map(_serves_linux, files)):
            spec.refuse(line.line, "it has no files for x86-64 Linux.", "Delete that line.")
        elif not any(map(_serves_one_of_our_pythons, files)):
            oldest = load_catalog().host.python[0]
            words = f"it has wheels only for older Pythons, and mlkiln has no Python below {oldest}."
            spec.refuse(line.line, words, _nearest_release(line.name, files, index), kind=NoSolution)


def _serves_linux(file: str) -> bool:
    return not file.endswith(".whl") or re.search("linux.*x86_64|-any", file) is not None


def _serves_one_of_our_pythons(file: str) -> bool:
    match = _FOR_ONE_PYTHON.search(file)
    return match is None or Version(f"{match[1]}.{match[2]}") >= Version(load_catalog().host.python[0])


def _nearest_release(name: str, files: Sequence[str], index: PackageIndex) -> str:
    newest = name_and_version(files[0])[1]
    later = []
    for wheel in wheels_of(index, f"{name}>{newest}"):
        if _serves_linux(wheel) and _serves_one_of_our_pythons(wheel):
            later.append(name_and_version(wheel)[1])
    if not later:
        return f"No later release of {name} has a wheel either."
    return f"The nearest release that has a wheel is {name}=={min(later, key=Version)}."
