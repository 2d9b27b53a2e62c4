"""Each kind of source, from its line in a recipe to its unpacked files."""

import json

import pytest
from support.packages import add_channel, add_to_index, commit, git, sha256, tar, wheel, zipped
from support.server import reply

from mlkiln.base.errors import Unavailable
from mlkiln.base.files import remove, walk
from mlkiln.base.paths import Home
from mlkiln.fetch.archives import only_folder, unpack
from mlkiln.fetch.supplier import Supplier
from mlkiln.options import PlanOptions
from mlkiln.workflows.planning import make_plan

ARCHIVE = tar({"tiny-1.0/file": b"source"})


@pytest.fixture
def planned(tmp_path):
    def plan(**source):
        recipe = tmp_path / "tiny.yaml"
        recipe.write_text(json.dumps({"sources": {"main": source}, "wheel": {"name": "tiny", "version": "1"}}))
        return make_plan(PlanOptions(recipe=str(recipe), glibc="2.17")).sources["main"].artifact

    return plan


@pytest.fixture
def files_of(supplier, tmp_path):
    def read(artifact):
        top = supplier.get(artifact)
        if top.is_file():
            unpack(top, tmp_path / "unpacked")
            top = only_folder(tmp_path / "unpacked")
        return {str(path.relative_to(top)): path.read_text() for path in walk(top)}

    return read


@pytest.mark.parametrize("content", [ARCHIVE, zipped({"tiny-1.0/file": "source"})], ids=["tar", "zip"])
def test_an_archive_by_url(content, planned, files_of, web):
    url = web.add("/tiny%201.0?ref=v1", content)
    assert files_of(planned(url=url, sha256=sha256(content))) == {"file": "source"}


def test_a_local_archive_and_folder(planned, files_of, tmp_path):
    (tmp_path / "my code").mkdir()
    (tmp_path / "my code/a.tgz").write_bytes(ARCHIVE)
    assert files_of(planned(url=(tmp_path / "my code/a.tgz").as_uri(), sha256=sha256(ARCHIVE))) == {"file": "source"}
    assert files_of(planned(path="unpacked/tiny-1.0")) == {"file": "source"}


@pytest.mark.parametrize(
    ("project", "file", "content"),
    [
        ("my-tiny", "My_Tiny-1.0+cpu-py3-none-any.whl", wheel("my_tiny", {"file": "source"})),
        ("my-tiny", "my.tiny-1.0.tar.gz", ARCHIVE),
        ("my-2to3", "my-2to3-1.0.tar.bz2", tar({"top/file": b"source"}, "bz2")),
    ],
    ids=["wheel", "sdist", "old sdist"],
)
def test_a_pypi_file(project, file, content, planned, files_of, web, monkeypatch):
    add_to_index(web, project, file, content)
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{web.url}/empty {web.url}/simple/")
    assert files_of(planned(pypi=file, sha256=sha256(content)))["file"] == "source"


def test_links_of_an_index_are_relative_to_where_it_redirects(planned, files_of, web, monkeypatch):
    web.add("/moved/tiny/tiny-1.0.tar.gz?a=1", ARCHIVE)
    page = web.add("/moved/tiny/", b'<a href="tiny-1.0.tar.gz?a=1">')
    web.faults = [lambda handler, content: reply(handler, 301, Location=page)]
    monkeypatch.setenv("PIP_INDEX_URL", f"{web.url}/simple")
    assert files_of(planned(pypi="tiny-1.0.tar.gz", sha256=sha256(ARCHIVE))) == {"file": "source"}


@pytest.mark.parametrize("setting", ["PIP_INDEX_URL", "PIP_FIND_LINKS"])
def test_a_pypi_file_from_a_folder(setting, planned, files_of, tmp_path, monkeypatch):
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny/index.html").write_text('<a href="../tiny-1.0.tar.gz">')
    (tmp_path / "tiny-1.0.tar.gz").write_bytes(ARCHIVE)
    monkeypatch.setenv(setting, tmp_path.as_uri())
    assert files_of(planned(pypi="tiny-1.0.tar.gz", sha256=sha256(ARCHIVE))) == {"file": "source"}


def test_a_pypi_file_that_no_index_lists(planned, supplier, web, monkeypatch):
    add_to_index(web, "tiny", "tiny-2.0.tar.gz", ARCHIVE)
    monkeypatch.setenv("PIP_INDEX_URL", f"{web.url}/simple")
    with pytest.raises(Unavailable, match="no index"):
        supplier.get(planned(pypi="tiny-1.0.tar.gz", sha256=sha256(ARCHIVE)))


