"""Mirrors, proxies and authorities reach our own downloads, rattler's solve and pip's."""

import asyncio
import os
import shutil

import pytest
from support.packages import add_channel, add_to_index, sha256, wheel
from support.server import Proxy, reply, serve

from mlkiln.base import settings
from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput, Unavailable
from mlkiln.base.files import remove
from mlkiln.base.settings import load_settings
from mlkiln.fetch.supplier import Supplier
from mlkiln.machine.apt import archive_among

WHEEL = wheel("tiny")


def source_on(server, path="/a.tar"):
    return Artifact(kind="url", file="a.tar", url=server.add(path, b"source"), sha256=sha256(b"source"))


def solve_and_get_conda(supplier):
    (package,) = supplier.solve_conda(["tiny"], "2.17")
    assert (package.channel, package.url) == ("conda-forge/linux-64", "")
    return supplier.get(package).read_bytes()


def solve_and_get_wheel(supplier):
    (package,) = supplier.solve_pypi(["tiny"], "2.17", "3.11")
    remove(supplier.home.downloads)  # pip's copy
    return supplier.get(package).read_bytes()


def add_wheel(server):
    add_to_index(server, "tiny", "tiny-1.0-py3-none-any.whl", WHEEL)
    html = {"Content_Type": "text/html"}  # which pip insists on
    server.faults = [lambda handler, content: reply(handler, 200, content, **html)]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".condarc", "channel_alias: URL/site/"),
        (".condarc", "channel_alias: URL/other\ncustom_channels: {conda-forge: 'URL/site'}"),
        (".condarc", "custom_channels: {conda-forge: 'URL/site/conda-forge'}"),
        (".condarc", "custom_multichannels: {conda-forge: ['URL/site/conda-forge']}"),
        (".conda/condarc.d/site.yml", "channels: [defaults, 'URL/site/conda-forge/', 'URL/other']"),
        (".condarc", "default_channels: ['URL/site/main', 'URL/site/conda-forge']"),
        (".condarc", "channels: [lab]\ncustom_multichannels: {lab: ['URL/site/main', 'URL/site/conda-forge']}"),
        (".condarc", "channels: ['URL/site/conda-forge/linux-64/', 'URL/site/conda-forge/noarch']"),
        (".condarc", "channels: [conda-forge/linux-64]\nchannel_alias: URL/site"),
        (".condarc", "channels: [site/conda-forge]\nchannel_alias: URL"),
        (".config/conda/.condarc", "channel_alias: URL/${FOLDER}"),
        (".mambarc", "mirrored_channels: {conda-forge: ['URL/empty', 'URL/site/conda-forge']}"),
        (".config/mlkiln/settings.yaml", "conda_mirror: URL/${FOLDER}/conda-forge"),
    ],
)
def test_a_conda_mirror(file, text, supplier, web, user, monkeypatch):
    package = add_channel(web, "/site/conda-forge")
    monkeypatch.setenv("FOLDER", "site")
    (user / file).parent.mkdir(parents=True, exist_ok=True)
    (user / file).write_text(text.replace("URL", web.url))
    assert solve_and_get_conda(supplier) == package


def test_a_conda_mirror_in_a_folder(supplier, web, tmp_path, write_settings):
    package = add_channel(web, "channel")
    for name, content in web.files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    write_settings(f"conda_mirror: {tmp_path}/channel")
    assert solve_and_get_conda(supplier) == package


def test_the_list_that_miniforge_ships_does_not_hide_the_users_mirror(supplier, web, user, monkeypatch):
    from mlkiln.fetch.conda import public_channel

    package = add_channel(web)
    (user / "miniforge").mkdir()
    (user / "miniforge/.condarc").write_text(f"mirrored_channels: {{conda-forge: ['{public_channel()}']}}")
    (user / ".condarc").write_text(f"channel_alias: {web.url}/other")
    monkeypatch.setenv("CONDA_EXE", str(user / "miniforge/bin/conda"))
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", web.url)
    assert solve_and_get_conda(supplier) == package


