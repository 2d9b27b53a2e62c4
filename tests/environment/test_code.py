"""What is read from a repository's code, and from a release's files, with nothing run."""

import json
import random

import pytest
from packaging.version import Version
from support.packages import tar, zipped
from support.repositories import repository

from mlkiln.base.errors import BadInput
from mlkiln.base.names import ReleaseFiles, UsedName
from mlkiln.base.resolution import Link
from mlkiln.catalog.modules import load_module_data, names_of_packages_with, packages_with
from mlkiln.environment.history import Release, history_of
from mlkiln.environment.nearest import MOST_TRIES, file_to_read, nearest_release, shows
from mlkiln.explain.tracebacks import faults_in
from mlkiln.fetch.release_files import files_at
from mlkiln.fetch.releases import project_files
from mlkiln.fetch.site import Site
from mlkiln.fetch.uv_report import failure_in
from mlkiln.inspection.names import Names
from mlkiln.project.entries import read_code
from mlkiln.project.tree import ProjectTree


@pytest.fixture
def code(tmp_path):
    def code(files, given=(), named=()):
        return read_code(ProjectTree(repository(tmp_path / "paper", files)), given, named, lambda top: top == "torch")

    return code


def dotted(names):
    return sorted(name.dotted for name in names)


def test_imports_are_followed_through_the_projects_own_modules(code):
    read = code(
        {
            "train.py": "import os, torch.nn as nn\nfrom models.net import Net\nimport helpers",
            "models/__init__.py": "import einops",
            "models/net.py": "from . import layers\nfrom ..extra import x",
            "models/layers.py": "from timm.layers import Mlp",
            "models/unused.py": "import kornia",
            "extra.py": "import scipy",
            "lib/helpers.py": "import yaml",  # as if sys.path had been changed
            "lib/torch.py": "import never",
            "old/demo.py": "import caffe",
        },
        named=["train.py"],
    )
    assert dotted(read.names) == ["einops", "scipy", "timm.layers.Mlp", "torch.nn", "yaml"]
    assert {name.top for name in read.wanted} - {name.top for name in read.names} == {"kornia", "never"}
    assert "caffe" in dotted(read.elsewhere)


def test_an_import_that_may_not_run_is_only_wanted(code):
    text = "try: import apex\nexcept ImportError: pass\nif log: import wandb\ndef f(): import cv2\nimport six"
    read = code({"main.py": text})
    assert (dotted(read.names), dotted(read.wanted)) == (["six"], ["apex", "cv2", "six", "wandb"])


def test_attributes_count_unless_the_code_guards_sets_or_rebinds_them(code):
    text = """
import numpy as np, tensorflow as tf
from torch.utils import data
np.int = int
def f(data):
    np.float(np.int(data.shape)), np.random.rand(3).sum()
    if tf.__version__ < "2":
        tf.contrib.layers
"""
    used = [name.dotted for name in code({"main.py": text}).names if not name.is_imported]
    assert sorted(used) == ["numpy.float", "numpy.random.rand"]


@pytest.mark.parametrize(
    "content",
    [
        b"import numpy\nprint 'Python 2'\n",
        b"\xef\xbb\xbfimport numpy\r\n",
        b"# caf\xe9\nimport numpy\n",
        "import numpy\r\n".encode("utf-16"),
        b"import numpy\nx = " + b"(" * 5000,
        b"import numpy\n\0",
    ],
)
def test_a_file_that_does_not_parse_still_gives_its_imports(code, content):
    assert dotted(code({"main.py": content}).names) == ["numpy"]


def test_python_2_and_the_programs_that_the_code_starts_are_noted(code):
    starts = "import old, subprocess\nsubprocess.call(f'ffmpeg -y -i {a}')\nsubprocess.run(['sox', a])"
    read = code({"main.py": starts, "old.py": "print 'x'"}, given=["main.py"])
    assert (read.programs, read.unreadable) == ({"ffmpeg", "sox"}, ["old.py"])


def test_a_notebook_is_read_without_its_magic(code):
    cells = [
        {"cell_type": "markdown", "source": ["import nothing"]},
        {"cell_type": "code", "source": ["%matplotlib inline\n", "!rm -rf x\n", "import pandas as pd\n", "pd.Panel"]},
    ]
    assert dotted(code({"demo.ipynb": json.dumps({"cells": cells})}).names) == ["pandas", "pandas.Panel"]


def test_the_entry_scripts_are_the_users_or_the_readmes_or_else_those_at_the_top(code):
    main = "if __name__ == '__main__':\n    pass"
    files = {"a.py": "", "setup.py": "", "tools/b.py": main, "tools/c.py": main, "tests/d.py": main}
    assert code(files).entries == ["a.py"]
    assert code(files, named=["b.py", "gone.py"]).entries == ["tools/b.py"]
    assert code({"train_net.py": ""}).entries == ["train_net.py"]
    assert code(files, given=["tools/c.py"], named=["a.py"]).entries == ["tools/c.py"]
    with pytest.raises(BadInput, match=r"tools/e\.py is no Python script"):
        code(files, given=["tools/e.py"])


def test_an_environment_inside_the_repository_is_not_its_code(code):
    read = code({"main.py": "import six", "venv/pyvenv.cfg": "", "venv/lib/six.py": "import other"})
    assert (dotted(read.names), dotted(read.elsewhere)) == (["six"], ["six"])


