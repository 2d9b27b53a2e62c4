"""The package indexes of the user's site. Each page and each source is read once in a run."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version

from mlkiln.base.errors import Unavailable
from mlkiln.base.resolution import Link, Metadata, Query, Resolution
from mlkiln.environment.index import SourcePackage
from mlkiln.fetch import pypi
from mlkiln.fetch.releases import releases
from mlkiln.fetch.resolver import Resolver
from mlkiln.fetch.supplier import Supplier
from mlkiln.machine.model import Target
from mlkiln.package.locate import open_project
from mlkiln.plan.hints import Hint
from mlkiln.plan.render import artifact_of
from mlkiln.project.inference import Inference
from mlkiln.recipe.model import Source

_PAGES_AT_ONCE = 8


class LiveIndex:
    def __init__(self, resolver: Resolver, supplier: Supplier, target: Target, hints: Sequence[Hint]) -> None:
        self._resolver = resolver
        self._supplier = supplier
        self._target = target
        self._hints = hints
        self._files: dict[str, list[str] | Unavailable] = {}
        self._pages: dict[str, list[Link] | Unavailable] = {}
        self._sources: dict[str, SourcePackage] = {}

    def resolve(self, query: Query, earlier: Resolution | None = None) -> Resolution:
        return self._resolver.resolve(query, earlier)

    def users_of(self, name: str, query: Query) -> list[str]:
        return self._resolver.users_of(name, query)

    def files(self, requirements: Sequence[str]) -> list[list[str] | Unavailable]:
        unknown = sorted(set(requirements) - self._files.keys())
        with ThreadPoolExecutor(_PAGES_AT_ONCE) as pool:
            self._files.update(zip(unknown, pool.map(self._look_up, unknown), strict=True))
        return [self._files[requirement] for requirement in requirements]

    def source(self, reference: str) -> SourcePackage:
        if reference not in self._sources:
            with open_project(reference, self._target, self._supplier, hints=self._hints) as inference:
                self._sources[reference] = self._described(reference, inference)
        return self._sources[reference]

    def links(self, url: str) -> list[Link]:
        if url not in self._pages:
            try:
                self._pages[url] = pypi.links_on(url, self._supplier.site)
            except Unavailable as error:
                self._pages[url] = error
        page = self._pages[url]
        if isinstance(page, Unavailable):
            raise page
        return page

    def mirrored(self, url: str) -> str:
        return self._supplier.site.settings.rewritten(url)

    def _look_up(self, requirement: str) -> list[str] | Unavailable:
        try:
            return [link.file for _, link in releases(Requirement(requirement), self._supplier.site)]
        except Unavailable as error:
            return error

    def _described(self, reference: str, inference: Inference) -> SourcePackage:
        project = inference.project
        artifact = artifact_of(Source(**inference.source))
        if artifact.kind == "git":
            artifact = self._supplier.pin_commit(artifact)
        try:
            version = str(Version(project.version))
        except InvalidVersion:
            version = "0"
        requires = [*map(str, project.requires), *inference.also_runs_with]
        if inference.framework:
            requires.append(inference.framework.package)
        return SourcePackage(
            reference=reference,
            metadata=Metadata(project.name, version, tuple(requires)),
            artifact=artifact,
            subfolder=project.subfolder,
            builds_with=tuple(map(str, inference.build_tools)),
            is_pure=project.is_pure and inference.framework is None,
            has_kernels=inference.uses_cuda,
        )
