"""Reads what conda, mamba, pip and apt have been told about the site. None of them needs to be installed."""

import configparser
import logging
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mlkiln.base import process
from mlkiln.base.documents import read_document
from mlkiln.base.errors import BadInput
from mlkiln.base.settings import config_home, no_excerpt

log = logging.getLogger(__name__)

_CONDA_VARIABLES = ("channel_alias", "channels", "ssl_verify")


def conda_settings() -> dict[str, Any]:
    """A later file wins, and a variable wins over all files. Mappings are merged and lists joined, as conda does."""
    values: dict[str, Any] = {}
    for layer in (*map(_read_condarc, filter(os.path.isfile, _condarc_files())), *_conda_variables()):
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
    """In the order of conda's search path, with mamba's files beside conda's."""
    env, home = os.environ, Path(os.path.expanduser("~"))
    installation = env.get("CONDA_EXE") and Path(env["CONDA_EXE"]).parent.parent
    site = ("/etc/conda", "/var/lib/conda", env.get("CONDA_ROOT") or installation, env.get("MAMBA_ROOT_PREFIX"))
    for folder in map(Path, filter(None, (*site, config_home() / "conda", config_home() / "mamba", home / ".conda"))):
        yield from _condarc_files_in(folder)
    yield from (home / ".condarc", home / ".mambarc")
    if env.get("CONDA_PREFIX"):
        yield from _condarc_files_in(Path(env["CONDA_PREFIX"]))
    yield from (Path(os.path.expanduser(env[name])) for name in ("CONDARC", "MAMBARC") if env.get(name))


def _condarc_files_in(folder: Path) -> list[Path]:
    parts = sorted(folder.glob("condarc.d/*.y*ml")) if os.path.isdir(folder / "condarc.d") else []
    return [folder / ".condarc", folder / "condarc", *parts, folder / ".mambarc"]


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
            if value := os.environ.get(f"{tool}_{key.upper()}"):
                yield {key: value.split(",") if key == "channels" else value}


def pip_settings() -> dict[str, str]:
    """By pip's long option names. Read here, because asking pip takes half a second."""
    parser = configparser.RawConfigParser(strict=False)
    for path in _pip_files():
        try:
            parser.read(path)
        except (configparser.Error, UnicodeDecodeError):
            log.warning("These pip settings are ignored: %s is not an INI file", path)
    sections = (name for name in ("global", "install", "download") if parser.has_section(name))
    pairs = [pair for section in sections for pair in parser.items(section)]
    pairs += [(name.removeprefix("PIP_"), value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {name.lower().replace("_", "-").removeprefix("--"): value for name, value in pairs if value}


def _pip_files() -> list[Path]:
    named = os.environ.get("PIP_CONFIG_FILE", "")
    if named == os.devnull:
        return []
    site = [Path(folder, "pip/pip.conf") for folder in (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")]
    user = [Path(os.path.expanduser("~/.pip/pip.conf")), config_home() / "pip/pip.conf"]
    files = [*site, Path("/etc/pip.conf"), *([] if os.path.exists(named) else user), Path(sys.prefix, "pip.conf")]
    return [*files, Path(named)] if named else files


def apt_settings() -> dict[str, str]:
    """By apt's names, in lower case. Empty where there is no apt."""
    listed = process.capture(["apt-config", "dump"], timeout=10).stdout
    return {name.lower(): value for name, value in re.findall(r'^(\S+) "(.+)";$', listed, re.MULTILINE)}
