"""From a repository to an environment, with the real uv and git, and an index on loopback."""

import os
import subprocess
import time

import pytest
from support.index import Index
from support.projects import CPU_ONLY
from support.repositories import repository

from mlkiln import api
from mlkiln.base.errors import BadInput, NoSolution
from mlkiln.fetch.supplier import supplier_for
from mlkiln.options import EnvironmentOptions, parse_options
from mlkiln.plan.hints import Hint
from mlkiln.workflows.planner import open_planner

TARGET = {"glibc": "2.17", "python": "3.11"}
V100 = {"arch": "V100", "driver": "535.104.05", "glibc": "2.17"}


@pytest.fixture
def index(server, monkeypatch):
    index = Index(server).use(monkeypatch)
    index.wheel("setuptools", "40.0", day="2018-01-01")
    for year in (2019, 2020, 2021, 2025):
        index.wheel("grid", f"{year}.0", day=f"{year}-03-01")
    return index


@pytest.fixture
def plan(tmp_path, index):
    def plan(files, day="2020-06-01", target=TARGET, **options):
        return api.plan_environment(project=repository(tmp_path / "paper", files, day), **target, **options)

    return plan


def releases(environment):
    return {name: each.version for name, each in environment.packages.items() if name != "setuptools"}


def said(environment):
    return "\n".join(environment.warnings)


def test_the_day_is_that_of_the_code_and_not_of_the_readme(plan, tmp_path):
    repository(tmp_path / "paper", {"main.py": "import grid"}, "2020-06-01")
    assert releases(plan({"README.md": "# Paper"}, "2025-06-01")) == {"grid": "2020.0"}
    assert releases(plan({}, None, as_of="2019-03-01")) == {"grid": "2019.0"}


def test_without_git_the_day_is_the_files_or_else_the_pins(plan, index, tmp_path):
    index.wheel("pinned", "1.0", day="2020-12-01")
    assert releases(plan({"main.py": "import grid", "requirements.txt": "pinned==1.0"}, None))["grid"] == "2021.0"
    os.utime(tmp_path / "paper/main.py", (0, time.mktime((2019, 6, 1, 0, 0, 0, 0, 0, 0))))
    assert releases(plan({}, None))["grid"] == "2019.0"


def test_a_list_starts_from_today_unless_it_is_told(index, write):
    file = write("grid", "list.txt")
    assert releases(api.plan_environment(file, **TARGET)) == {"grid": "2025.0"}
    assert releases(api.plan_environment(file, as_of="2021-02-28", **TARGET)) == {"grid": "2020.0"}
    with pytest.raises(BadInput, match="is not a date"):
        api.plan_environment(file, as_of="last May", **TARGET)


def test_a_later_pin_gets_the_first_releases_that_it_admits(plan, index):
    index.wheel("late", "1.0", "grid>2020.0", "helper", day="2025-01-01")
    index.wheel("helper", "1.0", day="2024-01-01")
    index.wheel("helper", "2.0", day="2026-01-01")
    planned = plan({"main.py": "import late", "requirements.txt": "late==1.0"})
    assert releases(planned) == {"late": "1.0", "grid": "2021.0", "helper": "1.0"}


def test_an_index_that_states_no_dates_gives_its_newest(plan, index):
    for version in ("1.0", "2.0"):
        index.wheel("undated", version, day=None)
    assert releases(plan({"main.py": "import grid", "requirements.txt": "undated"})) == {
        "grid": "2020.0",
        "undated": "2.0",
    }


def test_a_readme_is_read_and_never_run(plan, index, tmp_path, mlkiln):
    index.wheel("extra", "1.0", day="2019-01-01")
    index.wheel("paper", "1.0", day="2019-01-01")
    marker = tmp_path / "ran"
    readme = f"# Paper\n\n- grid 2019.0\n\n```\npip install paper extra $(touch {marker}) -i http://127.0.0.1:9/\n```\n"
    setup = f"from setuptools import setup\nopen({str(marker)!r}, 'w')\nsetup(name='paper')"
    files = {"README.md": readme, "main.py": f"import grid\nopen({str(marker)!r}, 'w')", "setup.py": setup}
    assert releases(plan(files)) == {"grid": "2019.0", "extra": "1.0"}
    origins = {
        each["name"]: each["origin"] for each in mlkiln.ok("plan", "--project=paper", *CPU_ONLY).data["packages"]
    }
    assert origins["grid"] == "main.py:1: import grid; README.md:3: grid==2019.0.*"
    assert origins["extra"] == "README.md:6: extra"
    assert not marker.exists()


