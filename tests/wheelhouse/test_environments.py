"""Environments take the wheels that `build` has made.

PyTorch takes hours, so a stand-in plays it: hello-cuda's real kernel, under torch's name and with what its check calls.
"""

import shutil
import subprocess

import pytest
import yaml
from support import CHECKOUT
from support.cli import P100_ON_CENTOS7, Cli
from support.index import Index
from support.wheelhouse import served, user

from mlkiln.base.files import link

pytestmark = pytest.mark.toolchain

# No official torch 1.12 has code for an H100.
H100 = ("--arch", "H100", "--driver", "550.54.15", "--glibc", "2.17", "--cuda", "12.4", "--cuda-provider", "conda")
STAND_IN = """\
class Anything:
    __getattr__ = __matmul__ = __call__ = lambda self, *args, **keywords: self
    def tolist(self): return [[6, 10, 14]] * 2
    def item(self): return 9
arange = ones = nn = Anything()
"""


def packages(answer):
    return {each["name"]: (each["version"], each["route"]) for each in answer.data["packages"]}


@pytest.fixture
def recipes(write, monkeypatch):
    recipe = {
        "extends": "hello-cuda",
        "version": "1.12.1",
        "proof": {"level": "built", "features": ["cuda"]},
        "prepare": {"write": {"stand_in.py": STAND_IN}},
        "needs": {"checks": {"six": ""}},
        "wheel": {"name": "torch", "requires": ["six"], "files": {"torch/__init__.py": "{{ paths.src }}/stand_in.py"}},
        "estimate": {"cpu_minutes": 90},
    }
    path = write(yaml.safe_dump(recipe), "recipes/pytorch-1.12-stand-in.yaml")
    monkeypatch.setenv("MLKILN_RECIPES", str(path.parent))


def test_a_framework_is_built_once_for_the_lab(kiln, recipes, write, cache, tmp_path, monkeypatch):
    ann = user(tmp_path, "ann", wheelhouse="lab", rewrites={"https://download.pytorch.org/": "http://127.0.0.1:9/"})
    key = kiln.ok("sign", env=ann).data["public_key"]
    request = ("--requirements", write("torch==1.12.1+cu113\n", "list.txt"), *H100, "--python=3.11")
    planned = kiln.ok("plan", *request, env=ann)
    assert packages(planned)["torch"] == ("1.12.1", "built")
    assert "about 1.5 CPU hours" in " ".join(planned.data["warnings"])
    assert "--long-builds" in kiln("install", *request, "--prefix=one", env=ann).error
    assert "--long-builds" in kiln("lock", *request, env=ann).error
    assert not list(tmp_path.glob("lab/*/*.whl"))
    kiln.ok("install", *request, "--prefix=one", "--long-builds", env=ann)

    monkeypatch.delenv("MLKILN_RECIPES")
    link(tmp_path / "second/downloads", cache / "home/downloads")
    second = Cli(tmp_path, tmp_path / "second")
    (wheel,) = tmp_path.glob("lab/*/*.whl")
    with served(tmp_path / "lab") as url:
        bob = user(tmp_path, "bob", rewrites={"https://download.pytorch.org/": "http://127.0.0.1:9/"})
        flags = ("--requirements=list.txt", *H100[:6], "--wheelhouse", url)
        assert "do not trust" in second("plan", *flags, env=bob).stderr
        done = second.ok("install", *flags, "--trust", key, "--prefix=two", env=bob)
        assert packages(done)["torch"] == ("1.12.1+cu124", "wheelhouse")
        assert done.data["frameworks"][0]["uses_gpu"] is True
        subprocess.run([done.data["python"], "-c", "import torch, six, hello_cuda"], check=True)
        assert not list(second.home.glob("prefixes/cuda*"))
        write("torch==1.12.1\n", "paper/requirements.txt")
        write("import torch\n", "paper/train.py")
        project = second.ok("plan", "--project=paper", *flags[1:], "--trust", key, env=bob)
        assert packages(project)["torch"] == packages(done)["torch"]

    # The lock names the server, which is gone. A home drops a download once its store has the package.
    for kept in list(cache.glob(f"home/downloads/*/{wheel.name}")):
        shutil.rmtree(kept.parent)
    added = second.ok("install", "--prefix=two", "--add=idna", env=bob)
    assert packages(added)["torch"] == packages(done)["torch"]
    shutil.rmtree(second.home / "store")
    second.ok("install", "--lock=two/current/environment.lock", "--wheelhouse=lab", "--prefix=three", env=bob)

    for kept in (*cache.glob(f"home/downloads/*/{wheel.name}"), second.home / "store"):
        shutil.rmtree(kept.parent if kept.is_file() else kept)
    wheel.write_bytes(wheel.read_bytes()[:-1])
    refused = second("install", "--requirements=list.txt", *H100[:6], "--wheelhouse=lab", "--prefix=four", env=bob)
    assert (refused.status > 0, "is cut short" in refused.stderr, (tmp_path / "four").exists()) == (True, True, False)


def test_install_takes_what_build_has_made_unless_it_was_set_up_otherwise(kiln, write, tmp_path):
    shutil.copytree(CHECKOUT / "tests/stored/release-2/paper/quick", tmp_path / "quick")
    request = ("--requirements", write("./quick\n", "list.txt"), *P100_ON_CENTOS7, "--wheelhouse=lab")
    flags = ("--package=./quick", "--wheelhouse=lab")
    kiln.build(*flags, "--set=CFLAGS=-O0", target=P100_ON_CENTOS7)
    assert packages(kiln.ok("plan", *request))["quick"][1] == "built"
    built = kiln.build(*flags, target=P100_ON_CENTOS7)
    assert "Taking" not in built.stderr
    assert packages(kiln.ok("plan", *request))["quick"][1] == "wheelhouse"
    kiln.build("--lock", built.out / "mlkiln.lock", "--package=./quick", "--wheelhouse=locked", target=())
    assert packages(kiln.ok("plan", *request[:-1], "--wheelhouse=locked"))["quick"][1] == "wheelhouse"


def test_the_plan_for_a_k40_shows_the_recipes_and_their_cost(mlkiln, server, write, tmp_path, monkeypatch):
    index = Index(server).use(monkeypatch)
    index.wheel("torch", "2.6.0", tag="cp311-cp311-manylinux1_x86_64")
    index.wheel("torchvision", "0.21.0", "torch==2.6.0", tag="cp311-cp311-manylinux1_x86_64")
    index.wheel("trainer", "1.0", "torch>=2.6,<2.7", "torchvision")
    index.wheel("sympy", "1.13.1")
    for name in ("numpy", "typing-extensions", "filelock", "fsspec", "jinja2", "networkx", "setuptools", "pillow"):
        index.wheel(name, "1.0")
    env = user(tmp_path, "ann", debian_mirror=server.url, rewrites={"https://download.pytorch.org/": f"{server.url}/"})
    target = ("--arch=K40", "--driver=470.256.02", "--glibc=2.17", "--python=3.11")
    for line in ("torch==2.6.0\ntorchvision", "trainer"):
        answer = mlkiln.ok("plan", "--requirements", write(line, "list.txt"), *target, env=env)
        assert {"torch": ("2.6.0", "built"), "torchvision": ("0.21.0", "built")}.items() <= packages(answer).items()
        reason = next(each["reason"] for each in answer.data["packages"] if each["name"] == "torch")
        assert "pytorch-2.6-debian builds it, with CUDA 11.8 for SM 3.5" in reason
        assert "CPU hours" in answer.data["warnings"][-1]
