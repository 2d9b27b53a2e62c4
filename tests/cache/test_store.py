"""Sharing between environments, with the real uv, pip and rattler. Random bytes stand in for compiled libraries."""

import base64
import csv
import errno
import hashlib
import json
import os
import random
import shutil
import subprocess
import sys
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from support.packages import member, sha256, tar, zipped

from mlkiln.base.artifact import Artifact
from mlkiln.base.distributions import installed_in
from mlkiln.base.errors import StepFailed, Unavailable
from mlkiln.base.exclusive import exclusive, using
from mlkiln.base.paths import Home
from mlkiln.base.sharing import LEDGER, changed_files, unshare
from mlkiln.cache.limit import tidy
from mlkiln.fetch.installer import Installer
from mlkiln.fetch.supplier import Supplier
from mlkiln.install.python import unpack_conda

LIBRARY = b"\x7fELF" + random.Random(0).randbytes(1_200_000)
PROGRAM = b"\x7fELF" + random.Random(1).randbytes(40_000)
TABLE = b"# a large text, which people may edit\n" * 130_000


def wheel_of(name, files):
    info = f"{name}-1.0.dist-info"
    files = files | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n".encode(),
        f"{info}/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[console_scripts]\ntool = {name}:main\n".encode(),
    }
    record = "".join(f"{file},{recorded(content)},{len(content)}\n" for file, content in files.items())
    return zipped(files | {f"{info}/RECORD": f"{record}{info}/RECORD,,\n"})


def recorded(content):
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


BIG = wheel_of(
    "big",
    {
        "big/__init__.py": b"def main():\n    print('big')\n",
        "big/libbig.so": LIBRARY,
        "big/table.txt": TABLE,
        "big-1.0.data/scripts/program": PROGRAM,
    },
)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def serve(server):
    def serve(file, content):
        return Artifact(kind="url", file=file, url=server.add(f"/{file}", content), sha256=sha256(content))

    return serve


@pytest.fixture
def big(serve):
    return serve("big-1.0-py3-none-any.whl", BIG)


@pytest.fixture
def install(tmp_path, home):
    def install(name, *wheels, **flags):
        installer = Installer(tmp_path / name, home, for_people=True)
        if not installer.environment.exists():
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", installer.environment], check=True)
        installer.install_locked(wheels, Supplier(home, **flags))
        return installer

    return install


def library_of(installer):
    return installer.site / "big/libbig.so"


def overwrite(path):
    """As root can, or `:w!` in an editor that writes in place."""
    path.chmod(0o644)
    with path.open("r+b") as file:
        file.write(b"edit")
    path.chmod(0o444)


def test_two_environments_share_only_binary_files_and_need_no_home(install, big, home, server):
    umask = os.umask(0o077)
    try:
        one = install("one", big)
    finally:
        os.umask(umask)
    tidy(home)
    assert not list(home.downloads.rglob("*.whl"))
    two = install("t#wo", big, offline=True)
    assert len(server.paths) == 1

    linked = {path.name: path.stat().st_mode & 0o777 for path in two.environment.rglob("*") if is_linked(path)}
    assert linked == {"libbig.so": 0o444, "program": 0o555}
    assert library_of(one).samefile(library_of(two))
    shutil.rmtree(home.root)
    assert subprocess.check_output([two.environment / "bin/tool"]) == b"big\n"
    rows = list(csv.reader(installed_in(two.site)["big"].text("RECORD").splitlines()))
    assert {"big/libbig.so", "../../../bin/program"} <= {name for name, digest, _ in rows if digest}
    for name, digest, _ in rows:
        assert digest in ("", recorded((two.site / name).read_bytes())), name

    subprocess.run([sys.executable, "-m", "pip", "--python", two.python, "uninstall", "-qy", "big"], check=True)
    assert not list(two.site.glob("big*"))
    assert library_of(one).read_bytes() == LIBRARY


def is_linked(path):
    return path.is_file() and path.lstat().st_nlink > 1 and not path.is_symlink()


