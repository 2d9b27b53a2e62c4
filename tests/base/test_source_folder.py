import os
from pathlib import Path

import pytest

from mlkiln.base.files import walk
from mlkiln.base.source_folder import copy_source, folder_digest


def test_an_output_folder_inside_the_source_is_not_source(tmp_path):
    source = tmp_path / "source"
    (source / "dist/tiny").mkdir(parents=True)
    (source / "one.cpp").write_text("int one;\n")
    before = folder_digest(source)
    for name in ("mlkiln.lock", "raw.log", "tiny.whl"):
        (source / "dist/tiny" / name).write_text(name)

    assert folder_digest(source) == before
    copy_source(source, tmp_path / "copy")
    assert [path.name for path in (tmp_path / "copy").rglob("*.*")] == ["one.cpp"]

    (source / "dist/notes.txt").touch()
    assert folder_digest(source) != before


@pytest.fixture
def source(write):
    return write("int one;\n", "source/one.cpp").parent


def test_a_wheelhouse_inside_the_source_is_not_source(source, write):
    before = folder_digest(source)
    write("", "source/wheels/index.txt")
    write("", "source/wheels/tiny-0123456789ab-0123456789ab/tiny-1.0-py3-none-any.whl")
    assert folder_digest(source) == before
    write("int two;\n", "source/wheels/two.cpp")
    assert folder_digest(source) != before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("hello.lock", "format: 1\nplan:\n  recipe: hello\n"),
        ("slurm-12_3.out", "a job's log"),
        ("env/.mlkiln-installation", "1"),
    ],
)
def test_what_mlkiln_writes_beside_the_source_is_not_source(source, write, name, text):
    before = folder_digest(source)
    write(text, f"source/{name}")
    os.mkfifo(source / "pipe")
    assert folder_digest(source) == before
    write("[[package]]\n", "source/Cargo.lock")
    assert folder_digest(source) != before


def test_what_a_link_leads_to_outside_is_pinned_and_copied(source, write, tmp_path):
    header = write("#define V 1", "mine/version.h")
    links = {"third": header.parent, "up.h": "../mine/version.h", "own.cpp": source / "one.cpp", "near.cpp": "one.cpp"}
    for name, target in (links | {"above": "..", "nowhere": "/no/such", "loop": "loop"}).items():
        (source / name).symlink_to(target)
    (header.parent / "back").symlink_to(source)
    before, copy = folder_digest(source), tmp_path / "elsewhere/copy"
    copy.parent.mkdir()
    assert copy_source(source, copy) == (before, [Path("above"), Path("nowhere")])
    assert all(Path(os.path.realpath(path)).is_relative_to(copy) for path in walk(copy))
    assert (copy / "third/back/own.cpp").read_text() == "int one;\n"
    header.write_text("#define V 2")
    assert folder_digest(source) != before
    assert (copy / "up.h").read_text() == "#define V 1"


def test_a_link_to_a_data_set_is_not_read(source, tmp_path):
    (tmp_path / "data").mkdir()
    with (tmp_path / "data/images.tar").open("wb") as sparse:
        sparse.truncate(10**12)
    (source / "data").symlink_to(tmp_path / "data")
    assert copy_source(source, tmp_path / "copy")[1] == [Path("data")]


def test_private_files_stay_private(source, write, tmp_path):
    write("TOKEN=1", "source/.env").chmod(0o400)
    write("key", "source/keys/id").parent.chmod(0o750)
    copy_source(source, tmp_path / "copy")
    assert [(tmp_path / "copy" / name).stat().st_mode & 0o777 for name in (".env", "keys")] == [0o600, 0o750]


@pytest.mark.parametrize("out", ["python", "."])
def test_source_in_an_output_folder_is_still_source(source, write, tmp_path, out):
    own = ("extra.py", "vendored.whl", "kept/notes.txt")
    for name in own:
        write(name, f"source/{out}/{name}")
    before = folder_digest(source)
    for name in ("mlkiln.lock", "raw.log", "report.html", "tiny.whl", "prefix/lib.so", "previous/manifest.json"):
        write(name, f"source/{out}/{name}")
    write('{"wheel": {"file": "tiny.whl"}, "folders": ["prefix"]}', f"source/{out}/manifest.json")

    assert copy_source(source, tmp_path / "copy")[0] == before
    assert all((tmp_path / "copy" / out / name).exists() for name in own)
