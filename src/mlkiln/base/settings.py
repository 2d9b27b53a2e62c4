"""mlkiln's own settings file. docs/reference/settings.md describes it for users."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from mlkiln.base.credentials import public_url
from mlkiln.base.documents import read_document
from mlkiln.base.errors import BadInput
from mlkiln.base.model import Model
from mlkiln.base.validation import validate
from mlkiln.base.variables import expand_variables

SITE_FILE = Path("/etc/mlkiln/settings.yaml")

_VARIABLE = re.compile(r"\$\{(\w+)\}")


def _location(text: str) -> str:
    if not text.startswith(("http://", "https://", "file://", "/")):
        raise ValueError("expected a URL that starts with http://, https:// or file://, or an absolute path")
    if text.startswith("/"):
        text = f"file://{text}"
    return text.rstrip("/")


def _as_list(value: Any) -> Any:
    """Let a list of one be written without its brackets, and an empty one as nothing."""
    if isinstance(value, str):
        return [value]
    return value or ()


def public_key(text: str) -> str:
    """Return a line of OpenSSH's without its comment."""
    match = re.fullmatch(r"\s*ssh-ed25519\s+([A-Za-z0-9+/]{68})(\s.*)?", text, re.DOTALL)
    if match is None:
        raise ValueError("expected a public key as `sign` prints it: ssh-ed25519, a space and 68 characters")
    return f"ssh-ed25519 {match[1]}"


PublicKey = Annotated[str, AfterValidator(public_key)]
PublicKeys = Annotated[tuple[PublicKey, ...], BeforeValidator(_as_list)]
Location = Annotated[str, AfterValidator(_location)]
Locations = Annotated[tuple[Location, ...], BeforeValidator(_as_list)]


class SiteSettings(Model):
    format: int = 1  # the version of this file's format
    mirror: Path | None = None  # a folder filled by `fetch`
    conda_mirror: Location | None = None  # the channel itself: the folder that holds linux-64
    pypi_mirror: Location | None = None  # an index, as for pip's `index-url`
    debian_mirror: Locations = ()  # folders that hold pool, tried in turn
    rewrites: dict[str, str] = {}  # the start of a source's URL, and what stands in for it
    proxy: str | None = None  # the proxy for all downloads
    no_proxy: tuple[str, ...] = ()  # hosts, domains and networks that are reached directly
    ca_bundle: Path | None = None  # the site's own certificate authorities
    home_limit_gb: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 30  # for what MLKILN_HOME can drop; 0 for none
    keep_downloads: bool = False  # never drop a download
    wheelhouse: str | None = None  # a folder or a URL, in place of the one in MLKILN_HOME
    trusted_keys: PublicKeys = ()  # whose signature lets a wheel from a URL or another user be used
    signing_key: Path | None = None  # your private key; by default `signing-key` beside your settings

    def rewritten(self, url: str) -> str:
        """Apply the longest of the `rewrites` that matches. The login of the original is not handed to its stand-in."""
        public = re.sub(r"(?<=://)[^/]*@", "", public_url(url))
        matches = [start for start in self.rewrites if public.startswith(start)]
        if not matches:
            return url
        longest = max(matches, key=len)
        return self.rewrites[longest] + expand_variables(public.removeprefix(longest))

    def original(self, url: str) -> str:
        """Undo `rewritten`, so that a lock works at other sites."""
        for start, stand_in in self.rewrites.items():
            if url.startswith(stand_in):
                return start + url.removeprefix(stand_in)
        return url


def config_home() -> Path:
    return Path(os.path.expanduser(os.environ.get("XDG_CONFIG_HOME") or "~/.config"))


def user_file() -> Path:
    return config_home() / "mlkiln/settings.yaml"


def signing_key_file(settings: SiteSettings) -> Path:
    return settings.signing_key or user_file().with_name("signing-key")


def debian_mirror_advice() -> str:
    return (
        f"Write this line in {user_file()}, with a host from Debian's list of mirrors or your site's own: "
        "`debian_mirror: [https://HOST/debian]`"
    )


def load_settings() -> SiteSettings:
    """Read the site's file, the user's, and then those of MLKILN_SETTINGS. A later one wins, key by key."""
    values: dict[str, Any] = {}
    rewrites: dict[str, str] = {}
    keys: list[str] = []
    for path in _settings_files():
        of_this_file = _read(path)
        values.update(of_this_file)
        rewrites.update(of_this_file.get("rewrites", {}))
        keys += of_this_file.get("trusted_keys", ())
    return SiteSettings.model_validate(values | {"rewrites": rewrites, "trusted_keys": keys})  # these add up


def _settings_files() -> list[Path]:
    """List the usual files that exist, and those of MLKILN_SETTINGS, which must exist."""
    files = [path for path in (SITE_FILE, user_file()) if os.path.isfile(path)]
    for name in os.environ.get("MLKILN_SETTINGS", "").split(os.pathsep):
        if name:
            files.append(Path(os.path.expanduser(name)))
    return files


@contextmanager
def no_excerpt() -> Iterator[None]:
    """Drop the line that an error in a document quotes, since a line of settings may hold a password."""
    try:
        yield
    except BadInput as error:
        raise BadInput(error.message.partition("\n")[0], *error.suggestions) from None


def _read(path: Path) -> dict[str, Any]:
    with no_excerpt():
        document = read_document(path)
        settings = validate(document, SiteSettings, _expanded(document.data or {}, path))
    values = settings.model_dump(exclude_unset=True)
    for key in ("mirror", "ca_bundle", "signing_key"):
        if values.get(key):
            values[key] = path.absolute().parent / os.path.expanduser(values[key])
    if values.get("wheelhouse") and "://" not in values["wheelhouse"]:
        values["wheelhouse"] = str(path.absolute().parent / os.path.expanduser(values["wheelhouse"]))
    return values


def _expanded(value: Any, path: Path) -> Any:
    """Replace each `${NAME}` in the values of a settings file by that environment variable."""

    def variable(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise BadInput(f"{path} uses the variable {match[1]}, which is not set.", f"Export {match[1]}.")
        return os.environ[match[1]]

    if isinstance(value, dict):
        return {key: _expanded(inner, path) for key, inner in value.items()}
    if isinstance(value, list):
        return [_expanded(inner, path) for inner in value]
    if isinstance(value, str):
        return _VARIABLE.sub(variable, value)
    return value
