import errno
import json
import shutil
from xml.etree import ElementTree

import pytest
from support.cli import FROM_CONDA, P100_ON_CENTOS7
from support.projects import CPU_ONLY, tiny_project

from mlkiln.base.errors import BadInput, StepFailed
from mlkiln.base.files import file_digest
from mlkiln.recipe.model import Prefix
from mlkiln.report import publish
from mlkiln.report.manifest import read_manifest
from mlkiln.report.ownership import refuse_to_replace

REPORTS = {"mlkiln.lock", "manifest.json", "build.log", "raw.log", "report.html", "junit.xml"}
WHEEL = "demo-1.0-py3-none-any.whl"
FAILING = [("imports", "failed", "no such module")]


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_a_finished_build(bench):
    result = bench.finish(folder="cpp", checks=[("imports", "passed", ""), ("gpu", "not-run", "no GPU")])
    assert names(bench.out) == REPORTS | {WHEEL, "cpp"}
    manifest = read_manifest(bench.out)
    assert (manifest.status, manifest.tree, manifest.folders) == ("verified", bench.tree.root.name, ("cpp",))
    assert bench.out / manifest.wheel.file == result.wheel
    assert manifest.wheel.sha256 == file_digest(result.wheel)
    junit = ElementTree.parse(bench.out / "junit.xml").getroot()
    assert (junit.get("failures"), junit.get("skipped")) == ("0", "1")
    assert junit.find(".//testcase[@name='gpu']/skipped").get("message") == "no GPU"


def test_a_failed_build_reports_itself_and_sets_the_good_one_aside(bench):
    bench.finish(folder="cpp")
    good_log = (bench.out / "build.log").read_text()
    for _ in range(2):
        assert isinstance(bench.fail(), StepFailed)
        assert names(bench.out) == REPORTS | {"previous"}
        assert names(bench.out / "previous") == REPORTS | {WHEEL, "cpp"}
    manifest = read_manifest(bench.out)
    assert (manifest.status, manifest.wheel, manifest.checks) == ("failed", None, ())
    for report in ("manifest.json", "build.log", "report.html", "junit.xml"):
        assert "error: no good" in (bench.out / report).read_text()
    assert ElementTree.parse(bench.out / "junit.xml").find(".//testcase[@name='compile']/failure") is not None
    assert read_manifest(bench.out / "previous").verified
    assert (bench.out / "previous/build.log").read_text() == good_log

    (bench.out / "previous/notes.txt").write_text("the user's")
    bench.finish(version="2.0")
    assert names(bench.out) == REPORTS | {"demo-2.0-py3-none-any.whl", "previous"}
    assert names(bench.out / "previous") == {"notes.txt"}


def test_an_unverified_wheel_replaces_no_good_one(bench):
    bench.finish()
    result = bench.finish({"a.py": "broken"}, checks=FAILING, folder="cpp")
    assert result.wheel == bench.out / "unverified" / WHEEL
    assert names(bench.out / "unverified") == {WHEEL, "cpp"}
    assert names(bench.out) == REPORTS | {"previous", "unverified"}
    assert (bench.out / "previous" / WHEEL).exists()
    bench.finish()
    assert names(bench.out) == REPORTS | {WHEEL}


def test_a_stopped_build_shows_nothing_of_another_locks_wheel(bench):
    bench.stage("configure", "echo configured")
    bench.finish()
    bench.replan(license="another")  # shares the compiled tree
    assert bench.publish().wheel is None
    manifest = read_manifest(bench.out)
    assert (manifest.status, manifest.stages) == ("stopped", ("configure",))
    log = (bench.out / "build.log").read_text()
    assert "\nconfigured\n" in log
    assert "imports" not in log


