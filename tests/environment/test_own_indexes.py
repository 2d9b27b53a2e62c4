"""PyTorch's index and PyG's pages with the real uv, on loopback, and as awkward as the real ones."""

import random
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from support.index import Index
from support.packages import zipped
from support.server import Server, reply

from mlkiln.environment.libraries import lacking_libraries
from mlkiln.inspection.model import Facts

TAG = "cp311-cp311-manylinux2014_x86_64"
TARGET = ("--arch=P100", "--driver=550.54.15", "--glibc=2.17", "--python=3.11")
OWN, SECOND, PYG = "https://pytorch.invalid/whl", "https://second.invalid/whl", "https://pyg.invalid/whl"
NOBODY = "http://127.0.0.1:9"
COMPILED = {"setup.py": "from setuptools import *\nsetup(ext_modules=[Extension('a', ['a.c'])])", "a.c": ""}


class Pages:
    """Pages whose links have no hashes."""

    def __init__(self, server):
        self.server = server

    def add(self, page, release, *requires, folder=None, linked_as=None, metadata=False, files=None):
        name, version = release.split("-")
        file = quote(f"{release}-cp311-cp311-linux_x86_64.whl")
        folder = folder or page.rpartition("/")[0]
        text = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        text += "".join(f"Requires-Dist: {each}\n" for each in requires)
        info = {"METADATA": text, "WHEEL": "Wheel-Version: 1.0\nTag: cp311-cp311-linux_x86_64\n", "RECORD": ""}
        content = {f"{release}.dist-info/{key}": value for key, value in info.items()}
        self.server.add(f"{folder}/{file}", zipped((files or {}) | content))
        if metadata:
            self.server.add(f"{folder}/{file}.metadata", text.encode())
        attribute = 'data-core-metadata="true"' if metadata else ""
        anchor = f'<a href="{linked_as or folder}/{file}" {attribute}>{file}</a>\n'
        self.server.add(page, self.server.files.get(page, b"") + anchor.encode())


def wheels_fetched(server):
    return [path for path in server.paths if path.endswith("-linux_x86_64.whl")]


@pytest.fixture
def index(server, monkeypatch):
    index = Index(server).use(monkeypatch)
    for torch in ("2.1.2", "2.3.1", "2.6.0"):
        index.wheel("torch", torch, tag=TAG)
    return index


@pytest.fixture
def pages(server):
    return Pages(server)


@pytest.fixture
def rewrite(server, write, monkeypatch):
    def rewrite(more):
        hosts = {
            OWN: f"{server.url}/whl",
            PYG: f"{server.url}/pyg",
            "https://download.pytorch.org/whl": f"{server.url}/whl",
        }
        lines = "".join(f"  {start}: {stand_in}\n" for start, stand_in in (hosts | more).items())
        monkeypatch.setenv("MLKILN_SETTINGS", str(write(f"rewrites:\n{lines}", "settings.yaml")))

    rewrite({})
    return rewrite


@pytest.fixture
def plan(mlkiln, index, rewrite, write):
    def plan(*lines):
        answer = mlkiln("plan", "--requirements", write("\n".join(lines), "list.txt"), *TARGET, "--wheelhouse=none")
        answer.versions = {each["name"]: each["version"] for each in answer.data.get("packages", ())}
        answer.warnings = " ".join(answer.data.get("warnings", ()))
        return answer

    return plan


def test_a_plan_fetches_no_wheel_from_a_second_host_that_has_metadata_files(plan, pages, rewrite, server):
    with Server() as second:
        rewrite({SECOND: f"{second.url}/whl"})
        pages.add(
            "/whl/cu118/torch/", "torch-2.3.1+cu118", folder="/whl/cu118", linked_as=f"{SECOND}/cu118", metadata=True
        )
        second.files = {path: server.files.pop(path) for path in list(server.files) if "cu118/torch-" in path}
        answer = plan(f"--extra-index-url {OWN}/cu118", "torch==2.3.1")
        assert (answer.versions["torch"], wheels_fetched(second), wheels_fetched(server)) == ("2.3.1+cu118", [], [])


