import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from mlkiln.base.errors import Unavailable
from mlkiln.base.files import walk
from mlkiln.base.versions import within
from mlkiln.catalog.model import load_catalog, load_downloads
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain import libraries
from mlkiln.fetch.toolchain.roles import install_role
from mlkiln.lock.solve import make_lock
from mlkiln.plan.render import local_artifact


def first_and_last(row):
    toolkits = [each for each in load_catalog().toolkits if within(each.version, row.cuda) and each.runfile]
    return toolkits[:: max(1, len(toolkits) - 1)]


ROWS = [
    pytest.param(name, row, toolkit.version, id=f"{name}-{row.version}-cuda-{toolkit.version}")
    for name, rows in load_catalog().libraries.items()
    for row in rows
    for toolkit in first_and_last(row)
]


def with_library(plan, name, row, cuda):
    planned = plan(cuda, sm="7.0" if cuda == "9.2" else "7.5", glibc="2.28")
    choice = planned.choice.model_copy(update={"libraries": {name: row.version}, "glibc": row.glibc})
    return planned.model_copy(update={"choice": choice})


def test_every_row_has_a_source(plan):
    for case in ROWS:
        name, row, _ = case.values
        assert row.conda or libraries.origins(name, with_library(plan, *case.values)) == ["wheel", "archive"]


@pytest.mark.parametrize(
    ("recipe", "cuda", "version", "key", "top", "lib"),
    [
        ("mxnet-cu102", "10.2", "7.6.5", "10.2", "cuda", "lib64"),  # conda-forge is tried first, and fails
        ("pytorch-2.6", "11.8", "8.7.0", "11", "cudnn-linux-x86_64-8.7.0.84_cuda11-archive", "lib"),
    ],
)
def test_nvidias_archive_becomes_include_and_lib(
    recipe, cuda, version, key, top, lib, plan, supplier, nvidia, tar_of, monkeypatch
):
    files = {"include/cudnn.h": b"", f"{lib}/libcudnn.so.7": b"x", f"{lib}/libcudnn.so": Path("libcudnn.so.7")}
    files[f"{lib}/libcudnn_static.a"] = b""
    monkeypatch.setitem(load_downloads().wheels, "cudnn", {})
    nvidia(load_downloads().archives["cudnn"][version], key, tar_of({f"{top}/{n}": c for n, c in files.items()}))
    lock = make_lock(plan(cuda, recipe=recipe, sm="3.7", without=["nccl"]), supplier, download=False)
    with pytest.raises(Unavailable, match="License Agreement for cuDNN"):
        install_role("cudnn", lock.plan, lock.packages, supplier)
    prefix = install_role("cudnn", lock.plan.model_copy(update={"accept_licenses": True}), lock.packages, supplier)
    assert [path.name for path in walk(prefix / "lib")] == ["libcudnn.so", "libcudnn.so.7"]
    assert (prefix / "lib/libcudnn.so").read_bytes() == b"x"
    assert (prefix / "include/cudnn.h").exists()


def test_nvidias_wheel_becomes_include_and_lib_with_no_prompt(plan, supplier, tmp_path):
    """The paths are those of nvidia-cudnn-cu11 8.7.0.84."""
    with zipfile.ZipFile(wheel := tmp_path / "nvidia_cudnn_cu11-8.7.0.84-py3-none-any.whl", "w") as archive:
        for name in ("__init__.py", "include/cudnn.h", "lib/libcudnn.so.8"):
            archive.writestr(f"nvidia/cudnn/{name}", name)
    artifact = local_artifact(wheel).model_copy(update={"kind": "pypi"})
    (prefix := tmp_path / "prefix").mkdir()
    libraries.install([artifact], prefix, plan("11.8", sm="3.5"), SimpleNamespace(get=lambda _: wheel))
    assert sorted(path.name for path in prefix.iterdir()) == ["include", "lib"]
    assert (prefix / "lib/libcudnn.so").read_text() == "lib/libcudnn.so.8"


def test_a_library_that_cannot_be_had_says_how_to_do_without(plan, supplier):
    with pytest.raises(Unavailable) as raised:
        make_lock(plan("10.2", recipe="mxnet-cu102", with_=["nccl"]), supplier, download=False)
    assert raised.value.suggestions == ["--without nccl builds without it."]


@pytest.mark.toolchain
@pytest.mark.slow
@pytest.mark.parametrize(("name", "row", "cuda"), [case for case in ROWS if case.values[1].conda])
def test_conda_forge_solves_each_row(name, row, cuda, plan, real_supplier: Supplier):
    try:
        packages = libraries.pin(name, "conda", with_library(plan, name, row, cuda), real_supplier)
    except Unavailable as error:
        if row.version == "2":
            pytest.skip(f"not every mirror of conda-forge keeps this: {error.message.splitlines()[0]}")
        raise
    assert packages
    assert all(within(package.version, row.version) for package in packages)
