"""The rows of toolchains/system.yaml: conda-forge's packages for what code expects of the system."""

import re
from functools import cache

from mlkiln.base.model import Model
from mlkiln.base.paths import TOOLCHAINS
from mlkiln.base.validation import load


class SystemPackage(Model):
    conda: tuple[str, ...]
    packages: str = ""  # a regular expression, in lower case


class SystemLibrary(SystemPackage):
    files: tuple[str, ...]
    is_large: bool = False
    is_for_graphics: bool = False


class KeptApart(Model):
    library: str  # how its file's name begins
    symbols: str


class SystemData(Model):
    format: int = 1
    libraries: tuple[SystemLibrary, ...]
    programs: tuple[SystemPackage, ...]
    left_to_the_system: tuple[str, ...]  # how their files' names begin
    kept_apart: tuple[KeptApart, ...]


@cache
def load_system_data() -> SystemData:
    return load(TOOLCHAINS / "system.yaml", SystemData)


def system_library(name: str) -> SystemLibrary | None:
    """Find the row for a file's name, such as libsndfile.so.1, or for a name as find_library takes it: sndfile."""
    for row in load_system_data().libraries:
        for file in row.files:
            unnumbered = file.partition(".so")[0]
            if name in (file, f"{unnumbered}.so", unnumbered, unnumbered.removeprefix("lib")):
                return row
    return None


def conda_for_library(name: str) -> tuple[str, ...]:
    """Return conda-forge's specs for a library, or none if it is unknown."""
    row = system_library(name)
    return row.conda if row else ()


def conda_for_system_package(name: str) -> tuple[str, ...]:
    """Return conda-forge's specs for a package of apt or yum, or none if it is unknown or no code needs it to run."""
    plain = re.split("[=:]", name.lower())[0].removesuffix(".x86_64")  # as in libgl1:amd64 and ffmpeg=7:4.2.7
    data = load_system_data()
    for row in (*data.libraries, *data.programs):
        if row.packages and re.fullmatch(row.packages, plain):
            return row.conda
    return ()