class Folder(Server):
    """A web server's plain folder, which counts the bytes that it sends."""

    def __init__(self, takes_ranges):
        super().__init__()
        self.takes_ranges, self.sent = takes_ranges, 0

    def answer(self, handler):
        content = self.files.get(handler.path)
        headers = {"ETag": '"1"', "Accept_Ranges": "bytes" if self.takes_ranges else "none"}
        if content is None:
            return reply(handler, 404)
        if handler.headers.get("If-None-Match") == '"1"':
            return reply(handler, 304, **headers)
        status = 200
        if self.takes_ranges and "Range" in handler.headers:
            first, last = map(int, handler.headers["Range"].removeprefix("bytes=").split("-"))
            headers["Content_Range"] = f"bytes {first}-{last}/{len(content)}"
            status, content = 206, content[first : last + 1]
        if handler.command == "GET":
            self.sent += len(content)
        return reply(handler, status, content, **headers)


@pytest.mark.parametrize(("takes_ranges", "most"), [(True, 0.1), pytest.param(False, 1.1, marks=pytest.mark.slow)])
def test_a_flat_mirror_with_no_hashes_and_no_metadata_files(plan, rewrite, takes_ranges, most):
    size = 2_000_000
    with Folder(takes_ranges) as mirror:
        rewrite({OWN: f"{mirror.url}/whl"})
        Pages(mirror).add("/whl/cu118/", "torch-2.3.1+cu118", files={"torch/data": random.randbytes(size)})
        assert plan(f"-f {OWN}/cu118/", "torch==2.3.1+cu118").versions["torch"] == "2.3.1+cu118"
    assert mirror.sent < most * size


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "expected"), [("/whl/cu118", "2.3.1+cu118"), ("/elsewhere", "2.3.1")])
def test_a_second_host_that_does_not_answer(plan, pages, folder, expected):
    pages.add("/whl/cu118/torch/", "torch-2.3.1+cu118", folder=folder, linked_as=f"{NOBODY}/whl/cu118", metadata=True)
    answer = plan(f"--extra-index-url {OWN}/cu118", "torch==2.3.1")
    assert (answer.versions["torch"], "cannot be reached" in answer.warnings) == (expected, "+" not in expected)


@pytest.mark.slow
def test_other_packages_follow_the_variant(plan, pages, index):
    pages.add("/whl/cu118/torch/", "torch-2.3.1+cu118")
    pages.add("/whl/cu118/xformers/", "xformers-0.0.27+cu118", "torch==2.3.1")
    for version in ("0.0.27", "0.0.27.post1"):
        index.wheel("xformers", version, "torch==2.3.1", tag=TAG)
    index.wheel("diffusion", "1.0", "xformers")
    for lines in (["xformers==0.0.27+cu118"], [f"-i {OWN}/cu118", "diffusion"]):
        assert plan(*lines).versions.items() >= {"torch": "2.3.1+cu118", "xformers": "0.0.27+cu118"}.items()
    assert "is PyPI's build" in plan("torch==2.3.1+cu118", "xformers==0.0.27.post1").warnings


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["/whl/cu128", "/site"])
def test_a_build_from_pips_settings_must_run_too(plan, pages, index, server, monkeypatch, folder):
    """RELEASE.md: the CUDA 12.8 build of 2.7 starts at SM 7.5."""
    index.wheel("torch", "2.7.1", tag="cp311-cp311-manylinux_2_28_x86_64")
    pages.add(f"{folder}/torch/", "torch-2.7.1+cu128")
    url = f"{OWN}/cu128" if "whl" in folder else server.url + folder
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", url)
    assert plan("torch==2.7.1").versions["torch"] == "2.7.1"


