import json
import logging

import pytest
from support.cli import FROM_CONDA, P100_ON_CENTOS7
from support.packages import add_channel, commit, git, sha256, tar
from support.server import Server, reply

from mlkiln.base.artifact import Artifact
from mlkiln.base.credentials import public_url, without_credentials
from mlkiln.base.errors import MlkilnError
from mlkiln.base.files import remove, walk
from mlkiln.base.settings import load_settings
from mlkiln.lock.model import Lock
from mlkiln.options import PlanOptions
from mlkiln.workflows.planning import make_plan

SECRET = "hunter2"


@pytest.fixture
def leaks(supplier, caplog):
    """Whatever was logged, raised or written under MLKILN_HOME with the secret in it."""
    caplog.set_level(logging.DEBUG, "mlkiln")

    def find(error=None):
        texts = [*caplog.messages, *([error.message, *error.suggestions] if error else [])]
        files = walk(supplier.home.root) if supplier.home.root.exists() else ()
        texts += [f"{path}: {path.read_text(errors='replace')}" for path in files]
        return [text for text in texts if SECRET in text]

    return find


def source(url):
    return Artifact(kind="url", file="a.tar", url=url, sha256=sha256(b"source"))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("see https://me:pw@host/a and http://token@host:81/b.", "see https://host/a and http://host:81/b."),
        ("https://me:p@ss@host/a", "https://host/a"),
        ("https://me:p/s#s@host/a", "https://host/a"),
        ("https://host/t/tk-1/conda-forge/a", "https://host/t/***/conda-forge/a"),
        ("https://host/api/t/tk-1/conda-forge", "https://host/api/t/***/conda-forge"),
        ("https://host/a?ref=v1&private_token=abc", "https://host/a?ref=v1&private_token=***"),
        ("https://host/a?X-Amz-Signature=abc: HTTP 403", "https://host/a?X-Amz-Signature=*** HTTP 403"),
        ("https://host/debian/pool/main/t/tensorpipe/a.tar", None),
        ("https://host:8443/scope/pkg@1.0.tgz", None),
        ("https://host/a?pwd=abc&code=def&download", "https://host/a?pwd=***&code=***&download"),
        ("ssh://git@host/team/repo", None),
    ],
)
def test_what_is_shown_of_a_url(text, shown):
    assert without_credentials(text) == (shown or text)


def test_what_is_stored_of_a_url():
    assert public_url("https://me:pw@host/t/tk-1/b.tar?token=abc&ref=v1") == "https://host/b.tar?ref=v1"
    assert public_url("https://host/pool/t/a/b.tar?jwt=a&code=b&c0ffee00c0ffee00") == "https://host/pool/t/a/b.tar"
    assert public_url("https://host/b.tar?sig=abc") == "https://host/b.tar"
    assert public_url("git@host:team/repo") == "git@host:team/repo"


def test_a_login_follows_a_redirect_on_its_own_server_only(supplier, web, leaks):
    web.login = f"me:{SECRET}"
    with Server() as store:
        places = (f"{web.url}/again", store.add("/blob", b"source"))
        web.faults = [lambda handler, _, place=place: reply(handler, 302, Location=place) for place in places]
        supplier.get(source(f"{web.url_with(web.login)}/a.tar"))
    assert "Authorization" not in store.requests[0][1]
    assert not leaks()


@pytest.mark.parametrize("answer", [200, 401, 503])
def test_a_failed_download_shows_no_secret(answer, supplier, web, leaks):
    web.faults = [lambda handler, _: reply(handler, answer)] * 10
    with pytest.raises(MlkilnError, match=web.url) as caught:
        supplier.get(source(f"{web.url_with(f'me:{SECRET}')}/a.tar?token={SECRET}"))
    assert not leaks(caught.value)


