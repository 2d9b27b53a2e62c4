"""conda-forge, through py-rattler. No other module imports rattler."""

import asyncio
import glob
import os
import tempfile
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import rattler
from rattler import exceptions
from rattler.package_streaming import extract as extract_package

from mlkiln import __version__
from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import BadInput, StepFailed, Unavailable
from mlkiln.base.files import remove
from mlkiln.fetch.download import NETWORK_HINT
from mlkiln.fetch.route import Route, login_header, without_login
from mlkiln.fetch.site import CHANNEL, Site

T = TypeVar("T")
Question = Callable[[str, rattler.Gateway], list[rattler.RepoDataRecord]]

INDEX_SECONDS = 600  # for one request; a mirror's whole index can be 300 MB
_SUBDIRS = (rattler.Platform("linux-64"), rattler.Platform("noarch"))


def public_channel() -> str:
    return str(rattler.Channel(CHANNEL).base_url).rstrip("/")


def package_urls(artifact: Artifact, site: Site) -> list[str]:
    return [f"{channel}/{artifact.channel.rpartition('/')[2]}/{artifact.file}" for channel in site.conda_channels]


def solve(specs: Sequence[str], glibc: str, cache: Path, site: Site) -> list[Artifact]:
    """The packages for `specs` that all load on `glibc`."""
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), "0")
        for name, version in (("__glibc", glibc), ("__unix", "0"), ("__linux", "3.10"))
    ]

    def work(url: str, gateway: rattler.Gateway) -> list[rattler.RepoDataRecord]:
        return _run(rattler.solve([url], specs, gateway, platforms=_SUBDIRS, virtual_packages=system))

    return [
        Artifact(
            kind="conda",
            file=record.file_name,
            sha256=(record.sha256 or b"").hex(),
            name=record.name.normalized,
            version=str(record.version),
            license=record.license or "",
            channel=f"{CHANNEL}/{record.subdir}",
        )
        for record in sorted(_ask(work, specs, f" for glibc {glibc}", cache, site), key=lambda each: each.file_name)
    ]


def are_for_python(names: Sequence[str], cache: Path, site: Site) -> dict[str, bool]:
    """Of those that the channel has, by their newest builds."""

    def work(url: str, gateway: rattler.Gateway) -> list[rattler.RepoDataRecord]:
        return [each for found in _run(gateway.query([url], _SUBDIRS, names, recursive=False)) for each in found]

    records = sorted(_ask(work, names, "", cache, site), key=lambda record: record.version)
    return {each.name.normalized: any(spec.split()[0] == "python" for spec in each.depends) for each in records}


def _ask(work: Question, specs: Sequence[str], what_for: str, cache: Path, site: Site) -> list[rattler.RepoDataRecord]:
    """The first of the site's channels that has an answer gives it."""
    problems: list[Unavailable] = []
    for channel in site.conda_channels:
        try:
            return _ask_in(channel, work, specs, cache, site)
        except Unavailable as error:
            problems.append(error)
    why = without_credentials("\n".join(problem.message for problem in problems))
    hints = dict.fromkeys(hint for problem in problems for hint in problem.suggestions)
    raise Unavailable(f"conda-forge packages {', '.join(specs)}{what_for}: {why}", *hints)


def _ask_in(
    channel: str, work: Question, specs: Sequence[str], cache: Path, site: Site
) -> list[rattler.RepoDataRecord]:
    site.downloader("conda").reach(f"{channel}/noarch/repodata.json")
    url = without_login(channel)  # the login travels in a header
    try:
        with _client(channel, site.conda_route) as client, _index_cache(url, cache) as folder:

            def ask(*, sharded: bool) -> list[rattler.RepoDataRecord]:
                gateway = rattler.Gateway(Path(folder), rattler.SourceConfig(sharded_enabled=sharded), client=client)
                return work(url, gateway)

            try:
                return ask(sharded=True)
            except exceptions.GatewayError:
                # A mirror without shards need not answer 404 for them: https://github.com/conda/rattler/issues/2726
                return ask(sharded=False)
    except exceptions.InvalidMatchSpecError as error:
        raise BadInput(f"One of these is not a conda spec: {', '.join(specs)}: {error}") from None
    except exceptions.SolverError as error:
        raise Unavailable("\n".join(str(error).splitlines()[:12])) from None
    except (exceptions.GatewayError, exceptions.FetchRepoDataError) as error:
        raise Unavailable(f"{channel}: {' '.join(str(error).split())}", NETWORK_HINT) from None
    except (exceptions.InvalidChannelError, exceptions.InvalidUrlError, ValueError):
        raise Unavailable(f"{channel}, or the proxy for it, is not a valid URL", NETWORK_HINT) from None


def _index_cache(url: str, cache: Path) -> AbstractContextManager[str]:
    """rattler writes the channel's URL into its cache, so one with a token gets a cache that does not last."""
    return nullcontext(str(cache)) if without_credentials(url) == url else tempfile.TemporaryDirectory(dir=cache.parent)


@contextmanager
def _client(channel: str, route: Route) -> Iterator[rattler.Client]:
    """rattler takes a CA bundle from the process's environment only, so the route is put there meanwhile."""
    proxy = route.proxy(channel) or ""
    route = replace(route, proxies={"http": proxy, "https": proxy})
    config = rattler.Config.from_toml(f"tls-no-verify = {str(not route.verifies(channel)).lower()}")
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
    for name, value in values.items():
        if value:
            os.environ[name] = value
        else:
            os.environ.pop(name, None)


def _run(work: Coroutine[Any, Any, T]) -> T:
    """In a thread if need be: a caller of the Python API, such as a notebook, may have an event loop running."""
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


def extract(package: Path, folder: Path) -> None:
    try:
        extract_package(package, folder)
    except (exceptions.ExtractError, exceptions.IoError, OSError) as error:
        raise BadInput(f"{package} cannot be unpacked as a conda package: {error}.", "Get a new copy of it.") from None
