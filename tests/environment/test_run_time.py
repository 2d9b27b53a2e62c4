"""Environments with NVIDIA's real libraries. With no GPU here, they are loaded and not run."""

import os
import shutil
import subprocess

import pytest
from support import CHECKOUT
from support.packages import zipped

from mlkiln import api
from mlkiln.frameworks import library

pytestmark = pytest.mark.toolchain

# A made-up framework that, as TensorFlow does, opens its libraries by name and carries on without them.
ROWS = """\
title: Abacus
package: abacus
distributions: abacus
library: libabacus.so
check: abacus.py
run_time:
  opens: {cudart: "", nvrtc: "", nvcc: ""}
  flags: {ABACUS_FLAGS: "--cuda={folder}"}
wheels:
  - {name: abacus, version: "1.0", glibc: "2.17", glibcxx: null, cuda: "12.4", sms: [6.0], features: [cuda]}
"""
MODULE = """\
import ctypes
def cuda():
    version = ctypes.c_int()
    ctypes.CDLL("libcudart.so.12").cudaRuntimeGetVersion(ctypes.byref(version))
    return ctypes.CDLL("libnvrtc.so.12")._name
"""
CHECK = "import abacus\ndef compute(on_gpu): assert abacus.cuda\ndef open_libraries(): abacus.cuda()\n"
LOADED = "print(sorted({line.split('/')[-1].strip() for line in open('/proc/self/maps') if 'libnvrtc.' in line}))"
P100 = {"arch": "P100", "driver": "550.54.15", "glibc": "2.17", "python": "3.11"}


@pytest.fixture
def abacus(tmp_path, kiln, write, monkeypatch):
    folder = shutil.copytree(CHECKOUT / "frameworks", tmp_path / "frameworks")
    (folder / "abacus.yaml").write_text(ROWS)
    (folder / "abacus.py").write_text(CHECK)
    monkeypatch.setattr(library, "FRAMEWORKS", folder)
    monkeypatch.setenv("MLKILN_HOME", str(kiln.home))
    library.load_frameworks.cache_clear()
    info = "abacus-1.0.dist-info"
    files = {
        "abacus.py": MODULE,
        f"{info}/METADATA": "Metadata-Version: 2.1\nName: abacus\nVersion: 1.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "abacus.py,,\n",
    }
    (tmp_path / "wheels").mkdir()
    (tmp_path / "wheels/abacus-1.0-py3-none-any.whl").write_bytes(zipped(files))
    yield lambda *lines: write("\n".join(["-f wheels", "abacus==1.0", *lines]), "list.txt")
    library.load_frameworks.cache_clear()


def test_a_framework_gets_its_libraries_when_it_is_imported_and_fails_its_check_without_one(abacus, glibc217, tmp_path):
    listing = abacus("nvidia-cuda-runtime-cu12==12.4.127")
    installed = api.install_environment(tmp_path / "env", requirements=listing, **P100)
    assert installed.environment.uses_gpu == {"abacus": True}
    assert installed.checks["abacus-loads-its-libraries"] == "passed"

    # As in a batch script or a Jupyter kernel: nothing is activated. A module's library of the same name must lose.
    (tmp_path / "module").mkdir()
    (tmp_path / "module/libnvrtc.so.12").write_text("not a library")
    script = f"import importlib.util, os\nimportlib.util.find_spec('abacus'); {LOADED}\n"
    script += f"import abacus; abacus.cuda(); {LOADED}\nprint(os.environ['ABACUS_FLAGS'])"
    variables = {"LD_LIBRARY_PATH": str(tmp_path / "module"), "ABACUS_FLAGS": "--mine"}
    folder = (tmp_path / "env/current/cuda/abacus").resolve()
    printed = glibc217.run(installed.python, "-c", script, cwd=tmp_path, env=variables).stdout
    assert printed.splitlines() == ["[]", "['libnvrtc.so.12']", f"--cuda={folder} --mine"]
    assert "site-packages" in os.path.realpath(folder / "lib/libcudart.so.12")  # the member's is not copied

    for file in ("lib/libnvrtc.so.12", "lib/libnvrtc-builtins.so.12.4", "bin/ptxas", "nvvm/libdevice/libdevice.10.bc"):
        (folder / file).rename(tmp_path / "taken")
        failures = api.verify_environment(tmp_path / "env").failures
        assert list(failures) == ["abacus-loads-its-libraries"]
        assert os.path.basename(file) in failures["abacus-loads-its-libraries"]
        if file == "lib/libnvrtc.so.12":
            imported = subprocess.run([installed.python, "-c", "import abacus"], capture_output=True, text=True)
            assert "abacus cannot use the GPU" in imported.stderr
        (tmp_path / "taken").rename(folder / file)


