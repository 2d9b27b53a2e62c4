"""Lists a framework's official builds: on PyPI, on its own index and on conda-forge."""

from packaging.specifiers import SpecifierSet

from mlkiln.base.versions import at_least, cuda_of_tag, major_minor, numbers, release_of, within
from mlkiln.catalog.model import load_catalog
from mlkiln.frameworks.model import Defect, Framework, OfficialBuild

_FEATURES_ON_CONDA_FORGE = ("cuda", "cudnn", "nccl")
_FIRST_PATCHES = range(4)


def official_builds(framework: Framework) -> list[OfficialBuild]:
    builds = [*framework.wheels, *index_builds(framework)]
    for row in framework.conda:
        builds.append(
            OfficialBuild(
                name=framework.name,
                glibcxx=None,
                features=_FEATURES_ON_CONDA_FORGE,
                source="conda",
                **row.model_dump(),
            )
        )
    return builds


def index_builds(framework: Framework) -> list[OfficialBuild]:
    """Return the known builds on the framework's own index."""
    builds = []
    for row in framework.wheels:
        for variant in framework.variants:
            if within(row.version, variant.versions):
                changes = variant.model_dump(exclude={"versions"}, exclude_none=True)
                builds.append(row.model_copy(update={**changes, "ptx": (), "source": "index"}))
    return builds


def pypi_builds(framework: Framework) -> list[OfficialBuild]:
    """Return the builds on PyPI that go by the framework's usual name."""
    return [build for build in framework.wheels if build.name == framework.package]


def build_of(framework: Framework, release: str, variant: str | None = None) -> OfficialBuild | None:
    """Return PyPI's build of that release's series, or the build of a variant such as `cu118`.

    The result is None if the tables lack the series. If they lack only the variant, the result has no SMs.
    """
    row = row_of(framework, release)
    if row is None or variant is None:
        return row
    for build in (row, *index_builds(framework)):
        if build.version == row.version and build.variant == variant:
            return build.model_copy(update={"source": "index"})
    unknown = {"cuda": cuda_of_tag(variant), "sms": (), "ptx": (), "source": "index", "is_known": False}
    return row.model_copy(update=unknown)


def row_of(framework: Framework, version: str) -> OfficialBuild | None:
    """Return the row that stands for a release. The last row of a series also stands for its later patches."""
    release = release_of(version)
    if release is None:
        return None
    for build in reversed(pypi_builds(framework)):
        if within(release, f">={build.first}"):
            return build if within(release, f"<={build.series}") else None
    return None


def end_of(framework: Framework, row: OfficialBuild) -> str:
    """Return the first release after those that a row stands for."""
    major, minor = numbers(row.series)
    end = f"{major}.{minor + 1}"
    for build in pypi_builds(framework):
        if numbers(row.version) < numbers(build.first) < numbers(end):
            return build.first
    return end


def admitted_builds(framework: Framework, specifier: SpecifierSet) -> list[OfficialBuild]:
    """Return PyPI's builds of which the specifier admits some release, oldest first."""
    named = [release_of(clause.version) or "0.0" for clause in specifier]
    admitted = []
    for build in pypi_builds(framework):
        # If two ranges meet, one holds an end of the other, or a release just beside it.
        samples = [clause.version for clause in specifier if clause.operator == "==" and "*" not in clause.version]
        for version in (build.first, build.version, *named):
            samples += [version, *(f"{major_minor(version)}.{patch}" for patch in _FIRST_PATCHES)]
        if any(row_of(framework, sample) is build and specifier.contains(sample) for sample in samples):
            admitted.append(build)
    return admitted


def is_for_the_cpu(framework: Framework, name: str, version: str) -> bool:
    """Tell whether a release is known to have no CUDA code."""
    local = version.partition("+")[2]
    if local:
        return local == "cpu"
    row = row_of(framework.under(name), version)
    if row:
        return row.cuda is None
    return name in framework.for_the_cpu and within(release_of(version) or "0", framework.for_the_cpu[name])


def companions_cuda(framework: Framework, name: str, release: str) -> str | None:
    """Return the CUDA of PyPI's build of a companion, or None if it has none or the tables do not say."""
    companion = framework.companions[name]
    for row in companion.on_pypi:
        if within(release, row.versions):
            return row.cuda
    for build in pypi_builds(framework):
        if companion.series_for(build.version) == major_minor(release):
            return build.cuda
    return None


def defects_of(framework: Framework, release: str | None, pythons: str) -> list[Defect]:
    """Return the defects of a release that can show on some Python in the range `pythons`."""
    if release is None:
        return []
    versions = [python for python in load_catalog().host.python if within(python, pythons)]
    defects = []
    for defect in framework.defects:
        if not within(release, defect.versions):
            continue
        if defect.clash and not any(at_least(python, defect.clash.python) for python in versions):
            continue
        defects.append(defect)
    return defects
