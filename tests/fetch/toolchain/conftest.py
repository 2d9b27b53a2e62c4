import hashlib
import io
import tarfile
from pathlib import Path

import pytest

from mlkiln.base.errors import Unavailable
from mlkiln.base.paths import Home
from mlkiln.catalog.model import NvidiaFile, load_catalog, load_downloads
from mlkiln.fetch.supplier import Supplier
from mlkiln.machine.model import Builder, Gpu, Target
from mlkiln.options import PlanOptions
from mlkiln.plan.planner import plan_recipe
from mlkiln.recipe.library import find_recipes


@pytest.fixture
def plan():
    def make(cuda, *, sm="6.0", recipe="hello-cuda", parts=(), builder=None, accept=False, glibc="2.17", **options):
        target = Target(gpus=(Gpu(sm=sm),), glibc=glibc)
        loaded, builder = find_recipes(recipe)[0], builder or Builder()
        made = plan_recipe(loaded, PlanOptions(cuda=cuda, **options), target, builder, load_catalog())
        needs = made.settings.needs.model_copy(update={"cuda": tuple(parts)})
        settings = made.settings.model_copy(update={"needs": needs})
        # The sources are left out, so that locking asks for the toolchain alone.
        return made.model_copy(update={"settings": settings, "accept_licenses": accept, "sources": {}})

    return make


class NoRegistries(Supplier):
    """conda-forge has nothing of NVIDIA's, and nothing else is needed."""

    def solve_conda(self, specs, glibc):
        if any("cuda" in spec for spec in specs):
            raise Unavailable("conda-forge is out of reach")
        return []

    def solve_pypi(self, *question):
        return []


@pytest.fixture
def supplier(tmp_path):
    return NoRegistries(Home(tmp_path / "home"))


@pytest.fixture
def real_supplier(cache):
    return Supplier(Home(cache / "home"))


@pytest.fixture
def nvidia(server, monkeypatch):
    """Stands for NVIDIA's site: every pinned address points at loopback, and `put` serves a file there."""
    downloads = load_downloads()
    tables = [downloads.runfiles, *(files for library in downloads.archives.values() for files in library.values())]
    for table in tables:
        for key, file in table.items():
            monkeypatch.setitem(table, key, NvidiaFile(url=f"{server.url}/{Path(file.url).name}", sha256=file.sha256))

    def put(table, key, content):
        url = server.add("/" + Path(table[key].url).name, content)
        table[key] = NvidiaFile(url=url, sha256=hashlib.sha256(content).hexdigest())

    return put


@pytest.fixture
def tar_of():
    def pack(files, mode="w:gz"):
        """Bytes are a file's content, and a Path is a link's target."""
        with io.BytesIO() as buffer:
            with tarfile.open(fileobj=buffer, mode=mode) as tar:
                for name, content in files.items():
                    member = tarfile.TarInfo(name)
                    member.mode = 0o755
                    if isinstance(content, Path):
                        member.type, member.linkname, content = tarfile.SYMTYPE, str(content), b""
                    member.size = len(content)
                    tar.addfile(member, io.BytesIO(content))
            return buffer.getvalue()

    return pack


@pytest.fixture
def toolkit_files():
    """A stand-in toolkit: the names that mlkiln looks for, with no working program."""
    cuda = load_catalog().cuda
    return dict.fromkeys([*cuda.parts["compiler"].files, *cuda.internals, "include/cuda_fp16.h"], b"stand-in")
