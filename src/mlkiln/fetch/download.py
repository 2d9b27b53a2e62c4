"""Downloads files, with retries and resumption. All of mlkiln's own HTTP requests are made here."""

import logging
import re
import shutil
import ssl
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import sleep
from typing import NamedTuple, TypeVar
from urllib.parse import unquote, urljoin, urlsplit

import urllib3
from urllib3 import exceptions

from mlkiln import __version__
from mlkiln.base.credentials import without_credentials
from mlkiln.base.errors import Unavailable
from mlkiln.base.progress import progress
from mlkiln.fetch.route import Route, login_header, login_in, server_of, without_login

log = logging.getLogger(__name__)

T = TypeVar("T")

ATTEMPTS = 5  # in a row that bring no new byte
CONNECT_ATTEMPTS = 2
MAX_REQUESTS = 100  # for one file, however well each of them gets on
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 60.0
CONNECT_SECONDS = 10.0
STALL_SECONDS = 60.0
BYTES_FOR_A_BAR = 20_000_000
LARGEST_WHOLE = 30_000_000  # bytes that are read from a server that ignores a range
_FILES_BEFORE_GIVING_UP = 2
_CONNECTIONS = 8  # that are kept open to one server
_WORTH_RETRYING = {408, 429, 500, 502, 503, 504}
_MAX_REDIRECTS = 10

NETWORK_HINT = "If this site has a mirror or a proxy, name it in a tool's settings: docs/reference/settings.md."
_CERTIFICATE_HINT = "If this site has its own certificate authority, name its file in SSL_CERT_FILE."
_LOGIN_HINT = "If the server needs a login, put it in ~/.netrc."
_PROXY_HINT = (
    "Give the proxy as http://USER:PASSWORD@HOST:PORT, with special characters in the password percent-encoded."
)
_RESUME_HINT = "The same command resumes the download."
_STATUS_HINTS = {401: _LOGIN_HINT, 403: _LOGIN_HINT, 407: _PROXY_HINT}


class NotTried(Unavailable):
    """The server has already failed in this run."""


class _Failure(Exception):
    """A request has failed. `attempts` says how often it is worth trying, since the cause may be gone in a moment."""

    def __init__(self, reason: str, attempts: int, hint: str = "", retry_after: float = 0) -> None:
        super().__init__(reason)
        self.attempts = attempts
        self.hint = hint
        self.retry_after = retry_after


class Part(NamedTuple):
    content: bytes
    start: int
    size_of_the_file: int


class _PoolKey(NamedTuple):
    proxy: str | None
    uses_tls: bool
    verifies: bool


