"""Finds out where this site gets each kind of input, and by which route.

mlkiln's own settings come first, then those of the registry's usual tool, then the environment's.
"""

import logging
import os
import re
import urllib.request
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from mlkiln.base.settings import SiteSettings, load_settings
from mlkiln.fetch import tool_settings
from mlkiln.fetch.download import Downloader
from mlkiln.fetch.route import Route

log = logging.getLogger(__name__)

CHANNEL = "conda-forge"

_BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_PLATFORM_FOLDER = re.compile(r"/(linux-64|noarch)$")  # a channel's URL may end in one
_NO = ("false", "no", "off", "0", "n", "none", "<false>")
_YES = ("true", "yes", "on", "1", "y", "truststore", "<system>", "")


class Site:
    """Reads each tool's settings once, when they are first needed."""

    def __init__(self, pip: Mapping[str, str] | None = None) -> None:
        """Use `pip`, if it is given, in place of pip's own settings."""
        self._given_pip = pip
        self._downloaders: dict[str, Downloader] = {}

    @cached_property
    def settings(self) -> SiteSettings:
        return load_settings()

    @cached_property
    def conda(self) -> dict[str, Any]:
        return tool_settings.conda_settings()

    @cached_property
    def pip(self) -> dict[str, str]:
        if self._given_pip is not None:
            return dict(self._given_pip)
        settings = tool_settings.pip_settings()
        if self.settings.pypi_mirror:
            settings["index-url"] = self.settings.pypi_mirror
        return settings

    @cached_property
    def conda_channels(self) -> list[str]:
        """List the places that have conda-forge, to be tried in turn."""
        from mlkiln.fetch.conda import public_channel

        candidates = (
            _urls(self.settings.conda_mirror),
            self._conda_forge_in("mirrored_channels"),
            self._conda_forge_in("custom_multichannels"),
            _channels_below(self._conda_forge_in("custom_channels")),
            self._conda_forge_among(self.conda.get("channels")),
            _channels_below(_urls(self.conda.get("channel_alias"))),
            self._conda_forge_among(self.conda.get("default_channels")),
            *map(self._conda_forge_among, _mapping(self.conda.get("custom_multichannels")).values()),
        )
        configured = [list(dict.fromkeys(urls)) for urls in candidates if urls]
        public = public_channel()
        for urls in configured:
            # Miniforge ships a list that starts with the public channel. It must not hide the user's own mirror.
            if urls[0] != public:
                return urls
        if configured:
            return configured[0]
        return [public]

    @cached_property
    def conda_route(self) -> Route:
        unverified = []
        if self._ssl_verify.lower() in _NO:
            log.warning("conda's ssl_verify is off, so the certificate of its channel is not checked.")
            unverified.append("*")
        return self._route(self._conda_proxies, self._conda_bundle, unverified, logins=self.conda_channels)

    @cached_property
    def pypi_route(self) -> Route:
        urls = []
        for key in ("index-url", "extra-index-url", "find-links"):
            urls += self.pip.get(key, "").split()
        route = self._route(self._pip_proxies, self._pip_bundle, self._trusted_hosts, logins=urls)
        return replace(route, indexes=tuple(urls), uses_keyring=self.pip.get("keyring-provider") == "subprocess")

    @cached_property
    def debian_route(self) -> Route:
        apt = tool_settings.apt_settings()
        bundles = {"apt's Acquire::https::CaInfo": apt.get("acquire::https::cainfo")}
        unverified = []
        if apt.get("acquire::https::verify-peer", "").lower() in _NO:
            unverified.append("*")
        return self._route(
            _apt_proxies(apt),
            bundles,
            unverified,
            logins=self.settings.debian_mirror,
            netrc_files=_apt_netrc_files(apt),
        )

    @cached_property
    def source_route(self) -> Route:
        """Return the route for sources. They have no tool of their own, so they borrow conda's and pip's settings."""
        proxies = self._pip_proxies | self._conda_proxies | _environment_proxies()
        bundles = self._conda_bundle | self._pip_bundle | {"GIT_SSL_CAINFO": os.environ.get("GIT_SSL_CAINFO")}
        # pip trusts a host for the URLs of a list too. It takes `*` for a host's name, and not for all hosts.
        unverified = [host for host in self._trusted_hosts if host != "*"]
        return self._route(proxies, bundles, unverified)

    def downloader(self, kind: str) -> Downloader:
        """Return the one downloader for a kind of artifact. What it learns of a server holds for the whole run."""
        if kind not in self._downloaders:
            self._downloaders[kind] = Downloader(self._route_for(kind))
        return self._downloaders[kind]

    def _route_for(self, kind: str) -> Route:
        match kind:
            case "conda":
                return self.conda_route
            case "pypi":
                return self.pypi_route
            case "debian":
                return self.debian_route
            case _:
                return self.source_route

    def _route(
        self,
        proxies: Mapping[str, str],
        bundles: Mapping[str, str | None],
        unverified: Iterable[str] = (),
        logins: Iterable[str] = (),
        netrc_files: Iterable[Path] = (),
    ) -> Route:
        """Make a route from one tool's settings, together with mlkiln's own and the environment's."""
        no_proxy = urllib.request.getproxies().get("no", "").replace(",", " ").split()
        users_netrc = Path(os.path.expanduser(os.environ.get("NETRC") or "~/.netrc"))
        return Route(
            proxies=self._all_proxies(proxies),
            no_proxy=(*self.settings.no_proxy, *no_proxy),
            bundles=self._all_bundles(bundles),
            unverified=tuple(unverified),
            logins=tuple(logins),
            netrc_files=(*netrc_files, users_netrc),
        )

    def _all_proxies(self, of_the_tool: Mapping[str, str]) -> dict[str, str]:
        if self.settings.proxy:
            proxies = _for_both_schemes(self.settings.proxy)
        else:
            proxies = {**_environment_proxies(), **of_the_tool}
        return {key: _with_scheme(proxy) for key, proxy in proxies.items()}

    def _all_bundles(self, of_the_tool: Mapping[str, str | None]) -> dict[str, str]:
        bundles: dict[str, str | Path | None] = {name: os.environ.get(name) for name in _BUNDLE_VARIABLES}
        bundles.update(of_the_tool)
        bundles["ca_bundle"] = self.settings.ca_bundle
        return {setting: str(path) for setting, path in bundles.items() if path}

    def _conda_forge_in(self, key: str) -> list[str]:
        """List the URLs for conda-forge in a setting of conda that maps channels to places."""
        return _urls(_mapping(self.conda.get(key)).get(CHANNEL))

    def _conda_forge_among(self, channels: object) -> list[str]:
        """List conda-forge's mirrors in a list of channels. A name such as `site/conda-forge` is below the alias."""
        urls = []
        for channel in _urls(channels):
            if CHANNEL not in channel.rpartition("/")[2]:
                continue
            if "://" in channel:
                urls.append(channel)
            else:
                urls += [f"{alias}/{channel}" for alias in _urls(self.conda.get("channel_alias"))]
        return urls

    @property
    def _trusted_hosts(self) -> list[str]:
        return self.pip.get("trusted-host", "").split()

    @property
    def _ssl_verify(self) -> str:
        return str(self.conda.get("ssl_verify") or "")

    @property
    def _conda_bundle(self) -> dict[str, str | None]:
        if self._ssl_verify.lower() in (*_YES, *_NO):
            return {"conda's ssl_verify": None}
        return {"conda's ssl_verify": os.path.expandvars(self._ssl_verify)}

    @property
    def _conda_proxies(self) -> dict[str, str]:
        proxies = _mapping(self.conda.get("proxy_servers"))
        return {key: os.path.expandvars(str(url or "")) for key, url in proxies.items()}

    @property
    def _pip_bundle(self) -> dict[str, str | None]:
        return {"pip's cert": self.pip.get("cert")}

    @property
    def _pip_proxies(self) -> dict[str, str]:
        return _for_both_schemes(self.pip.get("proxy"))


