"""From a list's file to a request: adds the site's settings, and finds out what each path and URL holds."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from mlkiln.base.documents import read_text
from mlkiln.base.errors import BadInput, MlkilnError, NoSolution, Unavailable
from mlkiln.base.requirements import applies, name_and_version
from mlkiln.base.versions import at_least, numbers, release_of
from mlkiln.catalog.environments import load_environment_data
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.packages import known_package, load_packages
from mlkiln.environment.conda_programs import move_conda_programs
from mlkiln.environment.families import chosen_frameworks, index_pages, refuse_mismatched_pins
from mlkiln.environment.formats import read_list
from mlkiln.environment.formats.requirements import RequirementsReader
from mlkiln.environment.index import PackageIndex, plain_requirement, wheels_of
from mlkiln.environment.platform import refuse_missing_packages
from mlkiln.environment.request import DirectPackage, Request
from mlkiln.environment.spec import DirectReference, EnvironmentSpec, IndexOption, NamedRequirement
from mlkiln.fetch import pypi
from mlkiln.fetch.site import Site
from mlkiln.fetch.supplier import Supplier
from mlkiln.machine.model import Target
from mlkiln.machine.system import glibc_version
from mlkiln.options import EnvironmentOptions
from mlkiln.package.locate import refuse_old_cards
from mlkiln.plan.hints import Hint
from mlkiln.project.reference import file_name, is_wheel


def read_spec(path: Path, site: Site) -> EnvironmentSpec:
    """Read a list, together with the constraints that pip is set up with."""
    spec = read_list(path)
    if spec.is_empty:
        raise BadInput("\n  ".join([f"{path} names no package.", *spec.warnings]), "Check the file.")
    for name in site.pip.get("constraint", "").split():
        file = Path(name)
        if file.is_file():
            RequirementsReader(spec, file, as_constraints=True).read_text(read_text(file))
    return spec


def with_the_lists_indexes(supplier: Supplier, spec: EnvironmentSpec) -> Supplier:
    """Return a supplier that also uses the index options of the list. A framework's own index is read separately."""
    site = supplier.site
    pip = dict(site.pip)
    if spec.no_index:
        pip["no-index"] = "true"
    pip["trusted-host"] = " ".join([*pip.get("trusted-host", "").split(), *spec.trusted_hosts])
    of_frameworks: set[str] = set()
    for framework in chosen_frameworks():
        of_frameworks.update(index_pages(framework, spec))
    for option in spec.indexes:
        if option.url in of_frameworks:
            continue
        if _is_public_and_unreachable(option, site):
            spec.warn(option.line, "left out, as it cannot be reached")
            continue
        url = site.settings.rewritten(option.url)
        if option.name == "index-url":
            pip[option.name] = url
        else:
            pip[option.name] = " ".join([*pip.get(option.name, "").split(), url])
    return supplier.with_pip_settings(pip)


def make_request(
    spec: EnvironmentSpec,
    target: Target,
    options: EnvironmentOptions,
    hints: Sequence[Hint],
    supplier: Supplier,
    index: PackageIndex,
) -> Request:
    """Check each line of the list, and raise one error that names all bad ones."""
    glibc = _glibc_of(target)
    mirrors = {}
    for framework in chosen_frameworks():
        refuse_mismatched_pins(framework, spec)
        mirror = framework.index and getattr(options, framework.index.mirror_option, None)
        if mirror:
            mirrors[framework.name] = mirror
    move_conda_programs(spec, supplier)
    for line in spec.requirements:
        try:
            _refuse_old_cards(line, target, index)
        except NoSolution as error:
            without = f"The rest can be installed without line {line.line.number}."
            spec.refuse(line.line, error.message, *error.suggestions, without, kind=NoSolution)
    direct = _direct_packages(spec, target, index)
    if spec.problems:
        refuse_missing_packages(spec, index)
    spec.raise_problems()
    return Request(spec=spec, target=target, glibc=glibc, direct=direct, mirrors=mirrors, hints=hints)


def _glibc_of(target: Target) -> str:
    """Return the glibc to resolve for. The environment is checked on this machine, so it must run here too."""
    oldest = load_catalog().host.sysroots[0]
    glibc = target.glibc or oldest
    glibc = min(glibc, glibc_version() or glibc, key=numbers)
    if not at_least(glibc, oldest):
        raise NoSolution(f"An environment needs glibc {oldest} or newer, not {glibc}.", "Use a container.")
    return glibc


def _is_public_and_unreachable(option: IndexOption, site: Site) -> bool:
    if urlsplit(option.url).hostname not in load_environment_data().public_pages:
        return False
    try:
        pypi.links_on(site.settings.rewritten(option.url), site)
    except Unavailable:
        return True
    return False


def _refuse_old_cards(line: NamedRequirement, target: Target, index: PackageIndex) -> None:
    """Refuse a package whose newest release must be compiled and has no kernels for the target's cards."""
    has_lowest_sm = any(row.sm and row.name == line.name for row in load_packages())
    if line.requirement.marker or not has_lowest_sm:
        return
    (files,) = index.files([plain_requirement(line.requirement)])
    if isinstance(files, Unavailable):
        return
    _, version = name_and_version(files[0])
    if not wheels_of(index, f"{line.name}=={version}"):  # a wheel is judged later, by what it holds
        refuse_old_cards(known_package(line.name, release_of(version)), version, target)


def _direct_packages(spec: EnvironmentSpec, target: Target, index: PackageIndex) -> dict[str, DirectPackage]:
    direct = {}
    for reference in spec.references:
        if reference.marker and not applies(Requirement(f"x; {reference.marker}"), target.python or "3.11"):
            continue
        try:
            name, package = _direct_package(reference, spec, index)
        except MlkilnError as error:
            spec.refuse(reference.line, error.message, *error.suggestions, kind=type(error))
        else:
            direct[name] = package
    return direct


def _direct_package(
    reference: DirectReference, spec: EnvironmentSpec, index: PackageIndex
) -> tuple[str, DirectPackage]:
    if is_wheel(reference.location):
        file = file_name(reference.location)
        try:
            name, _ = name_and_version(file)
        except ValueError:
            raise BadInput("that is not the name of a wheel.", "Give it back its original name.") from None
        python = re.search(r"-cp3(\d+)-cp3", file)
        if python:
            spec.python &= SpecifierSet(f"==3.{python[1]}.*")
        return name, DirectPackage(reference)
    source = index.source(reference.location)
    package = DirectPackage(reference, source)
    if reference.is_editable and not package.stays_editable:
        why = "it is compiled" if source.artifact.path else "it is not a folder of yours"
        spec.warn(reference.line, f"installed as a copy and not as editable, as {why}")
    return source.metadata.name, package
