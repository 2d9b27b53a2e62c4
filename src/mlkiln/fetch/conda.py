"""Solves and installs conda-forge's packages through py-rattler."""

import asyncio
import glob
import os
import re
import tempfile
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import rattler
from packaging.utils import canonicalize_name
from rattler import exceptions
from rattler.package_streaming import extract as extract_package

from mlkiln import __version__
from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import BadInput, StepFailed, Unavailable
from mlkiln.base.files import remove
from mlkiln.fetch.bundled_pip import renew_bundled_pip
from mlkiln.fetch.download import NETWORK_HINT
from mlkiln.fetch.route import Route, login_header, without_login
from mlkiln.fetch.site import CHANNEL, Site

T = TypeVar("T")
Records = list[rattler.RepoDataRecord]
Question = Callable[[str, rattler.Gateway], Records]  # is put to the channel at that URL

INDEX_SECONDS = 600  # for one request; a mirror's whole index can be 300 MB
_METAPACKAGE_BYTES = 1_000_000  # room for a recipe and its licences
_STAND_IN = "provided"  # a build string
_SUBDIRS = (rattler.Platform("linux-64"), rattler.Platform("noarch"))


def public_channel() -> str:
    return str(rattler.Channel(CHANNEL).base_url).rstrip("/")


def package_urls(artifact: Artifact, site: Site) -> list[str]:
    subdir = artifact.channel.rpartition("/")[2]
    return [f"{channel}/{subdir}/{artifact.file}" for channel in site.conda_channels]


def solve(
    specs: Sequence[str],
    glibc: str,
    cache: Path,
    site: Site,
    *,
    cpu: str = "",
    provided: Mapping[str, str] | None = None,
) -> list[Artifact]:
    """Return packages that meet `specs` and all load on `glibc`. See Supplier.solve_conda for `provided`."""
    system = [_virtual_package("__glibc", glibc), _virtual_package("__unix", "0"), _virtual_package("__linux", "3.10")]
    if cpu:
        system.append(_virtual_package("__archspec", "1", cpu))

    def question(url: str, gateway: rattler.Gateway) -> Records:
        ask = partial(rattler.solve, [url], specs, gateway, platforms=_SUBDIRS, virtual_packages=system)
        records = _run(ask())
        # Only the answer shows which names are those of Python packages: conda's zstd is not the index's.
        stand_ins = _stand_ins(records, provided or {})
        if not stand_ins:
            return records
        return [record for record in _run(ask(pinned_packages=stand_ins)) if record.build != _STAND_IN]

    records = _ask(question, specs, f" for glibc {glibc}", cache, site)
    return [_artifact(record) for record in sorted(records, key=lambda record: record.file_name)]


def _virtual_package(name: str, version: str, build: str = "0") -> rattler.GenericVirtualPackage:
    return rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), build)


def _stand_ins(records: Records, provided: Mapping[str, str]) -> Records:
    """Make a record with no dependencies for each of these that is provided. The channel may lack that release."""
    stand_ins = []
    for record in records:
        version = provided.get(canonicalize_name(record.name.normalized))
        if version and _needs_python(record):
            package = rattler.PackageRecord(record.name, version, _STAND_IN, 0, record.subdir)
            file = f"{record.name.normalized}-{version}-{_STAND_IN}.conda"
            stand_ins.append(rattler.RepoDataRecord(package, file, record.url, record.channel))
    return stand_ins


def _artifact(record: rattler.RepoDataRecord) -> Artifact:
    return Artifact(
        kind="conda",
        file=record.file_name,
        sha256=(record.sha256 or b"").hex(),
        name=record.name.normalized,
        version=str(record.version),
        license=record.license or "",
        channel=f"{CHANNEL}/{record.subdir}",
    )


@dataclass(frozen=True)
class Build:
    version: str
    python: str  # such as 3.9, or empty if it is not built for one


@dataclass(frozen=True)
class Contents:
    """What the newest build of a package is, going by its dependencies."""

    name: str
    needs_python: bool
    parts: tuple[str, ...]  # the packages that it holds to its own version
    stands_for: tuple[str, ...] = ()  # for a metapackage, those of its parts that are for Python
    dependencies: tuple[str, ...] = ()
    builds: tuple[Build, ...] = ()  # of all its releases, the oldest first

    @property
    def is_for_python(self) -> bool:
        return self.needs_python or bool(self.stands_for)


