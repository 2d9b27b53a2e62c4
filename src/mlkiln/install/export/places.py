"""Finds the URL of each package's file, which neither a lock nor pip records for a release of an index."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from packaging.utils import parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import public_url
from mlkiln.base.errors import Unavailable
from mlkiln.base.files import file_digest
from mlkiln.base.resolution import Link
from mlkiln.fetch import pypi
from mlkiln.fetch.download import local_path
from mlkiln.fetch.indexes import ListedIndexes
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.library import load_frameworks
from mlkiln.install.export.inventory import Entry, Inventory

_PAGES_AT_ONCE = 8
_NO_SUCH_PAGE = (403, 404)
_VARIABLE_LOGIN = re.compile(r"(?<=://)[^/]*\$\{\w+\}@")


def with_places(inventory: Inventory, supplier: Supplier, *, for_a_lock: bool) -> Inventory:
    """Return it with URLs that hold no secret. For a lock, each entry has a URL and each file a sha256.

    A requirements file needs the URL only of what the usual indexes lack.
    """
    finder = _Finder(supplier, inventory.listed, for_a_lock=for_a_lock)
    with ThreadPoolExecutor(_PAGES_AT_ONCE) as pool:
        try:
            found = list(pool.map(finder.placed, inventory.entries))
        finally:
            pool.shutdown(cancel_futures=True)
    result = replace(inventory, entries=[], not_held=list(inventory.not_held))
    behind_a_login = []
    for wanted, entry in zip(inventory.entries, found, strict=True):
        if entry is None:
            result.not_held.append(f"{wanted.name} {wanted.version}, whose file is on none of the indexes.")
            continue
        url = public_url(supplier.site.settings.original(entry.url))
        if for_a_lock:  # only a requirements file has variables
            url = _VARIABLE_LOGIN.sub("", url)
        if url != supplier.site.settings.original(entry.url):
            behind_a_login.append(entry.name)
        if url.startswith("file:"):
            what = "editable folder" if entry.is_editable else "source or wheel"
            result.not_held.append(f"The {what} of {entry.name}, which it names by its path: {local_path(url)}.")
        result.entries.append(replace(entry, url=url))
    if behind_a_login:
        result.not_held.append(f"The login or token for the files of {', '.join(behind_a_login)}.")
    return result


class _Finder:
    def __init__(self, supplier: Supplier, listed: ListedIndexes, *, for_a_lock: bool) -> None:
        self._supplier = supplier
        self._usual = supplier.site
        self._has_own_places = bool(listed.indexes or listed.find_links)
        self._with_the_lists = supplier.with_indexes(listed).site
        self._for_a_lock = for_a_lock

    def placed(self, entry: Entry) -> Entry | None:
        if entry.kind == "index":
            is_plain = not (self._has_own_places or "+" in entry.version)
            if is_plain and not self._for_a_lock:
                return entry
            if self._supplier.offline:
                raise Unavailable(f"Only an index knows the URL of {entry.name} {entry.version}.", "Drop --offline.")
            found = self._looked_up(entry)
            if found is None:
                return None
            entry = found
        if self._for_a_lock and entry.kind in ("index", "archive") and not entry.sha256:
            return self._with_checksum(entry)
        return entry

    def _looked_up(self, entry: Entry) -> Entry | None:
        problems: list[Unavailable] = []
        link = _file_of(entry, _until_refused(pypi.listed_files(entry.name, self._usual), problems))
        # A variant is named by its URL even so, since PyPI has none.
        kind = entry.kind if link and "+" not in entry.version and not link.url.startswith("file:") else "archive"
        if link is None and self._has_own_places:
            link = _file_of(entry, _until_refused(pypi.listed_files(entry.name, self._with_the_lists), problems))
        if link is None:
            link = _file_of(entry, _until_refused(self._on_a_frameworks_index(entry), problems))
        if link:
            url = link.url.partition("#")[0]
            return replace(entry, kind=kind, url=url, file=link.file, sha256=entry.sha256 or link.sha256)
        if problems:
            raise Unavailable(
                f"Cannot find the URL of {entry.name} {entry.version}: {problems[0].message}",
                *problems[0].suggestions,
                "Export on a machine that reaches the index, or as one file, such as env.tar.zst.",
            )
        return None

    def _on_a_frameworks_index(self, entry: Entry) -> Iterator[Link]:
        variant = entry.version.partition("+")[2]
        for framework in load_frameworks().values():
            if variant and framework.index and entry.name in framework.with_variants:
                page = self._usual.settings.rewritten(f"{framework.index.url}/{variant}/{entry.name}/")
                yield from pypi.links_on(page, self._usual)

    def _with_checksum(self, entry: Entry) -> Entry | None:
        if entry.url.startswith("file:"):
            path = local_path(entry.url)
            return replace(entry, sha256=file_digest(path)) if path.is_file() else None
        artifact = Artifact(kind="url", file=Link(entry.url).file, url=entry.url)
        if entry.kind == "index":  # by pip's route, with its logins and certificates
            artifact = Artifact(kind="pypi", file=entry.file, found_at=entry.url)
        return replace(entry, sha256=self._supplier.pin_file(artifact, fresh=True).sha256)


def _until_refused(links: Iterator[Link], problems: list[Unavailable]) -> Iterator[Link]:
    try:
        yield from links
    except Unavailable as error:
        if error.http_status not in _NO_SUCH_PAGE:
            problems.append(error)


def _file_of(entry: Entry, links: Iterable[Link]) -> Link | None:
    """Find the locked file, or else the wheel with the installed one's tags, or else the source that pip built."""
    source = None
    for link in links:
        if entry.file:
            if link.file == entry.file and link.sha256 in (None, entry.sha256):
                return link
            continue
        try:
            if link.file.endswith(".whl"):
                name, version, _, tags = parse_wheel_filename(link.file)
                if (name, version) == (entry.name, Version(entry.version)) and tags & entry.tags:
                    return link
            elif parse_sdist_filename(link.file) == (entry.name, Version(entry.version)):
                source = source or link
        except ValueError:
            continue
    return source