@pytest.mark.parametrize("login", [f"me:{SECRET}", f"me:{SECRET}/unescaped"])
@pytest.mark.parametrize("name", ["http_proxy", "CONDA_CHANNEL_ALIAS", "PIP_INDEX_URL"])
def test_an_unreachable_mirror_or_proxy_shows_no_secret(name, login, supplier, closed_port, leaks, monkeypatch):
    monkeypatch.setenv(name, f"http://{login}@127.0.0.1:{closed_port}")
    files = {"conda": "tiny-1.0-0.conda", "pypi": "tiny-1.0.tar.gz"}
    with pytest.raises(MlkilnError) as caught:
        supplier.ensure(Artifact(kind=kind, file=file, sha256=sha256(b"")) for kind, file in files.items())
    assert not leaks(caught.value)


@pytest.mark.parametrize("spec", ["tiny", "absent"])
def test_a_solve_leaves_no_secret(spec, supplier, web, leaks, monkeypatch):
    web.login = f"me:{SECRET}"
    add_channel(web, f"/t/{SECRET}/conda-forge")
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", f"{web.url_with(web.login)}/t/{SECRET}")
    try:
        supplier.ensure(supplier.solve_conda([spec], "2.17"))
    except MlkilnError as error:
        assert spec == "absent"
        assert not leaks(error)
    assert not leaks()


def test_git_logs_in_and_leaves_no_secret(supplier, web, leaks, tmp_path):
    wanted = commit(tmp_path / "repo", {"file": "text"})
    git(tmp_path / "repo", "update-server-info")
    for path in walk(tmp_path / "repo/.git"):
        web.add(f"/repo/{path.relative_to(tmp_path / 'repo/.git')}", path.read_bytes())
    web.add("/repo/info/refs?service=git-upload-pack", web.files["/repo/info/refs"])
    web.login = f"me:{SECRET}"
    artifact = Artifact(kind="git", file="a.tar", url=f"{web.url_with(web.login)}/repo", commit=wanted)
    assert supplier.pin_commit(artifact).sha256
    with pytest.raises(MlkilnError) as caught:
        supplier.pin_commit(artifact.model_copy(update={"commit": "a" * 40}))
    assert not leaks(caught.value)


def test_a_mistake_in_the_settings_does_not_quote_its_line(write_settings, leaks):
    write_settings(f"proxi: me:{SECRET}@proxy")
    with pytest.raises(MlkilnError) as caught:
        load_settings()
    assert not leaks(caught.value)


def test_a_recipes_login_stays_out_of_the_lock(web, tmp_path):
    def lock_with(url):
        main = {"url": url, "sha256": sha256(b"")}
        (tmp_path / "tiny.yaml").write_text(json.dumps({"sources": {"main": main}}))
        return Lock(plan=make_plan(PlanOptions(recipe=str(tmp_path / "tiny.yaml"), glibc="2.17")), packages={})

    lock = lock_with(f"{web.url_with(f'me:{SECRET}')}/a.tar?token={SECRET}")
    assert SECRET in lock.plan.sources["main"].artifact.url  # the download still has it
    assert lock.text() == lock_with(f"{web.url}/a.tar").text()


@pytest.mark.toolchain
def test_no_output_of_a_build_has_the_recipes_login(kiln, hello, server, tmp_path):
    content, server.login = tar({"CMakeLists.txt": f"# {tmp_path}".encode()}), f"me:{SECRET}"
    server.add("/a.tar", content)
    main = {"url": f"{server.url_with(server.login)}/a.tar", "sha256": sha256(content)}
    recipe = {"extends": "hello-cuda", "replace": ["sources"], "sources": {"main": main}}
    (tmp_path / "private.yaml").write_text(json.dumps(recipe))
    locked = kiln.ok("lock", "--recipe", "private.yaml", *P100_ON_CENTOS7, *FROM_CONDA)
    built = kiln.build("--recipe", "private.yaml", "--lock", "mlkiln.lock", "--until", "source")
    texts = [locked.stderr, built.stderr, *(path.read_text() for path in walk(built.out))]
    remove(built.tree)
    assert server.paths == ["/a.tar"]
    assert f"{server.url}/a.tar" in "".join(texts)
    assert SECRET not in "".join(texts)