def test_stored_bytecode_is_used_until_its_source_is_edited(install, big):
    first = install("one", big)
    (first.site / "big/__init__.py").write_text("def main():\n    print('one')\n")
    second = install("two", big)
    (pyc,) = second.site.glob("big/__pycache__/*.pyc")
    assert bytes(first.site) in pyc.read_bytes()  # it was not compiled again

    run = [second.python, "-v", "-c", "import big; big.main()"]
    imported = subprocess.run(run, capture_output=True, text=True)
    assert (imported.stdout, f"code object from '{pyc}'" in imported.stderr) == ("big\n", True)
    (second.site / "big/__init__.py").write_text("def main():\n    print('edited')\n")
    assert subprocess.run(run, capture_output=True, text=True).stdout == "edited\n"


def test_of_two_wheels_with_one_file_the_bytecode_is_that_of_the_file(install, serve):
    wheels = []
    for name in ("aa", "bb"):
        wheels.append(serve(f"{name}-1.0-py3-none-any.whl", wheel_of(name, {"same.py": f"print('{name}')".encode()})))
        install(name, wheels[-1])
    for name, order in (("forth", wheels), ("back", wheels[::-1])):
        both = install(name, *order)
        said = subprocess.check_output([both.python, "-c", "import same"], text=True).strip()
        assert (both.site / "same.py").read_text() == f"print('{said}')"


def test_a_forced_write_is_noticed_and_does_not_reach_the_next_environment(install, big, home):
    one, two = install("one", big), install("two", big)
    tidy(home)
    ledger = installed_in(two.site)["big"].info / LEDGER
    os.utime(library_of(one), (0, 0))
    assert changed_files(ledger) == []
    assert library_of(install("touched", big, offline=True)).samefile(library_of(one))

    overwrite(library_of(one))
    assert changed_files(ledger) == [library_of(two)]
    with pytest.raises(Unavailable, match=big.file):
        install("offline", big, offline=True)
    assert library_of(install("three", big)).read_bytes() == LIBRARY


@pytest.mark.parametrize("purged", ["package-*/*.whl", "package-*/*.x", "package-*/*.json", "bytecode-*/*.zst"])
def test_an_entry_is_made_again_after_a_purge(install, big, home, purged):
    install("one", big)
    tidy(home)
    min(home.store.glob(purged)).unlink()
    two = install("two", big)
    assert (two.environment / "bin/program").read_bytes() == PROGRAM
    assert list(two.site.glob("big/__pycache__/*.pyc"))


def test_an_unshared_file_can_be_changed(install, big):
    one, two = install("one", big), install("two", big)
    unshare(library_of(one))
    assert library_of(one).stat().st_mode & 0o200
    library_of(one).write_bytes(b"patched")
    assert library_of(two).read_bytes() == LIBRARY
    assert changed_files(installed_in(one.site)["big"].info / LEDGER) == []


def test_nothing_is_written_through_the_links_of_a_copied_version(install, big, serve, tmp_path):
    def contents(folder):
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and not path.is_symlink()}

    files = {"big/__init__.py": b"other = 1\n", "big/libbig.so": LIBRARY[:-1], "rival-1.0.data/scripts/program": b"x"}
    rival = serve("rival-1.0-py3-none-any.whl", wheel_of("rival", files))
    one = install("one", big)
    before = contents(one.environment)
    for name in ("compiled", "restored"):
        subprocess.run(["cp", "-al", one.environment, tmp_path / name], check=True)
        copy = install(name, rival)
        assert library_of(copy).read_bytes() == LIBRARY[:-1]
        copy.uninstall(["big"])
        assert contents(one.environment) == before


def test_installs_at_once_share_one_entry(install, big):
    with ThreadPoolExecutor(3) as pool:
        installers = list(pool.map(lambda name: install(name, big), "abc"))
    assert library_of(installers[0]).stat().st_nlink == 4
    assert library_of(installers[2]).read_bytes() == LIBRARY


