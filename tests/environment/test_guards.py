"""What a list rules out stays out. The expected values are from pip's guides to secure installs and to requirements."""

import hashlib

import pytest
from support.index import Index
from support.packages import tar, wheel
from support.server import Server

from mlkiln import api
from mlkiln.environment.formats import read_list

ZEROS = "0" * 64
TARGET = {"glibc": "2.17", "python": "3.11"}


@pytest.fixture
def index(server, monkeypatch):
    index = Index(server).use(monkeypatch)
    index.wheel("app", "1.0", "lib")
    index.wheel("lib", "1.0")
    return index


@pytest.fixture
def plan(index, write):
    def plan(text, **target):
        planned = api.plan_environment(write(text, "list.txt"), **TARGET | target)
        return {name: package.version for name, package in planned.packages.items()}

    return plan


def hash_of(server, name, algorithm="sha256"):
    return f"{algorithm}:{hashlib.new(algorithm, server.files[f'/files/{name}-1.0-py3-none-any.whl']).hexdigest()}"


@pytest.mark.parametrize(
    "text",
    [
        f"lib==1.0 --hash=sha256:{ZEROS}",
        f"lib==1.0 --hash=sha512:{ZEROS}{ZEROS}",
        f"./own-1.0-py3-none-any.whl --hash=sha256:{ZEROS}",
        f"own @ {{folder}}/own-1.0-py3-none-any.whl#md5={ZEROS[:32]}",
        f"lib @ {{server}}/files/lib-1.0-py3-none-any.whl --hash=sha384:{ZEROS}",
        "-c limits.txt\nlib",
    ],
)
def test_a_wrong_hash_is_refused_wherever_it_stands(plan, write, server, tmp_path, text):
    write(wheel("own"), "own-1.0-py3-none-any.whl")
    write(f"lib==1.0 --hash=sha256:{ZEROS}", "limits.txt")
    with pytest.raises(api.Unavailable, match="none of these hashes"):
        plan(text.format(folder=tmp_path.as_uri(), server=server.url))


def test_a_hashed_list_admits_nothing_unhashed(plan, index, server):
    index.wheel("setuptools", "80.0")
    app = f"app==1.0 --hash={hash_of(server, 'app')}\n"
    with pytest.raises(api.BadInput, match=r"lib==1\.0 has no hash"):
        plan(app)
    with pytest.raises(api.BadInput, match="lib is not pinned"):
        plan(f"{app}lib --hash={hash_of(server, 'lib')}")
    assert plan(f"{app}lib==1.0 --hash={hash_of(server, 'lib', 'sha512')}") == {"app": "1.0", "lib": "1.0"}


def test_an_index_line_replaces_the_indexes_before_it(plan, server, monkeypatch):
    Index(server, "/own").wheel("lib", "0.5")
    Index(server, "/extra").wheel("lib", "9.0")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{server.url}/extra")
    assert plan(f"-i {server.url}/own\nlib") == {"lib": "0.5"}
    assert plan(f"-i {server.url}/own\n--extra-index {server.url}/extra\nlib") == {"lib": "9.0"}


def test_a_dead_index_in_pips_settings_is_passed_over(index, write, monkeypatch):
    monkeypatch.setattr("mlkiln.fetch.download.FIRST_PAUSE_SECONDS", 0)
    with Server() as gone:
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", gone.url)
    planned = api.plan_environment(write("lib", "list.txt"), **TARGET)
    assert (list(planned.packages), gone.url in planned.warnings[0]) == (["lib"], True)


def test_setuptools_is_added_only_where_nothing_else_changes(plan, index):
    for version in ("80.0", "82.0"):
        index.wheel("setuptools", version)
    index.wheel("new", "1.0")
    index.wheel("new", "2.0", "setuptools>=81")
    assert plan("lib") == {"lib": "1.0", "setuptools": "80.0"}
    assert plan("new") == {"new": "2.0", "setuptools": "82.0"}


def test_a_url_among_the_constraints_is_used_only_if_required(plan, write, tmp_path):
    file = write(wheel("lib"), "lib-1.0+fork-py3-none-any.whl")
    write(f"lib @ {file.as_uri()}\nown @ {write(wheel('own'), 'own-1.0-py3-none-any.whl').as_uri()}", "limits.txt")
    assert plan("-c limits.txt\napp") == {"app": "1.0", "lib": "1.0+fork"}


def test_a_path_is_judged_for_the_environments_own_python_and_glibc(plan, write):
    write(wheel("old"), "old-1.0-py3-none-any.whl")
    write(wheel("new"), "new-1.0-py3-none-manylinux_2_28_x86_64.whl")
    text = 'python==3.9\n./old-1.0-py3-none-any.whl ; python_version < "3.10"\n./absent ; python_version < "3"\n'
    assert plan(text, python=None) == {"old": "1.0"}
    listing = write("./new-1.0-py3-none-manylinux_2_28_x86_64.whl", "list.txt")
    assert api.plan_environment(listing, **TARGET).private_glibc == "2.28"


