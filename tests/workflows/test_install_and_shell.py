import os
import shutil
import stat
import subprocess
import time

import pytest
from support.cli import Cli

from mlkiln.base.paths import Home
from mlkiln.fetch import conda
from mlkiln.fetch.supplier import Supplier

pytestmark = pytest.mark.toolchain

USE = 'python -c "import hello_cuda; print(hello_cuda.saxpy(2, [1], [3]))"; echo "[$LD_LIBRARY_PATH]"'
MODULECMD = shutil.which("modulecmd")


@pytest.fixture(scope="module")
def installed(hello, cache, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    umask = os.umask(0o077)
    try:
        Cli(folder, cache / "home").ok("install", "--build", hello.out, "--prefix", "lab [tools]")
    finally:
        os.umask(umask)
    return folder / "lab [tools]"


def test_it_works_on_glibc_2_17_with_mlkiln_home_out_of_sight(installed, glibc217):
    assert glibc217.run("sh", "-c", f". ./activate; {USE}", cwd=installed).stdout == "[5.0]\n[]\n"


@pytest.mark.skipif(not MODULECMD, reason="needs Environment Modules")
def test_the_modulefile_loads(installed):
    script = f'eval "$({MODULECMD} sh load hello-cuda)"; {USE}'
    env = {"PATH": os.defpath, "MODULEPATH": str(installed / "modulefiles")}
    assert subprocess.run(["sh", "-c", script], env=env, capture_output=True, text=True).stdout == "[5.0]\n[]\n"


def test_lmod_loads_and_unloads_the_lua_modulefile(installed, cache, tmp_path):
    supplier = Supplier(Home(cache / "home"))  # Debian's Lmod conflicts with its Environment Modules
    conda.install([supplier.get(package) for package in supplier.solve_conda(["lmod"], "2.28")], tmp_path / "lmod")
    lmod = next(tmp_path.glob("lmod/lmod/*/libexec/lmod"))
    shutil.copytree(installed / "modulefiles", tmp_path / "lua", ignore=shutil.ignore_patterns("*[0-9]"))
    subprocess.run(["chmod", "-R", "o+rX", tmp_path / "lua"], check=True)  # Lmod shows root only what all can read
    script = f'eval "$({lmod} sh load hello-cuda)"; {USE}; eval "$({lmod} sh unload hello-cuda)"; echo "$PATH"'
    env = {"PATH": os.defpath, "MODULEPATH": str(tmp_path / "lua"), "HOME": str(tmp_path)}
    done = subprocess.run(["sh", "-c", script], env=env, capture_output=True, text=True)
    assert done.stdout == f"[5.0]\n[]\n{os.defpath}\n", done.stderr


@pytest.mark.slow
def test_installing_again_switches_at_once_and_keeps_the_version_before(kiln, hello, tmp_path):
    command, current = ("install", "--build", hello.out, "--prefix", "place"), tmp_path / "place/current"
    kiln.ok(*command)
    first = current.resolve()
    (tmp_path / "place/versions/v-older").mkdir()
    replacing = kiln.start(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while replacing.poll() is None:
        assert (current / "mlkiln.lock").exists()
        time.sleep(0.005)
    assert replacing.returncode == 0
    assert len({first, current.resolve()}) == 2
    assert (tmp_path / "place/versions/v-older").exists()  # a job may still be running from it
    for version in (first, current.resolve()):
        subprocess.run([version / "env/bin/python", "-c", "import hello_cuda"], check=True)


def test_the_group_can_read_all_of_it(installed):
    paths = [
        installed,
        installed / "activate",
        *installed.glob("modulefiles/**/*"),
        *installed.glob("versions/v*/**/*"),
    ]
    assert [path for path in paths if not path.lstat().st_mode & stat.S_IRGRP] == []
    assert all(path.stat().st_mode & stat.S_IXGRP for path in paths if path.is_dir())


def test_a_failed_replacement_leaves_the_installation_as_it_was(installed, hello, mlkiln):
    before = (installed / "current").resolve()
    assert mlkiln("install", "--build", hello.out, "--prefix", installed, "--offline").status == 4
    assert list(installed.glob("versions/v*")) == [before] == [(installed / "current").resolve()]


def test_a_folder_with_other_files_is_not_touched(kiln, hello, tmp_path):
    (tmp_path / "thesis.tex").touch()
    answer = kiln("install", "--build", hello.out, "--prefix", tmp_path)
    assert answer.status == 2
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_the_shell_builds_an_extension_with_the_builds_compilers_and_runtime(
    kiln, hello, installed, glibc217, tmp_path
):
    (tmp_path / "extension.cu").write_text(
        '#include <sstream>\n__global__ void kernel() {}\nextern "C" int digits(int n) {'
        " std::ostringstream text; text << n; return text.str().size(); }\n"
    )
    build = "nvcc -ccbin $CXX -Xcompiler -fPIC -c extension.cu && $CXX -shared extension.o $LDFLAGS"
    build += " -L$CUDA_HOME/lib64 -lcudart_static -ldl -lrt -o extension.so && nvcc --version && g++ --version"
    answer = kiln.ok("shell", "--build", hello.out, "--prefix", installed, "--command", build)
    assert "release 12.4" in answer.stderr

    script = "import ctypes; print(ctypes.CDLL('./extension.so').digits(12345))"
    assert (
        glibc217.run(installed / "current/env/bin/python", "-c", script, cwd=tmp_path, binds=[installed]).stdout
        == "5\n"
    )


def test_the_shell_has_the_wheel_and_reports_a_failed_command(kiln, hello):
    answer = kiln("shell", "--build", hello.out, "--command", "python -c 'import hello_cuda' && exit 7")
    assert (answer.status, answer.data) == (1, {"status": 7})
