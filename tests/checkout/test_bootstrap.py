"""./invoke on machines that have less and less."""

import json
import os
import shutil
import subprocess
import sys
import urllib.error
import urllib.request

import pytest
from support import CHECKOUT
from support.packages import add_to_index
from support.server import Server, reply

from mlkiln.base.paths import Home
from mlkiln.fetch import conda
from mlkiln.fetch.supplier import Supplier

UTILITIES = ("cat", "cksum", "dirname", "mkdir", "rm", "tail", "sh", "sed", "printenv")


@pytest.fixture
def programs(tmp_path):
    """The only folder on PATH."""
    shutil.copytree(CHECKOUT, tmp_path / "clone", ignore=shutil.ignore_patterns(".*", "dist", "__pycache__", "tests"))
    (tmp_path / "bin").mkdir()
    for name in UTILITIES:
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    return tmp_path / "bin"


def invoke(programs, **variables):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("CONDA", "MAMBA", "XDG_"))}
    env |= {"PATH": str(programs), "HOME": str(programs.parent)} | variables
    argv = ["./invoke", "plan", "--recipe", "hello-cuda", "--arch", "6.0", "--json"]
    return subprocess.run(argv, cwd=programs.parent / "clone", env=env, capture_output=True, text=True)


def test_with_no_way_to_get_python_it_says_what_to_do(programs):
    done = invoke(programs)
    assert done.returncode == 2
    assert "needs Python 3.11 or newer" in done.stderr
    assert "micromamba" in done.stderr


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba")
def test_micromamba_supplies_python(programs):
    (programs / "micromamba").symlink_to(shutil.which("micromamba"))
    first = invoke(programs)
    assert json.loads(first.stdout)["sms"] == ["6.0"], first.stderr
    assert invoke(programs).stderr == ""  # set up once


@pytest.mark.slow
def test_the_pip_of_python_3_6_supplies_uv(programs, cache, tmp_path):
    """uv's own download of Python is not tried: it is given one that ./invoke cannot use, having no venv module."""
    supplier = Supplier(Home(cache / "home"))
    conda.install(
        [supplier.get(each) for each in supplier.solve_conda(["python 3.6.*", "pip"], "2.17")], tmp_path / "old"
    )
    subprocess.run([tmp_path / "old/bin/python", "-m", "pip", "install", "--quiet", "pip==9.0.3"], check=True)
    (programs / "python3").symlink_to(tmp_path / "old/bin/python")
    python = os.path.realpath(sys.executable)  # uv passes over virtual environments
    (programs / "python3.11").write_text(f'#!/bin/sh\n[ "$3" = venv ] && exit 1\nexec {python} "$@"\n')
    (programs / "python3.11").chmod(0o755)

    done = invoke(programs, UV_PYTHON_DOWNLOADS="never", UV_NATIVE_TLS="1")
    assert "getting uv with the pip of Python 3.6" in done.stderr
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["sms"] == ["6.0"]


# Nothing but loopback can be reached.
WALLED = {"no_proxy": "127.0.0.1", **dict.fromkeys(("http_proxy", "https_proxy"), "http://127.0.0.1:0")}


class CondaMirror(Server):
    def answer(self, handler):
        try:
            with urllib.request.urlopen(conda.public_channel() + handler.path.removeprefix("/conda-forge")) as answer:
                reply(handler, 200, answer.read())
        except urllib.error.HTTPError as error:
            reply(handler, error.code)


def add_programs(programs, *names):
    for name in names:
        (programs / name).symlink_to(shutil.which(name))


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".condarc", "channels:\n  - defaults\n  - URL/conda-forge  # ours\n"),
        (".condarc", "\ufeffchannels: ['URL/conda-forge/', defaults]\r\n"),
        (".condarc", "# channels: [http://127.0.0.1:0/conda-forge]\nchannel_alias: URL/\n"),
        (".mambarc", "custom_channels:\n  conda-forge: URL\n"),
        (".config/mlkiln/settings.yaml", '\ufeffconda_mirror: "${SITE}/conda-forge"\r\n'),
    ],
)
def test_the_sites_conda_mirror_is_found_and_a_wrong_file_from_it_is_not_run(programs, server, tmp_path, file, text):
    add_programs(programs, "curl", "sha256sum")
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(text.replace("URL", server.url))
    server.add("/conda-forge/linux-64/micromamba-2.9.0-0.tar.bz2", b"a proxy's page")
    done = invoke(programs, SITE=server.url, **WALLED)
    assert server.paths == list(server.files)
    assert (done.returncode, "wrong sha256" in done.stderr) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("at_hand", [("curl", "sha256sum", "tar", "bzip2"), ("micromamba",)])
def test_a_site_with_only_a_conda_mirror(programs, tmp_path, at_hand):
    add_programs(programs, *at_hand)
    with CondaMirror() as mirror:
        (tmp_path / ".condarc").write_text(f"channels:\n  - {mirror.url}/conda-forge\n")
        done = invoke(programs, CONDA_OVERRIDE_GLIBC="2.17", **WALLED)
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)["sms"] == ["6.0"]
        assert any("py-rattler" in path for path in mirror.paths)
    assert invoke(programs, **WALLED).stderr == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "text"),
    [(".pip/pip.conf", "[global]\nindex-url = URL"), (".config/mlkiln/settings.yaml", "pypi_mirror: URL")],
)
def test_a_site_with_only_a_pip_mirror_and_a_python_that_lacks_venv(programs, server, tmp_path, file, text):
    wheels = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", tmp_path / "wheels"]
    seeds = ("pip", "setuptools", "wheel")
    subprocess.run([*wheels, tmp_path / "clone", "hatchling", "editables", "uv", *seeds], check=True)
    for wheel in (tmp_path / "wheels").glob("*.whl"):
        add_to_index(server, wheel.name.partition("-")[0].replace("_", "-").lower(), wheel.name, wheel.read_bytes())
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(text.replace("URL", f"{server.url}/simple"))
    python = os.path.realpath(sys.executable)
    (programs / "python3").write_text(f'#!/bin/sh\n[ "$3" = venv ] && exit 1\nexec {python} "$@"\n')
    (programs / "python3").chmod(0o755)

    server.faults = [
        lambda handler, content: reply(handler, 200 if content else 404, content or b"", Content_Type="text/html")
    ] * 500
    done = invoke(programs, UV_PYTHON_DOWNLOADS="never", **WALLED)
    assert done.returncode == 0, done.stderr
    assert "with uv" in done.stderr
    assert json.loads(done.stdout)["sms"] == ["6.0"]
