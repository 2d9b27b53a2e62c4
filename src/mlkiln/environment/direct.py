"""Finds out what each path and URL of a list holds, and follows the URLs that those packages require in turn."""

import re
from dataclasses import replace

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from mlkiln.base.errors import BadInput, MlkilnError
from mlkiln.base.requirements import applies, name_and_version, parse_requirements
from mlkiln.catalog.model import load_catalog
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.request import DirectPackage
from mlkiln.environment.spec import DirectReference, EnvironmentSpec, pythons_for
from mlkiln.machine.model import Target
from mlkiln.project.reference import file_name, is_wheel


def direct_packages(spec: EnvironmentSpec, target: Target, index: PackageIndex) -> list[DirectPackage]:
    """Open each reference that may hold for the environment's Python. Problems are added to the spec."""
    packages: list[DirectPackage] = []
    unread = []
    pending = list(spec.references)
    while pending:
        reference = pending.pop(0)
        pythons = pythons_for(reference.marker)
        if not pythons or (target.python and not any(target.python.startswith(python) for python in pythons)):
            continue
        try:
            package = _opened(reference, spec, index)
        except MlkilnError as error:
            spec.refuse(reference.line, error.message, *error.suggestions, kind=type(error))
            unread.append(reference)
            continue
        package, required = _with_urls_taken_out(package)
        packages.append(package)
        known = {other.name for other in (*spec.references, *pending)} | {other.name for other in packages}
        pending += [reference for reference in required if reference.name not in known]
        if not reference.marker and not reference.is_constraint:
            spec.python &= _pythons_of(package)
    spec.references = [*(replace(package.reference, name=package.name) for package in packages), *unread]
    return packages


def _opened(reference: DirectReference, spec: EnvironmentSpec, index: PackageIndex) -> DirectPackage:
    if is_wheel(reference.location):
        try:
            name_and_version(file_name(reference.location))
        except ValueError:
            raise BadInput("that is not the name of a wheel.", "Give it back its original name.") from None
        artifact, metadata = index.wheel(reference.location)
        package = DirectPackage(reference, metadata, artifact)
    else:
        source = index.source(reference.location, reference.name)
        package = DirectPackage(reference, source.metadata, source.artifact, source)
    if reference.name and reference.name != package.name:
        raise BadInput(f"that holds {package.name}, and not {reference.name}.", "Correct the name or the location.")
    if reference.is_editable and not package.stays_editable:
        why = "it is compiled" if package.artifact.path else "it is not a folder of yours"
        spec.warn(reference.line, f"installed as a copy and not as editable, as {why}")
    return package


def _with_urls_taken_out(package: DirectPackage) -> tuple[DirectPackage, list[DirectReference]]:
    """Turn each `NAME @ URL` that it needs into a plain requirement, and a constraint that says where NAME is."""
    requires = []
    references = []
    for requirement in parse_requirements(package.metadata.requires):
        if requirement.url and _may_apply(requirement, package.reference.extras):
            name = canonicalize_name(requirement.name)
            references.append(DirectReference(package.reference.line, requirement.url, name=name, is_constraint=True))
            requirement.url = None
        requires.append(str(requirement))
    return replace(package, metadata=replace(package.metadata, requires=tuple(requires))), references


def _may_apply(requirement: Requirement, extras: tuple[str, ...]) -> bool:
    for python in load_catalog().host.python:
        if any(applies(requirement, python, extra) for extra in ("", *extras)):
            return True
    return False


def _pythons_of(package: DirectPackage) -> SpecifierSet:
    tag = re.search(r"-cp3(\d+)-cp3.*\.whl$", package.artifact.file)
    if tag:
        return SpecifierSet(f"==3.{tag[1]}.*")
    try:
        return SpecifierSet(package.metadata.requires_python)
    except InvalidSpecifier:
        return SpecifierSet()
