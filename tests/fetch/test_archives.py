import os
import random
import stat
import tarfile
import zipfile

import pytest
from support.packages import member, tar, zipped

from mlkiln.base.errors import BadInput
from mlkiln.fetch.archives import only_folder, unpack


def symlink(name, target):
    return member(name, tarfile.SYMTYPE, target)


def zip_symlink(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.fixture
def unpacked(tmp_path):
    def run(content, name="source.tar"):
        (tmp_path / name).write_bytes(content)
        unpack(tmp_path / name, tmp_path / "deep/into")
        return tmp_path / "deep/into"

    return run


ESCAPES = {
    "dots": lambda outside: tar({"../outside": b"x"}),
    "inner dots": lambda outside: tar({"a/../../outside": b"x"}),
    "absolute": lambda outside: tar({outside: b"x"}),
    "absolute link": lambda outside: tar({symlink("a", outside): b""}),
    "relative link": lambda outside: tar({symlink("a/b", "../../outside"): b""}),
    "write through a link": lambda outside: tar({symlink("up", ".."): b"", "up/outside": b"x"}),
    "link bent by a later one": lambda outside: tar({symlink("a", "b/.."): b"", symlink("b", "."): b""}),
    "link that leaves and returns": lambda outside: tar({"f": b"", symlink("a", "../into/f"): b""}),
    "hard link": lambda outside: tar({member("a", tarfile.LNKTYPE, "../outside"): b""}),
    "hard link to a link": lambda outside: tar({symlink("a", outside): b"", member("b", tarfile.LNKTYPE, "a"): b""}),
    "zip dots": lambda outside: zipped({"../outside": "x"}),
    "zip absolute": lambda outside: zipped({outside: "x"}),
    "zip link": lambda outside: zipped({zip_symlink("a"): "../outside"}),
}


@pytest.mark.parametrize("make", ESCAPES.values(), ids=ESCAPES)
def test_members_that_lead_outside_are_refused(make, unpacked, tmp_path):
    outside = tmp_path / "deep/outside"
    outside.parent.mkdir()
    outside.write_text("mine")
    with pytest.raises(BadInput, match="leads outside"):
        unpacked(make(str(outside)))
    assert outside.read_text() == "mine"
    assert sorted(os.listdir(outside.parent)) == ["into", "outside"]
    assert all(path.resolve().is_relative_to(outside.parent / "into") for path in outside.parent.glob("into/**/*"))


@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
def test_contents_links_and_the_executable_bit_are_kept(compression, unpacked):
    files = {
        member(".", tarfile.DIRTYPE): b"",
        member("./top/bin/run é", mode=0o4750): b"#!/bin/sh",
        symlink("top/lib/run", "../bin/run é"): b"",
        member("top/copy", tarfile.LNKTYPE, "./top/bin/run é"): b"",
        member("top/pipe", tarfile.FIFOTYPE): b"",
    }
    top = only_folder(unpacked(tar(files, compression)))
    assert sorted(os.listdir(top)) == ["bin", "copy", "lib"]
    assert (top / "lib/run").read_bytes() == (top / "copy").read_bytes() == b"#!/bin/sh"
    assert (top / "lib/run").is_symlink()
    assert stat.S_IMODE((top / "bin/run é").stat().st_mode) == 0o755


NOISE = {"a": random.Random(1).randbytes(300_000)}
DAMAGED = {
    "empty": b"",
    "a web page": b"<html>Log in</html>",
    **{f"half a tar.{kind}": tar(NOISE, kind)[:150_000] for kind in ("", "gz", "bz2", "xz")},
    "half a zip": zipped(NOISE)[:150_000],
    "file over a folder": tar({"a/b": b"", "a": b""}),
    "folder over a file": tar({"a": b"", "a/b": b""}),
    "file named as the top": tar({".": b""}),
    "hard link to nothing": tar({member("a", tarfile.LNKTYPE, "b"): b""}),
}


@pytest.mark.parametrize("content", DAMAGED.values(), ids=DAMAGED)
def test_a_damaged_archive_is_named(content, unpacked):
    with pytest.raises(BadInput, match=r"source\.tar is not a whole"):
        unpacked(content)


def conda_package(files):
    """Its tar files are wrapped in zstd frames of one stored block, which need no compressor."""

    def zstd(content):
        return b"\x28\xb5\x2f\xfd\x00\x58" + (len(content) << 3 | 1).to_bytes(3, "little") + content

    parts = {"info-a-1-0.tar.zst": tar({"info/index.json": b"{}"}, ""), "pkg-a-1-0.tar.zst": tar(files, "")}
    return zipped({"metadata.json": "{}"} | {name: zstd(content) for name, content in parts.items()})


def test_a_conda_package(unpacked):
    assert (unpacked(conda_package({"lib/a": b"a"}), "a-1-0.conda") / "lib/a").read_bytes() == b"a"
    with pytest.raises(BadInput, match="conda package"):
        unpacked(b"damaged", "b-1-0.conda")


def test_a_conda_package_with_a_link_that_leads_outside_is_refused(unpacked):
    with pytest.raises(BadInput, match="leads outside"):
        unpacked(conda_package({symlink("lib/a", "../../outside"): b""}), "a-1-0.conda")


def test_a_conda_package_writes_nothing_outside(unpacked, tmp_path):
    unpacked(conda_package({"../outside": b"x", str(tmp_path / "deep/absolute"): b"x"}), "a-1-0.conda")
    assert os.listdir(tmp_path / "deep") == ["into"]
