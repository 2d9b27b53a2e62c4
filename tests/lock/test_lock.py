import shutil

import pytest
import yaml
from support.cli import FROM_CONDA, P100_ON_CENTOS7
from support.projects import CPU_ONLY, tiny_project

from mlkiln.catalog.model import CUDA_LICENSE
from mlkiln.lock.replay import read_lock

pytestmark = pytest.mark.toolchain

PATCH = "--- a/one.cpp\n+++ b/one.cpp\n@@ -1 +1 @@\n-int one() { return 1; }\n+int one() { return 2; }\n"


@pytest.fixture
def locked(kiln, tmp_path):
    (tmp_path / "two.patch").write_text(PATCH)
    recipe = tiny_project(tmp_path, env={"LEVEL": "1"}, patches=[{"file": "two.patch"}])
    kiln.ok("lock", "--recipe", recipe, "--out", "tiny.lock", *CPU_ONLY)
    return recipe


def test_lock_writes_what_a_build_writes_with_no_url_or_path(kiln, hello, tmp_path):
    kiln.ok("lock", "--recipe", "hello-cuda", "--out", "hello.lock", *P100_ON_CENTOS7, *FROM_CONDA)
    text = (tmp_path / "hello.lock").read_text()
    assert text == (hello.out / "mlkiln.lock").read_text()
    assert text == read_lock(tmp_path / "hello.lock").text()
    assert "://" not in text
    assert "url:" not in text
    assert ": /" not in text
    assert all(len(package["sha256"]) == 64 for group in yaml.safe_load(text)["packages"].values() for package in group)


def test_a_lock_builds_without_solving_from_a_moved_recipe(kiln, locked, tmp_path):
    moved = tmp_path / "moved"
    shutil.copytree(tmp_path, moved)
    built = kiln.build(
        "--lock", "tiny.lock", "--recipe", moved / locked.name, "--refresh", "--until", "source", target=()
    )
    assert "Resolving" not in built.stderr
    assert "return 2" in (built.tree / "src/one.cpp").read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("tiny.yaml", "LEVEL: '1'", "LEVEL: '2'", "env.LEVEL was '1', and is '2'"),
        ("two.patch", "return 2", "return 3", "patches.two.patch was 'two.patch (sha256"),
        ("tiny-source/one.cpp", "one", "uno", "sources.main.artifact was 'tiny-source (sha256"),
    ],
)
def test_a_changed_input_is_refused_by_name(kiln, locked, tmp_path, file, old, new, named):
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    answer = kiln("build", "--lock", "tiny.lock", "--recipe", locked)
    assert answer.status == 2
    assert named in answer.error


def test_a_package_with_another_checksum_is_refused_by_name(kiln, locked, tmp_path):
    values = yaml.safe_load((tmp_path / "tiny.lock").read_text())
    package = next(each for each in values["packages"]["tools"] if each["name"] == "sed")
    package["sha256"] = "0" * 64
    (tmp_path / "tiny.lock").write_text(yaml.safe_dump(values))
    answer = kiln("build", "--lock", "tiny.lock", "--recipe", locked)
    assert answer.status == 4
    assert package["file"] in answer.error
    assert "wrong sha256" in answer.error


@pytest.mark.parametrize(
    "flags", [("--arch", "V100"), ("--cuda", "11"), ("--without", "cuda"), ("--driver", "470"), ("--gcc", "9")]
)
def test_a_flag_that_contradicts_the_lock_is_refused(kiln, hello, flags):
    answer = kiln("build", "--lock", hello.out / "mlkiln.lock", *flags)
    assert answer.status == 2
    assert flags[0] in answer.error


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[: text.index("  tools:")], "cut short"),
        (lambda text: "format: 2" + text[9:], "Upgrade mlkiln"),
    ],
)
def test_a_damaged_or_later_lock_gets_a_clear_error(kiln, hello, tmp_path, damage, words):
    (tmp_path / "bad.lock").write_text(damage((hello.out / "mlkiln.lock").read_text()))
    answer = kiln("build", "--lock", "bad.lock")
    assert answer.status == 2
    assert words in answer.error


def test_a_local_toolkit_is_pinned_by_digest_and_cannot_be_carried(kiln, hello, tmp_path):
    toolkit = (hello.tree / "cuda").resolve()
    kiln.ok("lock", "--recipe", "hello-cuda", "--cuda-home", toolkit, "--out", "own.lock", *P100_ON_CENTOS7)
    text = (tmp_path / "own.lock").read_text()
    assert str(toolkit) not in text

    assert "cannot be carried" in kiln.ok("fetch", "--lock", "own.lock", "--mirror", "mirror").data["warnings"][0]
    kiln.build("--lock", "own.lock", "--cuda-home", toolkit, "--until", "fetch", target=())

    (tmp_path / "own.lock").write_text(text.replace(yaml.safe_load(text)["packages"]["cuda"][0]["sha256"], "f" * 64))
    answer = kiln("build", "--lock", "own.lock", "--cuda-home", toolkit)
    assert answer.status == 4
    assert "local CUDA 12.4" in answer.error


@pytest.mark.parametrize("command", [("build",), ("fetch", "--mirror", "mirror")])
def test_a_locked_installer_is_not_downloaded_before_its_licence_is_accepted(mlkiln, hello, server, tmp_path, command):
    values = yaml.safe_load((hello.out / "mlkiln.lock").read_text())
    installer = {"kind": "url", "file": "cuda.run", "url": server.add("/cuda.run", b"x"), "sha256": "0" * 64}
    values["packages"]["cuda"] = [installer | {"license": CUDA_LICENSE}]
    (tmp_path / "runfile.lock").write_text(yaml.safe_dump(values))
    answer = mlkiln(*command, "--lock", "runfile.lock")
    assert answer.status == 4
    assert "--accept-licenses" in answer.error
    assert server.requests == []


def test_a_lock_outlives_a_change_to_a_check_that_mlkiln_ships(kiln, hello, tmp_path):
    text = (hello.out / "mlkiln.lock").read_text()
    (tmp_path / "old.lock").write_text(text.replace("range(100000)", "range(10)"))
    built = kiln.build("--lock", "old.lock", "--until", "fetch", target=())
    assert "range(10)" in (built.out / "mlkiln.lock").read_text()


def test_but_not_to_a_check_of_the_users(kiln, tmp_path):
    recipe = tiny_project(tmp_path, checks={"mine": {"script": "pass"}})
    kiln.ok("lock", "--recipe", recipe, *CPU_ONLY)
    recipe.write_text(recipe.read_text().replace("script: pass", "script: exit(1)"))
    assert "checks.mine.script" in kiln("build", "--lock", "mlkiln.lock", "--recipe", recipe).error


@pytest.mark.parametrize("flags", [("--arch", "6.1"), ("--driver", "535.54.03"), ("--cpu", "haswell")])
def test_a_flag_for_a_machine_that_runs_the_locked_build_is_taken_as_audit_takes_it(kiln, hello, flags):
    kiln.build("--lock", hello.out / "mlkiln.lock", "--until", "fetch", target=flags)
    assert kiln.ok("audit", hello.wheel, "--arch", "6.0", *flags).data["runs"] is not False
