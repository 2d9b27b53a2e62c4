"""A C++ library that links to the library of the recipe that it requires."""

import shutil
import subprocess
import zipfile

import pytest
from support.cli import Cli
from support.projects import CPU_ONLY, tiny_project

from mlkiln.binary.elf import read_binary
from mlkiln.building.wheel.bundle import Bundler

pytestmark = pytest.mark.toolchain

BASE = """\
#include <filesystem>
#include <stdexcept>
#include <string>
void fail(int code) { throw std::runtime_error(std::filesystem::path("a/" + std::to_string(code)).filename()); }
"""
# The exception crosses from one wheel to the other, so both must have the same C++ runtime.
EXTENSION = """\
#include <stdexcept>
#include <string>
void fail(int code);
extern "C" int twice(int n) {
  try { fail(n); } catch (const std::runtime_error& error) { return 2 * std::stoi(error.what()); }
  return -1;
}
"""
EXTENSION_CMAKE = """
set_target_properties(tiny PROPERTIES OUTPUT_NAME extension)
target_link_libraries(tiny ${BASE}/libtiny.so)
"""
USE = "import ctypes, sysconfig; print(ctypes.CDLL(sysconfig.get_path('platlib') + '/more/libextension.so').twice(21))"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("require")
    tiny_project(folder, name="base", files={"base.cpp": BASE}, version="2.0")
    return tiny_project(
        folder,
        name="more",
        files={"more.cpp": EXTENSION},
        cmake=EXTENSION_CMAKE.replace("${BASE}", "$ENV{BASE}"),
        require="base",
        env={"BASE": "{{ paths.required }}/tiny"},
        wheel={"files": {"more": "{{ paths.install }}/tiny"}},
        checks={"loads": {"script": USE}},
    )


@pytest.fixture(scope="module")
def built(project, cache):
    return Cli(project.parent, cache / "home").build("--recipe", project, target=CPU_ONLY)


def test_both_are_built_and_the_wheel_asks_for_that_very_build(built):
    assert set(built.checks.values()) == {"passed"}
    assert [wheel.name[:9] for wheel in built.out.glob("required/*.whl")] == ["base-2.0-"]
    with zipfile.ZipFile(built.wheel) as wheel:
        assert [name for name in wheel.namelist() if ".so" in name] == ["more/libextension.so"]
        assert b"\nRequires-Dist: base==2.0\n" in wheel.read("more-1.0.dist-info/METADATA")


def test_installed_together_they_run_on_glibc_2_17(built, kiln, glibc217, tmp_path):
    python = kiln.ok("install", "--build", built.out, "--prefix", "both").data["python"]
    assert glibc217.run(python, "-c", USE, cwd=tmp_path).stdout == "42\n"
    kiln.ok("shell", "--build", built.out / "required", "--prefix=both", "--command", f'python -c "{USE}"')


def test_audit_knows_that_pip_brings_the_required_libraries(built, kiln):
    facts = kiln("audit", "--path", built.wheel, "--glibc=2.17").data
    assert (facts["target_supplies"], "libtiny.so" in facts["pip_supplies"]) == ([], True)


def test_the_shell_has_both(built, kiln):
    assert kiln.ok("shell", "--build", built.out, "--command", f'python -c "{USE}"').stderr.endswith("42\n")


def test_against_takes_the_target_and_the_wheel_from_a_finished_build(built, project, kiln):
    answer = kiln.ok("build", "--recipe", project, "--against", built.out / "required")
    assert "First base" not in answer.stderr
    assert (kiln.cwd / answer.data["wheel"]).read_bytes() == built.wheel.read_bytes()
    [required] = answer.data["required_wheels"]
    assert (kiln.cwd / required).read_bytes() == next(built.out.glob("required/*.whl")).read_bytes()


def test_an_output_folder_inside_the_source_is_not_taken_for_source(built, project, kiln, tmp_path):
    shutil.copytree(project.parent, tmp_path / "copy", ignore=shutil.ignore_patterns("dist"))
    flags = ("--against", built.out / "required", "--out=copy/more-source/out", "--until=source", "--rebuild")
    tree = kiln.build("--recipe=copy/more.yaml", *flags, target=()).tree
    assert sorted(path.name for path in (tree / "src").iterdir()) == ["CMakeLists.txt", "more.cpp"]


