"""The rows of toolchains/wheels.yaml."""

from functools import cache
from typing import Literal

from mlkiln.base.model import Model
from mlkiln.base.paths import TOOLCHAINS
from mlkiln.base.validation import load
from mlkiln.base.versions import Version, VersionRange, major_minor, numbers, within


class OfficialWheel(Model):
    name: str
    version: Version
    python: VersionRange = ""
    cuda: Version | None = None
    sms: tuple[str, ...] = ()
    ptx: tuple[str, ...] = ()
    glibc: Version
    glibcxx: Version | None  # None: it brings its own
    cudnn: Version | None = None
    features: tuple[str, ...] = ()
    needs: str = ""  # what pip does not bring
    source: Literal["pypi", "index", "conda"] = "pypi"

    @property
    def tag(self) -> str:
        return "cu" + (self.cuda or "").replace(".", "")


class Variant(Model):
    versions: VersionRange
    cuda: Version
    sms: tuple[str, ...]
    glibc: Version | None = None
    glibcxx: Version | None = None
    cudnn: Version | None = None


class CondaBuild(Model):
    version: Version
    cuda: Version
    python: Version
    glibc: Version
    cudnn: Version | None = None
    sms: tuple[str, ...]


class Clash(Model):
    """A defect that shows only beside some versions of another package."""

    package: str
    since: Version
    python: Version = "0"  # the oldest Python that those versions exist for
    fatal: bool = False


class Defect(Model):
    cause: str
    versions: VersionRange
    message: str
    workaround: str = ""
    fixed_in: Version | None = None
    patch: str | None = None  # the file of ours that cures it
    clash: Clash | None = None


class Framework(Model):
    title: str
    package: str  # as imported
    distributions: str  # a regular expression
    library: str  # a pattern for its main library
    without_nccl: str = ""  # what a build without NCCL says
    defects: tuple[Defect, ...] = ()
    wheels: tuple[OfficialWheel, ...] = ()
    index: str = ""  # its own
    variants: tuple[Variant, ...] = ()
    conda: tuple[CondaBuild, ...] = ()


class WheelData(Model):
    format: int = 1
    frameworks: dict[str, Framework]  # by family of recipes
    always_present: tuple[str, ...]
    glibcxx_beside_glibc: dict[Version, Version]
    glibcxx_beside_cxxabi: dict[Version, Version]
    pip_packages: dict[str, str]


@cache
def load_wheel_data() -> WheelData:
    return load(TOOLCHAINS / "wheels.yaml", WheelData)


@cache
def official_builds(family: str) -> tuple[OfficialWheel, ...]:
    """Those of PyPI, of the framework's own index, and of conda-forge."""
    framework = load_wheel_data().frameworks[family]
    of_index = (
        row.model_copy(update=each.model_dump(exclude={"versions"}, exclude_none=True) | {"ptx": (), "source": "index"})
        for row in framework.wheels
        for each in framework.variants
        if within(row.version, each.versions)
    )
    same = {"name": family, "glibcxx": None, "features": ("cuda", "cudnn", "nccl"), "source": "conda"}
    of_conda = (OfficialWheel.model_validate(each.model_dump() | same) for each in framework.conda)
    return (*framework.wheels, *of_index, *of_conda)


def torch_wheel(release: str, cuda: str | None = None) -> OfficialWheel | None:
    """The row of that series: PyPI's, or that for a given toolkit. One whose SMs are not known has none."""
    rows = [each for each in official_builds("pytorch") if each.source != "conda"]
    rows = [each for each in rows if major_minor(each.version) == major_minor(release)]
    if not rows or cuda is None:
        return next(iter(rows), None)
    unknown = rows[0].model_copy(update={"cuda": cuda, "sms": (), "ptx": (), "source": "index"})
    return next((each for each in rows if each.cuda == cuda), unknown)


def companion_series(name: str, torch: str) -> str:
    """From the table in torchvision's README, and torchaudio's own numbering."""
    major, minor = numbers(major_minor(torch))
    if name == "torchvision":
        return f"0.{minor + (1 if major == 1 else 15)}"
    return f"0.{minor}" if (name, major) == ("torchaudio", 1) else f"{major}.{minor}"
