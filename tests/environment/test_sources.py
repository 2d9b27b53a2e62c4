"""The sources of a list are installed as pip would build them, with the real index for their build tools."""

import os
import subprocess

import pytest
from support.packages import commit, git
from support.projects import CPU_ONLY

pytestmark = pytest.mark.toolchain

POETRY = """\
[tool.poetry]
name = "verse"
version = "1.0"
description = ""
authors = []
[tool.poetry.dependencies]
six = "*"
idna = {version = "*", optional = true}
[tool.poetry.extras]
web = ["idna"]
[build-system]
requires = ["poetry-core"]
build-backend = "poetry.core.masonry.api"
"""


def setup(name, more=""):
    return f"from setuptools import setup\nsetup(name={name}, version='1.0', {more})\n"


def table(name, requires, backend, more='version = "1.0"'):
    return f'[build-system]\nrequires = {requires}\nbuild-backend = "{backend}"\n[project]\nname = "{name}"\n{more}\n'


@pytest.fixture
def install(kiln, write):
    def install(text, *flags):
        answer = kiln("install", "--requirements", write(text, "list.txt"), "--prefix=run#2", *CPU_ONLY, *flags)
        assert answer.status == 0, answer.error
        return answer.data

    return install


def output(done, *args):
    return subprocess.run([done["python"], "-I", *args], capture_output=True, text=True, check=True).stdout.strip()


def test_a_folder_gives_its_present_code_under_its_real_name_and_only_once(install, write, tmp_path):
    write(setup("'re' + 'al'", "packages=['real']"), "repo/setup.py")
    write("import six\nV = 2", "repo/real/__init__.py")
    os.utime(write("V = 1", "repo/build/lib/real/__init__.py"), (2**31, 2**31))
    done = install("./repo")
    assert output(done, "-c", "import real; print(real.V)") == "2"
    assert [(hint["kind"], hint["requirements"]) for hint in done["hints"]] == [
        ("is-named", ["real"]),
        ("imports", ["six"]),
    ]
    frozen = output(done, "-m", "pip", "freeze").splitlines()
    assert (frozen[0], frozen[1].partition("=")[0]) == (f"real @ {(tmp_path / 'repo').as_uri()}", "six")

    hints = "--hints=run#2/current/environment.lock"
    assert install("./repo", hints)["python"] == done["python"]
    assert len(list(tmp_path.glob("run#2/versions/v*"))) == 1
    next(tmp_path.glob("run#2/current/env/lib/*/site-packages/real/__init__.py")).write_text("V = 3")
    assert output(install("./repo", hints), "-c", "import real; print(real.V)") == "2"


@pytest.mark.slow
def test_each_back_end_with_its_own_tools(install, write, tmp_path):
    write(POETRY, "poem/pyproject.toml")
    write("import six, idna", "poem/verse/__init__.py")
    write(table("hatched", ["hatchling"], "hatchling.build"), "hatched/pyproject.toml")
    write("", "hatched/hatched/__init__.py")
    for name, tool in (("old", "setuptools<70"), ("new", "setuptools>=81")):
        write(table(name, [tool], "setuptools.build_meta"), f"{name}/pyproject.toml")
        write("", f"{name}/{name}.py")
    write(setup("'above'", "py_modules=['above'], package_dir={'': '../src'}"), "mono/python/setup.py")
    write("", "mono/src/above.py")
    done = install("./poem[web]\n-e ./hatched\n./old\n./new\n./mono/python\n")
    found = output(done, "-c", "import verse, old, new, above, hatched; print(hatched.__file__)")
    assert found == str(tmp_path / "hatched/hatched/__init__.py")


@pytest.mark.slow
def test_a_fork_that_a_project_requires_by_url_with_the_version_of_its_tag(install, write, tmp_path):
    tools = ["setuptools", "setuptools-scm"]
    text = table("six", tools, "setuptools.build_meta", 'dynamic = ["version"]\n[tool.setuptools_scm]')
    commit(tmp_path / "fork", {"pyproject.toml": text, "six.py": "V = 'fork'"})
    git(tmp_path / "fork", "tag", "v2.3.0")
    write(setup("'paper'", f"py_modules=[], install_requires=['six @ git+file://{tmp_path}/fork']"), "paper/setup.py")
    script = "import six, importlib.metadata as m; print(six.V, m.version('six'))"
    assert output(install("./paper"), "-c", script) == "fork 2.3.0"


@pytest.mark.slow
def test_a_script_that_runs_its_own_compiler_is_built_for_the_target(install, write, glibc217, tmp_path):
    compiling = "import os; assert not os.system('g' + 'cc -shared -fPIC v.c -o own/libv.so -ldl')\n"
    write(compiling + setup("'own'", "packages=['own'], package_data={'': ['*.so']}"), "own/setup.py")
    write("#include <dlfcn.h>\nint value(void) { return dlopen(0, 1) != 0; }", "own/v.c")
    write("import ctypes; value = ctypes.CDLL(__path__[0] + '/libv.so').value", "own/own/__init__.py")
    python = install("./own")["python"]
    assert glibc217.run(python, "-Ic", "import own; print(own.value())", cwd=tmp_path).stdout == "1\n"


@pytest.mark.slow
def test_offline_a_build_downloads_nothing(kiln, write, server):
    url = server.add("/data", b"")
    write(f"import urllib.request; urllib.request.urlopen({url!r})\n" + setup("'eager'"), "eager/setup.py")
    kiln.ok("lock", "--requirements", write("./eager", "list.txt"), *CPU_ONLY, "--out=env.lock")
    kiln.ok("fetch", "--lock=env.lock", "--mirror=mirror")
    refused = kiln("install", "--lock=env.lock", "--offline", "--prefix=env")
    assert (refused.status, "--offline" in refused.error, server.paths) == (1, True, [])


@pytest.mark.slow
def test_a_package_gets_what_it_imports_without_saying_so(kiln, write):
    write(setup("'shy'", "py_modules=['shy']"), "shy/setup.py")
    built = kiln.build("--package", write("import six", "shy/shy.py").parent, target=CPU_ONLY)
    assert set(built.checks.values()) == {"passed"}
    assert "imports six without saying so" in built.stderr
