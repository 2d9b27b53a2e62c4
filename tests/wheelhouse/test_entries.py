"""Whose entries are used, with wheels of a line of Python."""

import base64
import hashlib
import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives import serialization
from support import CHECKOUT
from support.packages import zipped
from support.wheelhouse import entries, served, user

from mlkiln.base.errors import BadInput, Unavailable
from mlkiln.base.paths import Home
from mlkiln.base.settings import load_settings
from mlkiln.fetch.supplier import Supplier
from mlkiln.options import WheelhouseOptions
from mlkiln.wheelhouse.house import Wheelhouse
from mlkiln.wheelhouse.writing import Product

KEY = hashlib.sha256(b"a source").hexdigest()
OTHER_KEY = hashlib.sha256(b"another source").hexdigest()


@pytest.fixture
def lab(tmp_path, monkeypatch, mlkiln):
    class Lab:
        folder = tmp_path / "lab wheels"

        def house(self, name, location=None, offline=False, **settings):
            for variable, value in user(tmp_path, name, **settings).items():
                monkeypatch.setenv(variable, value)
            supplier = Supplier(Home(tmp_path / f"home-of-{name}"), offline=offline)
            return Wheelhouse(WheelhouseOptions(wheelhouse=location or str(self.folder)), supplier)

        def wheel(self, text="one"):
            path = tmp_path / text / "tiny-1.0+cu112-py3-none-any.whl"
            path.parent.mkdir(exist_ok=True)
            metadata = "Name: tiny\nVersion: 1.0+cu112\nRequires-Dist: six\n"
            path.write_bytes(zipped({"tiny.py": text, "tiny-1.0+cu112.dist-info/METADATA": metadata}))
            return path

        def sign(self, name):
            return mlkiln.ok("sign", "--wheelhouse", self.folder, env=user(tmp_path, name)).data

        def publish(self, key=KEY):
            """Returns the public key."""
            self.house("ann").keep(key, Product(self.wheel()))
            return self.sign("ann")["public_key"]

        def taken(self, house, key=KEY):
            found = []
            for entry in house.with_key(key):
                found.append(entry.bring(entry.listing.wheel, tmp_path / "taken").read_bytes())
            return found

    return Lab()


@pytest.fixture
def url(lab):
    with served(lab.folder) as address:
        yield address


def test_ones_own_wheel_needs_no_signature(lab):
    wheel = lab.wheel()
    lab.house("ann").keep(KEY, Product(wheel))
    assert lab.taken(lab.house("ann")) == [wheel.read_bytes()]
    assert lab.taken(lab.house("ann"), OTHER_KEY) == []


def test_a_url_is_used_only_with_a_trusted_key(lab, url, caplog):
    lab.house("ann").keep(KEY, Product(lab.wheel()))
    assert lab.taken(lab.house("bob", url)) == []
    assert "not signed" in caplog.text
    key = lab.sign("ann")["public_key"]
    assert lab.taken(lab.house("bob", url)) == []
    assert f"a key that you do not trust: {key}" in caplog.text
    assert len(lab.taken(lab.house("bob", url, trusted_keys=[f"{key} ann@lab"]))) == 1
    assert len(lab.taken(lab.house("ann", url))) == 1
    assert lab.taken(lab.house("bob", url, offline=True, trusted_keys=[key])) == []


def test_another_users_folder_is_used_only_with_a_trusted_key(lab, monkeypatch):
    key = lab.publish()
    uid = os.geteuid()
    monkeypatch.setattr(os, "geteuid", lambda: uid + 1)  # in place of a second account
    assert lab.taken(lab.house("bob")) == []
    assert len(lab.taken(lab.house("bob", trusted_keys=key))) == 1


@pytest.mark.parametrize("change", ["writable by the group", "a link"])
def test_a_file_that_another_user_could_have_put_there_is_not_ones_own(lab, tmp_path, change):
    lab.house("ann").keep(KEY, Product(lab.wheel()))
    (entry,) = entries(lab.folder)
    if change == "a link":
        entry.symlink_to(entry.rename(tmp_path / "a clone of theirs"))
    else:
        (entry / "entry.json").chmod(0o664)
    assert lab.taken(lab.house("ann")) == []
    assert lab.sign("ann")["others"] == [entry.name]


def test_the_signature_is_ed25519_as_the_format_says(lab):
    key = lab.publish()
    (entry,) = entries(lab.folder)
    signature = json.loads((entry / "entry.sig").read_text())
    assert signature["key"] == key
    message = b"mlkiln wheelhouse entry\n" + (entry / "entry.json").read_bytes()
    serialization.load_ssh_public_key(key.encode()).verify(base64.b64decode(signature["signature"]), message)
    assert (lab.folder.parent / "ann.key").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("file", ["entry.json", "entry.sig"])
