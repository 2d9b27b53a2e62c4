"""What only a repository's history tells: abbreviated commits, and versions."""

import os
import shutil
import subprocess
import sys

import pytest
from support.packages import commit, git

from mlkiln.base.errors import BadInput
from mlkiln.fetch.git import commit_of, describe, describe_folder


def history(folder, tag, later):
    """Returns the commits of a repository whose first has the tag."""
    commits = [commit(folder, {"file": "first"})]
    if tag:
        git(folder, "tag", "--annotate", "--message=Release", tag)
    for number in range(later):
        commits.append(commit(folder, {"file": str(number)}))
    return commits


def test_a_commit_that_is_no_tip(tmp_path, supplier):
    wanted = history(tmp_path / "r", "v1", 2)[1]
    url = (tmp_path / "r").as_uri()
    for revision in (wanted[:8], wanted[:6].upper(), f"v1-1-g{wanted[:7]}", "HEAD~1"):
        assert commit_of(url, revision, supplier.site) == wanted
    with pytest.raises(BadInput, match="no branch or tag 0123456789"):
        commit_of(url, "0123456789", supplier.site)


@pytest.mark.parametrize("knows_filters", [True, False])
def test_versions(tmp_path, supplier, write, monkeypatch, knows_filters):
    commits = history(tmp_path / "r", "v2.3.0", 4)
    git(tmp_path / "r", "config", "uploadpack.allowFilter", "true")
    if not knows_filters:
        old_git = f'#!/bin/sh\ncase "$*" in *--filter* | -C*) exit 129 ;; esac\nexec {shutil.which("git")} "$@"\n'
        write(old_git, "bin/git").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    url = (tmp_path / "r").as_uri()
    assert describe(url, commits[0], supplier.site) == "2.3.0"
    assert describe(url, commits[4], supplier.site) == f"2.3.1.dev4+g{commits[4][:9]}"


def test_a_folder_has_the_version_of_the_checkout_that_tracks_it(tmp_path, write):
    write("", "r/python/setup.py")
    history(tmp_path / "r", "v2.3.0", 0)
    monitor = write(f"#!/bin/sh\ntouch {tmp_path}/ran\n", "monitor")
    monitor.chmod(0o755)
    git(tmp_path / "r", "config", "core.fsmonitor", monitor)
    write("edited", "r/file")
    write("", "r/unpacked/setup.py")
    versions = [describe_folder(tmp_path / name) for name in ("r", "r/python", "r/unpacked", ".")]
    assert versions == ["2.3.0", "2.3.0", "", ""]
    assert not (tmp_path / "ran").exists()


@pytest.fixture(scope="module")
def python_with_scm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scm")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", "setuptools-scm"], check=True)
    return folder / "bin/python"


@pytest.mark.slow
def test_versions_are_those_of_setuptools_scm(python_with_scm, tmp_path, supplier):
    argv = [python_with_scm, "-c", "import setuptools_scm; print(setuptools_scm.get_version())"]
    tags = ["", "stable", "v2.3.0", "1.9", "V3", "v1.0rc1", "1.0-beta.2", "v1.0.post1", "v2.0.dev0", "2024.01.05"]
    tags += ["my-project-v1.2.3", "release-0.9", "1.2.3.4", "v1.0+cu118", "v1.0-1", "cuda11"]
    found = {}
    expected = {}
    for tag in tags:
        for later in (0, 2):
            folder = tmp_path / f"r{len(found)}"
            last = history(folder, tag, later)[-1]
            version = subprocess.run(argv, cwd=folder, capture_output=True, text=True).stdout.strip()
            expected[tag, later] = (version, version)
            found[tag, later] = (describe(folder.as_uri(), last, supplier.site), describe_folder(folder))
    assert found == expected