def test_a_module_is_placed_only_with_proof(plan, index):
    index.wheel("pillow", "7.0", files={"PIL/__init__.py": ""}, day="2020-01-01")
    index.wheel("pil", "1.0", files={"PIL/__init__.py": ""}, day="2019-01-01")
    index.wheel("odd-name", "1.0", files={"hidden/__init__.py": ""}, day="2019-01-01")
    index.wheel("hidden", "1.0", day="2019-01-01")
    index.wheel("hollow", "1.0", files={"other.py": ""}, day="2019-01-01")
    index.wheel("squatter", "1.0", day="2023-01-01")
    index.wheel("namesake", "1.0", day="2019-01-01")
    index.wheel("utils", "1.0", day="2019-01-01")
    imports = "import PIL, grid, hidden, hollow, squatter, utils\nfrom namesake import amp"
    planned = plan({"main.py": imports, "requirements.txt": "odd-name"})
    assert releases(planned).keys() == {"pillow", "grid", "odd-name"}
    for module in ("hollow", "squatter", "utils", "namesake"):
        assert f"imports {module}, which no package of that time is known to have" in said(planned)


def test_the_names_in_the_code_choose_the_release_before_anything_is_fetched(plan, index):
    for minor in range(8):
        files = {"flow/__init__.py": "def function(): ..."} | (
            {"flow/contrib.py": "def layer(): ..."} if 1 <= minor <= 3 else {}
        )
        index.wheel("flow", f"1.{minor}", files=files, day=f"2019-0{minor + 1}-01")
    planned = plan(
        {"main.py": "import flow\nflow.contrib.layer(flow.function, flow.misspelt)", "requirements.txt": "flow"}
    )
    assert releases(planned) == {"flow": "1.3"}
    assert planned.hints == (
        "Held to flow<=1.3: main.py:2 uses flow.contrib.layer, and flow 1.3 is the last release that has it.",
    )


def test_of_pins_that_contradict_each_other_one_moves_as_little_as_it_can(plan, index, tmp_path):
    index.wheel("top", "1.0", day="2018-01-01")
    index.wheel("top", "2.0", "grid>=2020", day="2020-04-01")
    planned = plan({"main.py": "import top, grid", "requirements.txt": "top==2.0\ngrid==2019.0"}, "2025-06-01")
    assert releases(planned) == {"top": "2.0", "grid": "2020.0"}
    assert "requirements.txt:2: grid==2019.0: taken as grid 2020.0, as it contradicts top." in planned.warnings
    with pytest.raises(NoSolution):  # a list's pins are kept
        api.plan_environment(tmp_path / "paper/requirements.txt", **TARGET)


def test_lines_that_nothing_needs_cannot_stop_it(plan, index):
    index.wheel("junk", "1.0", "vanished", day="2019-01-01")
    index.wheel("elsewhere", "1.0", tag="cp311-cp311-win_amd64", day="2019-01-01")
    lines = "grid==2019.0\nnunpy\njunk==1.0\nelsewhere==1.0\n./gone\nnot a requirement"
    planned = plan({"main.py": "import grid", "requirements.txt": lines, "old/demo.py": "import caffe"})
    assert releases(planned) == {"grid": "2019.0"}
    for number in range(2, 7):
        assert f"requirements.txt:{number}: " in said(planned)
    assert "caffe (old/demo.py:1)" in said(planned)


def test_what_may_be_used_is_added_only_if_it_changes_nothing(plan, index):
    index.wheel("tqdm", "1.0", day="2019-01-01")
    index.wheel("wandb", "1.0", "grid<2020", day="2019-01-01")
    planned = plan({"main.py": "import grid\ndef log():\n    import tqdm, wandb"})
    assert releases(planned) == {"grid": "2020.0", "tqdm": "1.0"}
    assert "import wandb: left out" in said(planned)


def test_add_counts_for_more_than_the_project(plan):
    assert releases(plan({"main.py": "import grid", "requirements.txt": "grid==2019.0"}, add="grid==2021.0")) == {
        "grid": "2021.0"
    }


