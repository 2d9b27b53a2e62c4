"""The rows of toolchains/compilers.yaml."""

from functools import cache

from mlkiln.base.model import Model
from mlkiln.base.paths import TOOLCHAINS
from mlkiln.base.validation import load
from mlkiln.base.versions import VersionRange


class CompilingPackage(Model):
    name: str
    versions: VersionRange = ""
    beside: str = ""
    modules: tuple[str, ...]
    nvcc: bool = False
    source: str


class CompilerData(Model):
    format: int = 1
    packages: tuple[CompilingPackage, ...]
    tools: tuple[str, ...]
    unused: tuple[str, ...]


@cache
def load_compiler_data() -> CompilerData:
    return load(TOOLCHAINS / "compilers.yaml", CompilerData)
