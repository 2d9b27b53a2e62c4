"""One environment with a private glibc is moved, linked and packed, and then run on the real glibc 2.17.

That place sees only the test's own folder: not the first installation, not mlkiln, and no network.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from support.cli import Cli
from support.index import Index
from support.projects import CPU_ONLY, wait_until
from support.server import Server
from support.slurm import program, running_slurm

from mlkiln.base.errors import BadInput
from mlkiln.base.files import file_digest, walk
from mlkiln.base.paths import Home
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import install_conda
from mlkiln.install.packing import pack
from mlkiln.install.relocation import relocate
from mlkiln.lock.environment import read_environment_lock

pytestmark = pytest.mark.toolchain

TOOL = """\
import ctypes, os, ssl, sys
def main():
    print(os.confstr("CS_GNU_LIBC_VERSION"))
    print(os.path.realpath(sys.prefix))
    print(ssl.create_default_context().cert_store_stats()["x509_ca"] > 10)
"""
USERS_SCRIPT = '''\
#!{python}
# coding: latin-1
"""Caf\xe9"""
from __future__ import print_function
print(ascii(__doc__))
'''
USE = "tool; mine"
GROUP = 54321
PACK = """\
import sys, pathlib, mlkiln.install.packing as p, mlkiln.base.paths as h
prefix, out, home = map(pathlib.Path, sys.argv[1:])
p.pack(prefix, out, p.Supplier(h.Home(home)))
"""
CHECKOUT = Path(__file__).parents[2]
RELEASE_2 = "609cc34"
MODULECMD = shutil.which("modulecmd")


def said(prefix, glibc="glibc 2.28"):
    return f"{glibc}\n{(prefix / 'current/env').resolve()}\nTrue\n'Caf\\xe9'\n"


def sh(script, folder, **options):
    argv = ["sh", "-ec", script]
    return subprocess.run(argv, cwd=folder, env={"PATH": os.defpath}, capture_output=True, text=True, **options)


def linked_copy(source, place):
    subprocess.run(["cp", "-al", source, place], check=True)
    return place


def naming(path, folder):
    """List what in a folder names a path. Python corrects the one in bytecode as it loads it."""
    files = subprocess.run(["grep", "-rlF", "--exclude=*.pyc", path, folder], capture_output=True, text=True)
    links = subprocess.check_output(["find", folder, "-lname", f"{path}*"], text=True)
    return (files.stdout + links).splitlines()


def state(folder):
    return {path: (path.lstat().st_ino, path.lstat().st_size, path.lstat().st_mtime_ns) for path in walk(folder)}


@contextmanager
def installing(folder, cache, env=None):
    with Server() as server, pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        index = Index(server).use(monkeypatch)
        index.wheel("setuptools", "80.0")
        files = {"tool.py": TOOL, "tool-1.0.dist-info/entry_points.txt": "[console_scripts]\ntool = tool:main\n"}
        index.wheel("tool", "1.0", tag="py3-none-manylinux_2_28_x86_64", files=files)
        (folder / "list.txt").write_text("tool")
        cli = Cli(folder, cache / "home")
        yield lambda prefix, *flags: cli.ok("install", "--requirements=list.txt", "--prefix", prefix, *flags, env=env)


def add_a_script(prefix):
    environment = (prefix / "current/env").resolve()
    (environment / "bin/mine").write_text(USERS_SCRIPT.format(python=environment / "bin/python"), encoding="latin-1")
    (environment / "bin/mine").chmod(0o755)


@pytest.fixture(scope="module")
def first(cache, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    with installing(folder, cache) as install:
        install("env", *CPU_ONLY)
    add_a_script(folder / "env")
    return folder / "env"


@pytest.fixture
def old_node(glibc217):
    return partial(glibc217.run, "env", "-u", "SSL_CERT_FILE", "-u", "SSL_CERT_DIR")


@pytest.fixture(scope="module")
def supplier(cache):
    return Supplier(Home(cache / "home"))


@pytest.fixture(scope="module")
def tools(supplier):
    return install_conda("mounting", supplier.solve_conda(["squashfuse", "squashfs-tools", "zstd"], "2.17"), supplier)


@pytest.fixture(scope="module")
def archive(first, supplier):
    pack(first, first.with_name("env.tar.zst"), supplier)
    return first.with_name("env.tar.zst")


@pytest.fixture(scope="module")
def image(first, supplier):
    pack(first, first.with_name("env.sqsh"), supplier)
    return first.with_name("env.sqsh")


def unpacked(archive, folder, tools):
    folder.mkdir()
    subprocess.run(["tar", "-I", tools / "bin/zstd", "-xf", archive, "-C", folder], check=True)
    return folder


@contextmanager
def mounted(image, folder, tools):
    """Where the user may not use FUSE, an unpacked image that cannot be written stands in for the mount."""
    if not os.access("/dev/fuse", os.W_OK):
        subprocess.run([tools / "bin/unsquashfs", "-q", "-d", folder, image], check=True)
        subprocess.run(["chmod", "-R", "a-w", folder], check=True)
        yield folder
        return
    folder.mkdir()
    with subprocess.Popen([tools / "bin/squashfuse", "-f", image, folder]) as daemon:
        try:
            wait_until(lambda: daemon.poll() is not None or folder.is_mount())
            assert folder.is_mount()
            yield folder
        finally:
            daemon.terminate()


def test_a_linked_version_stands_alone_and_the_first_is_untouched(first, old_node, tmp_path):
    old = (first / "current").resolve()
    before = state(old)
    root = linked_copy(old, tmp_path / "a version with a longer path")
    relocate(root, old)
    assert (naming(old, root), state(old)) == ([], before)
    done = old_node("sh", "-ec", "env/bin/tool; env/bin/pip --version", cwd=root)
    assert done.stdout.startswith(f"glibc 2.28\n{root}/env\nTrue\npip ")


def test_after_a_move_activate_refuses_and_one_command_repairs_it(first, old_node, tmp_path):
    moved = linked_copy(first, tmp_path / "moved [here]")
    refusal = old_node("sh", "-c", ". ./activate", cwd=moved, check=False)
    assert refusal.returncode == 1
    command = refusal.stderr.partition("Repair it with: ")[2].strip()
    assert old_node("sh", "-ec", f"{command} >&2; . ./activate; {USE}", cwd=moved).stdout == said(moved)
    assert naming(first, moved) == []


@pytest.mark.slow
@pytest.mark.skipif(not MODULECMD, reason="needs Environment Modules")
def test_the_module_refuses_after_a_move_and_is_repaired(first, tmp_path):
    sh(f"cp -al {first} one; one/relocate; mv one two", tmp_path, check=True)
    load = f'export MODULEPATH=$PWD/two/modulefiles; eval "$({MODULECMD} sh load list)"; {USE}'
    refusal = sh(load, tmp_path)
    assert (refusal.returncode, "`relocate`" in refusal.stderr) == (1, True)
    assert sh(f"two/relocate >&2; {load}", tmp_path).stdout == said(tmp_path / "two", os.confstr("CS_GNU_LIBC_VERSION"))


@pytest.mark.slow
def test_lmod_refuses_after_a_move_and_is_repaired(first, supplier, tmp_path):
    lmod = next(install_conda("lmod", supplier.solve_conda(["lmod"], "2.28"), supplier).glob("lmod/*/libexec/lmod"))
    sh(f"cp -al {first} one; one/relocate; mv one two; rm two/modulefiles/list/py3.11", tmp_path, check=True)
    load = f'export HOME=$PWD MODULEPATH=$PWD/two/modulefiles; eval "$({lmod} sh load list)"; {USE}'
    refusal = sh(load, tmp_path)
    assert (refusal.returncode, "`relocate`" in refusal.stderr) == (1, True)
    assert sh(f"two/relocate >&2; {load}", tmp_path).stdout == said(tmp_path / "two", os.confstr("CS_GNU_LIBC_VERSION"))


@pytest.mark.slow
def test_a_killed_repair_is_finished_by_the_next(first, old_node, tmp_path):
    moved = linked_copy(first, tmp_path / "moved")
    script = moved / "current/env/bin/tool"
    with subprocess.Popen([moved / "relocate"]) as repairing:
        while str(moved) not in script.read_text() and "readlink" not in script.read_text():
            assert repairing.poll() is None
        repairing.kill()
    assert sh(". ./activate", moved).returncode == 1
    assert old_node("sh", "-ec", f"./relocate >&2; . ./activate; {USE}", cwd=moved).stdout == said(moved)
    assert naming(first, moved) == []


@pytest.mark.slow
@pytest.mark.parametrize(("place", "why"), [("a:b", "PATH cannot take"), ("x" * 240, "too long a path")])
def test_a_folder_that_cannot_work_is_refused_before_any_change(first, place, why, tmp_path):
    moved = linked_copy(first, tmp_path / place)
    done = sh("./relocate", moved)
    assert (done.returncode, why in done.stderr) == (1, True)
    assert list(state(moved / "versions").values()) == list(state(first / "versions").values())


@pytest.mark.slow
def test_installing_into_a_moved_folder_repairs_it(first, cache, old_node, tmp_path):
    sh(f"cp -al {first} one; one/relocate; mv one env; rm env/relocate", tmp_path, check=True)
    earlier = (tmp_path / "env/current").resolve()
    with installing(tmp_path, cache) as install:
        install("env", *CPU_ONLY)
    assert old_node("sh", "-ec", f". env/activate; {USE}", cwd=tmp_path).stdout == said(tmp_path / "env")
    assert naming(tmp_path / "one", earlier) == []


def test_an_archive_runs_where_it_is_unpacked(first, archive, tools, old_node, tmp_path):
    place = unpacked(archive, tmp_path / "local disk", tools)
    tasks = f"for task in 1 2 3; do (. ./activate; {USE}) > ../$task & done; wait; cat ../1 ../2 ../3"
    done = old_node("sh", "-ec", tasks, cwd=place, binds=[tmp_path])
    assert (done.stdout, done.stderr, naming(first, place)) == (said(place) * 3, "", [])


@pytest.mark.slow
def test_an_image_runs_where_it_is_mounted(image, tools, old_node, tmp_path):
    assert "Compression gzip" in subprocess.check_output([tools / "bin/unsquashfs", "-s", image], text=True)
    with mounted(image, tmp_path / "mount point", tools) as place:
        done = old_node("sh", "-ec", f". ./activate; {USE}; deactivate; echo ${{SSL_CERT_FILE-}}", cwd=place)
        assert (done.stdout, done.stderr) == (said(place) + "\n", "")
        assert "tool==1.0" in old_node("current/env/bin/pip", "freeze", cwd=place).stdout
        child = "import subprocess; subprocess.run('tool')"
        assert old_node("sh", "-c", f'. ./activate; python -c "{child}"; mine', cwd=place).stdout == said(place)
        assert old_node("touch", "current/env/new", cwd=place, check=False).returncode == 1


@pytest.mark.slow
@pytest.mark.skipif(not (program("slurmctld") and program("slurmd")), reason="needs slurmctld and slurmd")
def test_both_run_in_a_job(first, archive, image, tools, tmp_path):
    # In a mount namespace of its own, the job does not see the first installation.
    job = f"""
        mount -t tmpfs none {first}
        mkdir local; {tools}/bin/zstd -dc {archive} | tar -x -C local
        . local/activate; {USE}
        . mounted/activate; {USE}
    """
    (tmp_path / "job.sh").write_text(job)
    (tmp_path / "slurm").mkdir()
    with running_slurm(tmp_path / "slurm") as slurm, mounted(image, tmp_path / "mounted", tools) as place:
        argv = ["sbatch", "--wait", "--output=job.log", "--wrap", "unshare -rm sh -e job.sh"]
        subprocess.run(argv, cwd=tmp_path, env={"PATH": os.environ["PATH"]} | slurm)
        glibc = os.confstr("CS_GNU_LIBC_VERSION")
        assert (tmp_path / "job.log").read_text() == said(tmp_path / "local", glibc) + said(place, glibc)


def test_bad_places_for_the_packed_file(first, supplier, tmp_path):
    (tmp_path / "alias").symlink_to(first)
    (tmp_path / "folder.sqsh").mkdir()
    for prefix, out, why in (
        (first, tmp_path / "alias/versions/env.sqsh", "inside the installation"),
        (first, tmp_path / "env.zip", "no kind of packed file"),
        (first, tmp_path / "folder.sqsh", "not a file"),
        (tmp_path, first.with_name("other.sqsh"), "not an mlkiln installation"),
    ):
        with pytest.raises(BadInput, match=why):
            pack(prefix, out, supplier)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["env.sqsh", "env.tar.zst"])
def test_a_full_disk_is_named_and_left_empty(first, cache, name, tmp_path):
    script = 'mount -t tmpfs -o size=2m none "$0"; "$@"; ls -A "$0"'
    argv = ["unshare", "-rm", "sh", "-c", script, tmp_path, sys.executable, "-c", PACK, first, tmp_path / name]
    done = subprocess.run([*argv, cache / "home"], capture_output=True, text=True)
    assert done.stdout == ""
    assert f"StepFailed: Cannot write {tmp_path / name}" in done.stderr
    assert "No space left" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(("name", "how"), [("env.sqsh", signal.SIGINT), ("env.tar.zst", signal.SIGKILL)])
def test_a_kill_leaves_the_environment_and_the_earlier_file_as_they_were(first, cache, supplier, name, how, tmp_path):
    before = state(first)
    out = tmp_path / name
    out.write_text("earlier")
    with subprocess.Popen([sys.executable, "-c", PACK, first, out, cache / "home"]) as packing:
        wait_until(lambda: any(draft.stat().st_size for draft in tmp_path.glob(".env.*")))
        packing.send_signal(how)
    assert (out.read_text(), state(first)) == ("earlier", before)
    if how == signal.SIGKILL:
        pack(first, out, supplier)
    assert [path for path in tmp_path.iterdir() if path.name != "home"] == [out]


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be another user")
def test_a_second_user_of_the_group_runs_it_with_nothing_writable(cache):
    with tempfile.TemporaryDirectory() as name:  # pytest's own are private
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "env").mkdir(0o700)
        os.chown(folder / "env", -1, GROUP)
        umask = os.umask(0o077)
        try:
            with installing(folder, cache) as install:
                install("env", *CPU_ONLY)
            sh("mv env lab; lab/relocate", folder, check=True)
        finally:
            os.umask(umask)
        add_a_script(folder / "lab")
        private = "lab/current/python/bin/python -c 'import os, ssl; print(os.confstr(\"CS_GNU_LIBC_VERSION\"))'"
        script = f". lab/activate; {USE}; {private}"
        done = sh(script, folder, user=GROUP, group=GROUP + 1, extra_groups=[GROUP])
        expected = said(folder / "lab", os.confstr("CS_GNU_LIBC_VERSION")) + "glibc 2.28\n"
        assert (done.stdout, done.stderr) == (expected, "")
        assert sh(script, folder, user=GROUP, group=GROUP + 1, extra_groups=[]).returncode != 0


@pytest.mark.slow
def test_python_36_and_condas_libraries(kiln, write, supplier, tools, old_node, tmp_path):
    """With the real index."""
    listed = write("soundfile==0.10.3.post1\nnumpy\n", "list.txt")
    kiln.ok("install", "--requirements", listed, "--prefix=env", "--glibc=2.17", "--python=3.6")
    pack(tmp_path / "env", tmp_path / "env.sqsh", supplier)
    (tmp_path / "env").rename(tmp_path / "moved")
    code = "import soundfile as s; s.write('/tmp/a.flac', [0.0] * 80, 8000); print(len(s.read('/tmp/a.flac')[0]))"
    use = f'. ./activate; python -c "{code}"; f2py -v >/dev/null; flac --silent --test /tmp/a.flac'
    assert old_node("sh", "-ec", f"./relocate >&2; {use}", cwd=tmp_path / "moved").stdout == "80\n"
    assert naming(tmp_path / "env/versions", tmp_path / "moved") == []
    with mounted(tmp_path / "env.sqsh", tmp_path / "mounted", tools) as place:
        assert old_node("sh", "-ec", use, cwd=place).stdout == "80\n"


@pytest.mark.slow
def test_an_editable_project_is_named_when_packed_and_followed_when_moved(kiln, write, supplier, caplog, tmp_path):
    """With the real index, for setuptools."""
    write("from setuptools import setup\nsetup(name='paper', version='1', py_modules=['paper'])", "one/setup.py")
    write("print(__file__)", "one/paper.py")
    kiln.ok("install", "--requirements", write("-e ./one", "list.txt"), "--prefix=one/env", *CPU_ONLY)
    pack(tmp_path / "one/env", tmp_path / "env.tar.zst", supplier)
    assert f"paper is editable, so its code is not packed. It works only where {tmp_path}/one is" in caplog.text

    for command, prefix in (("mv one two", "two/env"), ("mkdir -p a/b; mv two/env a/b", "a/b/env")):
        done = sh(f"{command}; {prefix}/relocate >&2; . {prefix}/activate; python -c 'import paper'", tmp_path)
        assert done.stdout == f"{tmp_path}/two/paper.py\n"
        root = (tmp_path / prefix / "current").resolve()
        member = read_environment_lock(root / "environment.lock").member("paper")
        assert (root / member.local).resolve() == tmp_path / "two"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cc"), reason="needs cc")
def test_a_library_with_the_old_folder_in_its_rpath(first, tmp_path):
    """As `pip install` compiles one, and as release 2 gave a package its libraries."""
    sh(f"cp -al {first} one; one/relocate", tmp_path, check=True)
    root = (tmp_path / "one/current").resolve()
    package = next(root.glob("env/lib/python*/site-packages")) / "mine"
    package.mkdir()
    source = "char *BZ2_bzlibVersion(void); char *value(void) { return BZ2_bzlibVersion(); }"
    flags = ["-shared", "-fPIC", "-xc", "-", f"-L{root}/python/lib", "-lbz2", f"-Wl,-rpath,{root}/python/lib"]
    subprocess.run(["cc", *flags, "-o", package / "_mine.so"], input=source, text=True, check=True)
    digest = file_digest(package / "_mine.so")
    copy = linked_copy(tmp_path / "one", tmp_path / "a longer name")
    found = sh("./relocate; ldd current/env/lib/python*/site-packages/mine/_mine.so", copy).stdout
    library = Path(found.partition("libbz2")[2].partition(" => ")[2].partition(" (")[0])
    assert (copy / library).resolve().is_relative_to(copy)
    assert file_digest(package / "_mine.so") == digest


def add_a_program(prefix):
    """As a wheel for a newer glibc brings one, which the hook then wraps."""
    site = next(prefix.glob("current/env/lib/*/site-packages"))
    (site / "program-1.dist-info").mkdir()
    (site / "program-1.dist-info/WHEEL").write_text("Tag: py3-none-manylinux_2_28_x86_64\n")
    (site / "program-1.dist-info/RECORD").write_text("../../../bin/program,,\n")
    # glibc 2.25 brought getentropy.
    source = "int getentropy(void *, long); int main(void) { char byte; return getentropy(&byte, 1); }"
    start = "void exit(int); void _start(void) { exit(main()); }"
    flags = ["-nostartfiles", "-mstackrealign", "-xc", "-", "-o", prefix / "current/env/bin/program"]
    subprocess.run(["cc", *flags], input=source + start, text=True, check=True)
    subprocess.run([prefix / "current/env/bin/python", "-c", ""], check=True)
    assert (prefix / "current/env/bin/program.real").exists()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cc"), reason="needs cc")
def test_an_installation_of_release_2(cache, supplier, tools, old_node, tmp_path):
    source = subprocess.check_output(["git", "archive", "--prefix=release-2/", RELEASE_2], cwd=CHECKOUT)
    subprocess.run(["tar", "-x"], input=source, cwd=tmp_path, check=True)
    with installing(tmp_path, cache, {"PYTHONPATH": str(tmp_path / "release-2/src")}) as install:
        install("env", *CPU_ONLY)
    assert not (tmp_path / "env/relocate").exists()
    add_a_script(tmp_path / "env")
    add_a_program(tmp_path / "env")

    old = (tmp_path / "env/current").resolve()
    root = linked_copy(old, tmp_path / "a version with a path that is longer")
    relocate(root, old)
    assert naming(old, root) == []
    assert old_node("sh", "-ec", "env/bin/program; env/bin/tool", cwd=root).stdout == f"glibc 2.28\n{root}/env\nTrue\n"

    with pytest.raises(BadInput, match="cannot run from a mounted image"):
        pack(tmp_path / "env", tmp_path / "env.sqsh", supplier)
    pack(tmp_path / "env", tmp_path / "env.tar.zst", supplier)
    place = unpacked(tmp_path / "env.tar.zst", tmp_path / "local", tools)
    assert old_node("sh", "-ec", f". ./activate; program; {USE}", cwd=place).stdout == said(place)