class Downloader:
    """Keeps connections open, and remembers the servers that have failed, so that no one waits once for each file."""

    def __init__(self, route: Route) -> None:
        self._route = route
        self._pools: dict[_PoolKey, urllib3.PoolManager] = {}
        self._failures: Counter[str] = Counter()

    def download(self, url: str, destination: Path, *, accept: str = "*/*") -> str:
        """Download a file, going on from whatever `destination` holds, and return where redirects led.

        The caller checks the sha256.
        """
        if url.startswith(("file:", "/")):
            _copy(local_path(url), destination)
            return url
        return self._unless_failing(url, lambda: self._transfer(url, destination, accept), lambda: _size(destination))

    def part(self, url: str, start: int, length: int = 0) -> Part:
        """Fetch a part of a file, or with a negative `start` its end. A server may send the whole, if that is small."""
        wanted = f"{start}" if start < 0 else f"{start}-{start + length - 1}"

        def attempt() -> Part:
            _, response = self._get(url, {"Range": f"bytes={wanted}"})
            with response:
                _check_status(url, response)
                sent = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
                if sent:
                    return Part(response.read(decode_content=False), int(sent[1]), int(sent[2]))
                whole = response.read(LARGEST_WHOLE + 1, decode_content=False)
            if len(whole) > LARGEST_WHOLE:
                raise Unavailable(f"{url}: the server sends no parts of files")
            return Part(whole, 0, len(whole))

        return self._unless_failing(url, attempt, lambda: 0)

    def reach(self, url: str) -> None:
        """Raise unless the server gives some answer. Call it before a library that would wait for minutes."""

        def attempt() -> None:
            _, response = self._get(url, {})
            response.close()

        if not url.startswith("file:"):
            self._unless_failing(url, attempt, lambda: 0)

    def validators(self, url: str) -> str:
        """Return what the server says of a file's present state, or an empty string if it says nothing of use."""

        def attempt() -> str:
            _, response = self._get(url, {})
            response.close()
            _check_status(url, response)
            headers = response.headers
            if "ETag" not in headers and "Last-Modified" not in headers:
                return ""
            return " ".join(headers.get(name, "") for name in ("ETag", "Last-Modified", "Content-Length"))

        if url.startswith(("file:", "/")):
            return ""
        return self._unless_failing(url, attempt, lambda: 0)

    def _unless_failing(self, url: str, attempt: Callable[[], T], received: Callable[[], int]) -> T:
        """Run `attempt` with retries, unless the server has been given up. `received` counts the bytes so far."""
        server = _checked_server(url)
        if self._failures[server] >= _FILES_BEFORE_GIVING_UP:
            raise NotTried(f"not tried, as {server} is failing")
        try:
            result = self._with_retries(url, attempt, received)
        except _Failure as failure:
            if failure.attempts == ATTEMPTS:  # the trouble may be with this file alone
                self._failures[server] += 1
            else:
                self._failures[server] += _FILES_BEFORE_GIVING_UP
            raise Unavailable(without_credentials(f"{url}: {failure}"), failure.hint) from None
        self._failures[server] = 0
        return result

    def _with_retries(self, url: str, attempt: Callable[[], T], received: Callable[[], int]) -> T:
        most_received = received()
        failures_in_a_row = 0  # since the last new byte
        requests = 0
        while True:
            try:
                return attempt()
            except _Failure as error:
                failure = error
            except exceptions.HTTPError as error:
                failure = _explained(error)
            requests += 1
            now_received = received()
            if now_received > most_received:
                most_received = now_received
                failures_in_a_row = 0
            failures_in_a_row += 1
            if failures_in_a_row >= failure.attempts or requests >= MAX_REQUESTS:
                raise failure
            backoff = FIRST_PAUSE_SECONDS * 2 ** (failures_in_a_row - 1)
            pause = min(LONGEST_PAUSE_SECONDS, max(backoff, failure.retry_after))
            log.info("%s; trying again in %g s", without_credentials(f"{url}: {failure}"), pause)
            sleep(pause)

    def _transfer(self, url: str, destination: Path, accept: str) -> str:
        """Make one request for the rest of the file, and return where redirects led."""
        size = _size(destination)
        headers = {"Accept": accept}
        if size:
            headers["Range"] = f"bytes={size}-"
        final_url, response = self._get(url, headers)
        with response:
            if response.status == 416 and size:
                return final_url  # nothing is left to send
            _check_status(url, response)
            start = _first_byte(response)
            if start is None or start not in (0, size):
                destination.unlink(missing_ok=True)
                raise _Failure("the server sent another part of the file than was asked for", ATTEMPTS)
            _save(response, destination, start)
        return final_url

    def _get(self, url: str, headers: dict[str, str]) -> tuple[str, urllib3.BaseHTTPResponse]:
        """Send a GET request, and return the final URL with its response.

        Redirects are followed here and not by urllib3, because each server has its own proxy and login.
        """
        first_url = url
        route = replace(self._route, logins=(url, *self._route.logins))
        for _ in range(_MAX_REDIRECTS):
            identity = {"User-Agent": f"mlkiln/{__version__}"} | login_header(route.login(url))
            with warnings.catch_warnings(action="ignore", category=exceptions.InsecureRequestWarning):
                response = self._pool(url).request(
                    "GET",
                    without_login(url),
                    headers=headers | identity,
                    preload_content=False,
                    redirect=False,
                    retries=False,
                    timeout=urllib3.Timeout(connect=CONNECT_SECONDS, read=STALL_SECONDS),
                )
            location = response.get_redirect_location()
            if not location:
                return url, response
            response.close()
            url = urljoin(url, location)
            _checked_server(url)
        raise Unavailable(without_credentials(f"{first_url}: more than {_MAX_REDIRECTS} redirects"))

    def _pool(self, url: str) -> urllib3.PoolManager:
        proxy = self._route.proxy(url)
        uses_tls = _is_https(url) or _is_https(proxy or "")
        key = _PoolKey(proxy, uses_tls, self._route.verifies(url))
        if key not in self._pools:
            self._pools[key] = self._new_pool(key)
        return self._pools[key]

    def _new_pool(self, key: _PoolKey) -> urllib3.PoolManager:
        context = self._tls_context(key.verifies) if key.uses_tls else None
        if key.proxy:
            return _proxy_pool(key.proxy, context)
        return urllib3.PoolManager(ssl_context=context, maxsize=_CONNECTIONS)

    def _tls_context(self, verifies: bool) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if not verifies:
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
            return context
        context.load_default_certs()
        try:
            authorities = self._route.authorities()
            if authorities:
                context.load_verify_locations(cadata=authorities)
        except ssl.SSLError:
            bundles = ", ".join(self._route.bundles.values())
            raise Unavailable(f"one of these CA bundles is damaged: {bundles}") from None
        return context


