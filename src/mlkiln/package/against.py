"""Finds the framework that --against names, or the best one to build against when nobody says."""

import logging
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput, NoSolution
from mlkiln.base.files import value_digest
from mlkiln.base.requirements import parse_requirements
from mlkiln.base.versions import major_minor, newest, release_of, within
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch.releases import Releases
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.builds import build_of
from mlkiln.frameworks.dependency import Dependency, expected_dependency
from mlkiln.frameworks.installed import active_site, local_wheel, site_in, what_against_takes
from mlkiln.frameworks.library import extensible_frameworks
from mlkiln.frameworks.model import Framework, OfficialBuild
from mlkiln.frameworks.select import Preferences, rank_builds
from mlkiln.inspection.dependency import read_dependency
from mlkiln.machine.facts import glibc_of_tag
from mlkiln.machine.model import Target
from mlkiln.plan.resolve import nearest_python

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class DependencySearch:
    framework: Framework
    target: Target
    on_gpu: bool
    pythons: str = ""  # the range that the project accepts
    specifier: SpecifierSet = field(default_factory=SpecifierSet)  # the releases that the project requires
    better_within: str = ""  # later releases have dropped something that the project uses

    def find(self, against: Path | None, supplier: Supplier, *, fetches: bool) -> Dependency:
        """Without `fetches`, an official wheel that has not been downloaded is described by the tables."""
        framework = self.framework
        if against is None:
            against = active_site(framework)
            if against:
                log.info("Building against the %s in %s. --against names another.", framework.title, against)
        against = against or Path(framework.package)
        requirement = _as_requirement(against, framework)
        if requirement is None:
            return fetched_dependency(framework, local_wheel(framework, against), supplier)
        wheel = supplier.find_release(self._question(requirement), requirement, self._choose)
        is_downloaded = wheel.sha256 is not None and supplier.has(wheel)
        if not fetches and not is_downloaded:
            expected = expected_dependency(framework, wheel)
            if expected:
                return expected
        return fetched_dependency(framework, supplier.pin_file(wheel), supplier)

    def _question(self, requirement: Requirement) -> str:
        target = self.target
        facts = (target.sms, target.driver, target.glibc, target.python, self.pythons, self.on_gpu)
        limits = (str(self.specifier), self.better_within, sys.version_info[:2])
        return f"the wheel of {requirement} for this target ({value_digest([facts, limits])[:8]})"

    def _choose(self, releases: Releases) -> Artifact:
        """Return the best wheel. If none runs it is the nearest miss, so that the planner can say what is wrong."""
        wheels = self._one_wheel_for_each_release(releases)
        if not wheels:
            raise NoSolution(
                f"The index has no wheel of {self.framework.package} {releases[0][0].version} "
                "for x86-64 Linux and a Python that mlkiln has.",
                f"Name another release, or build it with --recipe {self.framework.name}.",
            )
        required = [wheel for wheel in wheels if self.specifier.contains(wheel.version, prereleases=True)]
        by_build: dict[OfficialBuild, Artifact] = {}
        for wheel in required or wheels:
            by_build.setdefault(self._build_of(wheel), wheel)
        preferences = Preferences(on_gpu=self.on_gpu, python=self.target.python, releases=self.better_within)
        return by_build[rank_builds(by_build, self.target, preferences)[0].build]

    def _one_wheel_for_each_release(self, releases: Releases) -> list[Artifact]:
        """Of each release, take the wheel for the Python that is nearest to the wanted one."""
        by_version: dict[str, dict[str, Artifact]] = {}
        for wheel, _ in releases:
            python = _python_of(wheel)
            if python in load_catalog().host.python:
                by_version.setdefault(wheel.version, {}).setdefault(python, wheel)
        wanted = major_minor(self.target.python or "{}.{}".format(*sys.version_info))
        wheels = []
        for by_python in by_version.values():
            accepted = [python for python in by_python if within(python, self.pythons)]
            wheels.append(by_python[nearest_python(accepted or list(by_python), wanted)])
        return wheels

    def _build_of(self, wheel: Artifact) -> OfficialBuild:
        """Describe a wheel by the row of its series, or by its name alone if the tables have none."""
        release = release_of(wheel.version) or "0"
        tagged_glibc = glibc_of_tag(wheel.file.removesuffix(".whl"))
        row = build_of(self.framework, release, wheel.version.partition("+")[2] or None)
        if row is None:
            row = OfficialBuild(name=wheel.name, version=release, glibc="0", glibcxx=None, is_known=False)
        changes = {"version": release, "python": _python_of(wheel), "glibc": newest(row.glibc, tagged_glibc)}
        return row.model_copy(update=changes)


def fetched_dependency(framework: Framework, wheel: Artifact, supplier: Supplier) -> Dependency:
    """Describe a framework's wheel, or its installation, by reading it."""
    return read_dependency(framework, wheel, supplier.get, supplier.home)


def framework_named_by(against: Path) -> Framework:
    """Tell which framework --against means, for a project that does not say. The default is the first in the tables."""
    frameworks = extensible_frameworks()
    for framework in frameworks:
        if against.name.lower().startswith((framework.package, framework.name)):
            return framework
    for framework in frameworks:
        if against.exists() and site_in(framework, against):
            return framework
    return frameworks[0]


def _as_requirement(against: Path, framework: Framework) -> Requirement | None:
    """Read spellings such as `NAME==2.4.1`, `NAME-2.4` and `2.4.1`. Return None for a path."""
    text = str(against).strip()
    package = framework.package
    # The bare name means the index, even beside a folder of that name.
    if text.lower() != package and (against.exists() or "/" in text or text.endswith(".whl")):
        return None
    spelled = re.sub(rf"^{framework.name}", package, text.lower())
    spelled = re.sub(rf"^(?:{package})?[-= ]?(?=\d)", f"{package}==", spelled)
    if "==" not in text:
        spelled = re.sub(r"(==\d+\.\d+)$", r"\1.*", spelled)
    for requirement in parse_requirements([spelled]):
        if requirement.name == package and not requirement.url:
            return requirement
    raise BadInput(
        f"--against {text}: there is no such file or folder, and it is not a requirement of {package}.",
        what_against_takes(framework),
    )


def _python_of(file: Artifact) -> str:
    """Return the one Python that a wheel for x86-64 Linux is for, or an empty string for any other file."""
    if not file.file.endswith("x86_64.whl") or "linux" not in file.file:
        return ""
    tag = next(iter(parse_wheel_filename(file.file)[3]))
    if tag.abi.removesuffix("m") != tag.interpreter:
        return ""
    return f"3.{tag.interpreter.removeprefix('cp3')}"
