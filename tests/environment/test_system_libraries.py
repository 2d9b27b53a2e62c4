"""Libraries that a bare node lacks. The installs are real, and are run on the real glibc 2.17."""

import shutil
import subprocess

import pytest
from support.index import Index
from support.packages import zipped
from support.projects import CPU_ONLY

from mlkiln.base.paths import Home
from mlkiln.catalog.system import conda_for_library, conda_for_system_package, load_system_data
from mlkiln.environment.system_libraries import solve_programs
from mlkiln.fetch import conda
from mlkiln.fetch.supplier import Supplier
from mlkiln.inspection.opened import opened_libraries
from mlkiln.lock.environment import read_environment_lock
from mlkiln.plan.hints import Hint

OPENS = """\
import ctypes, ctypes.util, cffi
assert ctypes.CDLL(ctypes.util.find_library("sndfile")).sf_version_string
assert ctypes.CDLL("libsndfile.so.1").sf_version_string
assert cffi.FFI().dlopen("sndfile") and cffi.FFI().dlopen("libsndfile.so.1")
import soundfile
soundfile.write("/tmp/a.flac", [0.0] * 7, 8000)
print(soundfile.info("/tmp/a.flac").frames)
"""


@pytest.mark.parametrize(
    ("name", "specs"),
    [("sndfile", ("libsndfile",)), ("libGL.so.1", ("libgl",)), ("libgfortran.so.99", ()), ("c", ()), ("", ())],
)
def test_a_library_goes_by_its_file_or_its_bare_name(name, specs):
    assert conda_for_library(name) == specs


def test_a_system_package_is_mapped_only_if_code_needs_it_to_run():
    names = ["libgl1-mesa-glx", "mesa-libGL", "libglib2.0-0:amd64", "ffmpeg=7:4.2.7", "libopenmpi-dev"]
    specs = [("libgl",), ("libgl",), ("libglib",), ("ffmpeg",), ("openmpi",)]
    assert list(map(conda_for_system_package, names)) == specs
    assert not any(map(conda_for_system_package, ["git", "wget", "vim", "gcc", "build-essential", "unheard-of", ""]))


def test_a_wheels_code_names_what_it_opens_unless_it_holds_that(write):
    files = {
        "a.py": "_ffi.dlopen(_find_library('sndfile'))\nCDLL( \"libGL.so.1\")\nfind_library('held')\n",
        "data/libheld_x86_64.so": "",
        "data/libsndfile.dylib": "",
        "tests/test_a.py": "find_library('magic')",
    }
    assert opened_libraries(write(zipped(files), "a.whl")) == ["libGL.so.1", "sndfile"]


@pytest.mark.toolchain
@pytest.mark.slow
def test_a_library_that_cannot_be_had_leaves_the_others(cache, caplog):
    supplier = Supplier(Home(cache / "home"))
    packages = solve_programs(["libaio"], [("libnuma",), ("libaio <0",)], [], "2.17", supplier)
    assert {"libaio", "libnuma"} <= {package.name for package in packages}
    assert "libaio <0 is left out" in caplog.text