@pytest.mark.parametrize("damage", ["cut", "empty", "gone", "changed"])
def test_a_changed_or_half_written_entry_is_refused(lab, url, caplog, file, damage):
    key = lab.publish()
    path = entries(lab.folder)[0] / file
    content = path.read_bytes()
    changed = content.replace(b"six", b"sex").replace(b'"signature":"', b'"signature":"AAAA')
    path.write_bytes({"cut": content[:-30], "changed": changed}.get(damage, b""))
    if damage == "gone":
        path.unlink()
    assert lab.taken(lab.house("bob", url, trusted_keys=[key])) == []
    assert "is not used" in caplog.text


@pytest.mark.parametrize("is_served", [False, True])
def test_a_changed_wheel_is_refused_and_its_next_build_mends_it(lab, url, is_served):
    key = lab.publish()
    (wheel,) = lab.folder.glob("*/*.whl")
    good = shutil.copy(wheel, lab.folder.parent)
    shutil.copy(lab.wheel("evil"), wheel)
    location = url if is_served else None
    with pytest.raises(Unavailable):
        lab.taken(lab.house("bob", location, trusted_keys=[key]))
    lab.house("ann").keep(KEY, Product(lab.folder.parent / good))
    assert lab.taken(lab.house("bob", location, trusted_keys=[key])) == [(lab.folder.parent / good).read_bytes()]


def test_a_signed_entry_does_not_serve_under_another_key(lab, url):
    key = lab.publish()
    (entry,) = entries(lab.folder)
    name = entry.name.replace(KEY[:12], OTHER_KEY[:12])
    entry.rename(lab.folder / name)
    (lab.folder / "index.txt").write_text(f"\ufeff../outside\r\n{name}\r\n")
    assert lab.taken(lab.house("bob", url, trusted_keys=[key]), OTHER_KEY) == []


def test_writers_at_once_do_no_harm(lab, url):
    key = lab.sign("ann")["public_key"]
    wheels = [lab.wheel(str(number)) for number in range(6)]
    houses = [lab.house("ann") for _ in range(12)]
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda house, wheel: house.keep(KEY, Product(wheel)), houses, wheels * 2))
    assert sorted(lab.taken(lab.house("bob", url, trusted_keys=[key]))) == sorted(each.read_bytes() for each in wheels)
    assert len(os.listdir(lab.folder)) == 7  # with the index, and no draft


def test_a_server_that_is_no_wheelhouse_is_named_without_its_login(lab, server, caplog):
    assert lab.taken(lab.house("bob", server.url_with("bob:hunter2"))) == []
    assert "has no index.txt" in caplog.text
    assert "hunter2" not in caplog.text


def test_signing_makes_a_wheelhouse_of_release_2_usable_by_others(lab, url):
    shutil.copytree(CHECKOUT / "tests/stored/release-2/wheelhouse", lab.folder)
    subprocess.run(["chmod", "-R", "go-w", lab.folder], check=True)
    answer = lab.sign("ann")
    assert [name[:4] for name in answer["signed"]] == ["quic", "tidy"]
    (entry,) = lab.house("bob", url, trusted_keys=[answer["public_key"]]).of_package("quick")
    assert entry.lock.plan.recipe == "quick"
    lock = lab.folder / entry.name / "mlkiln.lock"
    lock.write_text(lock.read_text().replace("2.17", "2.12"))
    assert list(lab.house("bob", url, trusted_keys=[answer["public_key"]]).of_package("quick")) == []


def test_the_trusted_keys_of_the_site_and_of_the_user_add_up(lab, tmp_path, monkeypatch):
    keys = [lab.sign(name)["public_key"] for name in ("ann", "bob")]
    files = [user(tmp_path, name, trusted_keys=key)["MLKILN_SETTINGS"] for name, key in zip("ab", keys, strict=True)]
    monkeypatch.setenv("MLKILN_SETTINGS", os.pathsep.join(files))
    assert list(load_settings().trusted_keys) == keys


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"wheelhouse": "s3://bucket"}, "cannot be read over s3"),
        ({"wheelhouse": __file__}, "is not a folder"),
        ({"trust": ["ssh-rsa AAAA"]}, "ssh-ed25519"),
    ],
)
def test_bad_flags(tmp_path, flags, words):
    with pytest.raises(BadInput, match=words):
        Wheelhouse(WheelhouseOptions(**flags), Supplier(Home(tmp_path)))


def test_sign_refuses_a_url_and_a_public_key(mlkiln, lab, tmp_path):
    lab.sign("ann")
    assert "only reads" in mlkiln("sign", "--wheelhouse=http://127.0.0.1:9/").error
    assert "no private key" in mlkiln("sign", "--key", tmp_path / "ann.key.pub").error
