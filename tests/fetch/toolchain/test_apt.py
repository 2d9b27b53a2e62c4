import lzma
import random
import struct
import zlib
from dataclasses import replace
from pathlib import Path

import pytest

from mlkiln.base.errors import Unavailable
from mlkiln.base.files import walk
from mlkiln.catalog.model import load_catalog, load_downloads
from mlkiln.fetch.toolchain.debs import open_deb
from mlkiln.fetch.toolchain.providers import apt
from mlkiln.lock.solve import make_lock
from mlkiln.machine.model import Builder
from mlkiln.plan.render import local_artifact

DEBIAN = Builder(has_debian_apt=True)
LIB = "./usr/lib/x86_64-linux-gnu"


def xz_in_blocks(data, size):
    """As `xz --block-size` writes it: the blocks of several one-block streams under one index."""
    blocks, records = b"", b""
    streams = [lzma.compress(data[start : start + size], preset=0) for start in range(0, len(data), size)]
    for stream in streams:
        index = -12 - (struct.unpack("<I", stream[-8:-4])[0] + 1) * 4
        blocks += stream[12:index]
        records += stream[index + 2 : -16].rstrip(b"\0")
    index = bytes([0, len(streams)]) + records
    index += b"\0" * (-len(index) % 4)
    tail = struct.pack("<I", len(index) // 4) + streams[0][6:8]
    packed = b"".join(
        [streams[0][:12], blocks, index, struct.pack("<II", zlib.crc32(index), zlib.crc32(tail)), tail, b"YZ"]
    )
    assert lzma.decompress(packed) == data
    return packed


@pytest.fixture
def deb(tmp_path, tar_of):
    def write(files, block=1 << 20):
        members = {"debian-binary": b"2.0\n", "control.tar.xz": b"odd"}
        members["data.tar.xz"] = xz_in_blocks(tar_of(files, "w"), block)
        with (tmp_path / "x.deb").open("wb") as file:
            file.write(b"!<arch>\n")
            for name, content in members.items():
                file.write(f"{name:48}{len(content):<10}`\n".encode() + content + b"\n" * (len(content) % 2))
        return tmp_path / "x.deb"

    return write


@pytest.mark.parametrize("block", [5000, 65536, 1 << 20])
def test_files_are_read_whole_in_any_order(deb, block):
    chance = random.Random(block)
    files = {
        f"file{n}": chance.randbytes(chance.choice([0, 1, 700, 30000])) + b"\0" * 9000 * (n % 2) for n in range(20)
    }
    with open_deb(deb(files, block)) as tar:
        for name in chance.sample(sorted(files), len(files)):
            assert tar.extractfile(name).read() == files[name]


def test_debians_layout_becomes_nvidias(deb, plan, supplier, tmp_path):
    files = {
        "./usr/bin/nvcc": b"exec /usr/lib/nvidia-cuda-toolkit/bin/nvcc",
        "./usr/lib/nvidia-cuda-toolkit/bin/nvcc": b"the real one",
        "./usr/lib/nvidia-cuda-toolkit/bin/nvcc.profile": Path("/etc/nvcc.profile"),
        "./usr/lib/nvidia-cuda-toolkit/bin/gcc": b"Debian's choice of compiler",
        "./usr/lib/nvidia-cuda-toolkit/bin/cicc": b"",
        f"{LIB}/libcudart.so": Path("libcudart.so.11.0"),
        f"{LIB}/libcudart.so.11.0": b"",
        f"{LIB}/libcudart_static.a": b"",
        f"{LIB}/libcublas.so": Path("libcublas.so.11"),
        f"{LIB}/libcublas_static.a": b"",
        f"{LIB}/stubs/libcuda.so": b"",
    }
    apt.install([local_artifact(deb(files))], tmp_path, plan("11.2", builder=DEBIAN), supplier)
    toolkit = tmp_path / "toolkit"
    assert [str(path.relative_to(toolkit)) for path in walk(toolkit)] == [
        *("bin/nvcc", "bin/nvcc.profile"),
        *("lib64/libcudart.so", "lib64/libcudart.so.11.0", "lib64/libcudart_static.a", "lib64/stubs/libcuda.so"),
        "nvvm/bin/cicc",
    ]
    assert (toolkit / "bin/nvcc").read_bytes() == b"the real one"
    assert "/usr" not in (toolkit / "bin/nvcc.profile").read_text()


def test_only_the_packages_of_the_needed_parts_are_pinned(plan, supplier):
    def names(*parts):
        return {package.name for package in apt.pin(plan("11.8", parts=parts, builder=DEBIAN), supplier)}

    assert names("cusolver", "profiler") - names() == {"libcusolver11", "libcublas11", "libcublaslt11"}


def test_offline_every_package_is_named_with_its_checksum(plan, supplier):
    planned = plan("11.2", builder=DEBIAN, cuda_provider="apt")
    with pytest.raises(Unavailable) as raised:
        make_lock(planned, replace(supplier, offline=True), download=True)
    for package in load_downloads().debian["11.2"]["compiler"]:
        assert package.file in raised.value.message
        assert package.sha256 in raised.value.message


def test_the_catalog_offers_exactly_what_is_pinned():
    catalog, downloads = load_catalog(), load_downloads()
    assert [toolkit.version for toolkit in catalog.toolkits if toolkit.apt] == list(downloads.debian)
    assert [toolkit.version for toolkit in catalog.toolkits if toolkit.runfile] == list(downloads.runfiles)
    assert all(f"/cuda_{version}." in file.url for version, file in downloads.runfiles.items())
    assert all(parts.keys() <= catalog.cuda.parts.keys() for parts in downloads.debian.values())