@pytest.mark.toolchain
@pytest.mark.skipif(not shutil.which("cc"), reason="needs cc")
def test_libraries_are_supplied_to_wheels_that_are_only_pulled_in(kiln, glibc217, server, monkeypatch, write, tmp_path):
    """One links a library through a RUNPATH, one opens another by name, and a hint names a third."""
    write("int numa_available(void) { return 0; }", "stub.c")
    write("int numa_available(void); int value(void) { numa_available(); return 5; }", "user.c")
    build = "cc -shared -fPIC stub.c -o libnuma.so -Wl,-soname,libnuma.so.1 && "
    build += "cc -shared -fPIC user.c -o user.so -L. -lnuma -Wl,--enable-new-dtags,-rpath,'$ORIGIN'"
    subprocess.run(build, shell=True, cwd=tmp_path, check=True)
    index = Index(server).use(monkeypatch)
    index.wheel("setuptools", "80.0")
    links = {
        "links/__init__.py": "import ctypes; value = ctypes.CDLL(__path__[0] + '/user.so').value()",
        "links/user.so": (tmp_path / "user.so").read_bytes(),
    }
    index.wheel("links", "1.0", tag="py3-none-manylinux2014_x86_64", files=links)
    opens = "import ctypes.util; ctypes.CDLL(ctypes.util.find_library('aio')).io_setup"
    index.wheel("opens", "1.0", files={"opens.py": opens})
    index.wheel("top", "1.0", "links", "opens")
    listing = ["--requirements", write("top", "list.txt")]
    kiln.ok("lock", *listing, "--out=lock", *CPU_ONLY)
    hint = Hint(kind="needs-library", package="top", version="1.0", requirements=("libICE.so.6",))
    write(read_environment_lock(tmp_path / "lock").model_copy(update={"hints": (hint,)}).text_in(tmp_path), "lock")
    kiln.ok("install", *listing, "--hints=lock", "--prefix=env", *CPU_ONLY)
    code = "import ctypes, links, opens; ctypes.CDLL('libICE.so.6'); print(links.value)"
    assert glibc217.run("env/current/env/bin/python", "-c", code, cwd=tmp_path).stdout == "5\n"


@pytest.mark.toolchain
@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("list.yml", "dependencies: [libsndfile, {pip: [numpy, SoundFile==0.10.3.post1]}]"),
        ("list.txt", "numpy\nsoundfile==0.9.0.post1"),
        ("private.txt", "numpy==2.3.0\nsoundfile==0.10.3.post1"),  # that NumPy's wheels need glibc 2.28
    ],
)
def test_libsndfile_is_found_with_nothing_activated(file, text, kiln, glibc217, write, tmp_path):
    kiln.ok("lock", "--requirements", write(text, file), "--out=lock", *CPU_ONLY)
    kiln.ok("fetch", "--lock=lock", "--mirror=mirror")
    done = kiln.ok("install", "--lock=lock", "--mirror=mirror", "--offline", "--prefix=env").data
    assert bool(done["private_glibc"]) == (file == "private.txt")
    assert glibc217.run("env/current/env/bin/python", "-c", OPENS, cwd=tmp_path).stdout == "7\n"


@pytest.mark.toolchain
@pytest.mark.slow
@pytest.mark.parametrize(("pin", "python"), [("==4.1.0.25", "3.7"), ("==4.5.1.48", "3.9"), ("", "3.11")])
def test_both_builds_of_opencv_load(pin, python, kiln, glibc217, write, tmp_path):
    listing = write(f"opencv-python{pin}\nopencv-contrib-python{pin}", "list.txt")
    kiln.ok("install", "--requirements", listing, "--prefix=env", "--glibc=2.17", f"--python={python}")
    code = "import cv2, numpy; print(cv2.resize(numpy.ones((4, 4)), (2, 3)).shape)"
    assert glibc217.run("env/current/env/bin/python", "-c", code, cwd=tmp_path).stdout == "(3, 2)\n"


@pytest.mark.toolchain
@pytest.mark.slow
def test_conda_forge_has_what_each_row_says(cache, tmp_path):
    supplier = Supplier(Home(cache / "home"))
    for row in load_system_data().programs:
        assert supplier.solve_conda(row.conda, "2.17")
    for row in load_system_data().libraries:
        names = {spec.split()[0] for spec in row.conda}
        files = set()
        for package in supplier.solve_conda(row.conda, "2.17"):
            if package.name in names:
                conda.extract(supplier.get(package), tmp_path / "package")
                files.update(path.name for path in tmp_path.glob("package/lib/*"))
                shutil.rmtree(tmp_path / "package")
        assert files.issuperset(row.files), row.conda