def contents_of(names: Sequence[str], cache: Path, site: Site) -> dict[str, Contents]:
    """Describe these packages. Those that the channel lacks are left out."""
    oldest_first = _records_of(names, cache, site)
    newest = _newest(oldest_first)
    builds: dict[str, list[Build]] = {}
    for record in oldest_first:
        builds.setdefault(record.name.normalized, []).append(Build(str(record.version), _python_of(record)))
    parts: set[str] = set()
    for record in newest.values():
        if _is_metapackage(record):
            parts.update(_parts(record))
    records = newest | _newest(_records_of(sorted(parts - newest.keys()), cache, site))
    for_python = {name for name, record in records.items() if _needs_python(record)}
    contents = {}
    for name, record in newest.items():
        stands_for: tuple[str, ...] = ()
        if _is_metapackage(record):
            stands_for = tuple(part for part in _parts(record) if part in for_python)
        dependencies = tuple(spec.split()[0] for spec in record.depends)
        contents[name] = Contents(
            name, name in for_python, _parts(record), stands_for, dependencies, tuple(builds[name])
        )
    return contents


def _records_of(names: Sequence[str], cache: Path, site: Site) -> Records:
    """List all builds of these packages, the oldest release first."""

    def question(url: str, gateway: rattler.Gateway) -> Records:
        records: Records = []
        for found in _run(gateway.query([url], _SUBDIRS, names, recursive=False)):
            records += found
        return records

    if not names:
        return []
    return sorted(_ask(question, names, "", cache, site), key=lambda record: record.version)


def _newest(oldest_first: Records) -> dict[str, rattler.RepoDataRecord]:
    return {record.name.normalized: record for record in oldest_first}


def _python_of(record: rattler.RepoDataRecord) -> str:
    for dependency in record.depends:
        match = re.match(r"python_abi (\d\.\d+)\.\*", dependency)
        if match:
            return match[1]
    match = re.search(r"py(\d)(\d+)", record.build)  # of a build from before python_abi
    if match and record.noarch.none:
        return f"{match[1]}.{match[2]}"
    return ""


def _needs_python(record: rattler.RepoDataRecord) -> bool:
    """Tell a package that installs into Python from one that only has scripts, as glib has."""
    dependencies = {spec.split()[0] for spec in record.depends}
    if "python" not in dependencies:
        return False
    return not record.noarch.none or "python_abi" in dependencies or "py" in record.build


def _is_metapackage(record: rattler.RepoDataRecord) -> bool:
    """Tell a package that holds no code, and only depends on others. The index does not say so, but its size does."""
    return not _needs_python(record) and (record.size or 0) < _METAPACKAGE_BYTES


def _parts(record: rattler.RepoDataRecord) -> tuple[str, ...]:
    parts = []
    for dependency in record.depends:
        name, *constraints = dependency.split()
        if not constraints:
            continue
        with suppress(exceptions.InvalidVersionSpecError, exceptions.VersionBumpError):
            versions = rattler.VersionSpec(constraints[0])
            if versions.matches(record.version) and not versions.matches(record.version.bump_last()):
                parts.append(name)
    return tuple(parts)


def _ask(question: Question, specs: Sequence[str], what_for: str, cache: Path, site: Site) -> Records:
    """Return the answer of the first of the site's channels that has one."""
    messages = []
    hints = []
    for channel in site.conda_channels:
        try:
            return _ask_channel(channel, question, specs, cache, site)
        except Unavailable as error:
            messages.append(error.message)
            hints += error.suggestions
    why = without_credentials("\n".join(messages))
    raise Unavailable(f"conda-forge packages {', '.join(specs)}{what_for}: {why}", *dict.fromkeys(hints))


