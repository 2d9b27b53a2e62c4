"""mlkiln's own settings file. docs/reference/settings.md describes it for users."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from mlkiln.base.credentials import public_url
from mlkiln.base.documents import read_document
from mlkiln.base.errors import BadInput
from mlkiln.base.model import Model
from mlkiln.base.validation import validate

SITE_FILE = Path("/etc/mlkiln/settings.yaml")

_VARIABLE = re.compile(r"\$\{(\w+)\}")


def _location(text: str) -> str:
    if not text.startswith(("http://", "https://", "file://", "/")):
        raise ValueError("expected a URL that starts with http://, https:// or file://, or an absolute path")
    return (f"file://{text}" if text.startswith("/") else text).rstrip("/")


Location = Annotated[str, AfterValidator(_location)]
Locations = Annotated[
    tuple[Location, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value or ())
]


class SiteSettings(Model):
    format: int = 1
    mirror: Path | None = None  # a folder filled by `fetch`
    conda_mirror: Location | None = None  # the channel itself: the folder that holds linux-64
    pypi_mirror: Location | None = None  # an index, as for pip's `index-url`
    debian_mirror: Locations = ()  # folders that hold pool, tried in turn
    rewrites: dict[str, str] = {}  # the start of a source's URL, and what stands in for it
    proxy: str | None = None  # for all downloads
    no_proxy: tuple[str, ...] = ()  # hosts, domains and networks that are reached directly
    ca_bundle: Path | None = None  # the site's own certificate authorities

    def rewritten(self, url: str) -> str:
        """The longest match wins. The login of the original is not handed to its stand-in."""
        public = public_url(url)
        start = max(filter(public.startswith, self.rewrites), key=len, default=None)
        return url if start is None else self.rewrites[start] + public.removeprefix(start)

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


def debian_mirror_advice() -> str:
    return (
        f"Write this line in {user_file()}, with a host from Debian's list of mirrors or your site's own: "
        "`debian_mirror: [https://HOST/debian]`"
    )


def load_settings() -> SiteSettings:
    """The site's file, the user's, then those of MLKILN_SETTINGS. A later one wins, key by key."""
    usual = filter(os.path.isfile, (SITE_FILE, user_file()))
    named = (Path(os.path.expanduser(name)) for name in os.environ.get("MLKILN_SETTINGS", "").split(os.pathsep) if name)
    values: dict[str, Any] = {}
    for path in (*usual, *named):
        read = _read(path)
        values |= read | {"rewrites": values.get("rewrites", {}) | read.get("rewrites", {})}
    return SiteSettings.model_validate(values)


@contextmanager
def no_excerpt() -> Iterator[None]:
    """An error in a document quotes its line, and a line of settings may hold a password."""
    try:
        yield
    except BadInput as error:
        raise BadInput(error.message.partition("\n")[0], *error.suggestions) from None


def _read(path: Path) -> dict[str, Any]:
    with no_excerpt():
        document = read_document(path)
        settings = validate(document, SiteSettings, _expanded(document.data or {}, path))
    values = settings.model_dump(exclude_unset=True)
    for key in ("mirror", "ca_bundle"):
        if values.get(key):
            values[key] = path.absolute().parent / os.path.expanduser(values[key])
    return values


def _expanded(value: Any, path: Path) -> Any:
    def variable(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise BadInput(f"{path} uses the variable {match[1]}, which is not set.", f"Export {match[1]}.")
        return os.environ[match[1]]

    if isinstance(value, dict):
        return {key: _expanded(inner, path) for key, inner in value.items()}
    if isinstance(value, list):
        return [_expanded(inner, path) for inner in value]
    return _VARIABLE.sub(variable, value) if isinstance(value, str) else value