def test_a_solve_works_inside_an_event_loop(supplier, web, monkeypatch):
    async def notebook():
        return solve_and_get_conda(supplier)

    package = add_channel(web)
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", web.url)
    assert asyncio.run(notebook()) == package


def test_a_channel_behind_a_firewall_is_waited_for_once(supplier, silent_port, pauses, monkeypatch):
    monkeypatch.setattr("mlkiln.fetch.download.CONNECT_SECONDS", 0.1)
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", f"http://127.0.0.1:{silent_port}")
    with pytest.raises(Unavailable, match="cannot connect: timed out"):
        supplier.solve_conda(["tiny"], "2.17")
    with pytest.raises(Unavailable, match="not tried"):
        supplier.solve_conda(["other"], "2.17")
    with pytest.raises(Unavailable, match=r"^a\.conda: not tried"):
        supplier.get(Artifact(kind="conda", file="a.conda", sha256=sha256(b"")))
    assert pauses == [1]


def test_a_channel_that_wants_a_login_is_named(supplier, web, monkeypatch):
    web.login = "me:secret"
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", web.url)
    with pytest.raises(Unavailable, match=f"{web.url}/conda-forge: .*401"):
        supplier.solve_conda(["tiny"], "2.17")


def test_conda_refuses_an_unknown_authority(supplier, secure, monkeypatch):
    add_channel(secure)
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", secure.url)
    with pytest.raises(Unavailable, match=r"(?i)certificate"):
        supplier.solve_conda(["tiny"], "2.17")
    assert secure.requests == []


@pytest.mark.parametrize("verify", ["~/ca.pem", "false"])
def test_condas_proxy_login_and_ssl_verify(verify, supplier, secure, user, authority):
    package, secure.login = add_channel(secure), "me:p@ss/é"
    shutil.copy(authority / "ca.pem", user)
    before = dict(os.environ)
    with Proxy(secure, login="gate:keeper") as proxy:
        alias = secure.url_with("me:p%40ss%2F%C3%A9")
        proxies = f"{{https: '{proxy.url_with('gate:keeper')}'}}"
        (user / ".condarc").write_text(f"channel_alias: {alias}\nssl_verify: {verify}\nproxy_servers: {proxies}")
        assert solve_and_get_conda(supplier) == package
    assert len(proxy.requests) >= len(secure.requests) > 2
    assert dict(os.environ) == before


def test_pips_own_settings(supplier, secure, user, authority, monkeypatch):
    add_wheel(secure)
    secure.login = "me:secret"
    with Proxy(secure) as proxy:
        lines = [f"index_url = {secure.url_with('me:secret')}/simple", f"cert = {authority}/ca.pem"]
        lines += [f"proxy = {proxy.url}", "require-virtualenv = true"]
        (user / "pip.conf").write_text("\n".join(["[global]", *lines]))
        monkeypatch.setenv("PIP_CONFIG_FILE", str(user / "pip.conf"))
        assert solve_and_get_wheel(supplier) == WHEEL
    assert len(proxy.requests) >= len(secure.requests) >= 4


def test_mlkilns_settings_reach_pip_and_rattler(supplier, secure, user, authority, write_settings):
    add_wheel(secure)
    package, secure.login = add_channel(secure), "me:secret"
    (user / ".netrc").write_text("machine 127.0.0.1 login me password secret")
    with Proxy(secure) as proxy:
        mirrors = f"pypi_mirror: {secure.url}/simple\nconda_mirror: {secure.url}/conda-forge"
        write_settings(f"{mirrors}\nca_bundle: {authority}/ca.pem\nproxy: 127.0.0.1:{proxy.port}")
        assert solve_and_get_wheel(supplier) == WHEEL
        assert solve_and_get_conda(supplier) == package
    assert len(proxy.requests) >= len(secure.requests)


