"""`verify --build` on a copied output folder. No GPU is at hand, so nvidia-smi is a stand-in where one is needed."""

import json
import os
import shutil
from xml.etree import ElementTree

import pytest
from support.cli import FROM_CONDA, P100_ON_CENTOS7

from mlkiln.verify.surroundings import driver_search_path

pytestmark = pytest.mark.toolchain

SMI = "#!/bin/sh\necho '550.54.15, GPU-0ab, 00000000:30:00.0, 0x15F810DE, 6.0, Tesla P100'\n"


def statuses(data):
    return {check["name"]: check["status"] for check in data["checks"]}


def manifest(out):
    return json.loads((out / "manifest.json").read_text())


def test_a_copy_is_checked_with_an_empty_home_and_no_network(hello, mlkiln, tmp_path):
    out = shutil.copytree(hello.out, tmp_path / "a copy")
    answer = mlkiln("verify", "--build", out, "--offline", "--require-gpu")
    assert (answer.status, "computes-on-the-gpu did not run" in answer.error) == (1, True)
    assert statuses(answer.data["error"]) == hello.checks
    assert not list(mlkiln.home.glob("[bpd]*/*"))

    os.truncate(out / hello.wheel.name, 1000)
    assert mlkiln("verify", "--build", out).status == 4


def test_it_finishes_what_the_builder_could_not_check(kiln, mlkiln, tmp_path, write):
    script = f"import os, hello_cuda\nassert not os.path.exists('{tmp_path}/broken')"
    program = {"script": "int main() {}", "language": "c++", "gpu": True}
    checks = {"on-the-gpu": {"script": script, "gpu": True}, "in-cxx": program}
    prefix = {"files": {"lib/libhello.so": "{{ paths.install }}/hello_cuda/libhello.so"}}
    recipe = {"extends": "hello-cuda", "replace": ["checks"], "checks": checks, "prefix": prefix}
    build = ("build", "--recipe", write(json.dumps(recipe), "own.yaml"), *P100_ON_CENTOS7, *FROM_CONDA, "--out=out")
    data, out = kiln.ok(*build).data, tmp_path / "out"
    assert (data["verified"], data["finish_with"]) == (False, "mlkiln verify --build out")
    assert manifest(out)["status"] == "built"

    write(SMI, "bin/nvidia-smi").chmod(0o755)
    verify = ("verify", "--build=out", "--offline", "--require-gpu")
    gpu = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    (tmp_path / "broken").touch()
    assert statuses(mlkiln(*verify, env=gpu).data)["on-the-gpu"] == "failed"
    assert (kiln(*build).status, list(out.glob("*.whl"))) == (1, [])

    (tmp_path / "broken").unlink()
    assert set(statuses(mlkiln.ok(*verify, env=gpu).data).values()) == {"passed"}
    assert ElementTree.parse(out / "junit.xml").getroot().get("skipped") == "0"
    assert kiln.ok(*build).data["verified"]


def test_a_driver_on_the_users_library_path_is_passed_on_alone(tmp_path, write, monkeypatch):
    for name in ("nv/libcuda.so.1", "nv/libnvidia-ptxjitcompiler.so.1", "nv/libcudart.so.12", "stubs/libcuda.so.1"):
        write(name, name)
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{tmp_path}/stubs:{tmp_path}/nv")
    assert driver_search_path(tmp_path / "driver") == {"LD_LIBRARY_PATH": str(tmp_path / "driver")}
    passed_on = sorted(path.read_text() for path in (tmp_path / "driver").iterdir())
    assert passed_on == ["nv/libcuda.so.1", "nv/libnvidia-ptxjitcompiler.so.1"]