def test_without_links_files_are_copied_and_none_is_kept_twice(install, big, home, monkeypatch):
    """A refusal of os.link stands in for another file system."""

    def refuse(source, place):
        raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))

    with monkeypatch.context() as patch:
        patch.setattr(os, "link", refuse)
        assert library_of(install("far", big)).read_bytes() == LIBRARY
    tidy(home)
    assert [path.parent.parent for path in home.root.rglob("*") if path.stat().st_size > 1e6] == [home.downloads]

    install("near", big)
    tidy(home)
    monkeypatch.setattr(os, "link", refuse)
    copy = library_of(install("later", big, offline=True))
    assert (copy.read_bytes(), copy.stat().st_nlink, copy.stat().st_mode & 0o200) == (LIBRARY, 1, 0o200)


@pytest.mark.parametrize("why", ["a build needs it", "a mirror gave it", "it was there", "a setting", "a run"])
def test_a_download_stays_if(why, install, big, home, write, tmp_path, monkeypatch):
    download = home.downloads / big.digest[:16] / big.file
    for place, case in ((tmp_path / "mirror" / big.file, "a mirror gave it"), (download, "it was there")):
        if why == case:
            place.parent.mkdir(parents=True)
            place.write_bytes(BIG)
    install("one", big, mirror=tmp_path / "mirror")
    if why == "a build needs it":
        Supplier(home).ensure([big])
    if why == "a setting":
        monkeypatch.setenv("MLKILN_SETTINGS", str(write("keep_downloads: true")))
    with using(home if why == "a run" else Home(tmp_path / "other")):
        tidy(home)
    assert Supplier(home, offline=True).get(big).read_bytes() == BIG


def test_a_dropped_download_is_fetched_again_for_whoever_needs_it(install, big, home):
    install("one", big)
    tidy(home)
    assert Supplier(home).get(big).read_bytes() == BIG


