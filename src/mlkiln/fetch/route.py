"""How to reach a server: through which proxy, trusting which authorities, and logged in as whom."""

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
from pathlib import Path
from urllib.parse import unquote, urlsplit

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

    def proxy(self, url: str) -> str | None:
        parts = urlsplit(url)
        if self._bypasses(parts.hostname or "", parts.port):
            return None
        return self.proxies.get(f"{parts.scheme}://{parts.hostname}", self.proxies.get(parts.scheme)) or None

    def verifies(self, url: str) -> bool:
        parts = urlsplit(url)
        return not {"*", parts.hostname, f"{parts.hostname}:{parts.port}"} & set(self.unverified)

    def login(self, url: str) -> str | None:
        """As USER:PASSWORD. No login is ever given to another server than the one it was written for."""
        for known in (url, *self.logins):
            if server_of(known) == server_of(url) and (login := login_in(known)):
                return login
        parts = urlsplit(url)
        for file in self.netrc_files:
            with suppress(OSError, netrc.NetrcParseError, UnicodeDecodeError):
                for machine, (user, _, password) in netrc.netrc(file).hosts.items():
                    # apt's files may give a scheme, a port and a path too.
                    if _host_of(machine) in (parts.hostname, f"{parts.hostname}:{parts.port}"):
                        return f"{user}:{password}"
        return None

    def authorities(self) -> str:
        """The system's and those of every bundle, in PEM: a site's bundle often holds only the site's own."""
        system = filter(os.path.isfile, (ssl.get_default_verify_paths().openssl_cafile, *_SYSTEM_BUNDLES))
        files = [Path(path).resolve() for path in system][:1]
        for setting, name in self.bundles.items():
            path = Path(os.path.expanduser(name))
            if not os.access(path, os.R_OK):
                raise BadInput(f"{setting} names the CA bundle {path}, which cannot be read.", "Correct or unset it.")
            files += sorted(path.glob("*.[0-9]")) + sorted(path.glob("*.pem")) if path.is_dir() else [path]
        texts = (file.read_text("ascii", "ignore") for file in dict.fromkeys(files) if os.access(file, os.R_OK))
        blocks = (block for text in texts for block in text.split(ssl.PEM_HEADER)[1:])
        bodies = dict.fromkeys(block.partition(ssl.PEM_FOOTER)[0].strip() for block in blocks)
        return "".join(f"{ssl.PEM_HEADER}\n{body}\n{ssl.PEM_FOOTER}\n" for body in bodies)

    @contextmanager
    def environment(self, bundle_variable: str) -> Iterator[dict[str, str]]:
        """The variables that make pip, git or rattler take this route."""
        env = {f"{scheme}_proxy": self.proxies.get(scheme, "") for scheme in ("http", "https")}
        env["no_proxy"] = ",".join(self.no_proxy)
        env |= {name.upper(): value for name, value in env.items()}
        with tempfile.NamedTemporaryFile("w", suffix=".pem") as bundle:
            if self.bundles:
                bundle.write(self.authorities())
                bundle.flush()
                env[bundle_variable] = bundle.name
            yield env

    def _bypasses(self, host: str, port: int | None) -> bool:
        for entry in self.no_proxy:
            with suppress(ValueError):
                if ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False):
                    return True
        names = ",".join(entry.removeprefix("*") for entry in self.no_proxy)
        bypass = urllib.request.proxy_bypass_environment  # type: ignore[attr-defined]
        return "*" in self.no_proxy or bool(bypass(f"{host}:{port}" if port else host, {"no": names}))


def server_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def login_in(url: str) -> str | None:
    parts = urlsplit(url)
    return f"{unquote(parts.username or '')}:{unquote(parts.password or '')}" if "@" in parts.netloc else None


def login_header(login: str | None, name: str = "Authorization") -> dict[str, str]:
    return {name: f"Basic {base64.b64encode(login.encode(errors='surrogateescape')).decode()}"} if login else {}


def without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl() if "@" in parts.netloc else url


def _host_of(machine: str) -> str:
    return machine.rpartition("://")[2].partition("/")[0].lower()
