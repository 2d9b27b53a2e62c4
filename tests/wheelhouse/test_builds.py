"""`build` reads and fills the wheelhouse. The second user has a home of their own, with no compiler."""

import shutil

import pytest
import yaml
from support.cli import FROM_CONDA, P100_ON_CENTOS7, Cli
from support.projects import CPU_ONLY, c_project, tiny_project, value_of
from support.wheelhouse import entries, served, user

from mlkiln.base.files import link

pytestmark = pytest.mark.toolchain

ELSEWHERE = P100_ON_CENTOS7[2:]


@pytest.fixture(scope="module")
def second(cache, tmp_path_factory):
    folder = tmp_path_factory.mktemp("second")
    link(folder / "home/downloads", cache / "home/downloads")
    return Cli(folder, folder / "home")


def test_a_second_user_gets_the_verified_wheel_and_its_log_from_a_web_server(kiln, hello, second, tmp_path):
    ann = user(tmp_path, "ann")
    key = kiln.ok("sign", env=ann).data["public_key"]
    first = kiln.build("--recipe", "hello-cuda", "--wheelhouse=lab", env=ann)
    assert str(tmp_path) not in "".join(path.read_text() for path in (tmp_path / "lab").glob("*/entry.*"))
    with served(tmp_path / "lab") as url:
        bob = user(tmp_path, "bob", wheelhouse=url, trusted_keys=[key])
        # A GTX 1080 runs the code of a P100.
        flags = ("--recipe", "hello-cuda", "--arch", "GTX1080", *ELSEWHERE)
        taken = second.build(*flags, target=(), env=bob)
        assert "Nothing has changed" in second.build(*flags, target=(), env=bob).stderr
    assert taken.wheel.read_bytes() == first.wheel.read_bytes()
    assert (taken.out / "build.log").read_bytes() == (first.out / "build.log").read_bytes()
    assert taken.checks == first.checks
    assert "computes-on-the-cpu" in (taken.out / "raw.log").read_text()
    assert not [path for path in second.home.glob("prefixes/*") if path.name.startswith(("gcc", "cuda"))]
    assert second.ok("verify", "--build", taken.out).data["verified"]