def _channels_below(bases: list[str]) -> list[str]:
    """List where conda-forge may be below these URLs.

    conda appends the channel's name, though its manual has an example that already ends with it.
    """
    urls = []
    for base in bases:
        urls.append(f"{base}/{CHANNEL}")
        if base.endswith(f"/{CHANNEL}"):
            urls.append(base)
    return urls


def _apt_proxies(apt: Mapping[str, str]) -> dict[str, str]:
    """Read Acquire::SCHEME::Proxy and Acquire::SCHEME::Proxy::HOST."""
    proxies = {}
    for name, value in apt.items():
        match = re.fullmatch(r"acquire::(https?)::proxy(?:::(.+))?", name)
        if not match:
            continue
        scheme, host = match.groups()
        key = f"{scheme}://{host}" if host else scheme
        if value.lower() in ("direct", *_NO):
            proxies[key] = ""
        else:
            proxies[key] = value
    if "http" in proxies:
        proxies.setdefault("https", proxies["http"])
    return proxies


def _apt_netrc_files(apt: Mapping[str, str]) -> list[Path]:
    etc = Path(apt.get("dir", "/"), apt.get("dir::etc", "etc/apt"))
    main_file = etc / apt.get("dir::etc::netrc", "auth.conf")
    folder = etc / apt.get("dir::etc::netrcparts", "auth.conf.d")
    return [main_file, *sorted(folder.glob("*.conf"))]


def _environment_proxies() -> dict[str, str]:
    variables = urllib.request.getproxies()
    proxies = _for_both_schemes(variables.get("all"))
    for scheme in ("http", "https"):
        if scheme in variables:
            proxies[scheme] = variables[scheme]
    return proxies


def _for_both_schemes(proxy: str | None) -> dict[str, str]:
    if not proxy:
        return {}
    return {"http": proxy, "https": proxy}


def _with_scheme(proxy: str) -> str:
    if proxy and "://" not in proxy:
        return f"http://{proxy}"
    return proxy


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _urls(value: object) -> list[str]:
    """List the URLs and absolute paths in one setting, which may be a list or absent."""
    entries = value if isinstance(value, list) else [value]
    urls = []
    for entry in entries:
        url = os.path.expanduser(os.path.expandvars(str(entry)).strip())
        if "/" not in url:
            continue  # a bare channel name, or no value
        if url.startswith("/"):
            url = f"file://{url}"
        urls.append(_PLATFORM_FOLDER.sub("", url.rstrip("/")))
    return urls
