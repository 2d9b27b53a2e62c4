"""The rows of toolchains/modules.yaml: which package has which module."""

from functools import cache

from mlkiln.base.model import Model
from mlkiln.base.paths import TOOLCHAINS
from mlkiln.base.validation import load


class ModuleData(Model):
    format: int = 1
    of_the_same_name: tuple[str, ...]
    of_another_name: dict[str, str]


@cache
def _load_modules() -> dict[str, str]:
    data = load(TOOLCHAINS / "modules.yaml", ModuleData)
    return {module: module for module in data.of_the_same_name} | data.of_another_name


def package_with(module: str) -> str | None:
    """Return a requirement for the package that has a top-level module, or None if that is not known."""
    return _load_modules().get(module)
