"""NVIDIA's installers, the only source of nvcc 9.2 and 10.x. The traps are those that Spack and EasyBuild record."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import StepFailed
from mlkiln.base.exclusive import exclusive
from mlkiln.base.files import link, remove
from mlkiln.base.paths import Home
from mlkiln.base.versions import at_least
from mlkiln.catalog.model import load_downloads
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain import licenses
from mlkiln.fetch.toolchain.providers import missing_files
from mlkiln.plan.model import Plan

log = logging.getLogger(__name__)

INSTALLER_LOG = Path("/tmp/cuda-installer.log")  # from 10.1, whatever TMPDIR says
DEFAULT_TOOLKIT = Path("/usr/local/cuda")
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"

# What an installer needs of the system: the conda-forge package, and a command that is silent if the system has it.
_ARCHIVERS = {"gzip": "gzip --version", "tar": "tar --version"}
_OLD_NEEDS = _ARCHIVERS | {"perl": "perl -e 1"}
_NEW_NEEDS = _ARCHIVERS | {"libxml2 <2.14": "LD_PRELOAD=libxml2.so.2 /bin/sh -c :"}  # 2.14 has another soname
# compat holds a driver library, which no build may find. The rest is gigabytes that no build uses.
_UNWANTED = ("compat", "doc", "jre", "libnsight", "libnvvp", "[Nn]sight*", "samples")


def pin(plan: Plan, supplier: Supplier) -> list[Artifact]:
    return [load_downloads().runfiles[plan.toolkit.version].artifact("cuda", plan.toolkit.version)]


def install(artifacts: list[Artifact], prefix: Path, plan: Plan, supplier: Supplier) -> None:
    licenses.accept(artifacts, supplier.home, by_flag=plan.accept_licenses)
    installer, toolkit = supplier.get(artifacts[0]), prefix / "toolkit"
    is_new = at_least(plan.toolkit.version, "10.1")
    # Beside the prefix, because it unpacks gigabytes and runs them, and /tmp is often small or mounted noexec.
    with tempfile.TemporaryDirectory(dir=prefix, prefix="scratch-") as scratch:
        env = _environment(Path(scratch), _NEW_NEEDS if is_new else _OLD_NEEDS, plan, supplier)
        # From 10.1, --toolkitpath would send cuBLAS to /usr. --override skips only the check of the system's GCC.
        place = f"--{'installpath' if is_new else 'toolkitpath'}={toolkit}"
        argv = ["/bin/sh", str(installer), "--silent", "--override", "--toolkit", place, f"--tmpdir={scratch}"]
        log.info("Running %s, which takes some minutes", installer.name)
        with _own_installer_log(supplier.home) if is_new else nullcontext(), _default_toolkit_kept(prefix):
            answer = process.capture(argv, env=env, cwd=Path(scratch))
            said = answer.output + ("\n" + _installer_log() if is_new else "")
    _tidy(toolkit)
    lacking = missing_files(toolkit, plan)
    if answer.status or lacking:
        what = f"failed with status {answer.status}" if answer.status else f"did not install {', '.join(lacking)}"
        raise StepFailed(
            "\n  ".join([f"{installer.name} {what}.", *said.strip().splitlines()[-15:]]),
            f"Check the free space and quota in {prefix.parent}.",
            "Or install the toolkit yourself, and name its folder with --cuda-home.",
        )


def _environment(scratch: Path, needs: dict[str, str], plan: Plan, supplier: Supplier) -> dict[str, str]:
    """From nothing: with DISPLAY it opens an xterm, with SUDO_USER it writes to that home, and locales can crash it."""
    env = {"PATH": SYSTEM_PATH, "HOME": str(scratch), "TMPDIR": str(scratch), "LANG": "C", "LC_ALL": "C"}
    lacking = [spec for spec, probe in needs.items() if process.capture(["/bin/sh", "-c", probe], env=env).stderr]
    if not lacking:
        return env
    from mlkiln.fetch import conda

    # Not in the lock: they depend on the builder, and leave no trace in the toolkit.
    log.info("The installer needs %s, which this machine lacks", ", ".join(lacking))
    aids = scratch / "aids"
    conda.install([supplier.get(package) for package in supplier.solve_conda(lacking, plan.choice.glibc)], aids)
    return env | {"PATH": f"{SYSTEM_PATH}:{aids}/bin", "LD_LIBRARY_PATH": str(aids / "lib")}


@contextmanager
def _own_installer_log(home: Home) -> Iterator[None]:
    """Left behind, the file would crash the next user's installer, as another user's crashes ours."""
    with exclusive(home, "cuda-installer"):
        with suppress(FileNotFoundError):
            if (owner := INSTALLER_LOG.lstat().st_uid) != os.geteuid():
                raise StepFailed(
                    f"{INSTALLER_LOG} belongs to another user (uid {owner}), and NVIDIA's installer crashes on that.",
                    "Ask that user or an administrator to remove it.",
                    "Or run the command once with --until toolchain on another node that sees the same MLKILN_HOME.",
                )
            INSTALLER_LOG.unlink()
        try:
            yield
        finally:
            with suppress(OSError):
                INSTALLER_LOG.unlink()


@contextmanager
def _default_toolkit_kept(prefix: Path) -> Iterator[None]:
    """Where it may, as under root, the installer links the system's default toolkit to what it installs."""
    before = os.readlink(DEFAULT_TOOLKIT) if DEFAULT_TOOLKIT.is_symlink() else None
    try:
        yield
    finally:
        # Where the default is a folder, a link that is made to it lands inside.
        for place in (DEFAULT_TOOLKIT, DEFAULT_TOOLKIT / "toolkit"):
            if place.is_symlink() and Path(os.readlink(place)).is_relative_to(prefix):
                place.unlink()
        if before and not os.path.lexists(DEFAULT_TOOLKIT):
            DEFAULT_TOOLKIT.symlink_to(before)


def _installer_log() -> str:
    with suppress(OSError):
        return INSTALLER_LOG.read_text(errors="replace")
    return ""


def _tidy(toolkit: Path) -> None:
    for pattern in _UNWANTED:
        for path in list(toolkit.glob(pattern)):
            remove(path)
    # 10.1 and 10.2 may leave cuBLAS here.
    for folder in ("include", "lib64"):
        for stray in sorted(toolkit.glob(f"src/{folder}/*")):
            if not os.path.lexists(toolkit / folder / stray.name):
                link(toolkit / folder / stray.name, stray)
