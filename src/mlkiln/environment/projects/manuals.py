"""Takes from a README or a Dockerfile what it says to install. None of its commands is run."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from mlkiln.base.versions import cuda_tag, major_minor, release_of
from mlkiln.catalog.environments import load_environment_data
from mlkiln.catalog.system import conda_for_system_package
from mlkiln.environment.families import chosen_frameworks, folder_of_variants
from mlkiln.environment.formats.conda_spec import add_conda_spec
from mlkiln.environment.formats.requirement_line import PackageReader
from mlkiln.environment.projects.merging import merge_into
from mlkiln.environment.spec import Claim, EnvironmentSpec, IndexOption, Line, NamedRequirement
from mlkiln.project.instructions import InstallCommand, Instructions, Mention
from mlkiln.project.reference import is_url

_INSTALLERS = {"pip", "wheel", "uv", "poetry", "pipenv", "virtualenv", "conda"}


def add_commands(spec: EnvironmentSpec, manuals: Sequence[Instructions], own_names: set[str]) -> None:
    """`own_names` are those of the project, whose release on an index is not to take the place of its code."""
    for manual in manuals:
        for command in manual.commands:
            part = _spec_of(command, manual.file)
            part.requirements = [line for line in part.requirements if line.name not in own_names | _INSTALLERS]
            part.references = [each for each in part.references if likely_name(each.location) not in own_names]
            _prefer_python(spec, part.python)
            part.python = SpecifierSet()
            merge_into(spec, part, Claim.WISHED)


def add_mentions(spec: EnvironmentSpec, manuals: Sequence[Instructions]) -> None:
    """Take the first version that the prose gives of each package as a wish, where no line pins it."""
    settled = {line.name for line in (*spec.requirements, *spec.constraints) if line.pin}
    for manual in manuals:
        for mention in manual.mentions:
            name = load_environment_data().renamed.get(mention.name, mention.name)
            if name == "python":
                _prefer_python(spec, SpecifierSet(mention.specifier))
            elif name == "cuda":
                spec.variant = spec.variant or _variant_in(mention)
            elif name not in settled:
                settled.add(name)
                line = Line(manual.file, mention.line, f"{name}{mention.specifier}")
                spec.wish(NamedRequirement(line, Requirement(line.text)))


def likely_name(location: str) -> str:
    """Return what a repository's URL or a folder is called."""
    path = location.partition("#")[0].rstrip("/")
    return canonicalize_name(os.path.basename(path).partition("@")[0].removesuffix(".git"))


def _spec_of(command: InstallCommand, file: Path) -> EnvironmentSpec:
    part = EnvironmentSpec()
    for package in command.packages:
        line = Line(file, command.line, package)
        if command.tool == "system":
            part.programs += conda_for_system_package(package)
        elif command.tool == "conda":
            add_conda_spec(line, package, part)
        elif "/" not in package or is_url(package.rpartition("@ ")[2]) or "@git+" in package:
            PackageReader(part, line, as_constraint=False).read(package)
    part.references = [each for each in part.references if not each.location.startswith(("/", "file:"))]
    # Any other page is its authors' mirror, or a stranger's by now.
    for url in command.pages:
        is_a_frameworks = any(folder_of_variants(framework, url) for framework in chosen_frameworks())
        if is_a_frameworks or urlsplit(url).hostname in load_environment_data().public_pages:
            part.indexes.append(IndexOption(Line(file, command.line, url), "find-links", url))
    return part


def _prefer_python(spec: EnvironmentSpec, specifier: SpecifierSet) -> None:
    for clause in specifier:
        release = release_of(clause.version)
        if clause.operator == "==" and release:
            specifier = SpecifierSet(f"=={major_minor(release)}.*")
    spec.preferred_python = spec.preferred_python or specifier


def _variant_in(mention: Mention) -> str | None:
    release = release_of(mention.specifier.removeprefix("=="))
    if not mention.specifier.startswith("==") or not release or "." not in release:
        return None
    return cuda_tag(major_minor(release))