def test_a_host_that_pip_trusts_is_trusted_for_its_files_and_urls(supplier, secure, monkeypatch):
    add_wheel(secure)
    monkeypatch.setenv("PIP_INDEX_URL", f"{secure.url}/simple")
    monkeypatch.setenv("PIP_TRUSTED_HOST", "127.0.0.1")
    assert supplier.get(Artifact(kind="pypi", file="tiny-1.0-py3-none-any.whl", sha256=sha256(WHEEL))).exists()
    assert supplier.get(source_on(secure)).read_bytes() == b"source"


@pytest.mark.parametrize("trusted", ["other.invalid", "127.0.0.1:1", "*"])
def test_no_other_host_is_trusted_for_a_source(trusted, supplier, secure, monkeypatch):
    monkeypatch.setenv("PIP_TRUSTED_HOST", trusted)
    with pytest.raises(Unavailable, match="certificate is not trusted") as caught:
        supplier.get(source_on(secure))
    assert "SSL_CERT_FILE" in caught.value.suggestions[0]


@pytest.mark.parametrize(
    "name", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "CONDA_SSL_VERIFY"]
)
def test_a_source_behind_the_sites_authority(name, supplier, secure, authority, monkeypatch):
    monkeypatch.setenv(name, str(authority / "ca.pem"))
    assert supplier.get(source_on(secure)).read_bytes() == b"source"


def test_a_bundle_that_is_absent_is_named(supplier, secure, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", "/no/such.pem")
    with pytest.raises(BadInput, match="REQUESTS_CA_BUNDLE names the CA bundle /no/such"):
        supplier.get(source_on(secure))


@pytest.mark.parametrize("name", ["http_proxy", "HTTP_PROXY", "all_proxy", "PIP_PROXY"])
def test_a_source_behind_a_proxy(name, supplier, web, monkeypatch):
    with Proxy(web, login="gate:keeper") as proxy:
        monkeypatch.setenv(name, proxy.url_with("gate:keeper"))
        assert supplier.get(source_on(web)).read_bytes() == b"source"
    assert proxy.paths == [f"{web.url}/a.tar"]


@pytest.mark.parametrize("no_proxy", ["localhost, 127.0.0.1", "127.0.0.0/8", "*"])
def test_no_proxy(no_proxy, supplier, web, monkeypatch):
    package = add_channel(web)
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", web.url)
    with Proxy(web) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", no_proxy)
        supplier.get(source_on(web))
        assert solve_and_get_conda(supplier) == package
    assert proxy.requests == []


@pytest.mark.skipif(not shutil.which("apt-config"), reason="needs apt")
def test_apts_proxy_and_login(supplier, web, user, write_settings, monkeypatch):
    web.login = "me:secret"
    web.add("/debian/pool/main/t/tiny/tiny_1_all.deb", b"deb")
    write_settings(f"debian_mirror: {web.url}/debian")
    package = Artifact(kind="debian", file="tiny_1_all.deb", sha256=sha256(b"deb"), channel="sid/main", package="tiny")
    (user / "auth.conf").write_text(f"machine {web.url}/debian login me password secret")
    with Proxy(web) as proxy:
        (user / "apt.conf").write_text(f'Dir::Etc "{user}";\nAcquire::http::Proxy "{proxy.url}";')
        monkeypatch.setenv("APT_CONFIG", str(user / "apt.conf"))
        assert supplier.get(package).read_bytes() == b"deb"
    assert f"{web.url}/debian/pool/main/t/tiny/tiny_1_all.deb" in proxy.paths


def test_the_longest_rewrite_wins(supplier, web, write_settings):
    artifact = source_on(web, "/upstream/cuda/a.tar")
    web.add("/nvidia/a.tar", b"source")
    write_settings(f"rewrites:\n  {web.url}/upstream/cuda/: {web.url}/nvidia/\n  {web.url}/upstream/: /nowhere/")
    supplier.get(artifact)
    assert web.paths == ["/nvidia/a.tar"]


def test_the_default_mirror_folder(supplier, web, user, write_settings):
    (user / "inputs").mkdir()
    (user / "inputs/a.tar").write_bytes(b"source")
    write_settings("mirror: ~/inputs")
    assert Supplier(supplier.home, offline=True).get(source_on(web)).read_bytes() == b"source"


def test_a_later_settings_file_wins_key_by_key(write_settings, tmp_path, monkeypatch):
    settings.SITE_FILE.write_text("format: 1\ndebian_mirror: /srv/debian/\nproxy: site\nmirror: /a\nrewrites: {a: /a}")
    write_settings("proxy: user\nrewrites: {b: /b}")
    (tmp_path / "team.yaml").write_text("mirror: inputs")
    monkeypatch.setenv("MLKILN_SETTINGS", str(tmp_path / "team.yaml"))
    read = load_settings()
    assert (read.debian_mirror, read.proxy, read.mirror) == (("file:///srv/debian",), "user", tmp_path / "inputs")
    assert read.rewrites == {"a": "/a", "b": "/b"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("format: 2", "format 2 is unknown"),
        ("\nproxi: a", "settings.yaml:2:1: unknown key 'proxi'"),
        ("pypi_mirror: mirror.example", "expected a URL"),
        ("proxy: ${NOT_SET_ANYWHERE}", "NOT_SET_ANYWHERE, which is not set"),
        ("- a", "expected `key: value` lines"),
    ],
)
def test_a_mistake_in_the_settings_is_named(text, said, write_settings):
    write_settings(text)
    with pytest.raises(BadInput, match=said):
        load_settings()


