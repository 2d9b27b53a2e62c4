"""NVIDIA's real libraries in a wheel: each finds what it opens by name, with no GPU and no toolkit in sight."""

import re
import subprocess
import sys
import zipfile

import pytest
from support.projects import CPU_ONLY, tiny_project

from mlkiln.base.files import remove
from mlkiln.verify.nvidia import nvidia_checks
from mlkiln.verify.static import Files

pytestmark = pytest.mark.toolchain
slow = pytest.mark.slow

NVRTC, CUDNN = "bundled-nvrtc-compiles", "bundled-cudnn-makes-descriptors"


def fails_without(built, library, check, folder):
    """So the check can fail, and it was the bundled file that served."""
    zipfile.ZipFile(built.wheel).extractall(folder / "site")
    next(folder.glob(f"site/*.libs/{library}")).unlink()
    script = dict(nvidia_checks(Files.all_in(folder / "site", "").contents))[check].script
    script = script.replace('sysconfig.get_path("platlib")', '"site"')
    env = {"LD_LIBRARY_PATH": built.tree / "stubs"}
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, env=env, capture_output=True, text=True)
    remove(folder / "site")
    return done.returncode != 0


@pytest.mark.parametrize(
    ("packages", "builtins"),
    [
        ({"cuda-nvrtc": "12.4.*"}, "libnvrtc-builtins.so.12.4"),
        pytest.param({"cudatoolkit": "9.2.*"}, "libnvrtc-builtins.so", marks=slow),
        pytest.param({"cudatoolkit": "10.2.*"}, "libnvrtc-builtins.so", marks=slow),
        pytest.param({"cudatoolkit": "11.8.*"}, "libnvrtc-builtins.so.11.8", marks=slow),
    ],
)
def test_nvrtc_compiles_a_kernel(kiln, tmp_path, packages, builtins):
    needs = {"pypi": {"cmake": ">=3.20,<4", "ninja": ">=1.11"}, "conda": packages}
    wheel = {"files": {"tiny": "{{ paths.install }}/tiny"}, "opens": ["libnvrtc.so*"]}
    built = kiln.build("--recipe", tiny_project(tmp_path, needs=needs, wheel=wheel), target=CPU_ONLY)
    assert built.checks[NVRTC] == "passed"
    assert CUDNN not in built.checks
    assert fails_without(built, builtins, NVRTC, tmp_path)


@slow
@pytest.mark.parametrize(
    ("arch", "cuda", "cudnn", "opened"),
    [("K80", "11.2", "8.4.1", ["libcuda.so"]), ("P100", "12.4", "8.9.7", ["libcudnn_cnn_infer.so.8"])],
)
def test_cudnn_makes_descriptors(kiln, tmp_path, arch, cuda, cudnn, opened):
    """The recipe asks for none of the toolkit's libraries that cuDNN needs."""
    (tmp_path / "own.yaml").write_text(
        "extends: hello-cuda\nfeatures: {cudnn: {default: true}}\nwheel: {opens: [libcudnn.so*]}"
    )
    built = kiln.build("--recipe", "own.yaml", target=("--arch", arch, "--cuda", cuda))
    assert re.search(rf"^cudnn +{cudnn}$", built.stderr, re.MULTILINE)
    assert (built.checks[CUDNN], built.checks[NVRTC]) == ("passed", "passed")
    assert cudnn != "8.4.1" or "hello_cuda.libs/libnvrtc.so" in zipfile.ZipFile(built.wheel).namelist()
    assert all(fails_without(built, library, CUDNN, tmp_path) for library in opened)
    for path in (built.tree, built.out):
        remove(path)
