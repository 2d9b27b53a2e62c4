"""Tells the programs and libraries of a conda environment from its Python packages, by asking conda-forge."""

from mlkiln.environment.families import is_in_a_family
from mlkiln.environment.spec import EnvironmentSpec, NamedRequirement
from mlkiln.fetch.supplier import Supplier


def move_conda_programs(spec: EnvironmentSpec, supplier: Supplier) -> None:
    """Take conda's programs and libraries from conda-forge. PyPI's package of the same name is somebody else's."""
    doubtful = [line for line in spec.requirements if line.may_be_conda_only and not is_in_a_family(line.name)]
    if not doubtful:
        return
    from mlkiln.fetch import conda

    names: set[str] = set()
    for line in doubtful:
        names |= _conda_spellings(line)
    is_for_python = conda.are_for_python(sorted(names), supplier.home.indexes / "conda", supplier.site)
    for line in doubtful:
        name = min(_conda_spellings(line) & is_for_python.keys(), default=None)
        if name is None:
            spec.warn(line.line, "taken from PyPI, as conda-forge does not have it")
        elif not is_for_python[name]:
            versions = str(line.requirement.specifier).replace("==", "")
            spec.requirements.remove(line)
            spec.programs.append(f"{name} {versions}".strip())
            spec.warn(line.line, "taken from conda-forge")


def _conda_spellings(line: NamedRequirement) -> set[str]:
    return {line.requirement.name, line.requirement.name.replace("-", "_")}
