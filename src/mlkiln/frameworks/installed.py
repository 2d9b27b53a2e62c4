"""Finds a framework that the user has installed, or has as a wheel's file."""

from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput
from mlkiln.base.files import file_digest, value_digest, walk
from mlkiln.frameworks.model import Framework
from mlkiln.machine.pythons import current_sites, venv_settings

_SITES = "lib*/python3*/*-packages"


def what_against_takes(framework: Framework) -> str:
    name = framework.package
    return f"--against takes a finished build, an environment that has {name}, a wheel of it, or {name}==VERSION."


def active_site(framework: Framework) -> Path | None:
    """Return the site-packages in which the user's own `python` finds the framework."""
    return _first_with(framework, current_sites())


def site_in(framework: Framework, path: Path) -> Path | None:
    """Return the site-packages with the framework, given an environment, its python or an installation of mlkiln's."""
    root = path.absolute()
    if root.is_file():
        root = root.parent.parent
    if (root / "current/env").is_dir():
        root = (root / "current/env").resolve()
    sites = [root, root.parent, *sorted(root.glob(_SITES))]
    settings = venv_settings(root)
    if settings.get("include-system-site-packages") == "true" and "home" in settings:
        sites += sorted(Path(settings["home"]).parent.glob(_SITES))
    return _first_with(framework, sites)


def local_wheel(framework: Framework, path: Path) -> Artifact:
    """Pin a wheel's file, or the framework as it is installed in an environment."""
    if path.suffix == ".whl" and path.is_file():
        return Artifact(kind="local", file=path.name, sha256=file_digest(path), path=path.resolve())
    if not path.exists():
        raise BadInput(f"{path} does not exist.", what_against_takes(framework))
    site = site_in(framework, path)
    if site is None:
        raise BadInput(f"{path} has no {framework.title}.", what_against_takes(framework))
    return Artifact(kind="local", file=f"installed-{framework.package}", sha256=_digest(framework, site), path=site)


def libraries_in(framework: Framework, site: Path) -> list[str]:
    """List the libraries that the framework loads, by their paths under `site`."""
    libraries = []
    for folder in framework.for_extensions.library_folders:
        for path in sorted(site.glob(f"{folder}/*.so*")):
            if path.is_file():
                libraries.append(str(path.relative_to(site)))
    return libraries


def _first_with(framework: Framework, sites: list[Path]) -> Path | None:
    for site in sites:
        if (site / framework.for_extensions.version_file).is_file():
            return site
    return None


def _digest(framework: Framework, site: Path) -> str:
    """Hash an installed framework. Its libraries take gigabytes, so they count by name and size."""
    extensions = framework.for_extensions
    sizes = [(file.name, file.stat().st_size) for file in walk(site / extensions.library_folders[0]) if file.exists()]
    modules = sorted(path.name for path in (site / framework.package).glob(extensions.modules))
    return value_digest([file_digest(site / extensions.version_file), sizes, modules])