def test_a_full_disk_does_not_hide_why_the_build_failed(bench, monkeypatch, caplog):
    bench.finish()

    def full(*args, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(publish, "write_text", full)
    monkeypatch.setattr(shutil, "copyfile", full)
    assert "error: no good" in bench.fail().message
    assert "No space left" in caplog.text
    assert names(bench.out) == {"mlkiln.lock", "previous"}
    with pytest.raises(OSError, match="No space"):
        bench.finish(version="2.0")
    assert (bench.out / "previous" / WHEEL).exists()


DAMAGE = {
    "empty": lambda good, victim: "",
    "cut short": lambda good, victim: json.dumps(good)[:50],
    "a list": lambda good, victim: "[]",
    "deep": lambda good, victim: "[" * 100000,
    "newer": lambda good, victim: json.dumps(good | {"format": 2}),
    "wrong type": lambda good, victim: json.dumps(good | {"wheel": "a.whl"}),
    "absolute": lambda good, victim: json.dumps(good | {"wheel": good["wheel"] | {"file": str(victim)}}),
    "upwards": lambda good, victim: json.dumps(good | {"wheel": good["wheel"] | {"file": "../victim.whl"}}),
    "parent": lambda good, victim: json.dumps(good | {"folders": [".."]}),
    "itself": lambda good, victim: json.dumps(good | {"folders": ["unverified/.."]}),
    "tree": lambda good, victim: json.dumps(good | {"tree": "../.."}),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_manifest_costs_nothing(bench, damage):
    bench.finish()
    victim, manifest = bench.out.parent / "victim.whl", bench.out / "manifest.json"
    victim.touch()
    (bench.out / "someone_elses.whl").touch()
    manifest.write_text(DAMAGE[damage](json.loads(manifest.read_text()), victim))
    with pytest.raises(BadInput, match=r"manifest\.json"):
        read_manifest(bench.out)
    bench.fail()
    assert victim.exists()
    assert names(bench.out) == REPORTS | {"previous", "someone_elses.whl"}
    assert names(bench.out / "previous") == {WHEEL}


def test_an_unverified_wheel_goes_even_if_no_manifest_lists_it(bench):
    bench.finish(checks=FAILING)
    (bench.out / "manifest.json").write_text("")
    bench.fail()
    assert names(bench.out) == REPORTS


def test_links_in_the_output_folder_are_not_followed(bench, tmp_path):
    bench.finish(checks=FAILING)
    (bench.out / "unverified").rename(tmp_path / "elsewhere")
    for name in ("unverified", "previous"):
        (bench.out / name).symlink_to(tmp_path / "elsewhere")
    bench.finish(version="2.0")
    bench.finish(version="3.0", checks=FAILING)
    assert names(tmp_path / "elsewhere") == {WHEEL}


def test_nothing_is_written_again_unless_something_changed(bench):
    wheel = bench.finish(folder="cpp").wheel

    def files():
        return {path: path.stat().st_mtime_ns for path in bench.out.rglob("*") if path.name != "raw.log"}

    before = files()
    assert bench.publish(complete=True).wheel == wheel
    assert files() == before

    wheel.write_text("damaged")
    (bench.out / "cpp/demo.h").unlink()
    (bench.out / "report.html").unlink()
    bench.publish(complete=True)
    assert files().keys() == before.keys()
    assert file_digest(wheel) == read_manifest(bench.out).wheel.sha256


@pytest.mark.toolchain
def test_a_step_that_fails_in_a_real_build_is_in_every_report(kiln, hello, tmp_path):
    (tmp_path / "broken.yaml").write_text(
        "extends: hello-cuda\nprepare: {write: {CMakeLists.txt: 'message(FATAL_ERROR \"<b>no good</b>\")'}}\n"
    )
    out = shutil.copytree(hello.out, tmp_path / "out")
    answer = kiln("build", *P100_ON_CENTOS7, *FROM_CONDA, "--recipe", "broken.yaml", "--out", out)
    assert answer.status == 1
    assert "<b>no good</b>" in read_manifest(out).error.message
    assert "  <b>no good</b>\n" in (out / "build.log").read_text().partition("==> configure: cmake")[2]
    assert "&lt;b&gt;no good" in (out / "report.html").read_text()
    assert [wheel.relative_to(out).parts[0] for wheel in out.rglob("*.whl")] == ["previous"]


def test_a_build_of_another_configuration_is_kept(bench):
    first = bench.finish({"a.py": "first"}, folder="cpp").wheel.read_bytes()
    bench.replan(recipe="other")
    bench.fail()
    bench.finish({"a.py": "second"})
    bench.finish({"a.py": "third"})
    (kept,) = (bench.out / "kept").iterdir()
    assert names(bench.out) == REPORTS | {WHEEL, "kept"}
    assert (names(kept), (kept / WHEEL).read_bytes()) == (REPORTS | {WHEEL, "cpp"}, first)


def test_the_users_files_in_a_published_folder_and_in_the_wheels_place_stay(bench):
    bench.out.mkdir()
    (bench.out / WHEEL).write_text("mine")
    bench.finish(folder="cpp")
    (bench.out / "cpp/mine.h").write_text("mine")
    bench.finish(folder="cpp", version="2.0")
    bench.finish(folder="cpp", version="3.0")
    mine = [path.name for path in bench.out.rglob("*.*") if path.is_file() and path.read_bytes() == b"mine"]
    assert sorted(mine) == [WHEEL, "mine.h"]


@pytest.mark.parametrize("name", [*sorted(REPORTS), "prefix/bin/tool"])
def test_a_file_that_no_build_wrote_is_not_replaced(bench, write, name):
    settings = bench.lock.plan.settings
    bench.replan(settings=settings.model_copy(update={"prefix": Prefix(files={"lib": "$TREE/install"})}))
    bench.finish(folder="prefix")
    refuse_to_replace(bench.out, bench.lock)
    out = write('{"mine": 1}', f"work/{name}").parents[name.count("/")]
    with pytest.raises(BadInput, match=f"would replace {name.partition('/')[0]} in"):
        refuse_to_replace(out, bench.lock)


@pytest.mark.toolchain
def test_a_cell_that_cannot_be_written_does_not_end_a_matrix(kiln, tmp_path, write):
    write("", "out/bad")
    recipes = [f"--recipe={tiny_project(tmp_path, name=name)}" for name in ("bad", "tiny")]
    builds = kiln("build", *recipes, *CPU_ONLY, "--out=out").data["builds"]
    assert [build["status"] for build in builds] == [1, 0]