@pytest.fixture(scope="module")
def lab(cache, hello, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    Cli(folder, cache / "home").build("--recipe", "hello-cuda", "--wheelhouse=lab")
    return folder / "lab"


@pytest.mark.parametrize(
    "flags",
    [
        ("--arch", "V100"),
        ("--arch", "6.0+PTX", "--arch", "6.1+PTX"),
        ("--arch", "P100", "--driver", "470.256.02"),
        ("--arch", "P100", "--cuda", "12.2"),
        ("--arch", "P100", "--gcc", "9"),
        ("--arch", "P100", "--cpu", "haswell"),
        ("--arch", "P100", "--python", "3.10"),
        ("--arch", "P100", "--without", "cuda"),
        ("--arch", "P100", "--rebuild"),
        ("--arch", "P100", "--from-source"),
    ],
)
def test_a_wheel_is_not_taken_where_it_would_not_do(mlkiln, lab, flags):
    """Offline in an empty home, a build that takes nothing stops at its inputs."""
    python = () if "--python" in flags else ("--python", "3.11")
    answer = mlkiln("build", "--recipe=hello-cuda", "--glibc=2.17", *python, *flags, "--offline", "--wheelhouse", lab)
    assert (answer.status, "Taking" in answer.stderr) == (4, False)


def test_a_lock_gets_only_its_very_build(kiln, second, lab, hello, tmp_path):
    taken = second.build("--lock", hello.out / "mlkiln.lock", "--wheelhouse", lab, "--out=locked", target=())
    assert taken.wheel.read_bytes() == hello.wheel.read_bytes()
    kiln.ok("lock", "--recipe=hello-cuda", "--arch=6.1", *ELSEWHERE, *FROM_CONDA, "--out=other.lock")
    answer = Cli(tmp_path, tmp_path / "empty")("build", "--lock=other.lock", "--wheelhouse", lab, "--offline")
    assert (answer.status, "Taking" in answer.stderr) == (4, False)


def test_what_affects_the_bytes_and_what_does_not(kiln, tmp_path):
    recipe = c_project(tmp_path / "a", "int value(void) { return VALUE; }", env={"CFLAGS": "-DVALUE=1"}, expects=1)
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    shutil.copytree(tmp_path / "a", tmp_path / "c")
    kiln.build("--recipe", recipe, "--wheelhouse=lab", target=CPU_ONLY)

    def build(folder, **changes):
        path = tmp_path / folder / recipe.name
        path.write_text(yaml.safe_dump(yaml.safe_load(recipe.read_text()) | changes))
        return kiln.build("--recipe", path, "--wheelhouse=lab", f"--out=out-{folder}", target=CPU_ONLY)

    moved = build("b", summary="Other words.", checks={"new": {"script": "import tiny"}})
    assert ("Compiling" in moved.stderr, moved.checks["new"], value_of(moved.wheel, tmp_path)) == (False, "passed", 1)
    changed = build("c", env={"CFLAGS": "-DVALUE=2"}, checks={})
    assert value_of(changed.wheel, tmp_path) == 2
    assert len(entries(tmp_path / "lab")) == 2


@pytest.mark.parametrize("fault", ["is damaged", "fails a check"])
def test_a_wheel_that_is_no_good_here_is_compiled_instead(kiln, tmp_path, fault):
    check = {"script": f"import os, tiny\nassert not os.path.exists('{tmp_path}/fail') or os.remove('{tmp_path}/fail')"}
    recipe = c_project(tmp_path, checks={"once": check})
    first = kiln.build("--recipe", recipe, "--wheelhouse=lab", target=CPU_ONLY)
    shutil.rmtree(first.tree)
    if fault == "is damaged":
        next(tmp_path.glob("lab/*/*.whl")).write_bytes(first.wheel.read_bytes()[:-9])
    else:
        (tmp_path / "fail").touch()
    again = kiln.build("--recipe", recipe, "--wheelhouse=lab", target=CPU_ONLY)
    assert "is not used" in again.stderr
    assert (again.tree, value_of(again.wheel, tmp_path)) == (first.tree, 1)
    assert next(tmp_path.glob("lab/*/*.whl")).read_bytes() == again.wheel.read_bytes()


def test_a_required_recipe_and_a_prefix_come_from_the_wheelhouse(kiln, tmp_path):
    prefix = {"files": {"lib": "{{ paths.install }}/tiny"}}
    c_project(tmp_path / "a", name="base", prefix=prefix)
    wheel = {"files": {"more": "{{ paths.install }}/tiny"}}
    tiny_project(tmp_path / "a", name="more", require="base", wheel=wheel)
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    first = kiln.build("--recipe=a/more.yaml", "--wheelhouse=lab", "--out=one", target=CPU_ONLY)
    taken = kiln.build("--recipe=b/more.yaml", "--wheelhouse=lab", "--out=two", target=CPU_ONLY)
    assert (taken.stderr.count("Taking"), "Compiling" in taken.stderr) == (2, False)
    for name in (first.wheel.name, "required/prefix/lib/libtiny.so"):
        assert (taken.out / name).read_bytes() == (first.out / name).read_bytes()
    (tmp_path / "b/more-source/one.cpp").write_text("int two;\n")
    edited = kiln.build("--recipe=b/more.yaml", "--wheelhouse=lab", "--out=three", target=CPU_ONLY)
    assert (edited.stderr.count("Taking"), "Compiling" in edited.stderr) == (1, True)


def test_the_home_keeps_no_wheel_of_a_folder_that_is_being_edited(kiln, tmp_path):
    kiln.build("--recipe", c_project(tmp_path), target=CPU_ONLY)
    kiln.build("--recipe", "hello-cuda")
    assert [path.name[:11] for path in entries(kiln.home / "wheelhouse")] == ["hello-cuda-"]
