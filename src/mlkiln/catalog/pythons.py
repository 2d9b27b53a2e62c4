"""The rows of toolchains/pythons.yaml: when each Python came out, and which modules only some have."""

from functools import cache

from mlkiln.base.model import Model
from mlkiln.base.paths import TOOLCHAINS
from mlkiln.base.validation import load


class PythonData(Model):
    format: int = 1
    released: dict[str, str]
    of_other_pythons: tuple[str, ...]
    backports: dict[str, str]


@cache
def load_python_data() -> PythonData:
    return load(TOOLCHAINS / "pythons.yaml", PythonData)