def test_the_lock_carries_both_to_an_offline_machine(built, project, kiln):
    lock = built.out / "mlkiln.lock"
    again = kiln.build("--lock", lock, "--recipe", project, "--offline", target=())
    assert again.wheel.read_bytes() == built.wheel.read_bytes()
    assert (again.out / "mlkiln.lock").read_text() == lock.read_text()


def test_a_lock_is_refused_once_the_required_recipe_has_changed(built, project, kiln, tmp_path):
    shutil.copytree(project.parent, tmp_path / "copy")
    (tmp_path / "copy/base-source/base.cpp").write_text("")
    flags = ("build", "--lock", built.out / "mlkiln.lock", "--recipe=copy/more.yaml", "--until=fetch")
    assert "base has changed since" in kiln(*flags).error
    kiln.ok(*flags, "--against", built.out / "required")


def test_against_refuses_what_would_mismatch(built, project, hello, kiln):
    def error(*flags):
        answer = kiln(*flags)
        assert answer.status == 2
        return answer.error

    plan, base = ("plan", "--recipe", project), built.out / "required"
    assert "does not agree with --python" in error(*plan, "--against", base, "--python=3.10")
    assert "requires base (2.0), and" in error(*plan, "--against", hello.out)
    assert "requires no other recipe" in error("plan", "--recipe=hello-cuda", "--against", base)
    assert "would replace" in error("build", "--recipe", project, "--against", base, "--out", base)
    lock = ("--lock", built.out / "mlkiln.lock")
    assert "was not made against" in error("build", "--recipe", project, *lock, "--against", hello.out)


def test_install_refuses_a_folder_whose_required_wheel_is_gone(built, kiln, tmp_path):
    shutil.copytree(built.out, tmp_path / "half", ignore=shutil.ignore_patterns("required"))
    answer = kiln("install", "--build=half", "--prefix=place")
    assert (answer.status, "does not hold the base" in answer.error) == (4, True)


def test_nothing_is_built_against_a_wheel_that_failed_its_checks(kiln, tmp_path):
    tiny_project(
        tmp_path, name="broken", checks={"never": {"script": "import ctypes; ctypes.CDLL('libcudart.so.10.2')"}}
    )
    answer = kiln("build", "--recipe", tiny_project(tmp_path, name="hopeful", require="broken"), *CPU_ONLY)
    assert (answer.status, "broken failed these checks: never" in answer.error) == (1, True)
    assert "Cause (" in (tmp_path / "dist/hopeful/required/manifest.json").read_text()
    assert not list(tmp_path.glob("dist/hopeful/*.whl"))


def test_a_library_that_links_an_installed_wheels_private_runtime_shares_it(built, tmp_path):
    """An extension of an installed framework is linked so, and needs no copy of its own."""
    site = tmp_path / "site"
    zipfile.ZipFile(next(built.out.glob("required/*.whl"))).extractall(site)
    (runtime,) = site.glob("base.libs/libstdc++-*")
    library = tmp_path / "stage/more/libmore.so"
    library.parent.mkdir(parents=True)
    gcc = [
        built.tree / "bin/gcc",
        "-shared",
        "-xc",
        "/dev/null",
        "-xnone",
        "-Wl,--no-as-needed",
        runtime,
        "-o",
        library,
    ]
    subprocess.run(gcc, check=True)
    bundler = Bundler(
        stage=tmp_path / "stage",
        libs=tmp_path / "stage/more.libs",
        nvidia_folders=[],
        other_folders=[built.tree / "gcc/lib"],
        env={"PATH": f"{built.tree}/bin:{built.tree}/tools/bin"},
        python="3.11",
        beside={str(runtime.relative_to(site)): runtime},
    )
    bundler.bundle((), {})
    binary = read_binary(library)
    assert runtime.name in binary.needed
    assert "$ORIGIN/../base.libs" in binary.rpath
    assert not list(tmp_path.glob("stage/more.libs/libstdc++*"))
