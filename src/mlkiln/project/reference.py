"""Tells the paths and URLs of packages apart, for --package and for the lines of a list."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qs, unquote, urlsplit

from mlkiln.base.errors import BadInput

_ARCHIVES = (".tar.gz", ".tgz", ".zip", ".tar.bz2", ".tar.xz", ".tar")


@dataclass(frozen=True)
class SourceUrl:
    url: str  # without its fragment
    subfolder: str
    sha256: str | None

    @property
    def is_archive(self) -> bool:
        return is_archive(self.url) and not self.url.startswith("git+")

    def repository_and_revision(self) -> tuple[str, str]:
        url = self.url.removeprefix("git+")
        # An @ before the path belongs to a login, and one in the path starts the revision.
        server = re.match(r"\w+://[^/]*|[^:/]*:|", url)
        start = server.end() if server else 0
        path, _, revision = url[start:].partition("@")
        return url[:start] + path, unquote(revision) or "HEAD"


def is_url(text: str) -> bool:
    return re.match(r"[\w+]+://|git\+|file:", text) is not None


def is_archive(text: str) -> bool:
    return text.endswith(_ARCHIVES)


def is_wheel(location: str) -> bool:
    return file_name(location).endswith(".whl")


def is_package_file(text: str) -> bool:
    return is_archive(text) or text.endswith(".whl")


def file_name(location: str) -> str:
    """Return the last part of a path or of a URL."""
    if is_url(location):
        return PurePosixPath(unquote(urlsplit(location).path)).name
    return Path(location).name


def parse_source_url(text: str) -> SourceUrl:
    url, _, fragment = text.partition("#")
    values = {name: given[-1] for name, given in parse_qs(fragment).items()}
    parts = PurePosixPath(values.get("subdirectory", "").strip("/")).parts
    subfolder = "/".join(parts)
    if ".." in parts:
        raise BadInput(f"#subdirectory={subfolder} leads out of the source.", "Name a folder inside it.")
    return SourceUrl(url, subfolder, values.get("sha256"))
