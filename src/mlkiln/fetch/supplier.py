"""Hands out verified inputs: from MLKILN_HOME, else a copy that the user supplied, else the network."""

import json
import logging
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import public_url, without_credentials
from mlkiln.base.errors import MissingInputs, Unavailable
from mlkiln.base.exclusive import exclusive
from mlkiln.base.files import file_digest, remove, replacing, starts_with, value_digest, write_text
from mlkiln.base.paths import Home
from mlkiln.base.resolution import Conflict, Metadata, Provided, Query
from mlkiln.base.settings import load_settings
from mlkiln.fetch.download_notes import DownloadNotes
from mlkiln.fetch.store import Store
from mlkiln.fetch.tool_settings import pip_settings
from mlkiln.options import Options, SupplyOptions, converted

if TYPE_CHECKING:
    from packaging.requirements import Requirement

    from mlkiln.fetch.indexes import ListedIndexes
    from mlkiln.fetch.origins import Origins
    from mlkiln.fetch.releases import Releases
    from mlkiln.fetch.site import Site

log = logging.getLogger(__name__)

_DOWNLOADS_AT_ONCE = 4


def stored_name(artifact: Artifact) -> str:
    """Return the file's place under MLKILN_HOME/downloads, and in a mirror."""
    return f"{artifact.digest[:16]}/{artifact.file}"


