"""One environment with a private glibc, on the real glibc 2.17 and on this machine's newer one."""

import json
import os
import shutil
import subprocess

import pytest
from support.cli import Cli
from support.index import Index
from support.projects import CPU_ONLY
from support.server import Server

from mlkiln.base.versions import at_least
from mlkiln.machine.system import glibc_version

pytestmark = [
    pytest.mark.toolchain,
    pytest.mark.skipif(
        not (at_least(glibc_version(), "2.34") and shutil.which("cc")), reason="needs cc and glibc 2.34"
    ),
]

THIS_GLIBC = os.confstr("CS_GNU_LIBC_VERSION")
# Compiled here, this needs GLIBC_2.34, which moved dlerror into libc.
SYSTEM_LIBRARY = "#include <dlfcn.h>\nint value(void) { return dlerror() ? 0 : 5; }\n"
REPORT = """\
import json, os, sys
print(json.dumps([os.confstr("CS_GNU_LIBC_VERSION"), sys.executable, sys.argv[1:], sys.flags.isolated]))
"""
CHILDREN = """\
import multiprocessing, os, subprocess, sys
if __name__ == "__main__":
    for method in ("spawn", "forkserver"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.apply(os.confstr, ["CS_GNU_LIBC_VERSION"]), flush=True)
    subprocess.run([sys.executable, "-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))"])
"""
C_LIBRARY = """\
import ctypes, locale, os
libc = ctypes.CDLL(None)
libc.setlocale.restype, libc.iconv_open.restype = ctypes.c_char_p, ctypes.c_void_p
print(libc.setlocale(locale.LC_ALL, b"").decode(), locale.localeconv()["decimal_point"])
for name, text in (("GBK", "\\u4e2d"), ("ISO-8859-1", "\\xe9")):
    source, result = text.encode(), ctypes.create_string_buffer(8)
    buffers = [ctypes.c_char_p(source), ctypes.c_size_t(len(source)), ctypes.pointer(result), ctypes.c_size_t(8)]
    libc.iconv(ctypes.c_void_p(libc.iconv_open(name.encode(), b"UTF-8")), *map(ctypes.byref, buffers))
    print(result.value == text.encode(name), flush=True)
os.system("env; ls /proc/self/fd")
"""


@pytest.fixture(scope="module")
def folder(cache, tmp_path_factory):
    """Holds the installation `env`, and a library of this system's."""
    folder = tmp_path_factory.mktemp("private")
    (folder / "system.c").write_text(SYSTEM_LIBRARY)
    subprocess.run(["cc", "-shared", "-fPIC", "system.c", "-o", "libsystem.so"], cwd=folder, check=True)
    with Server() as server, pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        index = Index(server).use(monkeypatch)
        index.wheel("setuptools", "80.0")
        files = {"new/__init__.py": "", "new/__main__.py": REPORT}
        index.wheel("new", "1.0", tag="py3-none-manylinux_2_28_x86_64", files=files)
        (folder / "list.txt").write_text("new")
        Cli(folder, cache / "home").ok("install", "--requirements=list.txt", "--prefix=env", *CPU_ONLY)
    return folder


@pytest.fixture(params=["glibc 2.28", THIS_GLIBC], ids=["old", "new"])
def machine(request, folder, glibc217):
    """The glibc that Python must end up on, and a function that runs a shell's command there."""

    def run(command):
        argv = ["sh", "-c", f". env/activate; {command}"]
        if request.param == THIS_GLIBC:
            return subprocess.check_output(argv, cwd=folder, env={"PATH": os.defpath}, text=True)
        return glibc217.run(*argv, cwd=folder).stdout

    return request.param, run