def test_libraries_that_no_index_has_are_an_error_and_not_a_quiet_fall_back(abacus, tmp_path):
    with pytest.raises(api.Unavailable, match="abacus needs NVIDIA's libraries"):
        api.lock_environment(abacus("--no-index"), out=tmp_path / "env.lock", refresh=True, **P100)


TENSORFLOW_2_4 = "dependencies:\n- python=3.8\n- cudatoolkit=11.0\n- cudnn=8.0\n- pip:\n  - tensorflow==2.4.4\n"
TENSORFLOW_2_10 = "dependencies:\n- cudatoolkit=11.2\n- cudnn=8.1\n- pip:\n  - tensorflow<2.11\n"
LSTM = """\
import numpy, tensorflow as tf
x = numpy.random.RandomState(0).rand(32, 5, 2)
model = tf.keras.Sequential([tf.keras.layers.LSTM(4, input_shape=(5, 2)), tf.keras.layers.Dense(1)])
model.compile("adam", "mse")
losses = model.fit(x, x.sum((1, 2)), epochs=5, verbose=0).history["loss"]
model.save("model.h5")
print(losses[-1] < losses[0], numpy.allclose(tf.keras.models.load_model("model.h5").predict(x), model.predict(x)))
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("listed", "card", "driver", "name", "taken_away"),
    [
        ("tensorflow-gpu==1.15.5", "K80", "470.82.01", "tensorflow", "libcusolver.so.10.0"),
        ("tensorflow-gpu==1.14.0", "P100", "470.82.01", "tensorflow", "libcudnn.so.7"),  # Python 3.7 on a private glibc
        (TENSORFLOW_2_4, "V100", "535.104.05", "tensorflow", "libcudnn_cnn_train.so.8"),
        (TENSORFLOW_2_10, "V100", "535.104.05", "tensorflow", "libcusparse.so.11"),
        ("tensorflow", "K80", "470.82.01", "tensorflow", "libcublasLt.so.11"),
        ("tensorflow", "P100", "535.104.05", "tensorflow", "libcufft.so.11"),
        ("jax[cuda12]", "P100", "535.104.05", "jax", "libcupti.so.12"),
        ("jax[cuda11_pip]", "P100", "470.82.01", "jax", "libcublas.so.11"),
        ("onnxruntime-gpu", "P100", "535.104.05", "onnxruntime", "libcurand.so.10"),
        ("cupy", "V100", "535.104.05", "cupy", "libnvrtc.so.12"),
        ("paddlepaddle-gpu", "V100", "535.104.05", "paddlepaddle", "libcudnn.so.8"),
    ],
)
def test_a_real_framework(kiln, glibc217, write, tmp_path, listed, card, driver, name, taken_away):
    listing = write(listed, "environment.yml" if "\n" in listed else "list.txt")
    target = ("--arch", card, "--driver", driver, "--glibc", "2.17")
    done = kiln.ok("install", "--requirements", listing, "--prefix=env", *target).data
    assert [(each["name"], each["uses_gpu"]) for each in done["frameworks"]] == [(name, True)]
    checks = {check["name"]: check["status"] for check in done["checks"]}
    assert checks[f"{name}-computes-on-the-cpu"] == checks[f"{name}-loads-its-libraries"] == "passed"
    if listed == "tensorflow-gpu==1.15.5":
        assert glibc217.run(done["python"], "-c", LSTM, cwd=tmp_path).stdout == "True True\n"
    script = library.check_script(library.framework_of(name))
    glibc217.run(done["python"], "-c", f"{script}compute(on_gpu=False); open_libraries()", cwd=tmp_path)
    on_no_gpu = glibc217.run(done["python"], "-c", f"{script}compute(on_gpu=True)", cwd=tmp_path, check=False)
    assert on_no_gpu.returncode == 1  # it does not fall back in silence
    (library_file,) = tmp_path.glob(f"env/current/cuda/*/lib/{taken_away}")
    library_file.resolve().unlink()
    assert f"{name}-loads-its-libraries" in kiln("verify", "--prefix=env").error
    shutil.rmtree(tmp_path / "env")
