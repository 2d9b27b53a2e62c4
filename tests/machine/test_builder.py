import shutil

import pytest

from mlkiln.base.errors import BadInput
from mlkiln.base.files import link, write_text
from mlkiln.catalog.model import load_catalog
from mlkiln.machine import toolkits
from mlkiln.machine.apt import debian_archive
from mlkiln.machine.detect import detect_builder

CATALOG = load_catalog()
NVCC = """#!/bin/sh
[ "$1" = --dryrun ] && echo "#\\$ _HERE_=${{0%/*}}" >&2
echo "Cuda compilation tools, release {0}, V{0}.89"
"""


@pytest.fixture(autouse=True)
def _no_real_toolkit(machine, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(machine.bin))
    monkeypatch.setattr(toolkits, "USUAL_FOLDERS", (f"{tmp_path}/usual/cuda*",))
    debian_archive.cache_clear()
    yield
    debian_archive.cache_clear()


def stand_in_toolkit(home, version="10.2", lib="lib64", include="include", parts=("compiler",)):
    for file in (file for part in parts for file in CATALOG.cuda.parts[part].files):
        write_text(home / file.replace("lib64", lib).replace("include", include), "")
    write_text(home / "bin/nvcc", NVCC.format(version), executable=True)
    return home


def found():
    return [(toolkit.home.name, toolkit.source) for toolkit in detect_builder(CATALOG).toolkits]


def test_every_place_in_order_and_each_toolkit_once(tmp_path, machine, monkeypatch):
    monkeypatch.setenv("CUDA_HOME", f"{stand_in_toolkit(tmp_path / 'my cuda')}/")
    monkeypatch.setenv("CUDA_PATH", str(tmp_path / "gone"))
    monkeypatch.setenv("EBROOTCUDA", str(stand_in_toolkit(tmp_path / "module")))
    second = stand_in_toolkit(tmp_path / "second")
    monkeypatch.setenv("PATH", f"{tmp_path}/module/bin::{second}/bin")
    link(tmp_path / "usual/cuda", stand_in_toolkit(tmp_path / "usual/cuda-10.2"))
    write_text(tmp_path / "usual/cuda-broken/bin/nvcc", "not a program")
    assert found() == [
        ("my cuda", "CUDA_HOME"),
        ("module", "EBROOTCUDA"),
        ("second", "PATH"),
        ("cuda-10.2", "a usual folder"),
    ]


@pytest.mark.parametrize("kind", ["link", "script"])
def test_an_nvcc_on_path_leads_to_its_real_home(tmp_path, machine, kind):
    home = stand_in_toolkit(tmp_path / "real")
    if kind == "link":
        link(machine.bin / "nvcc", home / "bin/nvcc")
    else:
        machine.program("nvcc", f'exec {home}/bin/nvcc "$@"')
    assert found() == [("real", "PATH")]


@pytest.mark.parametrize("inner", ["", "bin", "bin/nvcc"])
def test_cuda_home_gives_the_version_and_the_parts(tmp_path, inner):
    home = stand_in_toolkit(tmp_path / "cuda", parts=("compiler", "curand"))
    (toolkit,) = detect_builder(CATALOG, home / inner).toolkits
    assert (toolkit.home, toolkit.version, toolkit.release) == (home, "10.2", "10.2.89")
    assert toolkit.parts & {"compiler", "curand", "cublas"} == {"compiler", "curand"}


@pytest.mark.parametrize("inner", ["", "targets/x86_64-linux/"])
def test_another_layout_is_not_used_until_it_has_the_links_that_the_error_names(tmp_path, monkeypatch, inner):
    home = stand_in_toolkit(tmp_path / "env", lib=f"{inner}lib", include=f"{inner}include")
    monkeypatch.setenv("CUDA_HOME", str(home))
    assert found() == []
    with pytest.raises(BadInput, match=f"include -> {inner}include and lib64 -> {inner}lib"):
        detect_builder(CATALOG, home)
    for name, target in {"bin": "bin", "include": f"{inner}include", "lib64": f"{inner}lib"}.items():
        link(tmp_path / "view" / name, home / target)
    (toolkit,) = detect_builder(CATALOG, tmp_path / "view").toolkits
    assert (toolkit.home.name, "compiler" in toolkit.parts) == ("view", True)


def test_a_system_folder_is_never_a_home(tmp_path, monkeypatch):
    usr = stand_in_toolkit(tmp_path / "usr")
    monkeypatch.setattr(toolkits, "_SYSTEM_FOLDERS", (usr,))
    monkeypatch.setenv("PATH", f"{usr}/bin")
    assert found() == []
    with pytest.raises(BadInput, match="among the system's"):
        detect_builder(CATALOG, usr)


def test_a_wrong_cuda_home_names_the_toolkits_that_there_are(tmp_path):
    home = stand_in_toolkit(tmp_path / "usual/cuda-10.2")
    with pytest.raises(BadInput, match="no bin/nvcc") as caught:
        detect_builder(CATALOG, tmp_path / "typo")
    assert str(home) in caught.value.suggestions[-1]
    with pytest.raises(BadInput, match=r"not 8\.0"):
        detect_builder(CATALOG, stand_in_toolkit(tmp_path / "old", "8.0"))


APT_GET = shutil.which("apt-get")


@pytest.mark.skipif(not APT_GET, reason="needs apt")
@pytest.mark.parametrize(
    ("sources", "archive"),
    [
        (["http://mirror.example/debian/ bookworm main contrib"], "http://mirror.example/debian"),
        (["http://mirror.example/ubuntu jammy main", "http://vendor.example/debian stable main"], None),
        (["http://vendor.example/linux/debian bookworm stable"], None),
        (["http://mirror.example/debian-security bookworm-security main"], None),
    ],
)
def test_apt_counts_only_where_it_points_at_debian(tmp_path, machine, monkeypatch, sources, archive):
    """Real apt, which reads its list of sources and connects to none."""
    write_text(tmp_path / "sources.list", "".join(f"deb {line}\n" for line in sources))
    settings = f"-oDir::Etc::SourceList={tmp_path}/sources.list -oDir::Etc::SourceParts={tmp_path}/none"
    machine.program("apt-get", f'exec {APT_GET} {settings} "$@"')
    assert debian_archive() == archive
    assert detect_builder(CATALOG).has_debian_apt == bool(archive)


def test_no_apt_is_no_debian():
    assert not detect_builder(CATALOG).has_debian_apt
