"""Reads what conda, mamba, pip and apt have been told about the site. None of them needs to be installed."""

import configparser
import logging
import os
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mlkiln.base import process
from mlkiln.base.documents import read_document
from mlkiln.base.errors import BadInput
from mlkiln.base.settings import config_home, no_excerpt

log = logging.getLogger(__name__)

_CONDA_VARIABLES = ("channel_alias", "channels", "default_channels", "ssl_verify")


def conda_settings() -> dict[str, Any]:
    """Return conda's settings, merged as conda does it.

    A later file wins, and a variable wins over all files. Mappings are merged and lists are joined.
    """
    layers = [_read_condarc(path) for path in _condarc_files() if os.path.isfile(path)]
    layers += _conda_variables()
    values: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            match values.get(key), value:
                case dict(earlier), dict():
                    values[key] = earlier | value
                case list(earlier), list():
                    values[key] = value + earlier
                case _:
                    values[key] = value
    return values


def _condarc_files() -> Iterator[Path]:
    """Yield the possible files in the order of conda's search path, with mamba's files beside conda's."""
    home = Path(os.path.expanduser("~"))
    folders = (
        "/etc/conda",
        "/var/lib/conda",
        _conda_root(),
        os.environ.get("MAMBA_ROOT_PREFIX"),
        config_home() / "conda",
        config_home() / "mamba",
        home / ".conda",
    )
    for folder in folders:
        if folder:
            yield from _condarc_files_in(Path(folder))
    yield home / ".condarc"
    yield home / ".mambarc"
    if os.environ.get("CONDA_PREFIX"):
        yield from _condarc_files_in(Path(os.environ["CONDA_PREFIX"]))
    for name in ("CONDARC", "MAMBARC"):
        if os.environ.get(name):
            yield Path(os.path.expanduser(os.environ[name]))


def _conda_root() -> Path | None:
    if os.environ.get("CONDA_ROOT"):
        return Path(os.environ["CONDA_ROOT"])
    if os.environ.get("CONDA_EXE"):
        return Path(os.environ["CONDA_EXE"]).parent.parent
    return None


def _condarc_files_in(folder: Path) -> list[Path]:
    files = [folder / ".condarc", folder / "condarc"]
    if os.path.isdir(folder / "condarc.d"):
        files += sorted(folder.glob("condarc.d/*.y*ml"))
    files.append(folder / ".mambarc")
    return files


def _read_condarc(path: Path) -> dict[str, Any]:
    try:
        with no_excerpt():
            values = read_document(path).data
    except BadInput as error:
        log.warning("These conda settings are ignored: %s", error.message)
        return {}
    return values if isinstance(values, dict) else {}


def _conda_variables() -> Iterator[dict[str, Any]]:
    for tool in ("CONDA", "MAMBA"):
        for key in _CONDA_VARIABLES:
            value = os.environ.get(f"{tool}_{key.upper()}")
            if not value:
                continue
            if key.endswith("channels"):
                yield {key: value.split(",")}
            else:
                yield {key: value}


def pip_settings() -> dict[str, str]:
    """Return pip's settings by its long option names. They are read here, because asking pip takes half a second."""
    parser = configparser.RawConfigParser(strict=False)
    for path in _pip_files():
        try:
            parser.read(path)
        except (configparser.Error, UnicodeDecodeError):
            log.warning("These pip settings are ignored: %s is not an INI file", path)
    pairs = []
    for section in ("global", "install"):
        if parser.has_section(section):
            pairs += parser.items(section)
    for name, value in os.environ.items():
        if name.startswith("PIP_"):
            pairs.append((name.removeprefix("PIP_"), value))
    return {_long_option(name): value for name, value in pairs if value}


def is_on(settings: Mapping[str, str], switch: str) -> bool:
    """Tell whether one of pip's switches is set, by any of the words that pip takes for yes."""
    return settings.get(switch, "").lower() in ("y", "yes", "t", "true", "on", "1")


def _long_option(name: str) -> str:
    return name.lower().replace("_", "-").removeprefix("--")


def _pip_files() -> list[Path]:
    """List the files that pip reads. A later one wins."""
    named = os.environ.get("PIP_CONFIG_FILE", "")
    if named == os.devnull:
        return []
    site_folders = os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg"
    files = [Path(folder, "pip/pip.conf") for folder in site_folders.split(":")]
    files.append(Path("/etc/pip.conf"))
    if not os.path.exists(named):  # a named file takes the place of the user's own
        files.append(Path(os.path.expanduser("~/.pip/pip.conf")))
        files.append(config_home() / "pip/pip.conf")
    files.append(Path(sys.prefix, "pip.conf"))
    if named:
        files.append(Path(named))
    return files


def apt_settings() -> dict[str, str]:
    """Return apt's settings by its own names, in lower case. There are none where there is no apt."""
    listed = process.capture(["apt-config", "dump"], timeout=10).stdout
    pairs = re.findall(r'^(\S+) "(.+)";$', listed, re.MULTILINE)  # each line reads: NAME "VALUE";
    return {name.lower(): value for name, value in pairs}
