"""What users add to an installation is still there after the next install."""

import logging
import subprocess
import sys
from pathlib import Path

import pytest
from support.index import Index
from support.projects import CPU_ONLY

from mlkiln.base.files import copy_file, remove, write_text
from mlkiln.install.added_packages import carry_over
from mlkiln.install.additions import additions_to
from mlkiln.lock.environment import read_environment_lock

LOCK = Path(__file__).parents[1] / "stored/release-2/paper/environment.lock"
SITE = "env/lib/python3.11/site-packages"


def package(root, name, version, *requires, files=None):
    info = f"{name}-{version}.dist-info"
    fields = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {each}" for each in requires)]
    files = (files or {f"{name}/__init__.py": f"version = {version!r}"}) | {f"{info}/METADATA": "\n".join(fields)}
    files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in files)
    for file, text in files.items():
        write_text(root / SITE / file, text)


def imported(root, code):
    argv = [sys.executable, "-IS", "-c", f"import site; site.addsitedir({str(root / SITE)!r}); {code}"]
    return subprocess.run(argv, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def old(tmp_path):
    """A version whose lock has quick 1.0 and tidy 1.0."""
    root = tmp_path / "versions/vold"
    copy_file(LOCK, root / "environment.lock")
    assert read_environment_lock(LOCK).member("tidy").version == "1.0"
    package(root, "tidy", "1.0", "quick; extra == 'fast'")
    package(root, "quick", "1.0")
    return root


@pytest.fixture
def new(tmp_path):
    (tmp_path / "versions/vnew" / SITE).mkdir(parents=True)
    return tmp_path / "versions/vnew"


@pytest.fixture
def warnings_of_carrying(old, new, caplog):
    def carry(*listed):
        with caplog.at_level(logging.WARNING):
            carry_over(additions_to(old, "3.11"), new / SITE, listed)
        remove(old)
        return caplog.text

    return carry


@pytest.mark.parametrize(("requirement", "kept"), [("tidy", ["tidy"]), ("tidy[fast]", ["quick", "tidy"]), ("x", [])])
def test_requirements_that_the_list_dropped(old, new, warnings_of_carrying, requirement, kept):
    package(old, "mine", "1", requirement)
    assert warnings_of_carrying() == ""
    assert sorted(path.parent.name for path in (new / SITE).glob("*/__init__.py")) == ["mine", *kept]


def test_a_requirement_that_the_list_holds_at_another_release(old, new, warnings_of_carrying):
    package(old, "mine", "1", "tidy<2")
    package(new, "tidy", "2.0")
    assert "mine-1 requires tidy<2, and the installation now has tidy-2.0" in warnings_of_carrying("tidy")
    assert imported(new, "import mine, tidy; print(tidy.version)") == "2.0"


def test_files_of_no_package(old, new, warnings_of_carrying):
    write_text(old / "env/src/code/deep.py", "value = 3")
    write_text(old / SITE / "mine.pth", f"{old}/env/src/code\n")
    write_text(old / SITE / "_mlkiln_glibc.pth", "")
    write_text(old / "env/share/words", "data")
    write_text(old / "env/bin/tool", f"#!/bin/sh\ncat {old}/env/share/words\n", executable=True)
    (old / "env/bin/alias").symlink_to(old / "env/bin/tool")
    (old / "env/bin/ffmpeg").symlink_to("../../programs/bin/ffmpeg")
    assert warnings_of_carrying() == ""
    assert imported(new, "import deep; print(deep.value)") == "3"
    assert subprocess.check_output(new / "env/bin/alias") == b"data"
    assert sorted(path.name for path in new.glob("env/bin/*")) == ["alias", "tool"]
    assert [path.name for path in (new / SITE).iterdir()] == ["mine.pth"]


def test_files_that_would_hide_or_mimic_a_package_are_named_and_left(old, new, warnings_of_carrying):
    write_text(old / SITE / "later/__init__.py", "version = 'by hand'")
    write_text(old / SITE / "quick/weights", "")
    write_text(old / SITE / "tidy/weights", "")
    package(new, "later", "2", files={"later.py": "version = 'listed'"})
    package(new, "tidy", "2")
    assert "packages: later/__init__.py, quick/weights." in warnings_of_carrying("later", "tidy")
    assert imported(new, "import later; print(later.version)") == "listed"
    assert [(new / SITE / name).exists() for name in ("quick", "tidy/weights")] == [False, True]


@pytest.mark.slow
@pytest.mark.toolchain
def test_every_way_of_adding_with_real_tools(kiln, server, monkeypatch, write, tmp_path):
    def install(text):
        return kiln.ok("install", "--requirements", write(text, "list.txt"), "--prefix=lab", *CPU_ONLY)

    def sh(script):
        done = subprocess.run(["sh", "-ec", f". lab/activate; {script}"], cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().splitlines()

    ways = {
        "wheel": "pip install --no-build-isolation .",
        "edit": "pip install --no-build-isolation -e .",
        "develop": "python setup.py develop",
        "egg": "python setup.py install",
        "flat": "python setup.py install --single-version-externally-managed --record /dev/null",
        "listed": "python setup.py develop",
    }
    tools = tmp_path / "tools"
    subprocess.run([sys.executable, "-m", "pip", "download", "-d", tools, "setuptools<70", "wheel<0.45"], check=True)
    index = Index(server).use(monkeypatch)
    for wheel in tools.iterdir():
        index.add(wheel.name.partition("-")[0], wheel.name, wheel.read_bytes())
    index.wheel("by-listed", "2.0")
    for way in ways:
        index.wheel(f"for-{way}", "1.0")
    install("\n".join(["setuptools", "wheel", *(f"for-{way}" for way in ways)]))
    untouched = additions_to(tmp_path / "lab/current", "3.11")
    assert (untouched.packages, [file.name for file in untouched.files]) == ({}, ["pip.conf"])

    for way, command in ways.items():
        settings = {
            "name": f"by-{way}",
            "version": "1",
            "py_modules": [f"by_{way}"],
            "install_requires": [f"for-{way}"],
            "entry_points": {"console_scripts": [f"by-{way} = by_{way}:main"]},
        }
        write(f"import setuptools\nsetuptools.setup(**{settings})", f"{way}/setup.py")
        write(f"import sys, for_{way}\ndef main(): print(sys.prefix)", f"{way}/by_{way}.py")
        sh(f"cd {way}; {command}")
    assert "The list's by-listed takes the place of by-listed-1" in install("by-listed").stderr
    install("by-listed==2.0")

    current = (tmp_path / "lab/current").resolve()
    for version in set(tmp_path.glob("lab/versions/v*")) - {current}:
        remove(version)
    assert sh("by-wheel; by-edit; by-develop; by-egg; by-flat") == [str(current / "env")] * 5
    assert sh("pip check >&2; python -c 'import by_listed; print(by_listed.version)'") == ["2.0"]
    assert not (current / "env/bin/by-listed").exists()
