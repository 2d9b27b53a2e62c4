"""Joins what a repository's files say into one spec. The first that names a package settles its release."""

from dataclasses import replace

from packaging.specifiers import SpecifierSet

from mlkiln.base.requirements import is_pinned
from mlkiln.environment.families import chosen_frameworks, folder_of_variants, variant_of_page, without_variants
from mlkiln.environment.spec import Claim, EnvironmentSpec, pythons_for


def merge_into(spec: EnvironmentSpec, part: EnvironmentSpec, claim: Claim) -> None:
    """Add one list, or one command of a manual, whose lines all have this claim."""
    _take_variant(spec, part)
    part = without_variants(part, lambda line: any(line.name in each.with_variants for each in chosen_frameworks()))
    earlier = {line.name: line for line in spec.requirements}
    located = {reference.location for reference in spec.references}
    for line in part.requirements:
        if not pythons_for(str(line.requirement.marker or "")):
            continue
        if line.name not in earlier:
            spec.requirements.append(replace(line, claim=claim))
        elif line.requirement.specifier and not is_pinned(earlier[line.name].requirement.specifier):
            spec.wish(line)
    spec.constraints += [replace(line, claim=claim) for line in part.constraints]
    spec.references += [replace(each, claim=claim) for each in part.references if each.location not in located]
    if not spec.python:
        spec.python = SpecifierSet(str(part.python))
    if not spec.cuda_lines.toolkit:
        spec.cuda_lines = part.cuda_lines
    spec.prereleases = spec.prereleases or part.prereleases
    spec.formats.only_binary.update(part.formats.only_binary)
    spec.formats.no_binary.update(part.formats.no_binary)
    for name in ("files", "indexes", "programs", "conda_modules", "trusted_hosts", "warnings", "problems", "refused"):
        getattr(spec, name).extend(getattr(part, name))


def _take_variant(spec: EnvironmentSpec, part: EnvironmentSpec) -> None:
    """A project's CUDA was that of its authors' machine. So it is only preferred, and a build for the CPU is not."""
    variants = [part.variant]
    for framework in chosen_frameworks():
        variants += [line.variant for line in part.requirements if line.name in framework.with_variants]
        own_pages = [option for option in part.indexes if folder_of_variants(framework, option.url)]
        variants += [variant_of_page(option.url) for option in own_pages]
        part.indexes = [option for option in part.indexes if option not in own_pages]
    for variant in variants:
        if variant and variant.startswith("cu") and not spec.variant:
            spec.variant = variant
