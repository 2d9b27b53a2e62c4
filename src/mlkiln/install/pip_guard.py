"""Keeps plain pip in an environment from undoing what was chosen for the target."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version

from mlkiln.base.distributions import installed_in, site_packages
from mlkiln.base.files import write_text
from mlkiln.base.versions import at_least, cuda_tag, newest, release_of, within
from mlkiln.catalog.run_time import holds_nvidias_libraries
from mlkiln.environment.constraints import Constraint
from mlkiln.frameworks.builds import companions_cuda, end_of, pypi_builds
from mlkiln.frameworks.library import load_frameworks
from mlkiln.frameworks.model import Framework, OfficialBuild
from mlkiln.frameworks.select import running_gpu_builds
from mlkiln.install import pip_hook
from mlkiln.lock.environment import EnvironmentLock

Releases = Mapping[str, str]  # the installed version of each package

_NO_RELEASE = "<0"
_HEADING = "# What pip may install here. mlkiln writes this file anew with each install."
# Other programs than pip pay only for this line.
_START = "import sys; 'install' in getattr(sys, 'argv', ['install']) and __import__('_mlkiln_pip').start()\n"


def guard_pip(root: Path, lock: EnvironmentLock) -> None:
    """Write a version's constraints for the packages that it has now. No file names the version's folder."""
    site = site_packages(root / "env", lock.python)
    releases = {}
    for name, distribution in installed_in(site).items():
        try:
            releases[name] = str(Version(distribution.version))
        except InvalidVersion:
            continue  # no constraint can name it
    lines: dict[str, str] = {}
    for constraint in pip_constraints(lock, releases):
        why = " ".join(constraint.why.split()).encode("ascii", "replace").decode()  # an old pip reads by the locale
        lines.setdefault(constraint.requirement, f"{constraint.requirement}  # {why}")
    write_text(root / pip_hook.CONSTRAINTS, "\n".join([_HEADING, *lines.values()]) + "\n")
    write_text(site / "_mlkiln_pip.py", Path(pip_hook.__file__).read_text())
    write_text(site / "_mlkiln_pip.pth", _START)


def pip_constraints(lock: EnvironmentLock, releases: Releases) -> list[Constraint]:
    constraints = list(_learnt(lock, releases))
    for name, version in releases.items():
        if holds_nvidias_libraries(name):
            constraints.append(Constraint(f"{name}=={version}", "It was chosen for the target's GPU and driver."))
    for framework in load_frameworks().values():
        present = [name for name in releases if framework.is_distribution(name)]
        if present:
            constraints += _around(framework, present, releases)
        if lock.target.sms:
            constraints += _on_absent_builds(framework, present, lock)
    kept = []
    for constraint in constraints:  # the list may have overruled a limit
        version = releases.get(constraint.name, "")
        if not version or Requirement(constraint.requirement).specifier.contains(version, prereleases=True):
            kept.append(constraint)
    return kept


def _learnt(lock: EnvironmentLock, releases: Releases) -> Iterator[Constraint]:
    for hint in lock.hints:
        if hint.is_a_limit:
            yield Constraint(hint.requirements[0], hint.evidence or f"{hint.package} fails with other releases.")
        elif hint.kind == "released-by" and releases.get(hint.package) == hint.version:
            why = f"{hint.package} {hint.version} fails to import with newer releases of what it requires."
            for name in hint.requirements:
                member = lock.member(name)
                if member and member.is_notable and name in releases:
                    yield Constraint(f"{name}<={Version(releases[name]).public}", why)
    numpy = lock.member("numpy")
    if numpy and numpy.is_notable:
        yield Constraint("numpy<2", numpy.reason)


def _around(framework: Framework, present: list[str], releases: Releases) -> Iterator[Constraint]:
    """Hold an installed framework and what goes with it, and keep to its limits."""
    for name in (*present, *framework.companions, *framework.others):
        if name in releases:
            yield Constraint(f"{name}=={releases[name]}", "This build was chosen for the target.")
    for name in present:
        release = release_of(releases[name])
        if release is None:
            continue
        preferred = [limit for limit in framework.prefers if within(release, limit.versions)]
        for limit in (*framework.limits_of(release), *preferred):
            yield Constraint(limit.needs, f"For {name} {release}. {limit.why}")
    if framework.package in releases:
        yield from _on_absent_companions(framework, releases)


def _on_absent_companions(framework: Framework, releases: Releases) -> Iterator[Constraint]:
    version = Version(releases[framework.package])
    held = f"{framework.package} {version}"
    for name, companion in framework.companions.items():
        series = companion.series_for(version.base_version)
        if name in releases or series is None:
            continue
        cuda = companions_cuda(framework, name, series)
        if version.local and cuda and cuda_tag(cuda) != version.local:
            yield Constraint(name + _NO_RELEASE, f"PyPI's build is for CUDA {cuda}, and does not go with {held}.")
        elif companion.is_untied_for(version.base_version):
            yield Constraint(f"{name}>={companion.untied_since}", f"Those go with {held}.")
        elif within(version.base_version, companion.tied_for):
            yield Constraint(f"{name}=={series}.*", f"That goes with {held}.")


def _on_absent_builds(framework: Framework, present: list[str], lock: EnvironmentLock) -> Iterator[Constraint]:
    if present and not framework.has_plugins:
        for name in (framework.package, *framework.for_the_cpu, *framework.gpu_distributions):
            if name not in present:
                yield Constraint(name + _NO_RELEASE, f"It would overwrite the files of {present[0]}.")
        return
    glibc = newest(lock.glibc, lock.private_glibc, lock.target.glibc)
    target = lock.target.model_copy(update={"python": lock.python})
    running = [build for build in running_gpu_builds(framework, target, glibc) if at_least(glibc, build.glibc)]
    machine = f"SM {', '.join(target.sms)}, driver {target.driver or 'unknown'}, glibc {glibc} and Python {lock.python}"
    for name in framework.gpu_distributions:
        if name in present:
            continue
        releases = _range_of(framework.under(name), running)
        if releases:
            yield Constraint(name + releases, f"No other release on PyPI is known to run with {machine}.")
        elif not framework.under(name).is_also_for_the_cpu:
            yield Constraint(name + _NO_RELEASE, f"No release on PyPI is known to run with {machine}.")


def _range_of(framework: Framework, running: list[OfficialBuild]) -> str:
    """Admit the releases from the oldest to the newest that run, but for the series between them of which none does."""
    rows = pypi_builds(framework)
    versions = {build.version for build in running if build.name == framework.package}
    good = [row for row in rows if row.version in versions]
    if not good:
        return ""
    clauses = [f">={good[0].first}", f"<{end_of(framework, good[-1])}"]
    for row in rows[rows.index(good[0]) : rows.index(good[-1])]:
        if all(row.series != other.series for other in good):
            clauses.append(f"!={row.series}.*")
    return ",".join(dict.fromkeys(clauses))
