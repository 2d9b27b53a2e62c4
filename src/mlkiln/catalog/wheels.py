"""The rows of toolchains/wheels.yaml."""

from functools import cache

from mlkiln.base.model import Model
from mlkiln.base.paths import TOOLCHAINS
from mlkiln.base.validation import load
from mlkiln.base.versions import Version


class WheelData(Model):
    format: int = 1
    always_present: tuple[str, ...]
    glibcxx_beside_glibc: dict[Version, Version]
    glibcxx_beside_cxxabi: dict[Version, Version]
    pip_packages: dict[str, str]


@cache
def load_wheel_data() -> WheelData:
    return load(TOOLCHAINS / "wheels.yaml", WheelData)