@dataclass
class Supplier:
    home: Home
    mirror: Path | None = None
    offline: bool = False
    refresh: bool = False
    pip: Mapping[str, str] | None = field(default=None, repr=False)
    _run: str = field(default_factory=lambda: uuid.uuid4().hex, repr=False)
    _verified: set[Path] = field(default_factory=set, init=False)

    def ensure(self, artifacts: Iterable[Artifact]) -> None:
        """Obtain those that are absent. All that cannot be had are named in one error."""
        missing = MissingInputs()
        absent = []
        for artifact in artifacts:
            if not self.has(artifact):
                absent.append(artifact)
            elif artifact.path is None:
                self._notes(artifact).note_use(of_the_file_itself=True)
        if len(absent) > 1 and not self.offline:
            log.info("Fetching %d files", len(absent))
        for artifact in absent:
            with missing.noted():
                self.get(artifact)
        missing.raise_if_any()

    def obtain(self, artifacts: Sequence[Artifact], *, for_the_store: Collection[str] = ()) -> list[Artifact]:
        """Obtain several at once, and return them with their checksums, which some may have lacked.

        `for_the_store` names the files that are only to be installed, for which the store's entries do as well.
        """
        missing = MissingInputs()

        def obtain_one(artifact: Artifact) -> Artifact:
            with missing.noted():
                artifact = self.pin_file(artifact, fresh=True)
                if artifact.file not in for_the_store:
                    self.get(artifact)
                elif artifact.path is None and not Store(self.home).holds(artifact.digest):
                    self.borrow(artifact)
            return artifact

        with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
            try:
                pinned = list(pool.map(obtain_one, artifacts))
            finally:
                pool.shutdown(cancel_futures=True)
        if self.offline:
            missing.raise_if_any("These inputs cannot be had offline:")
        else:
            missing.raise_if_any("These inputs cannot be had:")
        return pinned

    def with_pip_settings(self, pip: Mapping[str, str]) -> "Supplier":
        """Return a supplier that goes by these settings in place of pip's own."""
        return replace(self, pip=pip)

    def with_indexes(self, listed: "ListedIndexes") -> "Supplier":
        """Return a supplier that also looks in the places that a lock's list has named."""
        if self.offline:
            return self
        return self.with_pip_settings(listed.added_to(self.site.pip, self.site.settings.rewritten))

    def has(self, artifact: Artifact) -> bool:
        return artifact.path is not None or (self.home.downloads / stored_name(artifact)).is_file()

    def copies(self, artifact: Artifact) -> list[Path]:
        """List the copies that the user has supplied. They are not verified yet."""
        places = [self.home.downloads / artifact.file]
        for mirror in self._mirrors:
            places += [mirror / stored_name(artifact), mirror / artifact.file]
        return [place for place in places if os.path.isfile(place)]

    @cached_property
    def _mirrors(self) -> list[Path]:
        return [Path(folder) for folder in (self.mirror, load_settings().mirror) if folder]

    def get(self, artifact: Artifact) -> Path:
        """Return the file, with its checksum verified. A damaged copy is replaced."""
        return self._file(artifact, is_needed_itself=True)

    def borrow(self, artifact: Artifact) -> Path:
        """Return the file as `get` does, for a purpose that will not need it again once the store has the package."""
        return self._file(artifact, is_needed_itself=False)

    def _notes(self, artifact: Artifact) -> DownloadNotes:
        return DownloadNotes((self.home.downloads / stored_name(artifact)).parent)

    def _file(self, artifact: Artifact, *, is_needed_itself: bool) -> Path:
        if artifact.path:
            return artifact.path
        notes = self._notes(artifact)
        path = self.home.downloads / stored_name(artifact)
        is_verified = path in self._verified and path.exists()
        if not is_verified and not notes.has_digest(artifact.file, artifact.digest):
            # The lock lies beside the files, so that several homes can link to one folder of downloads.
            with exclusive(Home(self.home.downloads), artifact.digest[:16]):
                if not notes.has_digest(artifact.file, artifact.digest):  # another process may have fetched it
                    if path.exists():
                        log.warning("The kept copy of %s is damaged, and will be replaced.", artifact.file)
                    remove(path)
                    notes.note_origin(is_a_server=False)
                    self._obtain(artifact, path)
                    notes.note_digest(artifact.file, artifact.digest)
        notes.note_use(of_the_file_itself=is_needed_itself)
        self._verified.add(path)
        return path

    def solve_conda(
        self, specs: Sequence[str], glibc: str, *, cpu: str = "", provided: Mapping[str, str] | None = None
    ) -> list[Artifact]:
        """`provided` has the releases of Python packages at hand: the answer fits them, and leaves them out."""
        question = f"conda-forge packages {', '.join(specs)} for glibc {glibc}"
        if cpu:
            question += f" and {cpu}"
        if provided:
            question += f", beside {len(provided)} others ({value_digest(sorted(provided.items()))[:16]})"

        def solve() -> list[Artifact]:
            from mlkiln.fetch import conda

            return conda.solve(specs, glibc, self.home.indexes / "conda", self.site, cpu=cpu, provided=provided)

        return self._answer(question, solve)

    def solve_pypi(
        self, requirements: Sequence[str], glibc: str, python: str, provided: Metadata | None = None
    ) -> list[Artifact]:
        """Resolve to wheels. `provided` is a package that is at hand: the answer fits it, and leaves it out."""
        if not requirements:
            return []
        question = f"PyPI packages {', '.join(requirements)} for Python {python} and glibc {glibc}"
        stand_ins = []
        if provided:
            question += f", beside {provided.name} {provided.version}"
            stand_ins.append(Provided(provided))

        def solve() -> list[Artifact]:
            from mlkiln.fetch.resolver import open_resolver, resolve_portable_wheels

            query = Query(python=python, glibc=glibc, requirements=requirements, provided=stand_ins)
            with open_resolver(self.site, self.home, offline=False) as resolver:
                try:
                    wheels = resolve_portable_wheels(resolver, query)
                except Conflict as conflict:
                    raise Unavailable(f"{question}: {conflict}") from None
            return [self.pin_file(wheel, fresh=True) for wheel in wheels]

        try:
            return self._answer(question, solve, origin=self._indexes)
        except Unavailable:
            # These are a build's tools, such as cmake, which a project's own index seldom has.
            earlier = _read_answer(self._answer_file(question))
            if earlier is None or self.refresh:
                raise
        log.warning("The present indexes do not supply the %s. Those of an earlier run are used.", question)
        return earlier

    def find_release(
        self, question: str, wanted: "Requirement", choose: "Callable[[Releases], Artifact]", *, fresh: bool = False
    ) -> Artifact:
        """Choose one file of a release. Nothing is downloaded, so its sha256 is known only if the index states it.

        With `fresh`, the index is asked even if it has answered before.
        """

        def find() -> list[Artifact]:
            from mlkiln.fetch.releases import releases

            return [choose(releases(wanted, self.site))]

        return self._answer(question, find, origin=self._indexes, anew=fresh and not self.offline)[0]

    def pin_file(self, artifact: Artifact, *, fresh: bool = False) -> Artifact:
        """Return the artifact with a checksum. If nobody has stated one, the file is pinned as it first arrives.

        With `fresh`, it is fetched again unless its server says that it is the same.
        """

        def download() -> list[Artifact]:
            with tempfile.TemporaryDirectory(dir=self.home.indexes) as folder:
                file = Path(folder, "file")
                is_a_server = self._origins.bring(artifact, file)
                pinned = self._keep(artifact, file)
            # A file that no index lists may have changed by the time that a lock asks for it.
            self._notes(pinned).note_origin(is_a_server=is_a_server and artifact.kind == "pypi")
            return [pinned]

        if artifact.sha256:
            return artifact
        name = public_url(artifact.url) or artifact.file
        origin = self._indexes if artifact.kind == "pypi" else ""
        if fresh and not self.offline:
            # A file whose server cannot tell is fetched once in each run.
            origin = self._origins.state_of(artifact) or self._run
        found = self._answer(f"the checksum of {name}", download, origin=origin)[0]
        return artifact.model_copy(update={"sha256": found.sha256})

    def commit_of(self, url: str, revision: str) -> str:
        """Return the commit that a branch or a tag names.

        A branch moves, so its repository is asked each time, unless there is no network.
        """
        from mlkiln.fetch import git

        def ask() -> list[Artifact]:
            commit = git.commit_of(url, revision, self.site)
            return [Artifact(kind="git", file=f"{commit}.tar", commit=commit)]

        return self._answer(f"{revision} of {public_url(url)}", ask, anew=not self.offline)[0].commit

    def version_at(self, url: str, commit: str) -> str:
        """Return the version that the repository's tags give a commit. Tags come and go, so each run asks."""
        from mlkiln.fetch import git

        def ask() -> list[Artifact]:
            return [Artifact(kind="git", file=f"{commit}.tar", version=git.describe(url, commit, self.site))]

        return self._answer(f"the version of git commit {commit}", ask, origin=self._run)[0].version

    def pin_commit(self, artifact: Artifact) -> Artifact:
        """Return a git source with the checksum of its archive."""

        def archive() -> list[Artifact]:
            from mlkiln.fetch import git

            with tempfile.TemporaryDirectory(dir=self.home.indexes) as folder:
                file = Path(folder, artifact.file)
                git.archive_commit(artifact.url, artifact.commit, file, self.site)
                without_login = artifact.model_copy(update={"url": public_url(artifact.url)})
                return [self._keep(without_login, file)]

        pinned = self._answer(f"git commit {artifact.commit}", archive)[0]
        return pinned.model_copy(update={"url": artifact.url})

    # Both are made on first use, so that a build that has all its inputs imports no network library.
    @cached_property
    def site(self) -> "Site":
        from mlkiln.fetch.site import Site

        return Site(self.pip)

    @cached_property
    def _origins(self) -> "Origins":
        from mlkiln.fetch.origins import Origins

        return Origins(self.site, self.home)

    @cached_property
    def _indexes(self) -> str:
        """The indexes that are in use, as a text. A login is no part of it, since tokens are renewed."""
        pip = self.pip
        if pip is None:
            pip = pip_settings()
            pip["index-url"] = load_settings().pypi_mirror or pip.get("index-url", "")
        places = []
        for setting in ("index-url", "extra-index-url", "find-links", "no-index"):
            places.append(sorted(map(without_credentials, pip.get(setting, "").split())))
        return repr(places)

    def _keep(self, artifact: Artifact, file: Path) -> Artifact:
        """Move a new file among the downloads, and return the artifact with its checksum."""
        pinned = artifact.model_copy(update={"sha256": file_digest(file)})
        with replacing(self.home.downloads / stored_name(pinned)) as draft:
            file.rename(draft)
        return pinned

    def _answer(
        self, question: str, ask: Callable[[], list[Artifact]], *, origin: str = "", anew: bool = False
    ) -> list[Artifact]:
        """Return the stored answer to a question, or call `ask` and store what it returns.

        Answers are kept, so that a new release in a registry does not restart a half-done build. The question's text
        is the key: rewording one loses the answers that users have stored. An answer from another `origin` is used only
        offline, where a home may have been carried to a machine with other settings.
        """
        path = self._answer_file(question)
        origin_file = path.with_suffix(".origin")
        with exclusive(self.home, f"answer-{path.stem}"):
            if origin and not self.offline and not starts_with(origin_file, value_digest(origin).encode()):
                anew = True
            if not (self.refresh or anew):
                kept = _read_answer(path)
                if kept is not None:
                    return kept
            if self.offline:
                raise Unavailable(question)
            log.info("Resolving %s", question)
            self.home.indexes.mkdir(parents=True, exist_ok=True)
            answer = ask()
            remove(origin_file)
            write_text(path, json.dumps([artifact.model_dump(exclude_defaults=True) for artifact in answer]))
            if origin:
                write_text(origin_file, value_digest(origin))
            return answer

    def _answer_file(self, question: str) -> Path:
        return self.home.answers / f"{value_digest(question)[:16]}.json"

    def _obtain(self, artifact: Artifact, path: Path) -> None:
        """Put the file at `path`, from a copy that the user has supplied or else from the network."""
        from mlkiln.fetch.download import NotTried

        problems = []
        for mirror in self._mirrors:
            if not os.path.isdir(mirror):
                problems.append(f"the mirror {mirror} is not a folder")
        for copy in self.copies(artifact):
            try:
                _copy_verified(artifact, copy, path)
                return
            except Unavailable as error:
                problems.append(error.message)
        hints: list[str] = []
        if not self.offline:
            try:
                self._download(artifact, path)
                return
            except Unavailable as error:
                # Packages come by the dozen, so each gets only one line once their server has failed.
                if isinstance(error, NotTried) and artifact.kind in ("conda", "pypi"):
                    raise Unavailable(f"{artifact.file}: {error.message}") from None
                problems.append(error.message)
                hints = error.suggestions
        self.home.downloads.mkdir(parents=True, exist_ok=True)  # the message asks for a copy there
        raise Unavailable(self._describe_missing(artifact, problems), *hints)

    def _describe_missing(self, artifact: Artifact, problems: list[str]) -> str:
        lines = [artifact.file, f"sha256: {artifact.sha256}"]
        if artifact.url:
            lines.append(f"from: {without_credentials(artifact.url)}")
        lines += problems
        lines.append(f"put a copy at: {self.home.downloads / artifact.file}")
        return "\n  ".join(lines)

    def _download(self, artifact: Artifact, path: Path) -> None:
        level = logging.DEBUG if artifact.kind == "conda" else logging.INFO
        log.log(level, "Downloading %s", artifact.file)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.partial")
        is_a_server = self._origins.bring(artifact, partial)
        partial.rename(path)
        self._notes(artifact).note_origin(is_a_server=is_a_server)


def supplier_for(options: Options) -> Supplier:
    """Return the supplier for a command, by those of the flags --mirror, --offline and --refresh that it has."""
    flags = converted(options, SupplyOptions)
    return Supplier(Home.from_environment(), flags.mirror, flags.offline, flags.refresh)


def _copy_verified(artifact: Artifact, copy: Path, path: Path) -> None:
    if not os.access(copy, os.R_OK):
        raise Unavailable(f"{copy} cannot be read")
    with replacing(path) as draft:
        shutil.copyfile(copy, draft)
        digest = file_digest(draft)
        if digest != artifact.sha256:
            raise Unavailable(f"{copy} has the wrong sha256, {digest}")


def _read_answer(path: Path) -> list[Artifact] | None:
    try:
        return [Artifact.model_validate(entry) for entry in json.loads(path.read_bytes())]
    except (FileNotFoundError, TypeError, ValueError):
        return None
