"""Real environments of small packages, and in the slow tests of real ones."""

import os
import shutil
import stat
import subprocess
import zipfile
from pathlib import Path

import pytest
from support.cli import P100_ON_CENTOS7, Cli
from support.index import Index
from support.packages import commit
from support.projects import CPU_ONLY

from mlkiln import api
from mlkiln.base.paths import Home
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import TRIPLET, install_conda

pytestmark = pytest.mark.toolchain

PROJECTS = Path(__file__).parents[1] / "projects"
PAPER = Path(__file__).parents[1] / "stored/release-2/paper"


def routes(answer):
    return {each["name"]: each["route"] for each in answer.data["packages"]}


def output(python, code):
    return subprocess.run([python, "-c", code], capture_output=True, text=True, check=True).stdout.strip()


@pytest.fixture
def index(server, monkeypatch):
    index = Index(server).use(monkeypatch)
    index.wheel("setuptools", "80.0")
    index.wheel("good", "1.0")
    return index


def test_a_failed_install_leaves_the_earlier_one_and_a_later_keeps_added_packages(kiln, index, write, tmp_path):
    def install(text):
        return kiln("install", "--requirements", write(text, "list.txt"), "--prefix=env", *CPU_ONLY)

    index.wheel("broken", "1.0", files={"broken.py": "import undeclared"})
    index.wheel("mine", "1.0")
    index.wheel("other", "1.0")
    first = install("good").data
    subprocess.run([first["python"], "-m", "pip", "install", "-q", "mine"], check=True)
    failed = install("good\nbroken")
    assert (failed.status, "No module named 'undeclared'" in failed.error) == (1, True)
    assert set(tmp_path.glob("env/versions/v*")) == {
        (tmp_path / "env" / name).resolve() for name in ("current", "failed")
    }

    min(kiln.home.glob("store/bytecode-*/bytecode.zst")).unlink()  # as a purge of scratch space does
    assert output(install("good\nother").data["python"], "import good, mine, other; print(good.version)") == "1.0"
    assert kiln.ok("verify", "--prefix=env").data["verified"]
    assert kiln("verify", "--prefix=env", "--require-gpu").status == 1


@pytest.mark.slow
def test_verify_names_a_shared_file_that_was_overwritten_and_install_mends_it(kiln, index, write, tmp_path):
    weights = b"\0" + os.urandom(5 << 20)
    index.wheel("heavy", "1.0", files={"heavy/__init__.py": "", "heavy/weights.bin": weights})
    install = ("install", "--requirements", write("heavy", "list.txt"), *CPU_ONLY)
    kiln.ok(*install, "--prefix=env")
    (file,) = tmp_path.glob("env/current/env/lib/*/site-packages/heavy/weights.bin")
    (stored,) = [path for path in kiln.home.glob("store/*/*") if path.samefile(file)]
    stored.chmod(0o644)
    stored.write_bytes(bytes(len(weights)))

    checks = {check["name"]: check for check in kiln("verify", "--prefix=env").data["checks"]}
    assert (checks["shared-files"]["status"], str(file.resolve()) in checks["shared-files"]["message"]) == (
        "failed",
        True,
    )
    kiln.ok(*install, "--prefix=env")
    assert file.read_bytes() == weights


def test_a_wheel_for_linux_that_holds_no_library(kiln, index, write):
    index.wheel("tool", "1.0", tag="py3-none-manylinux2014_x86_64")
    done = kiln.ok("install", "--requirements", write("tool", "list.txt"), "--prefix=env", *CPU_ONLY)
    assert output(done.data["python"], "import tool; print(tool.version)") == "1.0"


def test_sources_a_lock_and_a_mirror(kiln, write, tmp_path):
    """With the real index, for setuptools."""
    setup = "from setuptools import setup\nsetup(name='{}', version='1.0', {})"
    repository = tmp_path / "encoder"
    commit(
        repository,
        {"setup.py": setup.format("enc", "py_modules=['enc'], install_requires=['s' + 'ix']"), "enc.py": "import six"},
    )
    write(setup.format("paper", "packages=[]"), "paper/setup.py")
    write("value = 1", "paper/model.py")
    file = write(f"-e .\ngit+file://{repository}\n", "paper/requirements.txt")
    install = ("install", "--requirements", file, *CPU_ONLY, "--wheelhouse=house")
    first = kiln.ok(*install, "--prefix=one")
    assert routes(first).items() >= {"enc": "built", "paper": "built", "six": "index"}.items()
    assert [(each["package"], each["requirements"]) for each in first.data["hints"]] == [("enc", ["six"])]
    write("value = 22", "paper/model.py")
    assert output(first.data["python"], "import enc, model; print(model.value)") == "22"
    assert routes(kiln.ok("plan", *install[1:]))["enc"] == "wheelhouse"

    write(f"-e .\ngit+file://{repository}\nsix\n", "paper/requirements.txt")
    kiln.ok("lock", "--requirements", file, *CPU_ONLY, "--out=paper/env.lock")
    assert "http" not in (tmp_path / "paper/env.lock").read_text()
    kiln.ok("fetch", "--lock=paper/env.lock", "--mirror=mirror")
    shutil.rmtree(repository)
    elsewhere = Cli(tmp_path, tmp_path / "empty-home")
    second = elsewhere.ok("install", "--lock=paper/env.lock", "--mirror=mirror", "--offline", "--prefix=two")
    shutil.rmtree(elsewhere.home)
    assert output(second.data["python"], "import enc, model; print(model.value)") == "22"


