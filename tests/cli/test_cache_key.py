import json
import shutil
import signal

import pytest
from invoke import Context

from mlkiln.tasks import collection


@pytest.fixture
def key(capsys, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *args: None)

    def printed(**flags):
        flags = {"arch": ["P100"], "driver": "550.54.15", "glibc": "2.17", "python": "3.11"} | flags
        collection()["cache-key"](Context(), json=True, **flags)
        data = json.loads(capsys.readouterr().out)
        return data["key"], data["prefix"]

    return printed


def test_the_key_is_the_same_in_any_folder_and_installs_nothing(key, team, tmp_path):
    copy = shutil.copytree(team, tmp_path / "another folder")
    assert key(recipe=f"{team}/recipes/team-hello.yaml") == key(recipe=f"{copy}/recipes/team-hello.yaml", arch=["6.0"])
    assert not (tmp_path / "home").exists()


def test_a_changed_patch_changes_the_key_and_keeps_the_prefix(key, team):
    before = key(recipe=f"{team}/recipes/team-hello.yaml")
    (team / "patches/greeting.patch").write_text("other")
    after = key(recipe=f"{team}/recipes/team-hello.yaml")
    assert (after[0] != before[0], after[1]) == (True, before[1])


def test_each_target_has_its_own_prefix(key):
    targets = ({}, {"arch": ["V100"]}, {"python": "3.12"}, {"without": ["cuda"]}, {"cpu": "haswell"})
    assert len({key(recipe="hello-cuda", **target)[1] for target in targets}) == len(targets)


@pytest.mark.toolchain
def test_the_key_of_a_lock_covers_its_packages(key, hello, tmp_path):
    text = (hello.out / "mlkiln.lock").read_text()
    start, _, rest = text.rpartition("sha256: ")
    (tmp_path / "other.lock").write_text(f"{start}sha256: {'a' * 64}\n{rest.partition(chr(10))[2]}")
    assert key(lock=str(hello.out / "mlkiln.lock"))[0] != key(lock=str(tmp_path / "other.lock"))[0]