def test_a_conda_package(planned, files_of, web, monkeypatch):
    content = add_channel(web)
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", web.url)
    assert files_of(planned(conda="linux-64/tiny-1.0-0.tar.bz2", sha256=sha256(content)))["share/tiny.txt"] == "conda"


def test_a_debian_source(planned, files_of, web, write_settings):
    write_settings(f"debian_mirror: {web.url}/debian")
    web.add("/debian/pool/main/t/tiny/tiny_1.0.orig.tar.gz", ARCHIVE)
    debian = {"suite": "trixie", "package": "tiny", "file": "tiny_1.0.orig.tar.gz"}
    assert files_of(planned(debian=debian, sha256=sha256(ARCHIVE))) == {"file": "source"}


def test_a_file_that_debian_has_moved_comes_from_the_next_mirror(planned, files_of, web, write_settings):
    source = planned(debian={"suite": "buster", "package": "tiny", "file": "tiny.tar.gz"}, sha256=sha256(ARCHIVE))
    web.add("/archive/pool/main/t/tiny/tiny.tar.gz", ARCHIVE)
    write_settings(f"debian_mirror: {web.url}/debian")
    with pytest.raises(Unavailable) as raised:
        files_of(source)
    assert "to its archive" in raised.value.suggestions[0]
    write_settings(f"debian_mirror: [{web.url}/debian, {web.url}/archive/]")
    assert files_of(source) == {"file": "source"}


@pytest.fixture
def repository(tmp_path, user):
    """Its wanted commit is not the newest, and has a submodule that has one of its own."""
    commit(tmp_path / "git/inner", {"inner.txt": "inner\n"})
    for name, child in (("middle", "inner"), ("outer", "middle")):
        commit(tmp_path / "git" / name, {f"{name}.txt": f"{name}\n"})
        git(tmp_path / "git" / name, "submodule", "add", f"../{child}", child)
        wanted = commit(tmp_path / "git" / name, {})
    for name in ("inner", "outer"):
        commit(tmp_path / "git" / name, {f"{name}.txt": "later\n"})
    return tmp_path / "git/outer", wanted


def test_a_git_commit_with_submodules(repository, planned, supplier, files_of):
    files = files_of(supplier.pin_commit(planned(git=str(repository[0]), commit=repository[1])))
    assert {name: text for name, text in files.items() if not name.endswith(".gitmodules")} == {
        "outer.txt": "outer\n",
        "middle/middle.txt": "middle\n",
        "middle/inner/inner.txt": "inner\n",
    }


def test_another_user_gets_the_same_bytes_of_a_commit(repository, planned, supplier, user, tmp_path):
    pinned = supplier.pin_commit(planned(git=repository[0].as_uri(), commit=repository[1]))
    (user / "attributes").write_text("* text eol=crlf\n")
    # The old protocol does not hand out a single commit.
    settings = f"[core]\nautocrlf=true\nattributesFile={user}/attributes\n[protocol]\nversion=0\n"
    (user / ".gitconfig").write_text(settings)
    assert sha256(Supplier(Home(tmp_path / "other")).get(pinned).read_bytes()) == pinned.sha256


def test_a_pinned_commit_needs_its_repository_no_more(repository, planned, supplier):
    artifact = planned(git=str(repository[0]), commit=repository[1])
    pinned = supplier.pin_commit(artifact)
    remove(repository[0])
    assert Supplier(supplier.home, offline=True).pin_commit(artifact) == pinned


def test_a_commit_that_the_repository_lacks(repository, planned, supplier):
    with pytest.raises(Unavailable, match=f"commit {'a' * 40} of {repository[0]}"):
        supplier.pin_commit(planned(git=str(repository[0]), commit="a" * 40))


def test_rewrites_apply_to_a_repository_and_its_submodules(
    repository, planned, supplier, files_of, web, write_settings
):
    write_settings(f"rewrites: {{'{web.url}/team/': '{repository[0].parent}/'}}")
    pinned = supplier.pin_commit(planned(git=f"{web.url}/team/outer", commit=repository[1]))
    assert files_of(pinned)["middle/inner/inner.txt"] == "inner\n"
    assert (pinned.url, web.requests) == (f"{web.url}/team/outer", [])
