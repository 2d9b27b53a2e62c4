"""Resolves Python requirements with uv, against the indexes that pip is set up with."""

import hashlib
import html
import json
import os
import re
import tempfile
import tomllib
import venv
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base import process
from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import without_credentials
from mlkiln.base.files import link, write_text
from mlkiln.base.paths import Home
from mlkiln.base.requirements import name_and_version, newest_patch
from mlkiln.base.resolution import (
    Link,
    Metadata,
    Provided,
    Query,
    Resolution,
    Resolved,
)
from mlkiln.base.versions import numbers
from mlkiln.base.wheel_tags import best_wheel
from mlkiln.fetch import pypi
from mlkiln.fetch.download import local_path
from mlkiln.fetch.route import with_login
from mlkiln.fetch.site import Site
from mlkiln.fetch.uv import run_uv
from mlkiln.fetch.uv_report import LOG_THE_SEARCH, edges_in, failure_in

_ANSWER = "pylock.toml"
_LINKS = "links.html"
_KEEP = "max-age=365000000, immutable"
_METADATA = "wheels-v*"  # the folders of uv's cache that hold wheels' metadata, by their hashes
# uv downloads each file that has no hash, only to write one into its answer. A hash that starts so spares that.
_NO_HASH = "0" * 32
# uv asks a Python about itself in isolated mode, and runs a package's back end without that. Only the first may work.
_RUNS_NO_PACKAGE = "import os, sys; sys.flags.isolated or os._exit(1)\n"
_KNOWN_GLIBC_MINORS = (17, 28, *range(31, 41))  # those that uv's --python-platform takes


