"""Each series' limits, against the build files in its official wheel. Only those members are downloaded."""

import io
import re
import urllib.request
import zipfile
from functools import cache

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mlkiln.base.versions import at_least, within
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch import pypi
from mlkiln.fetch.site import Site
from mlkiln.frameworks.builds import build_of
from mlkiln.frameworks.library import load_frameworks
from mlkiln.options import PlanOptions
from mlkiln.recipe.library import family_members
from mlkiln.workflows.planning import make_plan

pytestmark = pytest.mark.slow


class Remote(io.RawIOBase):
    def __init__(self, url):
        self.url, self.position = url, 0
        self.size = int(self.get(0, 0).headers["Content-Range"].partition("/")[2])

    def get(self, first, last):
        return urllib.request.urlopen(urllib.request.Request(self.url, headers={"Range": f"bytes={first}-{last}"}))

    def readable(self):
        return True

    seekable = readable

    def seek(self, offset, whence=0):
        self.position = offset + (0, self.position, self.size)[whence]
        return self.position

    def readinto(self, buffer):
        end = min(self.size, self.position + len(buffer))
        content = self.get(self.position, end - 1).read() if self.position < end else b""
        buffer[: len(content)], self.position = content, end
        return len(content)


@cache
def wheels():
    return [each for each in pypi.listed_files("torch", Site()) if re.search(r"linux.*x86_64\.whl", each.file)]


@pytest.mark.parametrize("loaded", family_members("pytorch"), ids=lambda loaded: loaded.name)
def test_a_series(loaded):
    recipe, row = loaded.recipe, build_of(load_frameworks()["pytorch"], loaded.recipe.version)
    plan = make_plan(PlanOptions(recipe=loaded.name, arch="T4", glibc="2.28"))
    prefix = f"torch-{row.version}-cp{plan.choice.python.replace('.', '')}-"
    archive = zipfile.ZipFile(
        io.BufferedReader(Remote(next(w.url for w in wheels() if w.file.startswith(prefix))), 1 << 18)
    )

    def read(ending):
        return archive.read(next(name for name in archive.namelist() if name.endswith(ending))).decode()

    accepted = [each.version for each in load_catalog().toolkits if within(each.version, recipe.accepts.cuda)]
    assert at_least(accepted[0], re.search(r"requires CUDA ([\d.]+\d)", read("public/cuda.cmake"))[1])
    assert row.cuda in accepted
    assert at_least(
        plan.choice.libraries["cudnn"], re.search(r"cuDNN ([\d.]+) and above", read("public/cuda.cmake"))[1]
    )
    assert recipe.cxx_standard == re.search(r"CXX_STANDARD (\d+)", read("/TorchConfig.cmake"))[1]

    listed = re.search(r"supported_arches = \[(.*?)\]", read("torch/utils/cpp_extension.py"), re.DOTALL)[1]
    extensions = load_frameworks()["pytorch"].extensions
    taken = {sm for sm in extensions.sms if extensions.accepts_sm(row.version, sm)}
    assert taken == set(re.findall(r"[\d.]+[af]?", listed))

    checks = {canonicalize_name(name) for name in plan.settings.needs.checks}
    for each in map(Requirement, re.findall(r"Requires-Dist: (.*)", read(".dist-info/METADATA"))):
        applies = not each.marker or each.marker.evaluate({"python_version": plan.choice.python, "extra": ""})
        if applies and not re.match("nvidia|cuda|triton", each.name):
            assert canonicalize_name(each.name) in checks
