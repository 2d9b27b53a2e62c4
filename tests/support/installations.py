"""Installations that take no time to make: a real venv of the tests' own Python and pip, laid out as a version."""

import subprocess
import sys
import venv
from pathlib import Path

import pip

from mlkiln.base.files import link, write_text
from mlkiln.lock.environment import EnvironmentLock
from mlkiln.machine.model import Target

PYTHON = "{}.{}".format(*sys.version_info)
SITE = f"env/lib/python{PYTHON}/site-packages"
A_PYTHON = {"python": [{"kind": "conda", "file": "python.conda", "sha256": "0" * 64}]}  # which nothing reads


def lock_for(*members, gpu=None, driver=None, **more):
    target = Target(gpus=[{"sm": gpu}] if gpu else [], driver=driver, glibc="2.17")
    values = {"environment": "list", "target": target, "python": PYTHON, "glibc": "2.17", "packages": A_PYTHON}
    return EnvironmentLock(**values | more, members=members)


def make_version(prefix, name, lock, *releases):
    """`releases` are such as `six-1.16.0`, and have only their metadata."""
    root = prefix / "versions" / name
    venv.create(root / "env", symlinks=True)
    write_text(prefix / ".mlkiln-installation", "1\n")
    write_text(root / "environment.lock", lock.text_in(root))
    write_text(root / "tools/.keep", "")
    link(root / "tools/pip", Path(pip.__file__).parent)
    write_text(root / SITE / "_mlkiln.pth", "../../../../tools\n")
    for release in releases:
        project, version = release.split("-")
        info = root / SITE / f"{release}.dist-info"
        write_text(info / "METADATA", f"Metadata-Version: 2.1\nName: {project}\nVersion: {version}\n")
        write_text(info / "RECORD", f"{info.name}/METADATA,,\n{info.name}/RECORD,,\n")
    link(prefix / "current", f"versions/{name}")
    return root


def run_pip(root, *words):
    argv = [root / "env/bin/python", "-m", "pip", "--disable-pip-version-check", "--no-cache-dir", *words]
    return subprocess.run(argv, capture_output=True, text=True)


def releases_in(folder):
    return sorted(path.stem for path in folder.glob("*.dist-info"))