@dataclass(frozen=True)
class Resolver:
    site: Site
    cache: Path
    scratch: Path
    offline: bool

    def resolve(self, query: Query) -> Resolution:
        """Answer the query."""
        answer = self.scratch / _ANSWER
        answer.unlink(missing_ok=True)  # starting from an earlier answer, uv drifts to older releases than pip takes
        finished = self._compile(query, "--format=pylock.toml", f"--output-file={_ANSWER}")
        packages = {}
        for entry in tomllib.loads(answer.read_text("utf-8")).get("packages", []):
            packages[entry["name"]] = self._resolved(entry)
        is_of_several_places = bool(self._existing("extra-index-url") or self._existing("find-links"))
        return Resolution(packages, edges_in(finished.stderr), is_of_several_places)

    def users_of(self, name: str, query: Query) -> list[str]:
        """List the packages that require `name`. uv tells that only in its requirements format."""
        listing = self._compile(query, "--annotation-style=line").stdout
        users = re.search(rf"^{re.escape(name)}==.*# via (.*)", listing, re.MULTILINE)
        if users is None:
            return []
        return users[1].split(", ")

    def _compile(self, query: Query, *output_flags: str) -> process.Finished:
        self._write_inputs(query)
        args = ["pip", "compile", "wanted.txt", *output_flags, *self._flags(query)]
        with self.site.pypi_route.environment("SSL_CERT_FILE") as route:
            env = route | self._index_variables(query) | LOG_THE_SEARCH
            answer = run_uv(*args, cache=self.cache, env=env, cwd=self.scratch)
        if answer.status:
            raise failure_in(without_credentials(answer.stderr))
        return answer

    def _write_inputs(self, query: Query) -> None:
        requirements = list(query.requirements)
        constraints = list(query.constraints)
        overrides = []
        for provided in query.provided:
            stand_in = _stand_in_requirement(provided, self.scratch)
            if provided.is_required:
                requirements.append(stand_in)
            else:
                constraints.append(stand_in)
            if not provided.is_version_known:
                overrides.append(stand_in)
                constraints = [line for line in constraints if _name_in(line) != provided.metadata.name]
        write_text(self.scratch / "wanted.txt", "\n".join(requirements) + "\n")
        write_text(self.scratch / "limits.txt", "\n".join(constraints) + "\n")
        write_text(self.scratch / "overrides.txt", "\n".join(overrides) + "\n")
        write_text(self.scratch / "uv.toml", self._index_table() + "".join(map(_dependency_metadata, query.sdists)))
        write_text(self.scratch / _LINKS, "".join(map(self._anchor, (*query.links, *self._links(query)))))

    def _index_table(self) -> str:
        """Many mirrors allow no caching, and uv would then fetch every page and all metadata again for each query."""
        url = self.site.pip.get("index-url") or pypi.default_index()
        caching = f'{{api = "{_KEEP}", files = "{_KEEP}"}}'
        return f"[[index]]\nurl = {json.dumps(url)}\ndefault = true\ncache-control = {caching}\n"

    def _flags(self, query: Query) -> list[str]:
        glibc_minor = max(minor for minor in _KNOWN_GLIBC_MINORS if minor <= numbers(query.glibc)[1])
        flags = [
            "--config-file=uv.toml",
            "--constraints=limits.txt",
            "--overrides=overrides.txt",
            "--python=python/bin/python",
            "--no-build-isolation",
            f"--python-version={newest_patch(query.python)}",
            f"--python-platform=x86_64-manylinux_2_{glibc_minor}",
            "--index-strategy=unsafe-best-match",  # as pip does, take the best release of all indexes
        ]
        provided = [package.metadata.name for package in query.provided]  # their stand-ins are wheels
        for name in (*query.only_wheels, *provided):
            flags.append(f"--only-binary={name}")
        for name in query.only_sources:
            if name not in provided:
                flags.append(f"--no-binary={name}")
        if query.as_of:
            flags.append(f"--exclude-newer={_end_of(query.as_of)}")
        for name, day in query.released_by.items():
            flags.append(f"--exclude-newer-package={name}={_end_of(day) if day else 'false'}")
        if pypi.uses_no_index(self.site.pip):
            flags.append("--no-index")
        flags.append("--prerelease=allow" if query.prereleases else "--prerelease=if-necessary")
        for name in query.prereleases_of:
            flags.append(f"--prerelease-package={name}=allow")
        if self.offline:
            flags.append("--offline")
        return flags

    def _index_variables(self, query: Query) -> dict[str, str]:
        """Translate pip's settings, which uv does not read, into variables: other users can see a command line."""
        pip = self.site.pip
        find_links = [place for place in self._existing("find-links") if not _is_read_here(place, query)]
        find_links.append((self.scratch / _LINKS).as_uri())
        timeout = float(pip.get("default-timeout") or pip.get("timeout") or 30)
        values = {
            "UV_INDEX": " ".join(self._existing("extra-index-url")),
            "UV_FIND_LINKS": ",".join(find_links),
            "UV_INSECURE_HOST": pip.get("trusted-host", ""),
            "UV_HTTP_TIMEOUT": str(int(timeout)),
            "UV_HTTP_RETRIES": pip.get("retries", ""),
            "UV_SYSTEM_CERTS": "1",
            "SSL_CLIENT_CERT": pip.get("client-cert", ""),
        }
        if pip.get("keyring-provider") == "subprocess":
            values["UV_KEYRING_PROVIDER"] = "subprocess"
        return {name: value for name, value in values.items() if value}

    def _links(self, query: Query) -> list[Link]:
        """List the preferred wheels, and the files of find-links that are no rivals of theirs.

        uv prefers a link to an equal file of an index, but keeps no order among links.
        """
        settled = {_release_of(link) for link in query.preferred}
        return [*query.preferred, *(link for link in self._found_links(query) if _release_of(link) not in settled)]

    def _found_links(self, query: Query) -> list[Link]:
        links = []
        for place in self._existing("find-links"):
            if not _is_read_here(place, query):
                continue
            if place.startswith("http") and place.endswith((".whl", ".tar.gz", ".zip")):
                links.append(Link(place))
            else:
                links += pypi.links_on(place, self.site)
        return links

    def _anchor(self, link: Link) -> str:
        url = self.site.settings.rewritten(link.url)
        if url.startswith("http"):
            url = with_login(url, self.site.pypi_route.login(url))
        attributes = {"href": f"{url}#sha256={link.sha256 or _stand_in_hash(link)}"}
        if link.requires_python:
            attributes["data-requires-python"] = link.requires_python
        if link.is_yanked:
            attributes["data-yanked"] = ""
        if link.has_metadata:
            attributes["data-core-metadata"] = "true"
        written = " ".join(f'{name}="{html.escape(value)}"' for name, value in attributes.items())
        return f"<a {written}>{html.escape(link.file)}</a>\n"

    def _existing(self, setting: str) -> list[str]:
        """List a setting's places. pip passes over a local one that is absent, where uv would fail."""
        places = self.site.pip.get(setting, "").split()
        return [place for place in places if place.startswith("http") or os.path.exists(local_path(place))]

    def _resolved(self, package: dict[str, Any]) -> Resolved:
        entries = package.get("wheels", [])
        wheels = []
        for entry in entries:
            url = entry.get("url") or Path(os.path.normpath(self.scratch / entry["path"])).as_uri()
            sha256 = entry.get("hashes", {}).get("sha256", _NO_HASH)
            wheels.append(Link(url, None if sha256.startswith(_NO_HASH) else sha256))
        uploaded = ""
        if entries:
            uploaded = str(entries[0].get("upload-time", ""))
        place = package.get("archive") or package.get("vcs") or package.get("directory") or {}
        url = place.get("url") or place.get("path", "")
        return Resolved(package["name"], package.get("version", "0"), tuple(wheels), uploaded, url)


