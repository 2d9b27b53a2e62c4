"""PyPI, or whichever indexes pip is configured to use."""

import os
import re
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from packaging.utils import canonicalize_name, parse_sdist_filename, parse_wheel_filename

from mlkiln.base import process
from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import Unavailable
from mlkiln.base.versions import numbers
from mlkiln.fetch.download import NETWORK_HINT, Downloader, local_path
from mlkiln.fetch.site import Site

_HOW_TO_REACH = (
    *("index-url", "extra-index-url", "find-links", "no-index", "trusted-host"),
    *("client-cert", "keyring-provider", "timeout", "default-timeout"),
)


def name_and_version(file: str) -> tuple[str, str]:
    name, version = parse_wheel_filename(file)[:2] if file.endswith(".whl") else parse_sdist_filename(file)
    return name, str(version)


def download_wheels(requirements: Sequence[str], python: Path, glibc: str, folder: Path, site: Site) -> None:
    """Resolves with the wheel's own Python, because pip evaluates markers for the one that runs it."""
    tags = [f"_2_{minor}" for minor in range(numbers(glibc)[1], 4, -1)] + ["2014", "2010", "1"]
    platforms = [f"--platform=manylinux{tag}_x86_64" for tag in tags]
    pip: list[str | Path] = [python, "-I", "-m", "pip", "download", "--no-cache-dir", "--disable-pip-version-check"]
    argv = [*pip, "--no-input", "--only-binary=:all:", *platforms, "-d", folder, *requirements]
    with site.pypi_route.environment("PIP_CERT") as route:
        answer = process.capture(argv, env=_pip_environment(site) | route)
    if answer.status:
        why = without_credentials("\n".join(answer.stderr.strip().splitlines()[-3:]))
        hint = NETWORK_HINT if "Retrying" in answer.stderr or "Could not fetch" in answer.output else ""
        raise Unavailable(f"PyPI packages {', '.join(requirements)} for glibc {glibc}: {why}", hint)


def write_stand_in(name: str, version: str, folder: Path, requirements: Sequence[str] = ()) -> Path:
    """An empty wheel, with which pip or uv resolves around a package without fetching or building it."""
    extras = {extra for line in requirements for extra in re.findall(r"""extra == ["']([^"']+)""", line)}
    fields = "".join(
        [*(f"Requires-Dist: {line}\n" for line in requirements), *(f"Provides-Extra: {each}\n" for each in extras)]
    )
    name = name.replace("-", "_")
    path, info = folder / f"{name}-{version}-py3-none-any.whl", f"{name}-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{fields}")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    return path


def _pip_environment(site: Site) -> dict[str, str]:
    """Settings go in variables, because other users of a login node can read a command line."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "LD_", "PIP_"))}
    # The rest of the user's, such as `constraint` and `pre`, are for their own environments.
    settings = {key: site.pip[key] for key in _HOW_TO_REACH if key in site.pip} | {"config-file": os.devnull}
    if "proxy" in site.pip:
        settings["proxy"] = site.pypi_route.proxies["https"]
    settings |= {"retries": site.pip.get("retries", "2")}
    return env | {f"PIP_{key.upper().replace('-', '_')}": value for key, value in settings.items()}


@dataclass(frozen=True)
class Listed:
    """A file on an index's page."""

    url: str
    sha256: str | None = None
    is_yanked: bool = False
    requires_python: str = ""

    @property
    def file(self) -> str:
        return unquote(urlsplit(self.url).path.rpartition("/")[2])


def file_urls(file: str, site: Site) -> Iterator[str]:
    return (each.url for each in listed_files(_project(file), site) if each.file == file)


def links_on(page: str, site: Site) -> list[Listed]:
    return _links(page, site.downloader("pypi"))


def listed_files(project: str, site: Site) -> Iterator[Listed]:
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
        raise type(problems[0])("; ".join(problem.message for problem in problems), *hints)


def _project(file: str) -> str:
    """Also of an old sdist, whose name may follow no standard."""
    return canonicalize_name(file.partition("-")[0] if file.endswith(".whl") else re.split(r"-(?=\d[^-]*$)", file)[0])


def _pages(project: str, settings: dict[str, str]) -> list[str]:
    pages = settings.get("find-links", "").split()
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        return pages
    indexes = [settings.get("index-url") or _default_index(), *settings.get("extra-index-url", "").split()]
    return pages + [f"{index.rstrip('/')}/{project}/" for index in indexes]


def _default_index() -> str:
    from unearth import PackageFinder

    return PackageFinder().sources[0]["url"]


def _links(page: str, downloader: Downloader) -> list[Listed]:
    if page.startswith(("http://", "https://")):
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "index")
            return _anchors(downloader.download(page, copy), copy)
    path = Path(os.path.expanduser(local_path(page))).absolute()
    index = path / "index.html" if path.is_dir() else path
    listed = _anchors(index.as_uri(), index) if index.suffix == ".html" and index.is_file() else []
    return [*listed, *(Listed(file.as_uri()) for file in (path, *path.glob("*")))]


def _anchors(url: str, copy: Path) -> list[Listed]:
    """A page from the network may not name a local file."""
    from unearth.collector import IndexPage, parse_html_page
    from unearth.link import Link

    links = parse_html_page(IndexPage(Link(url), copy.read_bytes(), "latin-1", "text/html"))
    return [
        Listed(
            link.url_without_fragment,
            link.hash if link.hash_name == "sha256" else None,
            link.is_yanked,
            link.requires_python or "",
        )
        for link in links
        if url.startswith("file:") or not link.is_file
    ]