def test_planning_runs_no_back_end_and_only_binary_takes_no_source(plan, index, tmp_path, monkeypatch):
    table = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    index.sdist("lib", "2.0", {"pyproject.toml": table, "backend.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    assert (plan("lib"), (tmp_path / "ran").exists()) == ({"lib": "2.0"}, False)
    assert plan("--prefer-binary\nlib") == {"lib": "1.0"}
    monkeypatch.setenv("PIP_ONLY_BINARY", ":all:")
    assert plan("lib") == {"lib": "1.0"}
    assert plan("--no-binary lib\nlib") == {"lib": "2.0"}


def test_an_archive_at_a_url_is_read_again_when_it_changes(plan, server):
    for version in ("1.0", "2.0"):
        script = f"from setuptools import setup; setup(name='fork', version='{version}')"
        url = server.add("/main.tar.gz", tar({"fork/setup.py": script.encode()}))
        for tool in ("setuptools", "wheel"):
            Index(server).wheel(tool, "70.0")
        assert plan(url)["fork"] == version


def test_includes_are_read_once_and_to_a_stated_depth(write):
    for level in range(30):
        write(f"-r {level + 1}.txt\n" * 2, f"{level}.txt")
    assert [line.name for line in read_list(write("six", "30.txt").with_name("0.txt")).requirements] == ["six"]
    for level in range(30, 400):
        write(f"-r {level + 1}.txt\n", f"{level}.txt")
    with pytest.raises(api.BadInput, match="only 50 deep"):
        read_list(write("-r 0.txt", "list.txt")).raise_problems()


@pytest.mark.toolchain
def test_a_private_index_works_up_to_an_empty_home_and_its_secrets_stay_out(kiln, index, write, tmp_path):
    secrets = {"PASSWORD": "hunter-77", "FOLDER": "a8Fk29xQz"}
    with Server(login=f"me:{secrets['PASSWORD']}") as private:
        Index(private, f"/{secrets['FOLDER']}").wheel(name := f"own{private.port}", "1.0", "lib")
        listing = write(f"--extra-index-url {private.url_with('me:${PASSWORD}')}/${{FOLDER}}\n{name}", "list.txt")
        locked = kiln.ok(
            "lock", "--requirements", listing, "--glibc=2.17", "--python=3.11", "--out=env.lock", env=secrets
        )
        shown = (tmp_path / "env.lock").read_text() + locked.stderr + str(locked.data)
        assert [secret for secret in secrets.values() if secret in shown] == []
        for file in kiln.home.glob(f"downloads/*/{name}-*"):
            file.unlink()
        refused = kiln("install", "--lock=env.lock", "--prefix=env")
        assert (refused.status, "${FOLDER}" in refused.error) == (4, True)
        assert (
            kiln.ok("install", "--lock=env.lock", "--prefix=env", env=secrets).data["checks"][0]["status"] == "passed"
        )


@pytest.mark.parametrize("keeper", ["netrc", "keyring"])
def test_a_login_that_pip_would_find_serves_for_pages_and_files(plan, write, monkeypatch, keeper):
    with Server(login="me:hunter2") as private:
        Index(private).wheel("own", "1.0")
        if keeper == "netrc":
            monkeypatch.setenv("NETRC", str(write("default login me password hunter2\n", "netrc")))
            url = private.url
        else:
            program = write('#!/bin/sh\n[ "$1 $3" = "get me" ] && echo hunter2\n', "bin/keyring")  # a stand-in
            program.chmod(0o755)
            monkeypatch.setenv("PATH", str(program.parent), prepend=":")
            monkeypatch.setenv("PIP_KEYRING_PROVIDER", "subprocess")
            url = private.url_with("me")
        # With a sha512 to check, planning fetches the file.
        assert plan(f"-i {url}/simple\nown==1.0 --hash={hash_of(private, 'own', 'sha512')}") == {"own": "1.0"}


def test_a_later_question_does_not_drift_to_older_releases(plan, index, server, monkeypatch):
    """Each of mlkiln's rules asks uv again. Another index has the newest release too, but not for this Python."""
    index.wheel("setuptools", "80.0")
    extra = Index(server, "/extra")
    extra.wheel("lib", "3.0", tag="cp39-cp39-manylinux2014_x86_64")
    for version in ("2.0", "3.0"):
        index.wheel("lib", version, tag="cp311-cp311-manylinux2014_x86_64")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{server.url}/extra")
    assert plan("app") == {"app": "1.0", "lib": "3.0", "setuptools": "80.0"}
