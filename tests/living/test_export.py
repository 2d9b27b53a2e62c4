"""What `export` writes is installed by the real pip and uv. The framework's wheel holds one line."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import unquote

import pytest
from support.index import Index
from support.installations import PYTHON, SITE, lock_for, make_version, releases_in, run_pip
from support.packages import commit, sha256
from support.server import Server
from uv import find_uv_bin

from mlkiln import api
from mlkiln.lock.environment import LockedPackage

NAMES = ["pylock.toml", "requirements.txt"]
TAG = "cp{0}-cp{0}-linux_x86_64".format(PYTHON.replace(".", ""))
CU118 = f"/files/torch-2.4.1%2Bcu118-{TAG}.whl"


def install_with(tool, file, folder):
    """Return the releases that the tool puts into an empty environment."""
    root = make_version(folder / tool, "v1", lock_for())
    if tool == "pip":
        advised = file.read_text().split("`")[3].split()  # the command in its first line
        done = run_pip(root, *(file if word == "FILE" else word for word in advised[1:]))
    else:
        index = os.environ["PIP_INDEX_URL"]
        argv = [find_uv_bin(), "pip", "install", "--no-cache", f"--python={root}/env/bin/python", f"-i={index}"]
        done = subprocess.run([*argv, "-r", file], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + file.read_text()
    return releases_in(root / SITE)


def member(server, name, version, path=None, **artifact):
    file = f"{name}-{version}-py3-none-any.whl"
    artifact = {"kind": "pypi", "file": file, "sha256": sha256(server.files[path or f"/files/{file}"])} | artifact
    return LockedPackage(name=name, version=version, route="index", reason="", artifact=artifact)


@pytest.fixture
def lived_in(index, server, write, tmp_path):
    """It has a variant from another index and a locked release, and the user has added one and removed one."""
    Index(server, "/own/whl/cu118").wheel("torch", "2.4.1+cu118", "good", tag=TAG)
    for name, version in (("torch", "2.4.1"), ("good", "1.0"), ("good", "2.0"), ("mine", "1.0"), ("gone", "1.0")):
        index.wheel(name, version)
    index.wheel("mine", "2.0")
    torch = member(
        server, "torch", "2.4.1+cu118", CU118, kind="url", file=unquote(Path(CU118).name), url=server.url + CU118
    )
    lock = lock_for(torch, member(server, "good", "1.0"), member(server, "gone", "1.0"), conda_modules=["graph-tool"])
    root = make_version(tmp_path / "env", "v1", lock, "torch-2.4.1+cu118", "good-1.0", "mine-1.0")
    write("Tag: py3-none-any\n", root / SITE / "mine-1.0.dist-info/WHEEL")
    write("", root / SITE / "by_hand.py")
    return tmp_path / "env"


@pytest.mark.parametrize("name", NAMES)
def test_pip_and_uv_install_it(lived_in, name, tmp_path):
    exported = api.export_environment(lived_in, out=tmp_path / name)
    for tool in ("pip", "uv"):
        assert install_with(tool, exported.out, tmp_path) == ["good-1.0", "mine-1.0", "torch-2.4.1+cu118"]
    for lacking in (f"Python {PYTHON}", "graph-tool", "by_hand.py"):
        assert lacking in " ".join(exported.not_held)
        assert lacking in exported.out.read_text()


@pytest.mark.parametrize("name", NAMES)
def test_a_variant_that_the_user_added_is_found_on_its_own_index(lived_in, server, write, tmp_path, name):
    file = Path(CU118).name
    server.add("/own/whl/cu118/torch/", f'<a href="../{file}#sha256={"0" * 64}">torch</a>'.encode())
    root = make_version(lived_in, "v2", lock_for(), "torch-2.4.1+cu118")
    write(f"Tag: {TAG}\n", root / SITE / "torch-2.4.1+cu118.dist-info/WHEEL")
    exported = api.export_environment(lived_in, out=tmp_path / name)
    assert f"https://download.pytorch.org/whl/cu118/{file}" in exported.out.read_text()  # and not this site's stand-in


@pytest.mark.parametrize("name", NAMES)
def test_no_login_reaches_the_file(index, write, tmp_path, monkeypatch, name):
    with Server(login="ada:hunter2") as private:
        Index(private).wheel("secret", "1.0")
        monkeypatch.setenv("INDEX_TOKEN", "hunter2")
        listed = {"indexes": [private.url_with("ada:${INDEX_TOKEN}") + "/simple"]}
        lock = lock_for(member(private, "secret", "1.0"), listed=listed)
        root = make_version(tmp_path / "env", "v1", lock, "secret-1.0", "direct-1.0")
        url = private.url_with("bob:swordfish") + "/direct-1.0-py3-none-any.whl?token=opensesame"
        origin = f'{{"url": "{url}", "archive_info": {{"hash": "sha256={"0" * 64}"}}}}'
        write(origin, root / SITE / "direct-1.0.dist-info/direct_url.json")
        text = api.export_environment(tmp_path / "env", out=tmp_path / name).out.read_text()
    assert f"127.0.0.1:{private.port}/files/secret-1.0" in text
    assert [word for word in ("hunter2", "swordfish", "opensesame") if word in text] == []
    assert "The login or token for the files of direct" in text


def test_a_package_that_no_index_has_is_named(lived_in, server, tmp_path):
    del server.files["/simple/mine/"]
    exported = api.export_environment(lived_in, out=tmp_path / "pylock.lab.toml")
    assert "mine" not in exported.packages
    assert "mine 1.0, whose file is on none of the indexes." in exported.not_held


@pytest.mark.parametrize("name", ["lock.toml", "pylock.a.b.toml", "env.tar.gz", "environment.yml"])
def test_another_name_is_refused(lived_in, tmp_path, name):
    with pytest.raises(api.BadInput, match="says no format"):
        api.export_environment(lived_in, out=tmp_path / name)


@pytest.mark.slow
def test_a_kill_leaves_the_earlier_file(lived_in, mlkiln, server, write):
    out = write("earlier", "pylock.toml")
    server.faults += [lambda handler, content: time.sleep(5)] * 2
    child = mlkiln.start("export", "--prefix=env", "--out=pylock.toml")
    while not server.requests and child.poll() is None:
        time.sleep(0.02)
    child.kill()
    child.communicate()
    assert (child.returncode, out.read_text()) == (-signal.SIGKILL, "earlier")


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_mlkiln_reads_a_variant_back(lived_in, mlkiln, name):
    mlkiln.ok("export", "--prefix=env", "--out", name)
    plan = mlkiln.ok("plan", "--requirements", name, "--arch=P100", "--driver=470.57.02", "--glibc=2.17").data
    releases = {each["name"]: each["version"] for each in plan["packages"]}
    assert releases == {"good": "1.0", "mine": "1.0", "torch": "2.4.1+cu118"}


@pytest.mark.slow
@pytest.mark.toolchain
def test_the_round_trip_of_a_real_installation(kiln, request, write, tmp_path):
    subprocess.run([sys.executable, "-m", "pip", "download", "-qd", tmp_path, "setuptools<81", "wheel"], check=True)
    index = request.getfixturevalue("index")  # only now, since it hides the real one
    for wheel in tmp_path.glob("*.whl"):
        index.add(wheel.name.partition("-")[0], wheel.name, wheel.read_bytes())
    setup = "from setuptools import setup\nsetup(name='{0}', version='1.0', py_modules=['{0}'])"
    for name in ("good", "mine"):
        index.wheel(name, "1.0")
    index.sdist("source", "1.0", {"setup.py": setup.format("source"), "source.py": ""})
    commit(tmp_path / "cloned", {"setup.py": setup.format("cloned"), "cloned.py": ""})
    for name in ("paper", "hobby"):
        write(setup.format(name), f"{name}/setup.py")
        write("", f"{name}/{name}.py")
    listing = write(f"good\nsource\n-e ./paper\ngit+file://{tmp_path}/cloned\n", "list.txt")
    kiln.ok("install", "--requirements", listing, "--prefix=env", "--glibc=2.17", f"--python={PYTHON}")
    root = tmp_path / "env/current"
    assert run_pip(root, "install", "mine", tmp_path / "hobby").returncode == 0
    frozen = run_pip(root, "freeze", "--all").stdout
    assert {"good==1.0", "source==1.0", "mine==1.0"} <= set(frozen.split())
    assert str(kiln.home) not in frozen

    kiln.ok("export", "--prefix=env", "--out=env.tar.zst")
    assert (tmp_path / "env.tar.zst").read_bytes().startswith(b"\x28\xb5\x2f\xfd")  # zstd's magic number, RFC 8878

    expected = {f"{name}-1.0" for name in ("good", "mine", "source", "cloned", "paper", "hobby")}
    for name in NAMES:
        out = tmp_path / f"{name}.d" / name
        assert "editable folder of paper" in " ".join(kiln.ok("export", "--prefix=env", "--out", out).data["not_held"])
        for tool in ("pip", "uv"):
            assert set(install_with(tool, out, out.parent)) >= expected
        kiln.ok("install", "--requirements", out, "--prefix", out.parent / "again", "--glibc=2.17")
        assert set(releases_in(next(out.parent.glob("again/current/env/lib/*/site-packages")))) >= expected
