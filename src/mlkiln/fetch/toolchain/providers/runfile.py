"""Provides a toolkit by running NVIDIA's installer, the only source of nvcc 9.2 and 10.x.

The traps that are avoided here are those that Spack and EasyBuild record.
"""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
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
LOADER_SETTINGS = Path("/etc/ld.so.conf.d")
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
    installer = supplier.get(artifacts[0])
    toolkit = prefix / "toolkit"
    status, output = _run_installer(installer, prefix, plan, supplier)
    _tidy(toolkit)
    lacking = missing_files(toolkit, plan)
    if status:
        raise _failure(f"{installer.name} failed with status {status}.", output, prefix)
    if lacking:
        raise _failure(f"{installer.name} did not install {', '.join(lacking)}.", output, prefix)


def _run_installer(installer: Path, prefix: Path, plan: Plan, supplier: Supplier) -> tuple[int, str]:
    """Install into `prefix/toolkit`, and return the installer's exit status and all that it said."""
    toolkit = prefix / "toolkit"
    is_new = at_least(plan.toolkit.version, "10.1")
    if is_new:
        needs = _NEW_NEEDS
        place = f"--installpath={toolkit}"  # --toolkitpath would send cuBLAS to /usr
    else:
        needs = _OLD_NEEDS
        place = f"--toolkitpath={toolkit}"
    # Beside the toolkit, because it unpacks gigabytes and runs them, and /tmp is often small or mounted noexec.
    with tempfile.TemporaryDirectory(dir=prefix, prefix="scratch-") as scratch, ExitStack() as guards:
        env = _environment(Path(scratch), needs, plan, supplier)
        # --override skips only the check of the system's GCC.
        argv = ["/bin/sh", str(installer), "--silent", "--override", "--toolkit", place, f"--tmpdir={scratch}"]
        log.info("Running %s, which takes some minutes", installer.name)
        if is_new:
            guards.enter_context(_own_installer_log(supplier.home))
        guards.enter_context(_default_toolkit_kept(prefix))
        guards.enter_context(_loader_settings_kept(prefix))
        answer = process.capture(argv, env=env, cwd=Path(scratch))
        output = answer.output
        if is_new:
            output += "\n" + _installer_log()
    return answer.status, output


def _failure(heading: str, output: str, prefix: Path) -> StepFailed:
    last_lines = output.strip().splitlines()[-15:]
    return StepFailed(
        "\n  ".join([heading, *last_lines]),
        f"Check the free space and quota in {prefix.parent}.",
        "Or install the toolkit yourself, and name its folder with --cuda-home.",
    )


def _environment(scratch: Path, needs: dict[str, str], plan: Plan, supplier: Supplier) -> dict[str, str]:
    """Return the installer's environment, with whatever it needs and the system lacks.

    Nothing is inherited: with DISPLAY the installer opens an xterm, with SUDO_USER it writes to that user's home, and
    locales can crash it.
    """
    env = {"PATH": SYSTEM_PATH, "HOME": str(scratch), "TMPDIR": str(scratch), "LANG": "C", "LC_ALL": "C"}
    lacking = []
    for spec, command in needs.items():
        if process.capture(["/bin/sh", "-c", command], env=env).stderr:
            lacking.append(spec)
    if not lacking:
        return env
    from mlkiln.fetch import conda

    # Not in the lock: they depend on the builder, and leave no trace in the toolkit.
    log.info("The installer needs %s, which this machine lacks", ", ".join(lacking))
    tools = scratch / "aids"
    packages = supplier.solve_conda(lacking, plan.choice.glibc)
    conda.install([supplier.get(package) for package in packages], tools)
    return env | {"PATH": f"{SYSTEM_PATH}:{tools}/bin", "LD_LIBRARY_PATH": str(tools / "lib")}


@contextmanager
def _own_installer_log(home: Home) -> Iterator[None]:
    """Remove the installer's log before and after it runs.

    Left behind, the file would crash the next user's installer, as another user's crashes ours.
    """
    with exclusive(home, "cuda-installer"):
        with suppress(FileNotFoundError):
            owner = INSTALLER_LOG.lstat().st_uid
            if owner != os.geteuid():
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
    """Put the system's default toolkit back as it was.

    Where it may, as under root, the installer links the default toolkit to what it installs.
    """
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


@contextmanager
def _loader_settings_kept(prefix: Path) -> Iterator[None]:
    """Under root, the installer is reported to point the system's loader to what it installs. Undo that."""
    before = _loader_settings()
    try:
        yield
    finally:
        changed = [path for path, text in _loader_settings().items() if bytes(prefix) in text]
        for path in changed:
            if path in before and bytes(prefix) not in before[path]:
                path.write_bytes(before[path])
            else:
                path.unlink()
        if changed:
            process.capture(["/bin/sh", "-c", "ldconfig"], env={"PATH": SYSTEM_PATH})


def _loader_settings() -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in LOADER_SETTINGS.glob("cuda*.conf") if os.access(path, os.W_OK)}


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