def local_path(url: str) -> Path:
    """Return the path that a file: URL names. Any other text is taken as a path already."""
    if url.startswith("file:"):
        return Path(unquote(urlsplit(url).path))
    return Path(url)


def _is_https(url: str) -> bool:
    return server_of(url).startswith("https:")


def _save(response: urllib3.BaseHTTPResponse, destination: Path, start: int) -> None:
    """Write the response's body into the file from the byte `start` on, which is 0 or the file's size."""
    total = None
    length = response.headers.get("Content-Length", "")
    if length.isdecimal():
        total = start + int(length)
    name = destination.name.removesuffix(".partial")
    shown = progress(name, in_bytes=True, bar=(total or 0) >= BYTES_FOR_A_BAR)
    mode = "ab" if start else "wb"
    with destination.open(mode) as file, shown as update:
        # Not decoded: some servers label a .tar.gz as gzip-encoded, and the checksum is of the file.
        for chunk in response.stream(1 << 16, decode_content=False):
            file.write(chunk)
            update(file.tell(), total)


def _copy(origin: Path, destination: Path) -> None:
    if not origin.is_file():
        raise Unavailable(f"{origin} does not exist")
    shutil.copyfile(origin, destination)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _checked_server(url: str, what: str = "", hint: str = "") -> str:
    """Return the server of a URL, and refuse one that is malformed.

    This is not left to the libraries, because they quote a malformed URL with its password.
    """
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return server_of(url)
    except ValueError:
        pass
    raise Unavailable(f"{what}{without_credentials(url)} is not a valid http:// or https:// URL", hint)


def _proxy_pool(proxy: str, context: ssl.SSLContext | None) -> urllib3.ProxyManager:
    server = _checked_server(proxy, "the proxy ", _PROXY_HINT)
    headers = login_header(login_in(proxy), "Proxy-Authorization")
    return urllib3.ProxyManager(server, proxy_headers=headers, ssl_context=context, proxy_ssl_context=context)


def _check_status(url: str, response: urllib3.BaseHTTPResponse) -> None:
    if response.status in _WORTH_RETRYING:
        try:
            wait = urllib3.Retry().get_retry_after(response) or 0
        except exceptions.InvalidHeader:
            wait = 0
        raise _Failure(f"HTTP {response.status}", ATTEMPTS, "Run the same command again later.", wait)
    if response.status not in (200, 206):
        hint = _STATUS_HINTS.get(response.status, "")
        raise Unavailable(f"{url}: HTTP {response.status}", hint, http_status=response.status)


def _first_byte(response: urllib3.BaseHTTPResponse) -> int | None:
    """Return where in the file the body starts, or None if the server does not say."""
    if response.status == 200:
        return 0
    match = re.match(r"bytes (\d+)-", response.headers.get("Content-Range", ""))
    return int(match[1]) if match else None


def _explained(error: exceptions.HTTPError) -> _Failure:
    """Put an error of urllib3 into words, and decide how many attempts it is worth."""
    if isinstance(error, exceptions.ProxyError):
        return _Failure(f"the proxy failed: {_cause(error.original_error)}", CONNECT_ATTEMPTS, _PROXY_HINT)
    if isinstance(error, exceptions.SSLError) and isinstance(error.args[0], ssl.SSLCertVerificationError):
        return _Failure(f"its certificate is not trusted: {error.args[0].verify_message}", 1, _CERTIFICATE_HINT)
    if isinstance(error, exceptions.ConnectTimeoutError):  # also a refused connection, and an unknown name
        return _Failure(f"cannot connect: {_cause(error)}", CONNECT_ATTEMPTS, NETWORK_HINT)
    if isinstance(error, exceptions.ReadTimeoutError):
        return _Failure(f"no data for {STALL_SECONDS:g} s", ATTEMPTS, _RESUME_HINT)
    return _Failure(f"the connection broke: {_cause(error)}", ATTEMPTS, _RESUME_HINT)


def _cause(error: BaseException) -> str:
    cause = error.__cause__ or error
    return getattr(cause, "strerror", None) or str(cause)