def test_a_git_url_is_read_at_its_commit(index, tmp_path):
    folder = repository(tmp_path / "remote", {"main.py": "import grid"}, "2021-06-01")
    repository(folder, {"README.md": "Later"}, "2025-06-01")
    assert releases(api.plan_environment(project=f"git+{folder.as_uri()}", **TARGET)) == {"grid": "2021.0"}


@pytest.mark.parametrize(("place", "words"), [("nowhere", "neither a folder nor a git URL"), (".", "no Python code")])
def test_what_is_no_project_is_refused(index, tmp_path, place, words):
    with pytest.raises(BadInput, match=words):
        api.plan_environment(project=tmp_path / place, **TARGET)


def test_the_framework_is_its_gpu_build_and_the_target_overrides_the_day(plan, index):
    for name, version, day in (
        ("tensorflow", "1.12.0", "2018-11-05"),
        ("tensorflow-gpu", "1.12.0", "2018-11-05"),  # for CUDA 9.0, which no registry has
        ("tensorflow-gpu", "1.15.0", "2019-10-16"),
        ("tensorflow", "2.4.0", "2020-12-14"),
    ):
        index.wheel(name, version, tag="cp37-cp37m-manylinux2010_x86_64", files={"tensorflow/__init__.py": ""}, day=day)
    planned = plan({"main.py": "import tensorflow"}, "2019-01-01", V100)
    assert (releases(planned), planned.python, planned.uses_gpu) == (
        {"tensorflow-gpu": "1.15.0"},
        "3.7",
        {"tensorflow": True},
    )


def test_an_extension_in_a_sub_folder_is_compiled_if_the_code_imports_it(plan):
    def extension(name):
        setup = f"from setuptools import *\nsetup(name='{name}', ext_modules=[Extension('{name}_c', ['a.c'])])"
        return {f"ops/{name}/setup.py": setup, f"ops/{name}/a.c": "int x;"}

    planned = plan({"main.py": "import knn_c", **extension("knn"), **extension("spare")})
    assert {name: each.route for name, each in planned.packages.items() if name != "setuptools"} == {"knn": "built"}
    assert "ops/spare: this extension is not compiled" in said(planned)


def test_a_learnt_limit_bears_on_the_python(index, write, tmp_path):
    index.wheel("jit", "0.49", tag="cp38-cp38-manylinux1_x86_64")
    index.sdist(
        "jit", "0.49", {"setup.py": "from setuptools import *\nsetup(ext_modules=[Extension('j', ['j.c'])])", "j.c": ""}
    )
    index.wheel("jit", "0.60")
    limit = Hint(kind="imports-with", package="jit", version="0.60", requirements=("jit<=0.49",))
    options = parse_options(EnvironmentOptions, {"requirements": write("jit", "list.txt"), "glibc": "2.17"})
    with open_planner(options, supplier_for(options)) as planner:
        assert planner.plan([limit]).plan.python == "3.8"


def run(python, code):
    return subprocess.check_output([python, "-c", code], text=True).strip()


