"""Where this site gets each kind of input, and by which route.

mlkiln's own settings come first, then those of the registry's usual tool, then the environment's.
"""

import logging
import os
import re
import urllib.request
from collections.abc import Iterable, Mapping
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
_NO = ("false", "no", "off", "0", "n", "none", "<false>")
_YES = ("true", "yes", "on", "1", "y", "truststore", "<system>", "")


class Site:
    """Reads each tool's settings once, when they are first needed."""

    def __init__(self, pip: Mapping[str, str] | None = None) -> None:
        """`pip` takes the place of pip's own settings."""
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
        own = {"index-url": self.settings.pypi_mirror} if self.settings.pypi_mirror else {}
        return tool_settings.pip_settings() | own

    @cached_property
    def conda_channels(self) -> list[str]:
        """The places that have conda-forge, to be tried in turn."""
        from mlkiln.fetch.conda import public_channel

        def named(key: str) -> list[str]:
            return _urls(_mapping(self.conda.get(key)).get(CHANNEL))

        def below(bases: list[str]) -> list[str]:
            # conda appends the channel's name, though its manual has an example that already ends with it.
            return [url for base in bases for url in (f"{base}/{CHANNEL}", base) if url.endswith(f"/{CHANNEL}")]

        choices = (
            _urls(self.settings.conda_mirror),
            named("mirrored_channels"),
            named("custom_multichannels"),
            below(named("custom_channels")),
            [url for url in _urls(self.conda.get("channels")) if CHANNEL in url.rpartition("/")[2]],
            below(_urls(self.conda.get("channel_alias"))),
            [public_channel()],
        )
        # Miniforge ships a list that starts with the public channel. It must not hide the user's own mirror.
        return min(filter(None, choices), key=lambda urls: urls[0] == public_channel())

    @cached_property
    def conda_route(self) -> Route:
        unverified = self._ssl_verify.lower() in _NO
        if unverified:
            log.warning("conda's ssl_verify is off, so the certificate of its channel is not checked.")
        return self._route(self._conda_proxies, self._conda_bundle, ["*"] if unverified else [], self.conda_channels)

    @cached_property
    def pypi_route(self) -> Route:
        urls = " ".join(self.pip.get(key, "") for key in ("index-url", "extra-index-url", "find-links")).split()
        return self._route(self._pip_proxies, self._pip_bundle, self.pip.get("trusted-host", "").split(), urls)

    @cached_property
    def debian_route(self) -> Route:
        apt = tool_settings.apt_settings()
        proxies = {}
        for name, value in apt.items():
            if match := re.fullmatch(r"acquire::(https?)::proxy(?:::(.+))?", name):
                proxies["://".join(filter(None, match.groups()))] = "" if value.lower() in ("direct", *_NO) else value
        if "http" in proxies:
            proxies.setdefault("https", proxies["http"])
        etc = Path(apt.get("dir", "/"), apt.get("dir::etc", "etc/apt"))
        parts = etc / apt.get("dir::etc::netrcparts", "auth.conf.d")
        return self._route(
            proxies,
            {"apt's Acquire::https::CaInfo": apt.get("acquire::https::cainfo")},
            ["*"] if apt.get("acquire::https::verify-peer", "").lower() in _NO else [],
            self.settings.debian_mirror,
            [etc / apt.get("dir::etc::netrc", "auth.conf"), *sorted(parts.glob("*.conf"))],
        )

    @cached_property
    def source_route(self) -> Route:
        """Sources have no tool of their own, so they borrow what conda and pip know of the way out."""
        proxies = self._pip_proxies | self._conda_proxies | _environment_proxies()
        bundles = self._conda_bundle | self._pip_bundle | {"GIT_SSL_CAINFO": os.environ.get("GIT_SSL_CAINFO")}
        return self._route(proxies, bundles)

    def downloader(self, kind: str) -> Downloader:
        """One for each kind of artifact, so that what it learns of a server holds for the whole run."""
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
        own = self.settings
        proxies = _for_both_schemes(own.proxy) or {**_environment_proxies(), **proxies}
        named = {name: os.environ.get(name) for name in _BUNDLE_VARIABLES} | {**bundles, "ca_bundle": own.ca_bundle}
        no_proxy = urllib.request.getproxies().get("no", "").replace(",", " ").split()
        return Route(
            proxies={key: url if "://" in url or not url else f"http://{url}" for key, url in proxies.items()},
            no_proxy=(*own.no_proxy, *no_proxy),
            bundles={setting: str(path) for setting, path in named.items() if path},
            unverified=tuple(unverified),
            logins=tuple(logins),
            netrc_files=(*netrc_files, Path(os.path.expanduser(os.environ.get("NETRC") or "~/.netrc"))),
        )

    @property
    def _ssl_verify(self) -> str:
        return str(self.conda.get("ssl_verify") or "")

    @property
    def _conda_bundle(self) -> dict[str, str | None]:
        is_path = self._ssl_verify.lower() not in (*_YES, *_NO)
        return {"conda's ssl_verify": os.path.expandvars(self._ssl_verify) if is_path else None}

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


def _environment_proxies() -> dict[str, str]:
    proxies = urllib.request.getproxies()
    return _for_both_schemes(proxies.get("all")) | {key: proxies[key] for key in ("http", "https") if key in proxies}


def _for_both_schemes(proxy: str | None) -> dict[str, str]:
    return {"http": proxy, "https": proxy} if proxy else {}


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _urls(value: object) -> list[str]:
    """The URLs and absolute paths in one setting, which may be a list or absent. Bare channel names are left out."""
    texts = (os.path.expandvars(str(text)).strip() for text in (value if isinstance(value, list) else [value]))
    return [(f"file://{text}" if text.startswith("/") else text).rstrip("/") for text in texts if "/" in text]