@pytest.mark.parametrize(("text", "python"), [("x = 1", "3"), ("(x := 1)", "3.8"), ("match x:\n case 1: pass", "3.10")])
def test_the_syntax_tells_the_oldest_python(code, text, python):
    assert code({"main.py": text}).oldest_python == python


RELEASE = {
    "p/__init__.py": "from .a import *\nfrom . import b as renamed\nif x:\n    def late(): pass\ngone = 1\ndel gone",
    "p/a.py": "class Starred:\n    inner = 1",
    "p/b.py": "",
    "p/lazy.py": "def __getattr__(name): ...",
    "p/native.cpython-38-x86_64-linux-gnu.so": "",
    "p/boots.py": "def boot():\n    globals().update(native)\nboot()",
    "p/defers.py": "keras = Lazy('keras', globals())",
    "p/wraps.py": "from p.native import *",
}


@pytest.mark.parametrize(
    ("module", "attribute", "answer"),
    [
        ("p", "Starred", True),
        ("p", "renamed", True),
        ("p", "late", True),
        ("p", "b", True),
        ("p.native", "", True),
        ("p", "inner", False),
        ("p", "gone", False),
        ("p.absent", "", False),
        ("p.a", "Other", False),
        ("q", "", False),
        ("p.defers", "Session", False),
        ("p.boots", "anything", None),
        ("p.lazy", "anything", None),
        ("p.native", "anything", None),
        ("p.wraps", "anything", None),
    ],
)
def test_a_releases_files_show_a_name_or_leave_it_open(module, attribute, answer):
    names = Names(ReleaseFiles(RELEASE, lambda path: RELEASE[path].encode()))
    assert shows(names, UsedName(module=module, attribute=attribute)) is answer


def test_only_parts_of_a_wheel_are_fetched(server):
    weights = random.Random(1).randbytes(3_000_000)
    url = server.add("/p-1-py3-none-any.whl", zipped({"p/__init__.py": "x = 1", "p/weights": weights, "p/z.py": ""}))
    assert files_at(Link(url), Site()).read("p/__init__.py") == b"x = 1"
    assert [headers["Range"] for _, headers in server.requests] == ["bytes=-131072", "bytes=0-131071"]


def test_an_sdist_shows_what_it_installs(server):
    files = {"p-1/src/p/__init__.py": b"", "p-1/setup.py": b"Extension('p._fast', ['f.c'])"}
    assert {"p", "p._fast"} <= files_at(Link(server.add("/p-1.tar.gz", tar(files))), Site()).modules


def test_the_search_finds_the_nearest_release_within_its_tries():
    chance = random.Random(29)
    for _ in range(200):
        versions = [Version(f"1.{minor}.{patch}") for minor in range(80) for patch in range(chance.randint(1, 5))]
        edge, lacking = chance.sample(versions, 2)
        tried = []

        def has(release, edge=edge, lacking=lacking, tried=tried):
            tried.append(release)
            return release.version <= edge if edge < lacking else release.version >= edge

        found = nearest_release([Release(version, ()) for version in versions], lacking, has)
        assert (found.release.version, found.is_older) == (edge, edge < lacking)
        assert len(tried) <= MOST_TRIES


@pytest.mark.parametrize(
    ("lines", "missing", "library"),
    [
        (
            "    from PIL import Image, PILLOW_VERSION\nImportError: cannot import name 'PILLOW_VERSION'",
            "PIL.PILLOW_VERSION",
            "",
        ),
        ("ImportError: cannot import name 'b' from 'a' (/x/a.py)", "a.b", ""),
        ("ModuleNotFoundError: No module named 'numba.decorators'", "numba.decorators", ""),
        ("AttributeError: module 'sentry_sdk' has no attribute 'Hub'", "sentry_sdk.Hub", ""),
        ("ImportError: libGL.so.1: cannot open shared object file: No such file or directory", "", "libGL.so.1"),
        ("OSError: sndfile library not found", "", "sndfile"),
    ],
)
def test_a_traceback_names_what_is_missing(lines, missing, library):
    (fault,) = faults_in(
        f'Traceback (most recent call last):\n  File "/x/y.py", line 5, in <module>\n{lines}'.splitlines()
    )
    assert (fault.missing, fault.library, fault.files) == (missing, library, ("/x/y.py",))


@pytest.mark.slow
def test_each_package_of_the_table_has_its_module():
    site, data = Site(), load_module_data()
    wrong = []
    for module in (*data.of_the_same_name, *data.of_another_name):
        for package, requirement in zip(names_of_packages_with(module), packages_with(module), strict=True):
            releases = history_of(project_files(package, site))
            samples = filter(None, map(file_to_read, reversed(releases)))
            if not any(module in files_at(link, site).modules for link in samples):
                wrong.append((module, requirement))
    assert wrong == []


def test_the_packages_of_a_conflict_are_told_from_their_versions():
    report = (
        "error: No solution found when resolving dependencies:\n"
        "  Because scikit-image[data]>=0.14 depends on py2neo==0.13.* and you require numpy{os_name == 'a'}<1.2"
    )
    assert set(failure_in(report).names) == {"scikit-image", "py2neo", "numpy"}
