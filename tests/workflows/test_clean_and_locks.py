import os
import socket
import time

import pytest

from mlkiln.base import exclusive as locking
from mlkiln.base.exclusive import Busy, exclusive, using
from mlkiln.base.paths import Home

OURS = [
    "builds/a-0123456789ab/records/raw.log",
    "prefixes/gcc-0123456789ab/gcc",
    "downloads/0123456789abcdef/a",
    "ccache/a/b",
]
THEIRS = [
    "notes.txt",
    "builds/mine/a",
    "builds/thesis-0123456789ab/a",
    "prefixes/mine/a",
    "downloads/cuda.run",
    "ccache/mine/a",
]


@pytest.fixture
def home(mlkiln):
    for name in OURS + THEIRS:
        (mlkiln.home / name).parent.mkdir(parents=True, exist_ok=True)
        (mlkiln.home / name).write_bytes(os.urandom(10_000))
    return Home(mlkiln.home)


def remaining(home):
    return [name for name in OURS + THEIRS if (home.root / name).exists()]


def test_clean_without_flags_only_shows_sizes(mlkiln, home):
    items = mlkiln.ok("clean").data["items"]
    assert [item["kind"] for item in items if item["bytes"] >= 10_000] == ["builds", "prefixes", "downloads", "ccache"]
    assert remaining(home) == OURS + THEIRS


def test_clean_removes_only_what_mlkiln_made(mlkiln, home):
    assert mlkiln.ok("clean", "--all").data["freed"] >= 40_000
    assert remaining(home) == THEIRS


def test_clean_leaves_what_a_running_build_uses(mlkiln, home):
    with exclusive(home, "a-0123456789ab"):
        assert {item["state"] for item in mlkiln.ok("clean", "--all").data["items"]} == {"in use"}
    assert remaining(home) == OURS + THEIRS
    with using(home):  # one that is still downloading
        mlkiln.ok("clean", "--all")
    assert remaining(home) == OURS[1:] + THEIRS


def lease(home, holder):
    home.locks.mkdir(exist_ok=True)
    (home.locks / "tree.lease").symlink_to(holder)


def test_the_lease_of_a_dead_process_is_taken_at_once(home):
    lease(home, f"{socket.gethostname()} {os.getpid()} 1")  # an earlier process with this id
    with exclusive(home, "tree", wait=False):
        assert not os.readlink(home.locks / "tree.lease").endswith(" 1")


def test_another_nodes_lease_holds_until_it_is_no_longer_renewed(home, monkeypatch):
    monkeypatch.setattr(locking, "LEASE_SECONDS", 0.3)
    lease(home, "another-node 1 1")
    with pytest.raises(Busy), exclusive(home, "tree", wait=False):
        pass
    with exclusive(home, "tree"):
        taken = (home.locks / "tree.lease").lstat().st_mtime_ns
        while (home.locks / "tree.lease").lstat().st_mtime_ns == taken:  # ours is renewed
            time.sleep(0.02)


def test_without_flock_the_lease_still_excludes(home, monkeypatch):
    monkeypatch.setattr(locking, "_try_flock", lambda descriptor, kind: True)
    with exclusive(home, "tree"), pytest.raises(Busy), exclusive(home, "tree", wait=False):
        pass
