"""The rows of toolchains/modules.yaml: which package has which module."""

from functools import cache

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.model import Model
from mlkiln.base.paths import TOOLCHAINS
from mlkiln.base.validation import load


class ModuleData(Model):
    format: int = 1
    of_the_same_name: tuple[str, ...]
    of_another_name: dict[str, tuple[str, ...]]
    of_conda_forge: dict[str, str]
    namespaces: tuple[str, ...]
    not_on_the_index: dict[str, str]
    usually_a_projects_own: tuple[str, ...]


@cache
def load_module_data() -> ModuleData:
    return load(TOOLCHAINS / "modules.yaml", ModuleData)


def top_of(module: str) -> str:
    """Return the part of a dotted name that one package supplies: `torch`, but `google.protobuf`."""
    parts = module.split(".")
    return ".".join(parts[: 2 if parts[0] in load_module_data().namespaces else 1])


def packages_with(module: str) -> tuple[str, ...]:
    """Return requirements for the packages that are known to have a top module, the best first."""
    data = load_module_data()
    if module in data.of_the_same_name:
        return (canonicalize_name(module),)
    return data.of_another_name.get(module, ())


def package_with(module: str) -> str | None:
    return next(iter(packages_with(module)), None)


def names_of_packages_with(module: str) -> list[str]:
    return [canonicalize_name(Requirement(requirement).name) for requirement in packages_with(module)]