def test_python_starts_in_all_the_usual_ways(machine, folder):
    glibc, run = machine
    python = str((folder / "env/current").resolve() / "env/bin/python")
    (folder / "report.py").write_text(f"#!{python}\n{REPORT}")
    (folder / "report.py").chmod(0o755)
    (folder / "children.py").write_text(CHILDREN)
    commands = ["python -I -m new '' 'a b'", "python - x < report.py", "./report.py -I", "python3 report.py"]
    assert list(map(json.loads, run("; ".join(commands)).splitlines())) == [
        [glibc, python, ["", "a b"], 1],
        [glibc, python, ["x"], 0],
        [glibc, python, ["-I"], 0],
        [glibc, f"{python}3", [], 0],
    ]
    assert run("python children.py").splitlines() == [glibc] * 3


def test_pip_takes_the_same_wheels_on_every_machine(machine):
    _, run = machine
    tags = run("python -c 'from pip._vendor.packaging import tags; print(*tags.sys_tags())'")
    assert ("manylinux_2_28" in tags, "manylinux_2_29" in tags) == (True, False)


def test_a_newer_systems_library_loads(folder):
    code = "import ctypes; print(ctypes.CDLL('./libsystem.so').value())"
    env = {"LD_PRELOAD": "./libsystem.so"}
    assert subprocess.check_output(["env/current/env/bin/python", "-c", code], cwd=folder, env=env) == b"5\n"
    private = subprocess.run(["env/current/python/bin/python", "-c", code], cwd=folder, capture_output=True, text=True)
    assert "GLIBC_2.34" in private.stderr


def test_a_wheels_program_runs_on_a_newer_systems_glibc(folder):
    site = next(folder.glob("env/current/env/lib/*/site-packages"))
    (site / "tool-1.0.dist-info").mkdir()
    (site / "tool-1.0.dist-info/WHEEL").write_text("Tag: py3-none-manylinux_2_28_x86_64\n")
    (site / "tool-1.0.dist-info/RECORD").write_text("tool,,\n")
    (folder / "tool.c").write_text("int value(void); int main(void) { return value(); }")
    subprocess.run(["cc", "tool.c", folder / "libsystem.so", "-o", site / "tool"], cwd=folder, check=True)
    subprocess.run([folder / "env/current/env/bin/python", "-c", ""], check=True)
    assert ((site / "tool.real").exists(), subprocess.call(site / "tool")) == (True, 5)


@pytest.mark.slow
def test_a_virtual_environment_made_from_it_has_the_private_glibc(folder, glibc217):
    glibc217.run("env/current/env/bin/python", "-m", "venv", "--without-pip", "own", cwd=folder)
    assert json.loads(glibc217.run("own/bin/python", "-c", REPORT, cwd=folder).stdout)[0] == "glibc 2.28"


@pytest.mark.slow
def test_c_code_gets_locales_and_character_sets_beside_those_of_glibc_217(folder, glibc217):
    sysroot = glibc217.lib64.parent / "x86_64-conda-linux-gnu/sysroot"
    (folder / "c_library.py").write_text(C_LIBRARY)
    script = f"""set -e
        mkdir -p /usr/lib/locale
        export GCONV_PATH={sysroot}/usr/lib64/gconv
        I18NPATH={sysroot}/usr/share/i18n {sysroot}/usr/bin/localedef -i de_DE -f ./UTF-8 de_DE.UTF-8
        unset GCONV_PATH
        export LANG=de_DE.UTF-8
        env/current/env/bin/python c_library.py > through-python
        sh -c 'env; ls /proc/self/fd' > direct"""
    charmap = subprocess.check_output(["gzip", "-dc", sysroot / "usr/share/i18n/charmaps/UTF-8.gz"])
    (folder / "UTF-8").write_bytes(charmap)
    glibc217.run("sh", "-c", script, cwd=folder, binds=[sysroot])
    lines = (folder / "through-python").read_text().splitlines()
    assert lines[:3] == ["de_DE.UTF-8 ,", "True", "True"]
    assert sorted(lines[3:]) == sorted((folder / "direct").read_text().splitlines())
