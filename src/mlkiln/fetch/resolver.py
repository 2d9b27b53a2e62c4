"""Resolves Python requirements with uv, against the indexes that pip is set up with."""

import html
import json
import os
import re
import tempfile
import tomllib
import venv
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import Unavailable
from mlkiln.base.files import write_text
from mlkiln.base.paths import Home
from mlkiln.base.requirements import newest_patch
from mlkiln.base.resolution import (
    Conflict,
    Link,
    Metadata,
    Provided,
    Query,
    Resolution,
    Resolved,
    UnknownRequirements,
)
from mlkiln.base.versions import numbers
from mlkiln.base.wheel_tags import best_wheel
from mlkiln.fetch import pypi
from mlkiln.fetch.download import NETWORK_HINT, local_path
from mlkiln.fetch.site import Site
from mlkiln.fetch.uv import run_uv

_ANSWER = "pylock.toml"
_LINKS = "links.html"
_KNOWN_GLIBC_MINORS = (17, 28, *range(31, 41))  # those that uv's --python-platform takes


@dataclass(frozen=True)
class Resolver:
    site: Site
    cache: Path
    scratch: Path
    offline: bool

    def resolve(self, query: Query, earlier: Resolution | None = None) -> Resolution:
        """Answer the query, keeping the releases of `earlier` where they still fit."""
        answer = self.scratch / _ANSWER
        answer.unlink(missing_ok=True)
        if earlier:
            write_text(answer, earlier.pylock)
        self._compile(query, "--format=pylock.toml", f"--output-file={_ANSWER}")
        pylock = answer.read_text("utf-8")
        packages = {}
        for entry in tomllib.loads(pylock).get("packages", []):
            packages[entry["name"]] = self._resolved(entry)
        return Resolution(packages, pylock)

    def users_of(self, name: str, query: Query) -> list[str]:
        """List the packages that require `name`. uv tells that only in its requirements format."""
        listing = self._compile(query, "--annotation-style=line")
        users = re.search(rf"^{re.escape(name)}==.*# via (.*)", listing, re.MULTILINE)
        if users is None:
            return []
        return users[1].split(", ")

    def _compile(self, query: Query, *output_flags: str) -> str:
        self._write_inputs(query)
        args = ["pip", "compile", "wanted.txt", *output_flags, *self._flags(query)]
        with self.site.pypi_route.environment("SSL_CERT_FILE") as route:
            answer = run_uv(*args, cache=self.cache, env=route | self._index_variables(query), cwd=self.scratch)
        if answer.status:
            raise _failure(without_credentials(answer.stderr))
        return answer.stdout

    def _write_inputs(self, query: Query) -> None:
        requirements = list(query.requirements)
        for provided in query.provided:
            requirements.append(_stand_in_requirement(provided, self.scratch))
        write_text(self.scratch / "wanted.txt", "\n".join(requirements) + "\n")
        write_text(self.scratch / "limits.txt", "\n".join(query.constraints) + "\n")
        write_text(self.scratch / "uv.toml", "".join(map(_dependency_metadata, query.sdists)))
        write_text(self.scratch / _LINKS, "".join(map(_anchor, query.links)))

    def _flags(self, query: Query) -> list[str]:
        glibc_minor = max(minor for minor in _KNOWN_GLIBC_MINORS if minor <= numbers(query.glibc)[1])
        flags = [
            "--config-file=uv.toml",
            "--constraints=limits.txt",
            # This Python has no build back end, and uv may not add one, so no package's code is run.
            "--python=python/bin/python",
            "--no-build-isolation",
            f"--python-version={newest_patch(query.python)}",
            f"--python-platform=x86_64-manylinux_2_{glibc_minor}",
            "--index-strategy=unsafe-best-match",  # as pip does, take the best release of all indexes
        ]
        for name in query.only_wheels:
            flags.append(f"--only-binary={name}")
        for name, day in query.released_by.items():
            flags.append(f"--exclude-newer-package={name}={day}")
        if pypi.uses_no_index(self.site.pip):
            flags.append("--no-index")
        if query.prereleases:
            flags.append("--prerelease=allow")
        if self.offline:
            flags.append("--offline")
        return flags

    def _index_variables(self, query: Query) -> dict[str, str]:
        """Translate pip's settings, which uv does not read, into variables: other users can see a command line."""
        pip = self.site.pip
        find_links = self._existing("find-links")
        if query.links:
            find_links.append(str(self.scratch / _LINKS))
        timeout = float(pip.get("default-timeout") or pip.get("timeout") or 30)
        values = {
            "UV_DEFAULT_INDEX": pip.get("index-url", ""),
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

    def _existing(self, setting: str) -> list[str]:
        """List a setting's places. pip passes over a local one that is absent, where uv would fail."""
        places = self.site.pip.get(setting, "").split()
        return [place for place in places if place.startswith("http") or os.path.exists(local_path(place))]

    def _resolved(self, package: dict[str, Any]) -> Resolved:
        entries = package.get("wheels", [])
        if "archive" in package:
            entries = [package["archive"]]
        wheels = []
        for entry in entries:
            url = entry.get("url") or Path(os.path.normpath(self.scratch / entry["path"])).as_uri()
            wheels.append(Link(url, entry.get("hashes", {}).get("sha256")))
        uploaded = ""
        if entries:
            uploaded = str(entries[0].get("upload-time", ""))
        return Resolved(package["name"], package.get("version", "0"), tuple(wheels), uploaded)


@contextmanager
def open_resolver(site: Site, home: Home, *, offline: bool) -> Iterator[Resolver]:
    home.indexes.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home.indexes) as scratch:
        venv.create(Path(scratch, "python"), symlinks=True)
        yield Resolver(site, home.uv_cache, Path(scratch), offline)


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


def _anchor(link: Link) -> str:
    url = link.url
    if link.sha256:
        url += f"#sha256={link.sha256}"
    return f'<a href="{html.escape(url)}">{html.escape(link.file)}</a>\n'


def _failure(stderr: str) -> Exception:
    """Turn uv's report into an exception. uv has no other form for its errors; nothing else reads that text."""
    text = re.sub(r"^(warning:|Using) .*\n", "", stderr, flags=re.MULTILINE).strip()
    sdist = re.search(r"Failed to (?:download and )?build `([\w.-]+)==([^`]+)`", text)
    if sdist:
        return UnknownRequirements(sdist[1], sdist[2])
    if "No solution found" not in text:
        return Unavailable(f"The package index could not be read: {text[-2000:]}", NETWORK_HINT)
    lines = []
    for line in text.splitlines()[1:]:
        if line.strip():
            lines.append(line.strip().removeprefix("cause: ")[:600])
    return Conflict("\n  ".join(lines[-12:]))
