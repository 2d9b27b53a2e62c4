"""Renews the pip that Python 3.6 gives to its virtual environments.

That is pip 18.1, which knows no wheel later than manylinux1. The one that conda-forge puts beside it knows them all.
"""

import base64
import hashlib
import re
import zipfile
from pathlib import Path

from mlkiln.base.distributions import installed_in
from mlkiln.base.files import remove, replacing, write_text

_WHEEL = "Wheel-Version: 1.0\nGenerator: mlkiln\nRoot-Is-Purelib: true\nTag: py2-none-any\nTag: py3-none-any\n"
_PROGRAMS = ("pip", "pip3", "pip3.6")


def renew_bundled_pip(prefix: Path) -> None:
    """Do nothing unless conda's packages of Python 3.6 and pip are installed there."""
    library = prefix / "lib/python3.6"
    pip = installed_in(library / "site-packages").get("pip")
    ensurepip = library / "ensurepip/__init__.py"
    if pip is None or not ensurepip.exists():
        return
    files = {}
    for path in sorted((library / "site-packages/pip").rglob("*")):
        if path.is_file() and path.suffix != ".pyc":
            files[str(path.relative_to(library / "site-packages"))] = path.read_bytes()
    info = f"pip-{pip.version}.dist-info"
    programs = "".join(f"{program} = pip._internal.cli.main:main\n" for program in _PROGRAMS)
    files[f"{info}/METADATA"] = (pip.text("METADATA") or pip.text("PKG-INFO")).encode()
    files[f"{info}/WHEEL"] = _WHEEL.encode()
    files[f"{info}/entry_points.txt"] = f"[console_scripts]\n{programs}".encode()

    bundled = library / "ensurepip/_bundled"
    for old in list(bundled.glob("pip-*.whl")):
        remove(old)
    _write_wheel(
        bundled / f"pip-{pip.version}-py2.py3-none-any.whl", files, f"{info}/RECORD"
    )  # ensurepip's name for it
    write_text(ensurepip, re.sub(r"(?m)^_PIP_VERSION = .*", f'_PIP_VERSION = "{pip.version}"', ensurepip.read_text()))


def _write_wheel(path: Path, files: dict[str, bytes], record: str) -> None:
    rows = []
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
            rows.append(f"{name},sha256={digest},{len(content)}\n")
        wheel.writestr(record, "".join(rows) + f"{record},,\n")
