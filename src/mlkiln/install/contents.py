"""Opens an existing installation, and reads what one of its versions holds."""

from pathlib import Path

from mlkiln.base.distributions import Distribution, installed_in
from mlkiln.base.errors import BadInput
from mlkiln.base.invocation import invocation
from mlkiln.base.source_folder import INSTALLATION_MARK


def existing_prefix(prefix: Path | None) -> Path:
    if prefix is None:
        raise BadInput("No installation was given.", "Pass --prefix DIR, the folder that `install` wrote.")
    if not (prefix / INSTALLATION_MARK).is_file():
        raise BadInput(
            f"{prefix} is not an installation of mlkiln's.",
            f"Give the folder that `{invocation('install')}` had as --prefix.",
        )
    return prefix.resolve()


def current_version(prefix: Path | None) -> Path:
    root = (existing_prefix(prefix) / "current").resolve()
    if site_of(root) is None:
        raise BadInput(f"{prefix} has no version in use.", f"Run `{invocation('install')}` for it again.")
    return root


def site_of(root: Path) -> Path | None:
    return next(root.glob("env/lib/python*/site-packages"), None)


def python_of(root: Path) -> str | None:
    site = site_of(root)
    return site.parent.name.removeprefix("python") if site else None


def packages_of(root: Path) -> dict[str, Distribution]:
    site = site_of(root)
    return installed_in(site) if site else {}
