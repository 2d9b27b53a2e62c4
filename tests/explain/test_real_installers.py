"""Causes provoked with the real pip and uv, on a folder of empty wheels."""

import io
import subprocess
import sys
import zipfile

import pytest
import uv

from mlkiln.explain import explain_stream

WHEELS = {
    ("left", "1.0"): "Requires-Dist: base<2",
    ("base", "1.0"): "",
    ("base", "2.0"): "",
    ("base", "3.0"): "",
    ("future", "1.0"): "Requires-Python: >=3.99",
}
INSTALLERS = {
    "pip": [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "install"],
    "uv": [uv.find_uv_bin(), "--no-config", "--no-cache", "--offline", "pip", "install", "--python", sys.executable],
}


@pytest.fixture
def folder(tmp_path):
    for (name, version), line in WHEELS.items():
        with zipfile.ZipFile(tmp_path / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            info = f"{name}-{version}.dist-info"
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{line}\n")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr(f"{info}/RECORD", "")
    return tmp_path


@pytest.mark.parametrize(
    ("installer", "wanted", "cause", "words"),
    [
        ("pip", "base==2.5", "no-matching-release", "Pin 3.0"),
        ("pip", "base==2.0+cu113", "build-only-on-another-index", "--extra-index-url"),
        ("pip", "left base==2.0", "conflicting-requirements", "left 1.0 depends on base<2"),
        ("pip", "future", "python-too-old", ">=3.99"),
        ("uv", "base==2.0+cu113", "build-only-on-another-index", "--extra-index-url"),
        ("uv", "left base==2.0", "conflicting-requirements", "loosen"),
        ("uv", "future", "python-too-old", ">=3.99"),
        ("uv", "cv2", "wrong-package-name", "opencv-python"),
        ("uv", "absent", "no-matching-release", "Check the name"),
    ],
)
def test_a_refusal(folder, installer, wanted, cause, words):
    argv = [*INSTALLERS[installer], "--dry-run", "--no-index", "--find-links", folder, *wanted.split()]
    done = subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode
    findings = explain_stream(io.BytesIO(done.stdout))
    assert [finding.cause for finding in findings] == [cause], done.stdout
    assert words in f"{findings[0].summary} {findings[0].fix}"
