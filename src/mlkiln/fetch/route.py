"""Says how to reach a server: through which proxy, trusting which authorities, and logged in as whom."""

import base64
import ipaddress
import netrc
import os
import ssl
import tempfile
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from mlkiln.base import process
from mlkiln.base.errors import BadInput

# A Python from conda or uv may look for the system's authorities where this system does not keep them.
_SYSTEM_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem")


@dataclass(frozen=True)
class Route:
    proxies: Mapping[str, str] = field(default_factory=dict, repr=False)  # by SCHEME or SCHEME://HOST; "" is direct
    no_proxy: tuple[str, ...] = ()
    bundles: Mapping[str, str] = field(default_factory=dict)  # a file or folder, by the setting that names it
    unverified: tuple[str, ...] = ()  # hosts whose certificate the user has chosen not to check; "*" for all
    logins: tuple[str, ...] = field(default=(), repr=False)  # URLs whose login holds for their whole server
    netrc_files: tuple[Path, ...] = ()
    indexes: tuple[str, ...] = field(default=(), repr=False)  # their servers also get netrc's `default`, as from pip
    uses_keyring: bool = False  # for an index whose URL has only a user's name

    def proxy(self, url: str) -> str | None:
        parts = urlsplit(url)
        if self._bypasses(parts.hostname or "", parts.port):
            return None
        for_this_host = f"{parts.scheme}://{parts.hostname}"
        if for_this_host in self.proxies:
            return self.proxies[for_this_host] or None
        return self.proxies.get(parts.scheme) or None

    def verifies(self, url: str) -> bool:
        """Tell whether the server's certificate is checked."""
        parts = urlsplit(url)
        names = {"*", parts.hostname, f"{parts.hostname}:{parts.port}"}
        return names.isdisjoint(self.unverified)

    def login(self, url: str) -> str | None:
        """Return the login for a URL, as USER:PASSWORD.

        No login is ever given to another server than the one it was written for.
        """
        for known in (url, *self.logins):
            if server_of(known) == server_of(url):
                login = login_in(known)
                if login and login.endswith(":") and self.uses_keyring:
                    return login + _password_in_keyring(without_login(known), login.removesuffix(":"))
                if login:
                    return login
        return self._netrc_login(url)

    def authorities(self) -> str:
        """Return the certificates of the system and of every bundle, in PEM.

        The system's are included, because a site's bundle often holds only the site's own.
        """
        bodies = []
        for file in dict.fromkeys(self._certificate_files()):
            if os.access(file, os.R_OK):
                bodies += _certificate_bodies(file)
        return "".join(f"{ssl.PEM_HEADER}\n{body}\n{ssl.PEM_FOOTER}\n" for body in dict.fromkeys(bodies))

    @contextmanager
    def environment(self, bundle_variable: str) -> Iterator[dict[str, str]]:
        """Yield the variables that make pip, git or rattler take this route."""
        env = {
            "http_proxy": self.proxies.get("http", ""),
            "https_proxy": self.proxies.get("https", ""),
            "no_proxy": ",".join(self.no_proxy),
        }
        env |= {name.upper(): value for name, value in env.items()}
        with tempfile.NamedTemporaryFile("w", suffix=".pem") as bundle:
            if self.bundles:
                bundle.write(self.authorities())
                bundle.flush()
                env[bundle_variable] = bundle.name
            yield env

    def _netrc_login(self, url: str) -> str | None:
        parts = urlsplit(url)
        names = {parts.hostname, f"{parts.hostname}:{parts.port}"}
        if server_of(url) in map(server_of, self.indexes):
            names.add("default")  # netrc's format puts it last
        for file in self.netrc_files:
            with suppress(OSError, netrc.NetrcParseError, UnicodeDecodeError):
                for machine, (user, _, password) in netrc.netrc(file).hosts.items():
                    if _host_of(machine) in names:
                        return f"{user}:{password}"
        return None

    def _certificate_files(self) -> list[Path]:
        files = []
        system_bundle = _system_bundle()
        if system_bundle:
            files.append(system_bundle)
        for setting, name in self.bundles.items():
            path = Path(os.path.expanduser(name))
            if not os.access(path, os.R_OK):
                raise BadInput(f"{setting} names the CA bundle {path}, which cannot be read.", "Correct or unset it.")
            if path.is_dir():
                files += sorted(path.glob("*.[0-9]"))  # OpenSSL names them HASH.0, HASH.1 and so on
                files += sorted(path.glob("*.pem"))
            else:
                files.append(path)
        return files

    def _bypasses(self, host: str, port: int | None) -> bool:
        """Tell whether `no_proxy` covers a host, by its network, by its name or by `*`."""
        if "*" in self.no_proxy:
            return True
        for entry in self.no_proxy:
            with suppress(ValueError):  # one of the two is a name
                if ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False):
                    return True
        names = ",".join(entry.removeprefix("*") for entry in self.no_proxy)
        address = f"{host}:{port}" if port else host
        return bool(urllib.request.proxy_bypass_environment(address, {"no": names}))  # type: ignore[attr-defined]


def server_of(url: str) -> str:
    """Return SCHEME://HOST, with the port if the URL has one."""
    parts = urlsplit(url)
    host_and_port = parts.netloc.rpartition("@")[2]
    return f"{parts.scheme}://{host_and_port.lower()}"


def login_in(url: str) -> str | None:
    """Return the login that is written in a URL, as USER:PASSWORD."""
    parts = urlsplit(url)
    if "@" not in parts.netloc:
        return None
    user = unquote(parts.username or "")
    password = unquote(parts.password or "")
    return f"{user}:{password}"


def login_header(login: str | None, name: str = "Authorization") -> dict[str, str]:
    if not login:
        return {}
    encoded = base64.b64encode(login.encode(errors="surrogateescape")).decode()
    return {name: f"Basic {encoded}"}


def with_login(url: str, login: str | None) -> str:
    if not login:
        return url
    user, _, password = login.partition(":")
    return without_login(url).replace("://", f"://{quote(user, safe='')}:{quote(password, safe='')}@", 1)


def without_login(url: str) -> str:
    parts = urlsplit(url)
    if "@" not in parts.netloc:
        return url
    host_and_port = parts.netloc.rpartition("@")[2]
    return parts._replace(netloc=host_and_port).geturl()


@cache
def _password_in_keyring(url: str, user: str) -> str:
    """Ask the `keyring` program, first for the index and then for its host, as pip does."""
    for service in (url, urlsplit(url).netloc):
        answer = process.capture(["keyring", "get", service, user], timeout=60)
        if not answer.status:
            return answer.stdout.rstrip("\n")
    return ""


def _host_of(machine: str) -> str:
    """Return the HOST or HOST:PORT of a netrc entry. apt's files may give a scheme, a port and a path too."""
    without_scheme = machine.rpartition("://")[2]
    return without_scheme.partition("/")[0].lower()


def _system_bundle() -> Path | None:
    for path in (ssl.get_default_verify_paths().openssl_cafile, *_SYSTEM_BUNDLES):
        if os.path.isfile(path):
            return Path(path).resolve()
    return None


def _certificate_bodies(file: Path) -> list[str]:
    """List what stands between the header and the footer of each certificate in a PEM file."""
    blocks = file.read_text("ascii", "ignore").split(ssl.PEM_HEADER)[1:]
    return [block.partition(ssl.PEM_FOOTER)[0].strip() for block in blocks]
