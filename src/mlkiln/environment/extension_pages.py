"""Pairs a framework with the find-links pages of extensions, each of which is for one series and one CUDA of it.

Their wheels do not say so in their metadata. Only the page's URL does, or a local version such as +pt21cu118.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from mlkiln.base.errors import Unavailable
from mlkiln.base.versions import major_minor
from mlkiln.environment.families import added_line, chosen_frameworks, without_variants
from mlkiln.environment.index import PackageIndex
from mlkiln.environment.limits import with_learnt_limits
from mlkiln.environment.one_build import have_one_major_cuda, variant_in_words, variant_of
from mlkiln.environment.platform import resolve_environment, resolve_list
from mlkiln.environment.projects.solving import resolve_project
from mlkiln.environment.projects.yielding import solve_yielding
from mlkiln.environment.request import Request
from mlkiln.environment.solution import Solution
from mlkiln.environment.spec import IndexOption, Line
from mlkiln.environment.true_glibc import hints_to_compile
from mlkiln.frameworks.builds import build_of
from mlkiln.frameworks.model import Framework


@dataclass(frozen=True)
class MadeFor:
    framework: Framework
    series: str
    variant: str

    def __str__(self) -> str:
        return f"{self.framework.package} {self.series} and {variant_in_words(self.variant)}"

    def fits(self, solution: Solution) -> bool:
        package = solution.packages.get(self.framework.package)
        if package is None:
            return True
        variant = variant_of(self.framework, package) or self.variant
        return major_minor(package.version) == self.series and have_one_major_cuda(variant, self.variant)


@dataclass(frozen=True)
class Offer:
    """The wheels that a line of the list brings: those of a page, or the one that a pin names."""

    line: Line
    made_for: MadeFor
    page: str = ""  # as pip is given it
    files: frozenset[str] = frozenset()

    def is_taken_by(self, solution: Solution) -> bool:
        if not self.page:
            return True
        for hint in hints_to_compile(solution.request).values():  # its source stands in for that very wheel
            if any(file.startswith(f"{hint.package.replace('-', '_')}-{hint.version}-") for file in self.files):
                return True
        return any(link.file in self.files for package in solution.packages.values() for link in package.wheels)

    def held_to_it(self, request: Request) -> Request:
        """Return the request with the framework that these wheels are for. The list's own variant comes first."""
        framework = self.made_for.framework
        series = added_line(f"{framework.package}=={self.made_for.series}.*")
        spec = replace(request.spec, constraints=[*request.spec.constraints, series], problems=[])
        of_pypi = build_of(framework, self.made_for.series)
        if spec.variant is None and (of_pypi is None or of_pypi.variant != self.made_for.variant):
            spec.variant = self.made_for.variant
        return replace(request, spec=spec)

    def dropped_from(self, request: Request) -> Request:
        return replace(
            request, spec=without_variants(request.spec, lambda line: _of_a_version(line.variant) == self.made_for)
        )

    def dropped_in_words(self) -> str:
        return (
            f"{self.line}: its wheels are for {self.made_for}, and cannot be had together with that "
            f"for this list and target. Their sources are compiled instead."
        )


def offers_in(request: Request, index: PackageIndex, find_links: Sequence[str]) -> list[Offer]:
    """List what the list offers for one build of a framework. `find_links` are the pages that are in use."""
    offers = []
    listed = {index.mirrored(option.url): option for option in request.spec.indexes}
    for page in find_links:
        option = listed.get(page) or IndexOption(Line(Path("pip's settings"), 0, page), "find-links", page)
        if page.endswith((".whl", ".tar.gz", ".zip")):
            continue
        try:
            files = frozenset(link.file for link in index.links(page) if link.file.endswith(".whl"))
        except Unavailable:
            continue  # the resolver reports it
        made_for = _of_a_page(option.url) or _of_all(files)
        if made_for:
            offers.append(Offer(option.line, made_for, page, files))
    for line in request.spec.requirements:
        made_for = _of_a_version(line.variant)
        if made_for and not any(offer.made_for == made_for for offer in offers):
            offers.append(Offer(line.line, made_for))
    return offers


def resolve_without_misfits(request: Request, index: PackageIndex, offers: Sequence[Offer] = ()) -> Solution:
    """Resolve, passing over wheels whose versions name another build of the framework, unless an offer brings them."""
    offered = [offer.made_for for offer in offers]
    while True:
        solution = _resolve(request, index)
        excluded = []
        for package in solution.packages.values():
            made_for = _of_a_version(package.version.partition("+")[2])
            if made_for and made_for not in offered and not package.url and not made_for.fits(solution):
                excluded.append(added_line(f"{package.name}!={package.version}"))
        if not excluded:
            return solution
        request = replace(request, spec=replace(request.spec, constraints=[*request.spec.constraints, *excluded]))


def _resolve(request: Request, index: PackageIndex) -> Solution:
    if request.spec.project:
        return resolve_project(request, index)
    if request.spec.is_from_a_lock:
        return resolve_environment(
            with_learnt_limits(request), index, partial(solve_yielding, python=request.pythons[0])
        )
    return resolve_list(request, index)


def _of_a_page(url: str) -> MadeFor | None:
    for framework in chosen_frameworks():
        if framework.extensions:
            made_for = _first_match(framework, framework.extensions.pages, unquote(url))
            if made_for:
                return made_for
    return None


def _of_a_version(local: str) -> MadeFor | None:
    for framework in chosen_frameworks():
        if framework.extensions:
            made_for = _first_match(framework, framework.extensions.local_versions, local)
            if made_for:
                return made_for
    return None


def _of_all(files: Iterable[str]) -> MadeFor | None:
    """Return what the wheels on a page are for, if all have the same local version."""
    versions = {file.partition("+")[2].partition("-")[0] for file in files}
    return _of_a_version(versions.pop()) if len(versions) == 1 else None


def _first_match(framework: Framework, patterns: Iterable[str], text: str) -> MadeFor | None:
    for pattern in patterns:
        match = re.search(pattern, text)
        if match:
            return MadeFor(framework, f"{match['major']}.{match['minor']}", match["variant"])
    return None
