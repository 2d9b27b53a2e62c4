import logging
import random
import sys

import pytest
from support.packages import sha256
from support.server import Server, reply, serve

from mlkiln.base import progress
from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import Unavailable
from mlkiln.fetch import download
from mlkiln.fetch.supplier import Supplier, stored_name

CONTENT = random.Random(1).randbytes(1 << 20)
PIECE = 1 << 16


def artifact_at(url, content=CONTENT, file="big.tar"):
    return Artifact(kind="url", file=file, url=url, sha256=sha256(content))


@pytest.fixture
def big(web):
    return artifact_at(web.add("/big.tar", CONTENT))


def kept(supplier):
    files = [path for path in supplier.home.downloads.rglob("*") if path.is_file() and path.parent.name != "locks"]
    return [path.name for path in files if path.name not in (".fetched", ".needed")]


def ranges(server):
    return [headers.get("Range") for _, headers in server.requests]


def status(code, **headers):
    return lambda handler, content: reply(handler, code, **headers)


def truncated(handler, content):
    start = int(handler.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
    where = {"Content_Range": f"bytes {start}-{len(content) - 1}/{len(content)}"} if start else {}
    reply(handler, 206 if start else 200, content[start : start + PIECE], Content_Length=len(content) - start, **where)


def stalled(handler, content):
    truncated(handler, content)
    handler.rfile.read(1)  # until the client hangs up


def test_a_file_is_downloaded_once(supplier, web, big):
    assert supplier.get(big).read_bytes() == CONTENT
    assert Supplier(supplier.home).get(big) == supplier.home.downloads / stored_name(big)
    assert web.paths == ["/big.tar"]


@pytest.mark.parametrize("fault", [truncated, stalled])
def test_a_broken_transfer_resumes_where_it_stopped(supplier, web, big, fault, monkeypatch):
    monkeypatch.setattr(download, "STALL_SECONDS", 1.0)
    web.faults = [fault]
    assert supplier.get(big).read_bytes() == CONTENT
    assert ranges(web)[:2] == [None, f"bytes={PIECE}-"]


def test_a_line_that_keeps_breaking_is_borne_while_it_brings_new_bytes(supplier, web, big):
    web.faults = [truncated] * 12
    assert supplier.get(big).read_bytes() == CONTENT
    assert ranges(web)[1:] == [f"bytes={PIECE * count}-" for count in range(1, 13)]


def test_the_next_run_resumes_and_no_part_is_taken_for_the_whole(supplier, web, big):
    web.faults = [truncated, *[status(503)] * (download.ATTEMPTS - 1)]
    with pytest.raises(Unavailable, match="HTTP 503"):
        supplier.get(big)
    assert kept(supplier) == ["big.tar.partial"]
    assert not supplier.has(big)
    assert Supplier(supplier.home).get(big).read_bytes() == CONTENT
    assert ranges(web)[-1] == f"bytes={PIECE}-"
    assert kept(supplier) == ["big.tar"]


@pytest.mark.parametrize(
    "answer_to_range",
    [
        lambda handler, content: reply(handler, 200, content),
        lambda handler, content: reply(handler, 206, content[7:], Content_Range="bytes 7-9/10"),
        status(416),
    ],
    ids=["ignored", "misplaced", "refused"],
)
def test_servers_that_get_ranges_wrong(supplier, web, big, answer_to_range):
    web.faults = [truncated, answer_to_range]
    assert supplier.get(big).read_bytes() == CONTENT


def test_a_server_without_ranges_that_always_breaks_is_given_up(supplier, web, big):
    web.faults = [lambda handler, content: reply(handler, 200, content[:PIECE], Content_Length=len(content))] * 50
    with pytest.raises(Unavailable, match="the connection broke"):
        supplier.get(big)
    assert len(web.requests) == download.ATTEMPTS


def test_a_damaged_partial_file_is_started_again(supplier, big):
    partial = supplier.home.downloads / f"{stored_name(big)}.partial"
    partial.parent.mkdir(parents=True)
    partial.write_bytes(b"rubbish")
    assert supplier.get(big).read_bytes() == CONTENT


def test_pauses_grow_and_heed_retry_after_within_a_limit(supplier, web, big, pauses):
    web.faults = [
        status(503),
        status(503, Retry_After="soon"),
        status(429, Retry_After=9),
        status(429, Retry_After=999),
    ]
    assert supplier.get(big).read_bytes() == CONTENT
    assert pauses == [1, 2, 9, 60]


def test_a_missing_file_is_not_asked_for_again(supplier, web):
    with pytest.raises(Unavailable, match="HTTP 404") as caught:
        supplier.get(artifact_at(f"{web.url}/gone.tar"))
    assert len(web.requests) == 1
    assert f"put a copy at: {supplier.home.downloads / 'big.tar'}" in caught.value.message


def test_redirects_are_followed_with_the_range(supplier, web):
    with Server() as store:
        moved = status(302, Location=store.add("/blob", CONTENT))
        web.faults, store.faults = [status(301, Location="/again"), moved, moved], [truncated]
        assert supplier.get(artifact_at(f"{web.url}/big.tar")).read_bytes() == CONTENT
        assert ranges(store) == [None, f"bytes={PIECE}-"]


def test_a_redirect_loop_ends(supplier, web, big):
    web.faults = [status(302, Location="/big.tar")] * 50
    with pytest.raises(Unavailable, match="more than 10 redirects"):
        supplier.get(big)


def test_a_redirect_cannot_name_a_local_file(supplier, web, big, tmp_path):
    (tmp_path / "local").write_bytes(CONTENT)
    web.faults = [status(302, Location=(tmp_path / "local").as_uri())]
    with pytest.raises(Unavailable, match="not a valid http"):
        supplier.get(big)


def test_a_wrong_checksum_is_named_and_nothing_is_kept(supplier, web):
    with pytest.raises(Unavailable) as caught:
        supplier.get(artifact_at(web.add("/big.tar", b"a login page")))
    assert sha256(b"a login page") in caught.value.message
    assert sha256(CONTENT) in caught.value.message
    assert (len(web.requests), kept(supplier)) == (2, [])


def test_a_file_labelled_as_gzip_encoded_is_kept_as_sent(supplier, web, big):
    web.faults = [lambda handler, content: reply(handler, 200, content, Content_Encoding="gzip")]
    assert supplier.get(big).read_bytes() == CONTENT
    assert len(web.requests) == 1


def test_a_damaged_cache_entry_is_healed_or_refused_offline(supplier, big):
    supplier.get(big).write_bytes(CONTENT[:-1])
    assert Supplier(supplier.home).get(big).read_bytes() == CONTENT
    supplier.get(big).write_bytes(b"")
    with pytest.raises(Unavailable, match=big.sha256):
        Supplier(supplier.home, offline=True).get(big)
    assert kept(supplier) == []


def test_a_damaged_copy_in_a_mirror_is_named_and_passed_over(supplier, web, big, tmp_path):
    (tmp_path / "big.tar").write_bytes(b"damaged")
    with pytest.raises(Unavailable, match=f"{tmp_path}/big.tar has the wrong sha256"):
        Supplier(supplier.home, mirror=tmp_path, offline=True).get(big)
    assert (web.requests, kept(supplier)) == ([], [])
    assert Supplier(supplier.home, mirror=tmp_path).get(big).read_bytes() == CONTENT


def test_an_unreachable_server_is_tried_for_one_file_and_all_are_named(supplier, closed_port, big, pauses):
    lost = [artifact_at(f"http://127.0.0.1:{closed_port}/{n}", bytes(n), f"{n}.tar") for n in range(20)]
    with pytest.raises(Unavailable, match="Connection refused") as caught:
        supplier.ensure([*lost, big])
    assert pauses == [1]
    assert all(each.sha256 in caught.value.message for each in lost)
    assert supplier.has(big)


def test_a_server_that_is_always_busy_is_given_up_after_two_files(supplier, web):
    web.faults = [status(503)] * 100
    with pytest.raises(Unavailable):
        supplier.ensure([artifact_at(f"{web.url}/{n}", bytes(n), f"{n}.tar") for n in range(20)])
    assert len(web.requests) == 2 * download.ATTEMPTS


def test_one_bad_file_does_not_condemn_its_server(supplier, web, big):
    web.faults = [*[status(500)] * download.ATTEMPTS, serve]
    with pytest.raises(Unavailable):
        supplier.ensure([artifact_at(f"{web.url}/bad", b"bad"), big])
    assert supplier.has(big)


def test_progress_is_logged_off_a_terminal(supplier, big, caplog, monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    with caplog.at_level(logging.INFO, "mlkiln"):
        supplier.get(big)
    assert caplog.messages[-1] == "big.tar: 1 of 1 MB"


def test_progress_is_a_bar_on_a_terminal(supplier, big, capsys, monkeypatch):
    monkeypatch.setattr(download, "BYTES_FOR_A_BAR", 1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    supplier.get(big)
    assert "1.0/1.0 MB" in capsys.readouterr().err
