"""PyPI, or whichever indexes pip is configured to use."""

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from packaging.utils import canonicalize_name

from mlkiln.base.errors import Unavailable
from mlkiln.base.resolution import Link
from mlkiln.fetch.download import Downloader, local_path
from mlkiln.fetch.site import Site


def uses_no_index(settings: Mapping[str, str]) -> bool:
    return settings.get("no-index", "").lower() in ("1", "true", "yes", "on")


def file_urls(file: str, site: Site) -> Iterator[str]:
    return (each.url for each in listed_files(_project(file), site) if each.file == file)


def links_on(page: str, site: Site) -> list[Link]:
    return _links(page, site.downloader("pypi"))


def listed_files(project: str, site: Site) -> Iterator[Link]:
    """From the project's page of each index in turn. Raises at the end if one of them could not be asked."""
    problems: list[Unavailable] = []
    for page in _pages(project, site.pip):
        try:
            links = links_on(page, site)
        except Unavailable as error:
            problems.append(error)
            continue
        yield from links
    if problems:
        hints = (hint for problem in problems for hint in problem.suggestions)
        statuses = {problem.http_status for problem in problems}
        status = statuses.pop() if len(statuses) == 1 else None
        raise type(problems[0])("; ".join(problem.message for problem in problems), *hints, http_status=status)


def _project(file: str) -> str:
    """Also of an old sdist, whose name may follow no standard."""
    return canonicalize_name(file.partition("-")[0] if file.endswith(".whl") else re.split(r"-(?=\d[^-]*$)", file)[0])


def _pages(project: str, settings: dict[str, str]) -> list[str]:
    pages = settings.get("find-links", "").split()
    if uses_no_index(settings):
        return pages
    indexes = [settings.get("index-url") or _default_index(), *settings.get("extra-index-url", "").split()]
    return pages + [f"{index.rstrip('/')}/{project}/" for index in indexes]


def _default_index() -> str:
    from unearth import PackageFinder

    return PackageFinder().sources[0]["url"]


def _links(page: str, downloader: Downloader) -> list[Link]:
    if page.startswith(("http://", "https://")):
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "index")
            return _anchors(downloader.download(page, copy), copy)
    path = Path(os.path.expanduser(local_path(page))).absolute()
    index = path / "index.html" if path.is_dir() else path
    listed = _anchors(index.as_uri(), index) if index.suffix == ".html" and index.is_file() else []
    return [*listed, *(Link(file.as_uri()) for file in (path, *path.glob("*")))]


def _anchors(url: str, copy: Path) -> list[Link]:
    """A page from the network may not name a local file."""
    from unearth.collector import IndexPage, parse_html_page
    from unearth.link import Link as PageLink

    links = parse_html_page(IndexPage(PageLink(url), copy.read_bytes(), "latin-1", "text/html"))
    return [
        Link(
            link.url_without_fragment,
            link.hash if link.hash_name == "sha256" else None,
            link.is_yanked,
            link.requires_python or "",
        )
        for link in links
        if url.startswith("file:") or not link.is_file
    ]