@pytest.mark.slow
def test_releases_that_pypi_lacks(plan, pages):
    pages.add("/whl/lts/1.8/cu111/torch/", "torch-1.8.2+cu111")
    pages.add("/whl/lts/1.8/cu111/torchaudio/", "torchaudio-0.8.2", "torch==1.8.2")
    answer = plan(f"--extra-index-url {OWN}/lts/1.8/cu111", "torch==1.8.2", "torchaudio==0.8.2")
    assert answer.versions == {"torch": "1.8.2+cu111", "torchaudio": "0.8.2"}


@pytest.fixture
def pyg(index, pages):
    """Returns a function that fills PyG's page for torch 2.1 and CUDA 11.8, and returns the list's line for it."""
    index.sdist("fast-ops", "2.1.2", COMPILED)
    pages.add("/whl/cu118/torch/", "torch-2.1.2+cu118")

    def pyg(**more):
        pages.add("/pyg/torch-2.1.0+cu118.html", "fast_ops-2.1.2+pt21cu118", **more)
        return f"-f {PYG}/torch-2.1.0+cu118.html"

    return pyg


def test_a_page_of_extensions_chooses_its_torch(plan, pyg):
    assert plan(pyg(), "torch", "fast-ops").versions == {"torch": "2.1.2+cu118", "fast-ops": "2.1.2+pt21cu118"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "lines", [("torch==2.3.1", "fast-ops"), ("torch==2.1.2+cu121", "fast-ops==2.1.2+pt21cu118")], ids=["series", "cuda"]
)
def test_a_page_for_another_torch_gives_way_to_the_source(plan, pyg, pages, lines):
    pages.add("/whl/cu121/torch/", "torch-2.1.2+cu121")
    answer = plan(pyg(), *lines)
    assert (answer.versions["fast-ops"], "for torch 2.1 and CUDA 11.8" in answer.warnings) == ("2.1.2", True)


@pytest.mark.slow
def test_a_folder_of_wheels_for_several_torches(plan, pyg, pages, server):
    for local in ("pt21cu118", "pt23cu118", "pt21cu121"):
        pages.add("/all/", f"fast_ops-2.1.2+{local}")
    assert plan(f"-f {server.url}/all/", "torch==2.1.2", "fast-ops").versions["fast-ops"] == "2.1.2+pt21cu121"


@pytest.mark.slow
@pytest.mark.toolchain
@pytest.mark.parametrize(
    ("name", "glibc", "expected"),
    [("plain", "2.27", ("2.28", "index")), ("plain", "2.29", (None, "built")), ("no_source", "2.29", None)],
)
def test_a_wheel_whose_glibc_shows_only_in_its_files(
    kiln, index, pages, server, write, workshop, name, glibc, expected
):
    for tool in ("setuptools-69.5.1", "wheel-0.45.1", "cmake-3.31.0", "ninja-1.11.1"):
        index.wheel(*tool.split("-"))
    index.sdist("plain", "1.0", COMPILED)
    library = workshop.needing("libm.so.6", f"GLIBC_{glibc}").read_bytes()
    pages.add("/page/all.html", f"{name}-1.0+ubuntu", files={f"{name}/libuser.so": library})
    lines = write(f"-f {server.url}/page/all.html\n{name}==1.0+ubuntu", "list.txt")
    locked = kiln("lock", "--requirements", lines, *TARGET, "--out=list.lock")
    if expected is None:
        assert (locked.status, "needs glibc 2.29" in locked.error) == (3, True)
        return
    assert locked.status == 0, locked.data
    planned = kiln.ok("plan", "--lock=list.lock").data
    routes = {each["name"]: each["route"] for each in planned["packages"]}
    assert (planned["private_glibc"], routes[name]) == expected


def test_an_extension_that_declares_no_framework_gets_no_toolkit_of_its_own():
    member = SimpleNamespace(name="ops", is_requested=True)
    environment = SimpleNamespace(frameworks=(), members=[member], target=SimpleNamespace(sms=("6.0",)))
    facts = Facts(name="ops", cuda="11.8", target_supplies=("libcudart.so.11.0",))
    assert list(lacking_libraries(environment, {"ops": facts})) == ["ops"]
    assert lacking_libraries(environment, {"ops": replace(facts, extends="pytorch")}) == {}