@pytest.mark.toolchain
def test_a_project_is_mended_by_evidence_and_the_second_install_does_not_search(kiln, index, tmp_path):
    lazy = "def __getattr__(name):\n    if name in {}:\n        return 1\n    raise AttributeError(name)\n"
    for minor in range(5):
        files = {"base/__init__.py": "", **({"base/six.py": "inf = 1"} if minor < 2 else {})}
        index.wheel("base", f"1.{minor}", files=files, day=f"2020-0{minor + 1}-01")
        index.wheel("arrays", f"1.{minor}", files={"arrays.py": lazy.format(["float"] * (minor < 3))}, day="2020-01-01")
    index.wheel("zoo", "1.0", "base", files={"zoo.py": "from base.six import inf\nimport yaml"}, day="2020-01-15")
    index.wheel("pyyaml", "5.0", files={"yaml.py": ""}, day="2019-01-01")
    for version, day in (
        ("1.0.0", "2020-01-01"),
        ("1.0.1", "2021-01-01"),
        ("1.0.2", "2021-02-01"),
        ("2.0", "2022-01-01"),
    ):
        index.wheel("faulty", version, files={"faulty.py": "1 / 0" * (version == "1.0.0")}, day=day)
    index.wheel("broken", "1.0", files={"broken.py": "raise SystemExit(1)"}, day="2019-01-01")
    for name in ("unbuildable", "likewise"):
        build = "[build-system]\nrequires = []\nbuild-backend = 'own'\nbackend-path = ['.']\n"
        index.sdist(
            name, "1.0", {"pyproject.toml": f"{build}[project]\nname = '{name}'\nversion = '1.0'", "own.py": "1 / 0"}
        )
    files = {
        "main.py": "import zoo, arrays, faulty\ndef f():\n    return arrays.float, arrays.flaot",
        "requirements.txt": "zoo==1.0\narrays\nbroken==1.0\nunbuildable==1.0\nlikewise==1.0",
        "old/demo.py": "import broken",
    }
    command = ("install", "--project", repository(tmp_path / "paper", files, "2020-12-01"), "--prefix=env", *CPU_ONLY)

    done = kiln.ok(*command)
    versions = {each["name"]: each["version"] for each in done.data["packages"]}
    assert versions == {
        "zoo": "1.0",
        "base": "1.1",
        "arrays": "1.2",
        "pyyaml": "5.0",
        "broken": "1.0",
        "faulty": "1.0.2",
        "setuptools": "40.0",
    }
    assert run(done.data["python"], "import zoo, arrays; print(zoo.inf + arrays.float)") == "2"
    evidence = {hint["requirements"][0]: hint["evidence"] for hint in done.data["hints"] if hint["requirements"]}
    assert evidence["base<=1.1"] == "zoo 1.0 uses base.six, and base 1.1 is the last release that has it."
    assert "main.py:3" in evidence["arrays.flaot"]
    assert len(list((tmp_path / "env/versions").glob("v*"))) == 1
    assert done.stderr.count("Installing Python 3.11 and 8 packages\n") == 1  # both sources fail in one attempt
    assert "Installing Python 3.11 and 7 packages" not in done.stderr
    assert not os.path.lexists(tmp_path / "env/failed")

    again = kiln.ok(*command)
    assert "Looking for a release" not in again.stderr and "Trying again" not in again.stderr
    assert again.data["python"] == done.data["python"]
    assert "uses-zoo" in {check["name"] for check in kiln.ok("verify", "--prefix=env").data["checks"]}


@pytest.mark.toolchain
def test_after_a_failure_the_earlier_environment_stays_and_the_new_one_can_be_tried(kiln, index, tmp_path):
    folder = repository(tmp_path / "paper", {"main.py": "import grid"}, "2019-06-01")
    kiln.ok("install", "--project", folder, "--prefix=env", *CPU_ONLY)
    repository(folder, {"main.py": "import grid, nobodys"}, "2021-06-01")

    failed = kiln("install", "--project", folder, "--prefix=env", *CPU_ONLY)
    assert failed.status == 1
    assert "No module named 'nobodys'" in failed.error and "--add" in failed.error
    for script, version in (("env/activate", "2019.0"), (failed.data["error"]["kept"] + "/activate", "2021.0")):
        command = f". {script} && python -c 'import grid; print(grid.version)'"
        assert subprocess.check_output(["sh", "-c", command], cwd=tmp_path, text=True).strip() == version


def test_explain_names_the_last_release_that_has_a_name(index, mlkiln):
    for minor in range(12):
        index.wheel("hub", f"0.{minor}", files={"hub/__init__.py": "def fetch(): ..." * (minor <= 6)})
    log = (
        'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    from hub import fetch\n'
        "ImportError: cannot import name 'fetch' from 'hub' (/e/lib/python3.9/site-packages/hub/__init__.py)\n"
    )
    finding = mlkiln.ok("explain", "-", stdin=log).data["findings"][0]
    assert finding["fix"].startswith("hub 0.6 is the last release that has hub.fetch.")
    assert finding["command"] == "pip install 'hub<=0.6'"

    index.server.requests.clear()
    mlkiln.ok("explain", "-", "--offline", stdin=log)
    mlkiln.ok("explain", "-", stdin=log.replace("/e/lib/python3.9/site-packages", "/home/me/secret"))
    assert index.server.requests == []
    unreachable = mlkiln.ok("explain", "-", stdin=log, env={"PIP_INDEX_URL": "http://127.0.0.1:9/"})
    assert "0.6" not in str(unreachable.data)
