"""Sets up the Python and the environment that people will use."""

from collections.abc import Sequence
from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.files import write_text
from mlkiln.base.paths import Home
from mlkiln.fetch.installer import Installer
from mlkiln.fetch.supplier import Supplier


def unpack_conda(packages: Sequence[Artifact], folder: Path, supplier: Supplier, unused: Sequence[str] = ()) -> None:
    """Install conda's packages into a folder of an installation. The caller removes what matches `unused`."""
    from mlkiln.fetch import stored_conda  # not for `verify`: rattler does not import on a node with no certificates

    stored_conda.install(packages, folder, supplier, unused)


def install_python(root: Path, packages: Sequence[Artifact], supplier: Supplier) -> Installer:
    """Give a version of an installation its own Python and an empty environment."""
    unpack_conda(packages, root / "python", supplier)
    return create_environment(root / "env", root / "python", supplier.home)


def create_environment(folder: Path, base: Path, home: Home) -> Installer:
    installer = Installer(folder, home, for_people=True)
    installer.create(base)
    # On an old glibc the newest release often has no wheel that fits, and the user's pip would try to compile it.
    write_text(folder / "pip.conf", "[global]\nprefer-binary = true\n")
    return installer