def test_damage_to_a_large_download_is_noticed_even_with_its_time_put_back(serve, home):
    content = bytes(9 << 20)
    artifact = serve("large.tar", content)
    path = Supplier(home).get(artifact)
    before = path.stat()
    time.sleep(0.02)  # for the kernel's coarse clock
    overwrite(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert Supplier(home).get(artifact).read_bytes() == content


def test_a_wheel_with_a_name_that_leads_outside_puts_nothing_there(install, serve, tmp_path):
    files = {"../../../../out.so": LIBRARY, "odd/libodd.so": LIBRARY}
    victim = tmp_path / "out.so"
    victim.write_text("mine")
    with suppress(StepFailed):  # uv may refuse it, or pass over that file
        install("one", serve("odd-1.0-py3-none-any.whl", wheel_of("odd", files)))
    assert victim.read_text() == "mine"


def test_conda_packages_share_all_but_what_has_the_prefix_in_it(serve, home, tmp_path):
    builder = "/placeholder" * 22
    files = {
        "lib/libtiny.so.1": LIBRARY,
        "lib/libplaced.so": PROGRAM + f"{builder}/share\0".encode(),
        "share/unused.so": LIBRARY[:-1],
        "include/tiny.h": b"int tiny;",
    }
    rows = [
        {"_path": name, "path_type": "hardlink", "sha256": sha256(content), "size_in_bytes": len(content)}
        for name, content in files.items()
    ]
    rows[1] |= {"prefix_placeholder": builder, "file_mode": "binary"}
    rows.append({"_path": "lib/libtiny.so", "path_type": "softlink"})
    index = {"name": "tiny", "version": "1.0", "build": "0", "build_number": 0, "depends": [], "subdir": "linux-64"}
    files |= {
        member("lib/libtiny.so", tarfile.SYMTYPE, "libtiny.so.1"): b"",
        "info/index.json": json.dumps(index).encode(),
        "info/paths.json": json.dumps({"paths": rows, "paths_version": 1}).encode(),
    }
    package = serve("tiny-1.0-0.tar.bz2", tar(files, "bz2"))
    one, two = tmp_path / "one", tmp_path / "two"
    unpack_conda([package], one, Supplier(home), ["share"])
    tidy(home)
    unpack_conda([package], two, Supplier(home, offline=True), ["share"])

    assert [path.name for path in two.rglob("*") if is_linked(path)] == ["libtiny.so.1"]
    assert (two / "lib/libtiny.so").samefile(one / "lib/libtiny.so.1")
    assert (two / "lib/libtiny.so").read_bytes() == LIBRARY
    assert f"{two}/share\0".encode() in (two / "lib/libplaced.so").read_bytes()
    assert sum(path.stat().st_size for path in home.root.rglob("*") if path.is_file()) < 1.1 * len(LIBRARY)
    overwrite(one / "lib/libtiny.so.1")
    assert changed_files(two / LEDGER) == [two / "lib/libtiny.so.1"]

    unpack_conda([package], tmp_path / "whole", Supplier(home))
    assert (tmp_path / "whole/share/unused.so").read_bytes() == LIBRARY[:-1]


class TestTheLimit:
    @pytest.fixture
    def limit(self, write, monkeypatch):
        return lambda gigabytes: monkeypatch.setenv("MLKILN_SETTINGS", str(write(f"home_limit_gb: {gigabytes:f}")))

    @staticmethod
    def age(folder, days):
        for path in (folder, *folder.rglob("*")):
            os.utime(path, (time.time() - days * 86400,) * 2)

    @staticmethod
    def megabyte(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(os.urandom(10**6))
        return path

    def test_what_was_used_longest_ago_goes_first(self, serve, home, limit):
        files = [serve(f"{number}.tar", os.urandom(10**6)) for number in range(4)]
        paths = [Supplier(home).get(file) for file in files]
        for path, days in zip(paths, (9, 7, 8, 6), strict=True):
            self.age(path.parent, days)
        Supplier(home).get(files[0])
        limit(0.0025)
        tidy(home)
        assert [path.exists() for path in paths] == [True, False, False, True]

    def test_what_is_never_dropped(self, serve, home, limit):
        kept = [
            self.megabyte(home.builds / "half-0123456789ab/records/compile/done"),
            self.megabyte(home.root / "wheelhouse/a-0123456789ab-0123456789ab/a.whl"),
            self.megabyte(home.downloads / "cudnn.tgz"),
            self.megabyte(home.downloads / "0123456789abcdef/cudnn.tgz"),
            self.megabyte(home.prefixes / "notes/mine"),
        ]
        dropped = [
            self.megabyte(home.builds / "whole-0123456789ab/records/verify/done"),
            self.megabyte(home.prefixes / "gcc-0123456789ab/gcc"),
            self.megabyte(home.uv_cache / "archive-v0/old"),
        ]
        self.age(home.root, 2)
        kept.append(Supplier(home).get(serve("just-used.tar", os.urandom(10**6))))
        limit(0.0001)
        for running in (using(home), exclusive(home, "half-0123456789ab")):
            with running:
                tidy(home)
            assert all(path.exists() for path in dropped)
        tidy(home)
        assert [path for path in kept + dropped if path.exists()] == kept

    def test_files_that_an_environment_holds_do_not_count(self, install, big, home, limit, mlkiln):
        one = install("one", big)
        tidy(home)
        self.age(home.store, 2)
        limit(0.0005)
        tidy(home)
        assert library_of(one).stat().st_nlink == 2
        (row,) = [row for row in mlkiln.ok("clean").data["items"] if row["kind"] == "store"]
        assert 0 < row["bytes"] < len(LIBRARY) / 4

        shutil.rmtree(one.environment)
        limit(0.0006)
        tidy(home)
        assert not list(home.store.glob("package-*"))

    def test_clean_frees_the_store_with_the_downloads(self, install, big, home, mlkiln):
        one = install("one", big)
        mlkiln.ok("clean", "--prefixes")
        assert library_of(one).stat().st_nlink == 2
        mlkiln.ok("clean", "--downloads")
        assert (library_of(one).stat().st_nlink, library_of(one).read_bytes()) == (1, LIBRARY)
