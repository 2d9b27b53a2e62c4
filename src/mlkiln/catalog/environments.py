"""The rows of toolchains/environments.yaml."""

import re
from functools import cache

from mlkiln.base.model import Model
from mlkiln.base.paths import TOOLCHAINS
from mlkiln.base.validation import load
from mlkiln.base.versions import VersionRange, release_of, within


class OfReleases(Model):
    package: str  # a regular expression
    versions: VersionRange = ""

    def holds_for(self, name: str, version: str) -> bool:
        if not re.fullmatch(self.package, name):
            return False
        release = release_of(f"{version}.0") or "0"  # with `.0`, a version of one number has a release too
        return within(release, self.versions)


class Implied(OfReleases):
    needs: str  # {release} stands for the package's own
    why: str
    is_required: bool = False


class CheckedAtImport(OfReleases):
    file: str = "{package}/__init__.py"
    floors: dict[str, str] = {}  # the module whose oldest release a constant names, by the constant


class OptionalPart(Model):
    module: str
    package: str
    since: str  # the package's first release with that module
    instead: str  # the package that has it before then
    why: str


class SuppliedLibrary(Model):
    names: str  # a regular expression, whose groups the specs may use
    conda: tuple[str, ...]
    cuda: VersionRange = ""  # before 12, one package has all of the toolkit's


class EnvironmentData(Model):
    format: int = 1
    public_pages: tuple[str, ...]
    implied: tuple[Implied, ...]
    checked_at_import: tuple[CheckedAtImport, ...]
    holders: dict[str, tuple[str, ...]]
    optional_parts: tuple[OptionalPart, ...]
    numpy_2_since: str
    not_judged: str  # a regular expression
    driver_stubs: str
    names_the_cuda: tuple[str, ...]
    names_the_cpu: tuple[str, ...]
    libraries: tuple[SuppliedLibrary, ...]
    renamed: dict[str, str]
    renamed_by_conda: dict[str, str]
    named_as_on_pypi: tuple[str, ...]
    gpu_builds: dict[str, str]  # how to get one, by the package whose wheel has none
    general_channels: tuple[str, ...]
    other_pythons: str  # a regular expression
    left_out: dict[str, str]  # a regular expression, by the reason
    left_out_of_conda: dict[str, str]
    programs: tuple[str, ...]

    def holders_of(self, module: str) -> tuple[str, ...]:
        """List the packages that may hold a module."""
        return self.holders.get(module, (module.replace("_", "-"),))


@cache
def load_environment_data() -> EnvironmentData:
    return load(TOOLCHAINS / "environments.yaml", EnvironmentData)


def why_left_out(name: str, rules: dict[str, str]) -> str:
    """Return the reason of the first rule that matches the package, or an empty string if none does."""
    for reason, pattern in rules.items():
        if re.fullmatch(pattern, name, re.VERBOSE):
            return reason
    return ""
