"""Lists a framework's official builds: on PyPI, on its own index and on conda-forge."""

from mlkiln.base.versions import at_least, cuda_of_tag, major_minor, within
from mlkiln.catalog.model import load_catalog
from mlkiln.frameworks.model import Defect, Framework, OfficialBuild

_FEATURES_ON_CONDA_FORGE = ("cuda", "cudnn", "nccl")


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
    series = major_minor(release)
    builds = [build for build in (*pypi_builds(framework), *index_builds(framework)) if build.series == series]
    if not builds:
        return None
    if variant is None:
        return builds[0]
    for build in builds:
        if build.variant == variant:
            return build.model_copy(update={"source": "index"})
    unknown = {"cuda": cuda_of_tag(variant), "sms": (), "ptx": (), "source": "index", "is_known": False}
    return builds[0].model_copy(update=unknown)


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
