"""Holds a framework to a build that runs, and what is compiled against it to the same CUDA.

To a resolver, 2.6.0 and 2.6.0+cu118 are one release, and either meets a requirement of it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from packaging.version import Version

from mlkiln.base.requirements import name_and_version
from mlkiln.base.resolution import Resolved
from mlkiln.base.versions import cuda_of_tag, cuda_tag, numbers, release_of
from mlkiln.environment.constraints import Constraint, Packages
from mlkiln.environment.framework_builds import Selection
from mlkiln.frameworks.builds import build_of, companions_cuda
from mlkiln.frameworks.model import Framework
from mlkiln.frameworks.select import Preferences, rank_builds
from mlkiln.machine.model import Target

CPU = "cpu"


def variant_of(framework: Framework, package: Resolved) -> str | None:
    """Return what a wheel is built for, such as `cu118` or `cpu`. None means that any will do, or nobody says."""
    release = release_of(package.version)
    local = Version(package.version).local
    if local:
        return local if local == CPU or cuda_of_tag(local) else None
    if release is None or package.url or not package.wheels:
        return None
    if package.name == framework.package:
        build = build_of(framework, release)
        return build.variant if build else None
    if package.name in framework.companions:
        cuda = companions_cuda(framework, package.name, release)
        return cuda_tag(cuda) if cuda else None
    return None


def variant_in_words(variant: str) -> str:
    return "the CPU" if variant == CPU else f"CUDA {cuda_of_tag(variant)}"


def have_one_major_cuda(variant: str, other: str) -> bool:
    return numbers(cuda_of_tag(variant) or "0")[0] == numbers(cuda_of_tag(other) or "0")[0]


def others_from_pypi(framework: Framework, packages: Packages) -> list[Resolved]:
    """List the packages beyond its family that are compiled for PyPI's build, where the framework is another."""
    own = packages.get(framework.package)
    if own is None:
        return []
    of_pypi = build_of(framework, own.version.partition("+")[0])
    if of_pypi is None or variant_of(framework, own) in (None, of_pypi.variant):
        return []
    found = []
    for name in framework.others:
        package = packages.get(name)
        if package is None or package.url or "+" in package.version:
            continue
        if any(not link.file.endswith("-any.whl") for link in package.wheels):
            found.append(package)
    return found


@dataclass
class OneBuild:
    """Each method looks at one answer of the resolver, and returns the constraints to add."""

    target: Target
    glibc: str
    can_be_met_with: Callable[[Sequence[Constraint]], bool]
    way_out: Constraint | None = None  # passes over the framework's build, if nothing turns out to match that
    _tried: set[Constraint] = field(default_factory=set)

    def unfit(self, selection: Selection, packages: Packages) -> list[Constraint]:
        """Rule out a build that came from another index, or from PyPI because the better variant lacks that file."""
        package = packages.get(selection.framework.package)
        if package is None or package.url or not package.wheels or not selection.is_binding:
            return []
        release, _, variant = package.version.partition("+")
        build = build_of(selection.framework, release, variant or None)
        if build is None:
            return []
        target = Target(gpus=self.target.gpus, driver=self.target.driver, glibc=self.glibc)
        (candidate,) = rank_builds([build], target, Preferences(on_gpu=bool(target.sms)))
        if candidate.runs:
            return []
        why = f"{package.name} {package.version} does not run on the target: {candidate.obstacles[0].message}"
        return [Constraint(f"{package.name}!={package.version}", why)]

    def mismatched(self, selection: Selection, packages: Packages) -> list[Constraint]:
        """Keep the framework's build, and rule out the wheels that are for another."""
        framework = selection.framework
        own = packages.get(framework.package)
        if own is None:
            return []
        kept = Constraint(f"{own.name}=={own.version}", "It is the best build for the target.")
        needed, better = _mismatches(framework, packages)
        if needed:
            why = f"{own.name} {own.version} is passed over, for want of packages to match: {needed[0].why}"
            self.way_out = self.way_out or Constraint(f"{own.name}!={own.version}", why)
            return [kept, *needed]
        for constraint in (*better, *_variants_of_others(selection, packages)):
            if constraint not in self._tried:
                self._tried.add(constraint)
                if self.can_be_met_with([kept, constraint]):
                    return [kept, constraint]
        return []


def _mismatches(framework: Framework, packages: Packages) -> tuple[list[Constraint], list[Constraint]]:
    """Return constraints against the wheels for another variant: those that cannot work, and those that may."""
    own = packages[framework.package]
    wanted = variant_of(framework, own)
    needed: list[Constraint] = []
    better: list[Constraint] = []
    for name in framework.with_variants:
        package = packages.get(name)
        if wanted is None or package is None or package.url:
            continue
        variant = variant_of(framework, package)
        if variant is None or variant == wanted:
            continue
        excluded = f"{name}!={package.version}"
        companion = framework.companions.get(name)
        if companion and companion.is_untied_for(str(release_of(own.version))):
            excluded += f",>={companion.untied_since}"
        why = (
            f"{name} {package.version} is built for {variant_in_words(variant)}, "
            f"and {own.name} {own.version} for {variant_in_words(wanted)}."
        )
        # Later companions compare only the major CUDA, so that PyPI's own may differ in the minor one.
        are_of_pypi = "+" not in own.version and "+" not in package.version
        if variant == CPU or (are_of_pypi and have_one_major_cuda(variant, wanted)):
            better.append(Constraint(excluded, why))
        else:
            needed.append(Constraint(excluded, why))
    return needed, better


def _variants_of_others(selection: Selection, packages: Packages) -> Iterator[Constraint]:
    """Yield, newest first, the pins that would give those packages the framework's variant."""
    framework = selection.framework
    for package in others_from_pypi(framework, packages):
        own = packages[framework.package]
        versions = set()
        for link in selection.links:
            name, version = name_and_version(link.file)
            if name == package.name and Version(version).local == Version(own.version).local:
                versions.add(version)
        for version in sorted(versions, key=Version, reverse=True):
            yield Constraint(
                f"{package.name}=={version}", f"It is the newest that is built for {own.name} {own.version}."
            )