def test_a_damaged_condarc_is_passed_over_with_a_warning(supplier, web, user, caplog):
    (user / ".condarc").write_text("proxy_servers: [me:secret@proxy")
    assert supplier.get(source_on(web)).exists()
    assert ".condarc:" in caplog.text
    assert "secret" not in caplog.text


@pytest.mark.parametrize("status", [200, 400, 401, 403])
def test_a_conda_mirror_that_answers_anything_for_absent_shards(status, supplier, web, monkeypatch):
    package = add_channel(web)
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", web.url)

    def answer(handler, content):
        reply(handler, status, b"junk") if "shards" in handler.path else serve(handler, content)

    web.faults = [answer] * 100
    assert solve_and_get_conda(supplier) == package


def test_the_users_constraints_do_not_reach_the_solve(supplier, web, user, write, monkeypatch):
    add_wheel(web)
    constraints = write("tiny==9\n", "constraints.txt")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(write(f"[global]\nconstraint = {constraints}\n", "pip.conf")))
    monkeypatch.setenv("PIP_CONSTRAINT", str(constraints))
    monkeypatch.setenv("PIP_INDEX_URL", f"{web.url}/simple")
    assert supplier.solve_pypi(["tiny"], "2.17", "3.11")[0].version == "1.0"


@pytest.mark.parametrize(
    ("sources", "archive"),
    [
        (["http://vendor/debian stable", "http://site/debian stable", "http://site/debian stable-updates"], "/debian"),
        (["http://vendor/apt bookworm", "http://site/apt bookworm", "http://site/apt bookworm-updates"], "/apt"),
        (["http://site/repository/debian-proxy trixie"], "/repository/debian-proxy"),
        (["mirror+file:LIST bookworm"], "/listed"),
        (["http://vendor/debian stable", "http://vendor/apt bookworm", "http://site/ubuntu jammy"], None),
    ],
)
def test_debians_archive_among_apts_sources(sources, archive, write):
    listing = write("# mirrors\nhttp://site/listed/\tpriority:1\n", "debian.list")
    rows = [(*source.replace("LIST", str(listing)).split(), "main") for source in sources]
    assert archive_among(rows) == (archive and f"http://site{archive}")