def test_a_compiled_source_is_built_once_and_then_comes_from_the_wheelhouse(kiln, glibc217, tmp_path):
    """With the real index. The lock is for SM 6.0, whose code also runs on 6.1."""
    shutil.copytree(PAPER, tmp_path / "paper", ignore=shutil.ignore_patterns("*.lock"))
    flags = ("--requirements=paper/requirements.txt", "--wheelhouse=house", *P100_ON_CENTOS7)
    first = kiln.ok("install", *flags, "--prefix=one")
    assert routes(first).items() >= {"quick": "built", "tidy": "built", "six": "index"}.items()
    assert (
        glibc217.run(first.data["python"], "-c", "import quick; print(quick.__name__)", cwd=tmp_path).stdout
        == "quick\n"
    )

    replay = ("install", "--lock=one/current/environment.lock", "--wheelhouse=house", "--offline", "--prefix=two")
    second = kiln.ok(*replay, "--arch=6.1")
    assert (routes(second)["quick"], "Compiling" in second.stderr) == ("wheelhouse", False)
    for flag in ("--arch=7.0", "--driver=470.82.01", "--python=3.10", "--glibc=2.12"):
        refused = kiln(*replay, flag)
        assert (refused.status, f"another {flag.partition('=')[0]}" in refused.error) == (2, True)

    (tmp_path / "paper/quick/quick.c").write_text("// edited\n" + (PAPER / "quick/quick.c").read_text())
    assert routes(kiln.ok("plan", *flags))["quick"] == "built"