def _ask_channel(channel: str, question: Question, specs: Sequence[str], cache: Path, site: Site) -> Records:
    site.downloader("conda").reach(f"{channel}/noarch/repodata.json")
    url = without_login(channel)  # the login travels in a header
    try:
        with _client(channel, site.conda_route) as client, _index_cache(url, cache) as folder:

            def ask(*, sharded: bool) -> Records:
                gateway = rattler.Gateway(Path(folder), rattler.SourceConfig(sharded_enabled=sharded), client=client)
                return question(url, gateway)

            try:
                return ask(sharded=True)
            except exceptions.GatewayError:
                # A mirror without shards need not answer 404 for them: https://github.com/conda/rattler/issues/2726
                return ask(sharded=False)
    except exceptions.InvalidMatchSpecError as error:
        raise BadInput(f"One of these is not a valid conda requirement: {', '.join(specs)}: {error}") from None
    except exceptions.SolverError as error:
        raise Unavailable("\n".join(str(error).splitlines()[:12])) from None
    except (exceptions.GatewayError, exceptions.FetchRepoDataError) as error:
        raise Unavailable(f"{channel}: {' '.join(str(error).split())}", NETWORK_HINT) from None
    except (exceptions.InvalidChannelError, exceptions.InvalidUrlError, ValueError):
        raise Unavailable(f"{channel}, or the proxy for it, is not a valid URL", NETWORK_HINT) from None


def _index_cache(url: str, cache: Path) -> AbstractContextManager[str]:
    """Return the folder in which rattler may cache the channel's index.

    rattler writes the channel's URL into its cache, so a URL with a token gets a cache that does not last.
    """
    if without_credentials(url) == url:
        return nullcontext(str(cache))
    return tempfile.TemporaryDirectory(dir=cache.parent)


@contextmanager
def _client(channel: str, route: Route) -> Iterator[rattler.Client]:
    """Yield a client that takes the route to the channel.

    rattler takes a CA bundle from the process's environment only, so the route is put there meanwhile.
    """
    proxy = route.proxy(channel) or ""
    route = replace(route, proxies={"http": proxy, "https": proxy})
    no_verify = "false" if route.verifies(channel) else "true"
    config = rattler.Config.from_toml(f"tls-no-verify = {no_verify}")
    with route.environment("SSL_CERT_FILE") as env:
        env |= {"all_proxy": "", "ALL_PROXY": ""}
        before = {name: os.environ.get(name, "") for name in env}
        _set_environment(env)
        try:
            headers = login_header(route.login(channel))
            yield rattler.Client.from_config(config, 2, headers, f"mlkiln/{__version__}", INDEX_SECONDS)
        finally:
            _set_environment(before)


def _set_environment(values: dict[str, str]) -> None:
    """Set these variables in this process, and unset those whose value is empty."""
    for name, value in values.items():
        if value:
            os.environ[name] = value
        else:
            os.environ.pop(name, None)


def _run(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end, in a thread if need be.

    A caller of the Python API, such as a notebook, may have an event loop running.
    """
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(work)
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, work).result()


def install(packages: Sequence[Path], prefix: Path) -> None:
    async def link_all(cache: Path) -> None:
        records = [await rattler.RepoDataRecord.from_package_archive(package) for package in packages]
        await rattler.install(records, prefix, cache_dir=cache, show_progress=False, execute_link_scripts=False)

    # No lasting cache of unpacked packages: a scratch purge would thin it out unnoticed.
    for leftover in prefix.parent.glob(f".{glob.escape(prefix.name)}.*"):
        remove(leftover)
    # After a failure, rattler's other threads may still be writing there.
    with tempfile.TemporaryDirectory(dir=prefix.parent, prefix=f".{prefix.name}.", ignore_cleanup_errors=True) as cache:
        try:
            _run(link_all(Path(cache)))
        except (exceptions.InstallerError, exceptions.ExtractError, exceptions.IoError) as error:
            raise StepFailed(f"Cannot install {prefix}: {error}", "Check the free space and quota there.") from None
    renew_bundled_pip(prefix)


def extract(package: Path, folder: Path) -> None:
    try:
        extract_package(package, folder)
    except (exceptions.ExtractError, exceptions.IoError, OSError) as error:
        raise BadInput(f"{package} cannot be unpacked as a conda package: {error}.", "Get a new copy of it.") from None