@contextmanager
def open_resolver(site: Site, home: Home, *, offline: bool) -> Iterator[Resolver]:
    home.indexes.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.indexes) as scratch:
        venv.create(Path(scratch, "python"), symlinks=True)
        write_text(next(Path(scratch).glob("python/lib/*/site-packages")) / "guard.pth", _RUNS_NO_PACKAGE)
        with _cache_with_no_pages(Path(scratch, "cache"), home.indexes / "metadata") as cache:
            yield Resolver(site, cache, Path(scratch), offline)


@contextmanager
def _cache_with_no_pages(cache: Path, kept: Path) -> Iterator[Path]:
    """Pages change, so each run fetches them once. What a wheel requires does not, and is kept."""
    for folder in kept.glob(_METADATA):
        link(cache / folder.name, folder)
    try:
        yield cache
    finally:
        kept.mkdir(exist_ok=True)
        for folder in cache.glob(_METADATA):
            if not folder.is_symlink():
                with suppress(OSError):  # another run was first
                    folder.rename(kept / folder.name)


def resolve_portable_wheels(resolver: Resolver, query: Query) -> list[Artifact]:
    """Resolve to wheels alone, passing over releases whose wheels promise no glibc. Provided packages are left out."""
    query = replace(query, only_wheels=[":all:"])
    provided = {package.metadata.name for package in query.provided}
    while True:
        wheels = []
        unportable = []
        for package in resolver.resolve(query).packages.values():
            if package.name in provided:
                continue
            links = {link.file: link for link in package.wheels if not link.file.endswith("-linux_x86_64.whl")}
            file = best_wheel(links, query.python, query.glibc)
            if file is None:
                unportable.append(f"{package.name}!={package.version}")
                continue
            link = links[file]
            wheels.append(
                Artifact(
                    kind="pypi",
                    file=file,
                    sha256=link.sha256,
                    name=package.name,
                    version=package.version,
                    found_at=link.url,
                )
            )
        if not unportable:
            return sorted(wheels, key=lambda wheel: wheel.file)
        query = replace(query, constraints=[*query.constraints, *unportable])


def _end_of(day: str) -> str:
    """uv would take a bare date in this machine's time zone."""
    return f"{day}T23:59:59.999Z"


def _stand_in_hash(link: Link) -> str:
    """Return another hash for each file. uv takes files with one hash to have the same requirements."""
    return _NO_HASH + hashlib.sha256(link.url.encode()).hexdigest()[len(_NO_HASH) :]


def _is_read_here(place: str, query: Query) -> bool:
    """Tell whether uv gets the files of a find-links place one by one, with the same care as those of a query."""
    return place.startswith("http") or bool(query.preferred)


def _release_of(link: Link) -> tuple[str, str] | None:
    try:
        return name_and_version(link.file)
    except ValueError:
        return None


def _name_in(requirement: str) -> str:
    return canonicalize_name(Requirement(requirement).name)


def _extras_in(requirements: Sequence[str]) -> list[str]:
    return sorted(set(re.findall(r"""extra == ["']([^"']+)""", "\n".join(requirements))))


def _stand_in_requirement(provided: Provided, folder: Path) -> str:
    """Write an empty wheel with the package's metadata, and return the requirement that names it."""
    metadata = provided.metadata
    stem = f"{metadata.name.replace('-', '_')}-{metadata.version}"
    lines = ["Metadata-Version: 2.1", f"Name: {metadata.name}", f"Version: {metadata.version}"]
    lines += [f"Requires-Dist: {requirement}" for requirement in metadata.requires]
    lines += [f"Provides-Extra: {extra}" for extra in _extras_in(metadata.requires)]
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join(lines) + "\n")
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")
    return f"{metadata.name}[{','.join(provided.extras)}] @ {path.as_uri()}"


def _dependency_metadata(sdist: Metadata) -> str:
    values = {
        "name": sdist.name,
        "version": sdist.version,
        "requires-dist": list(sdist.requires),
        "provides-extras": _extras_in(sdist.requires),
    }
    lines = [f"{key} = {json.dumps(value)}\n" for key, value in values.items()]
    return "[[dependency-metadata]]\n" + "".join(lines)
