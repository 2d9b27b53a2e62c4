"""Rows of frameworks/ against the real files. These download about 2 GB."""

import subprocess
import sys

import pytest

from mlkiln.audit import AuditOptions, audit
from mlkiln.frameworks.library import load_frameworks

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "version", "python"),
    [("mxnet", "1.9.1", "3.8"), ("mxnet-cu102", "1.9.1", "3.8"), ("torch", "1.5.1", "3.7"), ("torch", "2.7.1", "3.11")],
)
def test_a_row_is_what_the_file_holds(cache, name, version, python):
    folder = cache / "official-wheels" / f"{name}=={version}"
    if not any(folder.glob("*.whl")):
        platforms = [f"--platform=manylinux{tag}_x86_64" for tag in ("1", "2014", "_2_28")]
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", *platforms]
        subprocess.run([*pip, "--python-version", python, "-d", folder, folder.name], check=True)
    facts = audit(AuditOptions(path=folder, glibc="2.35")).facts
    rows = load_frameworks()[facts.framework].wheels
    row = next(each for each in rows if (each.name, each.version) == (name, version))
    assert (facts.cuda, facts.sms, facts.ptx) == (row.cuda, row.sms, row.ptx)
    assert (facts.glibc.version, facts.glibcxx.version) == (row.glibc, row.glibcxx)
    assert set(facts.libraries) == set(row.features) - {"cuda"}
