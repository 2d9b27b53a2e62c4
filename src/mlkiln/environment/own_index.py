"""Reads a framework's own index, or its mirror."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from mlkiln.base.credentials import public_url
from mlkiln.base.errors import Unavailable
from mlkiln.base.resolution import Link
from mlkiln.base.versions import within
from mlkiln.environment.families import index_pages
from mlkiln.environment.index import PackageIndex, wheels_of
from mlkiln.environment.request import Request
from mlkiln.frameworks.builds import companions_cuda
from mlkiln.frameworks.model import Framework

_NO_SUCH_PAGE = (403, 404)  # an index on S3 answers 403 for a project that it lacks
_WHEEL = re.compile(r"(?P<name>\w+)-(?P<release>\d+(\.\d+)+)(\.post\d+)?(\+(?P<variant>[\w.]+))?-.*linux.*x86_64\.whl")


@dataclass
class OwnIndexReader:
    framework: Framework
    request: Request
    index: PackageIndex
    others: Collection[str]  # the packages beyond its family to look for
    unreachable: str = ""  # the first place that did not answer
    _failed_hosts: set[str] = field(default_factory=set)

    def files(self, variant: str, series: str | None) -> list[Link]:
        """List a variant's wheels of the framework and of what goes with it. With no series, list those of all."""
        links = self._wheels(self.framework.package, variant, series or "")
        if not links:
            return []
        for name, companion in self.framework.companions.items():
            links += self._wheels(name, variant, companion.releases_for(series) if series else "")
        for name in sorted(self.others):
            links += self._wheels(name, variant, "")
        return links

    def _wheels(self, name: str, variant: str, releases: str) -> list[Link]:
        for page in self._pages(name, variant):
            wheels = []
            for link in self._read(page):
                parts = _WHEEL.fullmatch(link.file)
                if not parts or parts["name"] != name.replace("-", "_") or not within(parts["release"], releases):
                    continue
                if parts["variant"] == variant or (not parts["variant"] and self._is_only_here(name, parts["release"])):
                    wheels.append(link)
            if wheels:
                return self._from_a_host_that_answers(wheels, page)
        return []

    def _is_only_here(self, name: str, release: str) -> bool:
        """Tell a companion that serves every variant, and that PyPI lacks."""
        if name not in self.framework.companions or companions_cuda(self.framework, name, release):
            return False
        return not wheels_of(self.index, f"{name}=={release}")

    def _pages(self, name: str, variant: str) -> list[str]:
        """List the pages that may have these files, in the order to try. Many mirrors are plain folders."""
        own_index = self.framework.index
        if own_index is None:
            return []
        mirror = self.request.mirrors.get(self.framework.name)
        if mirror:
            if "://" not in mirror:
                mirror = Path(mirror).absolute().as_uri()
            mirror = mirror.rstrip("/")
            return [f"{mirror}/{variant}/{name}/", f"{mirror}/{name}/", _as_page(mirror), f"{mirror}/{variant}/"]
        named = index_pages(self.framework, self.request.spec)
        pages = [url for url in named if url.endswith(".html")]
        base = next(iter(named.values()), own_index.url)
        pages.append(f"{base}/{variant}/{name}/")
        if named:
            pages += [*map(_as_page, named), f"{base}/{variant}/"]
        return [self.index.mirrored(page) for page in dict.fromkeys(pages)]

    def _read(self, url: str) -> list[Link]:
        host = urlsplit(url).netloc
        if host in self._failed_hosts:
            return []
        try:
            return self.index.links(url)
        except Unavailable as error:
            if error.http_status not in _NO_SUCH_PAGE:
                self._failed_hosts.add(host)
                self.unreachable = self.unreachable or public_url(url)
            return []

    def _from_a_host_that_answers(self, wheels: list[Link], page: str) -> list[Link]:
        """Check the links that lead to a second host, which many sites neither allow nor mirror."""
        by_folder: dict[str, list[Link]] = {}
        for link in wheels:
            by_folder.setdefault(link.url.rpartition("/")[0], []).append(link)
        usable = []
        for folder, links in by_folder.items():
            if self._host_answers(links[0], page):
                usable += links
                continue
            # The page's own host may have the files at the same path, or beside the page.
            for place in (urljoin(page, f"{urlsplit(folder).path}/"), urljoin(page, "../"), urljoin(page, "./")):
                moved = [replace(link, url=place + link.url.rpartition("/")[2]) for link in links]
                if self.index.status_of(moved[0].url) == 200:
                    has_metadata = links[0].has_metadata and self.index.status_of(f"{moved[0].url}.metadata") == 200
                    usable += [replace(link, has_metadata=has_metadata and link.has_metadata) for link in moved]
                    break
            else:
                self.unreachable = self.unreachable or public_url(self.index.mirrored(f"{folder}/"))
        return usable

    def _host_answers(self, link: Link, page: str) -> bool:
        url = self.index.mirrored(link.url)
        if not url.startswith("http") or urlsplit(url).netloc == urlsplit(page).netloc:
            return True
        if link.has_metadata:
            return self.index.status_of(f"{url}.metadata") == 200
        return self.index.status_of(urljoin(url, "/")) is not None  # the wheel itself has gigabytes


def _as_page(url: str) -> str:
    return url if url.endswith((".html", "/")) else f"{url}/"
