"""Small real libraries, from the toolchain of the `hello` build, packed like a framework's.

PyTorch itself is too large for these tests; test_official_wheels.py reads the real ones.
"""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

KERNEL = """
__global__ void NAME(float *x) { x[0] += 1; }
void run_NAME(float *x) { NAME<<<1, 1>>>(x); }
"""


@dataclass
class Workshop:
    tree: Path
    folder: Path

    def run(self, *argv):
        env = {"PATH": f"{self.tree}/bin:{self.tree}/cuda/bin:{self.tree}/tools/bin", "TMPDIR": str(self.folder)}
        done = subprocess.run([*map(str, argv)], cwd=self.folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    def kernel(self, name, *flags):
        (self.folder / f"{name}.cu").write_text(KERNEL.replace("NAME", name))
        self.run("nvcc", "-c", "-Xcompiler=-fPIC", f"{name}.cu", *flags)
        return self.folder / f"{name}.o"

    def library(self, place, code="", *flags, cuda=False):
        out = self.folder / place
        out.parent.mkdir(parents=True, exist_ok=True)
        (self.folder / "source.cpp").write_text(code)
        runtime = [f"-L{self.tree}/cuda/lib64", "-lcudart_static", "-ldl", "-lrt", "-lpthread"] if cuda else []
        self.run("g++", "-shared", "-fPIC", "source.cpp", f"-Wl,-soname,{out.name}", "-o", out, *flags, *runtime)
        self.run("patchelf", "--remove-rpath", out)
        return out

    def offering(self, soname, version):
        """A library of that name whose one function has that version."""
        (self.folder / "versions").write_text(f"{version} {{ global: newer; }};")
        code = 'extern "C" void newer() {}'
        return self.library(f"{version}/{soname}", code, "-nostdlib", "-Wl,--version-script=versions")

    def needing(self, soname, version):
        code = 'extern "C" void newer(); void use() { newer(); }'
        return self.library(f"needs-{version}/libuser.so", code, "-nostdlib", self.offering(soname, version))

    def with_rpath(self, library, rpath):
        self.run("patchelf", "--set-rpath", rpath, library)
        return library


@pytest.fixture(scope="session")
def workshop(hello, tmp_path_factory):
    return Workshop(hello.tree, tmp_path_factory.mktemp("workshop"))


@pytest.fixture(scope="session")
def objects(workshop):
    return {
        "pascal": workshop.kernel("pascal", "-gencode=arch=compute_60,code=sm_60", "-Xfatbin=-compress-all"),
        "maxwell": workshop.kernel("maxwell", "-gencode=arch=compute_50,code=[sm_50,compute_50]"),
        "ptx": workshop.kernel("ptx", "-gencode=arch=compute_70,code=compute_70"),
    }


@pytest.fixture(scope="session")
def libtorch(workshop, objects):
    """For a P100, with NCCL, and with somebody else's kernels for Maxwell linked in after its own."""
    code = """
    const char *flags = "-gencode;arch=compute_60,code=sm_60";
    const char *banner = "NCCL version 2.4.8+cuda12.4";
    """
    return workshop.library("torch/libtorch_cuda.so", code, objects["pascal"], objects["maxwell"], cuda=True)


@pytest.fixture(scope="session")
def plain(workshop):
    return workshop.library("plain/libplain.so", "int answer() { return 42; }")
