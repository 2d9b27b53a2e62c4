"""Lists the files on PyPI, or on whichever indexes pip is configured to use."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

from packaging.utils import canonicalize_name

from mlkiln.base.errors import Unavailable
from mlkiln.base.files import starts_with
from mlkiln.base.resolution import Link
from mlkiln.fetch.download import Downloader, local_path
from mlkiln.fetch.index_page import links_in, links_in_json
from mlkiln.fetch.site import Site
from mlkiln.fetch.tool_settings import is_on

_JSON_OR_HTML = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, */*;q=0.1"
_PAGES: WeakKeyDictionary[Site, dict[str, list[Link] | Unavailable]] = WeakKeyDictionary()


def uses_no_index(settings: Mapping[str, str]) -> bool:
    return is_on(settings, "no-index")


def file_urls(file: str, site: Site) -> Iterator[str]:
    for link in listed_files(_project(file), site):
        if link.file == file:
            yield link.url


def links_on(page: str, site: Site) -> list[Link]:
    """List the files on one page. Each page is asked for once in a run."""
    pages = _PAGES.setdefault(site, {})
    if page not in pages:
        try:
            pages[page] = _links(page, site.downloader("pypi"))
        except Unavailable as error:
            pages[page] = error
    links = pages[page]
    if isinstance(links, Unavailable):
        raise links
    return links


def listed_files(project: str, site: Site) -> Iterator[Link]:
    """Yield the links on the project's page of each index in turn.

    If one of the indexes could not be asked, that is raised at the end.
    """
    problems: list[Unavailable] = []
    for page in _pages(project, site.pip):
        try:
            links = links_on(page, site)
        except Unavailable as error:
            problems.append(error)
            continue
        yield from links
    if problems:
        raise _joined(problems)


def _joined(problems: list[Unavailable]) -> Unavailable:
    """Join errors into one of the same class as the first. It has an HTTP status only if they all have the same."""
    hints = []
    for problem in problems:
        hints += problem.suggestions
    statuses = {problem.http_status for problem in problems}
    status = statuses.pop() if len(statuses) == 1 else None
    message = "; ".join(problem.message for problem in problems)
    return type(problems[0])(message, *hints, http_status=status)


def _project(file: str) -> str:
    """Return the project of a wheel or an sdist, also of an old sdist whose name follows no standard."""
    if file.endswith(".whl"):
        return canonicalize_name(file.partition("-")[0])
    # The version starts after the last hyphen, with a digit.
    return canonicalize_name(re.split(r"-(?=\d[^-]*$)", file)[0])


def _pages(project: str, settings: dict[str, str]) -> list[str]:
    pages = settings.get("find-links", "").split()
    if uses_no_index(settings):
        return pages
    indexes = [settings.get("index-url") or default_index(), *settings.get("extra-index-url", "").split()]
    for index in dict.fromkeys(indexes):
        pages.append(f"{index.rstrip('/')}/{project}/")
    return pages


@cache
def default_index() -> str:
    from unearth import PackageFinder

    return PackageFinder().sources[0]["url"]


def _links(page: str, downloader: Downloader) -> list[Link]:
    if page.startswith(("http://", "https://")):
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "index")
            final_url = downloader.download(page, copy, accept=_JSON_OR_HTML)
            if not starts_with(copy, rb"\s*\{"):
                return _anchors(final_url, copy)
            try:
                return links_in_json(copy.read_bytes(), final_url)
            except (ValueError, LookupError, TypeError, AttributeError):
                raise Unavailable(f"{page} is not the page of a package index.") from None
    return _local_links(Path(os.path.expanduser(local_path(page))).absolute())


def _local_links(path: Path) -> list[Link]:
    """List what a local page links to, then the path itself and the files in it."""
    links = []
    page = path / "index.html" if path.is_dir() else path
    if page.suffix == ".html" and page.is_file():
        links += _anchors(page.as_uri(), page)
    for file in (path, *path.glob("*")):
        links.append(Link(file.as_uri()))
    return links


def _anchors(url: str, copy: Path) -> list[Link]:
    """List the links in a copy of the HTML page at `url`."""
    return links_in(copy.read_text("latin-1"), url)
