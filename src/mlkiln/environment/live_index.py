"""The package indexes of the user's site. Each page and each source is read once in a run."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version
from pydantic import TypeAdapter

from mlkiln.base.artifact import Artifact
from mlkiln.base.distributions import wheel_metadata
from mlkiln.base.errors import Unavailable
from mlkiln.base.files import value_digest
from mlkiln.base.memo import memoized
from mlkiln.base.names import ReleaseFiles
from mlkiln.base.requirements import name_and_version
from mlkiln.base.resolution import Link, Metadata, Query, Resolution
from mlkiln.environment.import_checks import ImportChecks, read_checks
from mlkiln.environment.index import PackageIndex, SourcePackage
from mlkiln.fetch import pypi
from mlkiln.fetch.download import local_path
from mlkiln.fetch.release_files import files_at, files_in
from mlkiln.fetch.releases import project_files, releases_among
from mlkiln.fetch.resolver import Resolver
from mlkiln.fetch.stored_wheels import file_with_the_texts
from mlkiln.fetch.supplier import Supplier
from mlkiln.inspection.names import Names
from mlkiln.lock.solve import python_specs
from mlkiln.machine.model import Target
from mlkiln.package.locate import open_project, with_what_it_reads_above
from mlkiln.plan.hints import Hint
from mlkiln.plan.render import artifact_of, local_artifact
from mlkiln.project.inference import Inference
from mlkiln.project.reference import file_name, parse_source_url
from mlkiln.recipe.model import Source

_PAGES_AT_ONCE = 8


class LiveIndex:
    def __init__(
        self,
        resolver: Resolver,
        supplier: Supplier,
        target: Target,
        hints: Sequence[Hint],
        earlier: PackageIndex | None = None,
    ) -> None:
        self._resolver = resolver
        self._supplier = supplier
        self._target = target
        self._hints = hints
        self._sources: dict[str, SourcePackage] = {}
        self._statuses: dict[str, int | None] = {}
        self._checks: dict[tuple[str, str], ImportChecks] = {}
        self._pages: dict[str, list[Link]] = {}
        self._names: dict[str, Names | None] = {}
        if isinstance(earlier, LiveIndex):
            self._pages, self._names, self._checks = earlier._pages, earlier._names, earlier._checks
            hinted = {hint.package for hint in hints} | {hint.subject for hint in hints}
            self._sources = {key: each for key, each in earlier._sources.items() if each.metadata.name not in hinted}

    def resolve(self, query: Query) -> Resolution:
        return self._resolver.resolve(query)

    def users_of(self, name: str, query: Query) -> list[str]:
        return self._resolver.users_of(name, query)

    def files(self, requirements: Sequence[str]) -> list[list[str] | Unavailable]:
        with ThreadPoolExecutor(_PAGES_AT_ONCE) as pool:
            return list(pool.map(self._look_up, requirements))

    def pages_of(self, names: Sequence[str]) -> list[list[Link]]:
        with ThreadPoolExecutor(_PAGES_AT_ONCE) as pool:
            list(pool.map(self._page_of, sorted(set(names) - self._pages.keys())))
        return [self._pages[name] for name in names]

    def requires_python(self, link: Link) -> str:
        if link.requires_python or not link.file.endswith(".whl"):
            return link.requires_python
        if link.url.startswith("file:"):
            return wheel_metadata(local_path(link.url)).requires_python
        if link.sha256 or not link.file.endswith("-any.whl"):
            return ""
        # A page with no hashes is a plain listing of a folder, which states nothing else either.
        wheel = self._supplier.pin_file(Artifact(kind="pypi", file=link.file, found_at=link.url), fresh=True)
        return wheel_metadata(self._supplier.get(wheel)).requires_python

    def python_release(self, python: str, glibc: str) -> str:
        packages = self._supplier.solve_conda(python_specs(python), glibc)
        return next(package.version for package in packages if package.name == "python")

    def wheel(self, location: str) -> tuple[Artifact, Metadata]:
        address = parse_source_url(location)
        if location.startswith("/"):
            artifact = local_artifact(Path(location))
        elif location.startswith("file:"):
            artifact = local_artifact(local_path(address.url))
        else:
            remote = Artifact(kind="url", file=file_name(location), url=address.url, sha256=address.sha256)
            artifact = self._supplier.pin_file(remote, fresh=True)
        return artifact, wheel_metadata(file_with_the_texts(artifact, self._supplier))

    def source(self, reference: str, name: str = "") -> SourcePackage:
        if reference not in self._sources:
            whole = with_what_it_reads_above(reference)
            opened = open_project(whole, self._target, self._supplier, hints=self._hints, name=name, fresh=True)
            with opened as inference:
                self._sources[reference] = self._described(whole, inference)
        return self._sources[reference]

    def import_checks(self, name: str, version: str, file: str, direct: Artifact | None = None) -> ImportChecks:
        key = (name, version)
        if key not in self._checks:
            self._checks[key] = self._read_checks(direct or self._file_of(name, version), file)
        return self._checks[key]

    def names_in(self, link: Link) -> Names | None:
        return self._names_of(link.url, lambda: files_at(link, self._supplier.site))

    def names_at(self, artifact: Artifact, subfolder: str = "") -> Names | None:
        return self._names_of(
            f"{artifact.digest}/{subfolder}", lambda: files_in(file_with_the_texts(artifact, self._supplier), subfolder)
        )

    def _names_of(self, key: str, read: Callable[[], ReleaseFiles]) -> Names | None:
        if key not in self._names:
            try:
                self._names[key] = Names(read())
            except Unavailable:
                self._names[key] = None
        return self._names[key]

    def links(self, url: str) -> list[Link]:
        return pypi.links_on(url, self._supplier.site)

    def status_of(self, url: str) -> int | None:
        if url.startswith("file:"):
            return 200 if local_path(url).exists() else 404
        if url not in self._statuses:
            try:
                self._supplier.site.downloader("pypi").validators(url)
                self._statuses[url] = 200
            except Unavailable as error:
                self._statuses[url] = error.http_status
        return self._statuses[url]

    def mirrored(self, url: str) -> str:
        return self._supplier.site.settings.rewritten(url)

    def _look_up(self, requirement: str) -> list[str] | Unavailable:
        try:
            wanted = Requirement(requirement)
            links = self._page_of(canonicalize_name(wanted.name))
            return [link.file for _, link in releases_among(links, wanted)]
        except Unavailable as error:
            return error

    def _page_of(self, name: str) -> list[Link]:
        if name not in self._pages:
            self._pages[name] = list(project_files(name, self._supplier.site))
        return self._pages[name]

    def _file_of(self, name: str, version: str) -> Artifact | None:
        """Return a wheel of the release, for any platform, or else its sdist."""
        links = [link for link in self._page_of(name) if name_and_version(link.file)[1] == version]
        if not links:
            return None
        link = max(links, key=lambda link: link.file.endswith(".whl"))
        if link.url.startswith("file:"):
            return local_artifact(local_path(link.url))
        artifact = Artifact(kind="pypi", file=link.file, sha256=link.sha256, name=name, found_at=link.url)
        return self._supplier.pin_file(artifact, fresh=True)

    def _read_checks(self, artifact: Artifact | None, file: str) -> ImportChecks:
        if artifact is None:
            return ImportChecks()
        if artifact.path:
            return read_checks(artifact.path, file)
        return memoized(
            self._supplier.home,
            "import-checks",
            value_digest([artifact.digest, file]),
            TypeAdapter(ImportChecks),
            lambda: read_checks(file_with_the_texts(artifact, self._supplier), file),
        )

    def _described(self, reference: str, inference: Inference) -> SourcePackage:
        project = inference.project
        artifact = artifact_of(Source(**inference.source))
        if artifact.kind == "git":
            artifact = self._supplier.pin_commit(artifact)
        try:
            version = str(Version(inference.version))
        except InvalidVersion:
            version = ""
        requires = [*map(str, project.requires), *inference.also_runs_with]
        if inference.framework:
            requires.append(inference.framework.package)
        return SourcePackage(
            reference=reference,
            metadata=Metadata(project.name, version or "0", tuple(requires), project.requires_python),
            artifact=artifact,
            subfolder=project.subfolder,
            builds_with=tuple(map(str, inference.build_tools)),
            edits_with=tuple(inference.editable_tools),
            is_pure=inference.is_pure,
            has_kernels=inference.uses_cuda,
            is_version_known=bool(version),
            states_its_requirements=project.states_its_requirements,
        )
