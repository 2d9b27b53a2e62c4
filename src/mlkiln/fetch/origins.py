"""Brings one input from wherever its kind comes from, by the site's route for that kind."""

from collections.abc import Iterator
from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import public_url, without_credentials
from mlkiln.base.errors import Unavailable
from mlkiln.base.files import file_digest
from mlkiln.base.paths import Home
from mlkiln.base.variables import unset_variables
from mlkiln.fetch import git, pypi
from mlkiln.fetch.site import Site

_MOVED_HINT = (
    "Debian moves a release's files to its archive when the release ends. List a mirror of each in mlkiln's settings: "
    "`debian_mirror: [https://HOST/debian, https://ARCHIVE-HOST/debian]`"
)


class Origins:
    def __init__(self, site: Site, home: Home) -> None:
        self._site = site
        self._home = home

    def bring(self, artifact: Artifact, destination: Path) -> bool:
        """Download the file to `destination`, and verify its checksum. Return whether a server has it as a file.

        After a failure, `destination` may hold the start of the file, to resume from.
        """
        if artifact.kind == "local":
            raise Unavailable("it was a local file on the machine where the lock was made")
        unset = unset_variables(artifact.url)
        if unset:
            raise Unavailable(f"its URL needs the variable {unset[0]}", f"Set {unset[0]}, and run the command again.")
        if artifact.kind == "git":
            git.archive_commit(artifact.url, artifact.commit, destination, self._site)
            _verify(artifact, destination, "the checkout")
            return False
        problems: list[Unavailable] = []
        try:
            for url in self._urls(artifact):
                try:
                    self._download(artifact, url, destination)
                    return url.startswith(("http:", "https:"))
                except Unavailable as error:
                    problems.append(error)
        except Unavailable as error:  # from looking up the URLs
            problems.append(error)
        raise _failure(artifact, problems)

    def state_of(self, artifact: Artifact) -> str:
        """Return a text that changes when the file does, or an empty string if its server gives none."""
        for url in self._urls(artifact):
            validators = self._site.downloader(artifact.kind).validators(url)
            return validators and f"{public_url(url)} {validators}"
        return ""

    def _download(self, artifact: Artifact, url: str, destination: Path) -> None:
        """Download the file, and once more from the start if its checksum is wrong.

        The damage may be in what an earlier run left, or have happened on the way.
        """
        downloader = self._site.downloader(artifact.kind)
        downloader.download(url, destination)
        if artifact.sha256 and file_digest(destination) != artifact.sha256:
            destination.unlink()
            downloader.download(url, destination)
            _verify(artifact, destination, without_credentials(url))

    def _urls(self, artifact: Artifact) -> Iterator[str]:
        from mlkiln.fetch import conda, debian

        match artifact.kind:
            case "conda":
                yield from conda.package_urls(artifact, self._site)
            case "pypi":
                if artifact.found_at:
                    yield artifact.found_at
                else:
                    yield from pypi.file_urls(artifact.file, self._site)
            case "debian":
                yield from debian.file_urls(artifact, self._home)
            case _:
                yield self._site.settings.rewritten(artifact.url)


def _failure(artifact: Artifact, problems: list[Unavailable]) -> Unavailable:
    """Join what went wrong at each URL into one error, of the same class as the first."""
    if not problems:
        return Unavailable("no index that pip is configured with lists it")
    hints = []
    for problem in problems:
        hints += problem.suggestions
    if artifact.kind == "debian" and all(problem.http_status == 404 for problem in problems):
        hints.append(_MOVED_HINT)
    message = "\n  ".join(problem.message for problem in problems)
    return type(problems[0])(message, *hints)


def _verify(artifact: Artifact, file: Path, origin: str) -> None:
    digest = file_digest(file)
    if digest != artifact.sha256:
        file.unlink()
        raise Unavailable(
            f"{origin} has the wrong sha256, {digest}",
            "A wrong sha256 means that the file has changed, or that a proxy sent a page of its own instead.",
        )