def test_the_api_plans_locks_installs_and_verifies(kiln, index, write, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MLKILN_HOME", str(kiln.home))
    listing, target = write("good\npywin32\n", "list.txt"), {"glibc": "2.17", "python": "3.11"}
    planned = api.plan_environment(listing, **target)
    assert (planned.python, planned.packages["good"].version, planned.packages["good"].route) == (
        "3.11",
        "1.0",
        "index",
    )
    assert "pywin32" in planned.warnings[0]
    assert api.lock_environment(listing, out=tmp_path / "env.lock", **target) == planned

    index.wheel("good", "2.0")
    installed = api.install_environment(tmp_path / "env", lock=tmp_path / "env.lock")
    assert (output(installed.python, "import good; print(good.version)"), installed.module) == ("1.0", "list/py3.11")
    assert api.verify_environment(installed.prefix).checks == installed.checks == {"imports-good": "passed"}
    next(installed.prefix.glob("current/env/lib/*/site-packages/good/__init__.py")).write_text("import gone")
    broken = api.verify_environment(installed.prefix)
    assert (broken.verified, "No module named 'gone'" in broken.failures["imports-good"]) == (False, True)
    with pytest.raises(api.StepFailed, match="no framework"):
        api.verify_environment(installed.prefix, require_gpu=True)
    assert capsys.readouterr().out == ""


# getrandom came with glibc 2.25, and `int main` makes it a program too.
NEW_CODE = "#include <sys/random.h>\nint value(void) { char c; return getrandom(&c, 1, 0); }\n"
NEW_CODE += "int main(void) { return 6 + value(); }\n"
NSS_MODULE = """\
#include <nss.h>
#include <pwd.h>
enum nss_status _nss_site_getpwuid_r(uid_t uid, struct passwd* user, char* buffer, size_t size, int* error) {
  *user = (struct passwd){"from-ldap", "", uid, uid, "", "/", "/bin/sh"};
  return NSS_STATUS_SUCCESS;
}
"""
USE = """\
import ctypes, getpass, locale, os, subprocess, new
here = os.path.dirname(new.__file__)
print(os.confstr("CS_GNU_LIBC_VERSION"), ctypes.CDLL(here + "/libnew.so").value(), subprocess.call(here + "/program"))
print(subprocess.check_output(["/bin/python", "-c", "import os; print(os.confstr(2))"], text=True).strip())
print(locale.setlocale(locale.LC_ALL, "C.UTF-8"), getpass.getuser())
"""


def test_a_private_glibc_on_glibc_217(kiln, hello, glibc217, index, write, tmp_path):
    supplier = Supplier(Home(kiln.home))
    gcc = install_conda(
        "gcc", supplier.solve_conda(["gcc_impl_linux-64 11.*", "sysroot_linux-64 2.28.*"], "2.28"), supplier
    )
    for flags in (["-shared", "-fPIC", "-o", "libnew.so"], ["-o", "program"]):
        subprocess.run([gcc / f"bin/{TRIPLET}-gcc", write(NEW_CODE, "new.c"), *flags], cwd=tmp_path, check=True)
    for name in ("new", "later"):
        program = zipfile.ZipInfo(f"{name}/program")
        program.external_attr = (stat.S_IFREG | 0o755) << 16
        files = {f"{name}/__init__.py": "", f"{name}/libnew.so": (tmp_path / "libnew.so").read_bytes()}
        files[program] = (tmp_path / "program").read_bytes()
        index.wheel(name, "1.0", tag="py3-none-manylinux_2_28_x86_64", files=files)
    done = kiln.ok("install", "--requirements", write("new", "list.txt"), "--prefix=env", *CPU_ONLY).data
    assert done["private_glibc"] == "2.28"

    # A site's own name service, as sssd's is: built for the system's glibc, and found only in the system's folder.
    system = shutil.copytree(glibc217.lib64, tmp_path / "lib64", symlinks=True)
    module = [hello.tree / "bin/gcc", "-shared", "-fPIC", write(NSS_MODULE, "nss.c"), "-o", system / "libnss_site.so.2"]
    subprocess.run(module, check=True)
    place = type(glibc217)(glibc217.programs, system)
    script = 'mkdir -p /etc; echo "passwd: files site" > /etc/nsswitch.conf; exec "$@"'
    used = place.run("sh", "-c", script, "sh", done["python"], "-c", USE, cwd=tmp_path).stdout
    assert used == "glibc 2.28 1 7\nglibc 2.17\nC.UTF-8 from-ldap\n"
    place.run(done["python"], "-m", "pip", "install", "later", cwd=tmp_path, network=True)
    assert (
        place.run(
            next(tmp_path.glob("env/current/env/lib/*/site-packages/later/program")), cwd=tmp_path, check=False
        ).returncode
        == 7
    )


@pytest.mark.slow
def test_an_extension_is_built_once_and_reused_only_where_it_fits(kiln, glibc217, write, tmp_path):
    shutil.copytree(PROJECTS / "paper-ops", tmp_path / "ops")
    flags = ("--requirements", write("torch==2.4.1\n./ops\n", "list.txt"), "--wheelhouse=house")
    done = kiln.ok("install", *flags, *P100_ON_CENTOS7, "--prefix=env")
    assert routes(done)["paper-ops"] == "built"
    used = glibc217.run(done.data["python"], PROJECTS / "use_paper_ops.py", "torch", cwd=tmp_path, binds=[PROJECTS])
    assert used.stdout == "60\n"
    shutil.rmtree(tmp_path / "env")
    for card, route in (("P100", "wheelhouse"), ("GTX1080", "wheelhouse"), ("V100", "built")):
        assert routes(kiln.ok("plan", *flags, *P100_ON_CENTOS7[2:], "--arch", card))["paper-ops"] == route
    for number in range(60):
        write("", f"ops/src/{number}.cu")
    assert "--long-builds" in kiln("install", *flags, *P100_ON_CENTOS7, "--prefix=env").error


@pytest.mark.slow
def test_the_official_mxnet_gets_its_cuda_libraries(kiln, glibc217, write, tmp_path):
    done = kiln.ok("install", "--requirements", write("mxnet-cu102", "list.txt"), "--prefix=env", *P100_ON_CENTOS7).data
    script = "import mxnet; print(mxnet.nd.ones(3).sum().asscalar(), mxnet.runtime.Features().is_enabled('NCCL'))"
    no_driver = {"LD_LIBRARY_PATH": str(tmp_path / "env/current/stubs")}
    assert glibc217.run(done["python"], "-c", script, cwd=tmp_path, env=no_driver).stdout == "3.0 True\n"
    shutil.rmtree(tmp_path / "env")
