"""Python packages that only conda-forge has. The quick tests have a folder for the channel, and a local index."""

import json
import shutil
from pathlib import Path

import pytest
from support.index import Index

from mlkiln.base.errors import NoSolution
from mlkiln.base.paths import Home
from mlkiln.environment.conda_programs import move_conda_programs
from mlkiln.environment.formats.conda_spec import add_conda_spec
from mlkiln.environment.own_python import solve_python
from mlkiln.environment.spec import EnvironmentSpec, Line
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.environment import Environment, LockedPackage
from mlkiln.machine.model import Target

PY39 = ["python 3.9.*", "python_abi 3.9.* *_cp39"]
PY310 = ["python 3.10.*", "python_abi 3.10.* *_cp310"]
CHANNEL = [
    ("graphs", "2.33", "py39_0", PY39),
    ("graphs", "2.53", "py39_0", [*PY39, "numpy >=1.21", "zstd"]),
    ("graphs", "2.97", "py310_0", PY310),
    ("for-avx", "1.0", "py39_0", [*PY39, "__archspec 1.* x86_64_v2"]),
    ("torch-ops", "1.0", "py39_0", [*PY39, "pytorch"]),
    ("numpy", "1.26.4", "py39_0", [*PY39, "libblas"]),
    ("python", "3.9.23", "0", []),
    ("python_abi", "3.9", "8_cp39", []),
    ("_openmp_mutex", "4.5", "2_gnu", []),
    *((name, "1.0", "0", []) for name in ("libblas", "zstd", "libgomp", "libstdcxx-ng")),
]


@pytest.fixture
def index(server, tmp_path, monkeypatch):
    records = {}
    for name, version, build, depends in CHANNEL:
        record = {"name": name, "version": version, "build": build, "build_number": 0, "depends": depends}
        records[f"{name}-{version}-{build}.tar.bz2"] = record | {"sha256": "0" * 64}
    for subdir, packages in (("linux-64", records), ("noarch", {})):
        folder = tmp_path / "conda-forge" / subdir
        folder.mkdir(parents=True)
        (folder / "repodata.json").write_text(json.dumps({"info": {"subdir": subdir}, "packages": packages}))
    (tmp_path / "settings.yaml").write_text(f"conda_mirror: {tmp_path}/conda-forge")
    monkeypatch.setenv("MLKILN_SETTINGS", str(tmp_path / "settings.yaml"))
    return Index(server).use(monkeypatch)


def sort(*texts):
    spec = EnvironmentSpec()
    for number, text in enumerate(texts, start=1):
        add_conda_spec(Line(Path("environment.yml"), number, text), text, spec)
    move_conda_programs(spec, Supplier(Home.from_environment()))
    return spec


def solve(module, members, cpu=None):
    supplier = Supplier(Home.from_environment())
    (file,) = supplier.solve_conda(["zstd"], "2.17")
    locked = []
    for name, version in members.items():
        locked.append(LockedPackage(name=name, version=version, route="index", reason="", artifact=file))
    environment = Environment(
        environment="e", target=Target(cpu=cpu), python="3.9", glibc="2.17", members=locked, conda_modules=[module]
    )
    return {package.name for package in solve_python(environment, supplier)}


@pytest.mark.parametrize("text", ["graphs=2.53", "graphs=2.53=py39h1234567_0"])
def test_a_project_that_the_index_lacks_comes_from_conda_forge_with_its_python(text, index):
    spec = sort(text)
    assert ([each.split()[0] for each in spec.conda_modules], spec.requirements) == (["graphs"], [])
    assert list(spec.python.filter(["3.8.20", "3.9.23", "3.10.18"])) == ["3.9.23"]


@pytest.mark.parametrize(("release", "modules"), [("0.0.1", ["graphs"]), ("2.33", [])])
def test_the_indexs_project_is_a_strangers_if_no_release_is_in_common(release, modules, index):
    index.wheel("graphs", release)
    assert sort("graphs").conda_modules == modules


def test_nothing_moves_if_the_index_is_not_asked(index, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert sort("graphs").conda_modules == []


def test_a_module_for_condas_build_of_a_framework_is_not_taken(index):
    assert sort("torch-ops").conda_modules == []


def test_a_release_that_is_gone_gives_way_to_the_next_and_a_range_does_not(index):
    spec = sort("python=3.9", "graphs=2.45")
    assert spec.conda_modules == ["graphs ==2.53"]
    assert "no 2.45" in spec.warnings[0]
    (problem,) = sort("python=3.9", "graphs>2.60").problems
    assert problem.suggestions == ["Its newest release, 2.97, is for Python 3.10."]


def test_a_member_takes_the_place_of_condas_python_package_but_not_of_its_library(index, caplog):
    packages = solve("graphs ==2.53", {"numpy": "1.23.0", "zstd": "1.5.5"})
    assert packages & {"numpy", "libblas", "zstd"} == {"zstd"}
    assert "WARNING" not in caplog.text
    assert "numpy" in solve("graphs ==2.53", {"numpy": "1.19.5"})
    assert "the list's releases of numpy" in caplog.text


def test_a_build_for_a_newer_cpu_is_announced_or_refused(index, caplog):
    assert "for-avx" in solve("for-avx", {})
    assert "x86_64_v2" in caplog.text
    with pytest.raises(NoSolution):
        solve("for-avx", {}, cpu="core2")


GRAPHS = """\
dependencies:
  - python=3.9
  - graph-tool=2.53
  - pip: [numpy==1.23, scipy==1.11.0, pandas==1.4, matplotlib==3.7.1, rdkit]
"""
COMPUTES = """\
import graph_tool.generation, numpy
from rdkit import Chem
print(graph_tool.generation.lattice([2, 3]).num_edges(), Chem.MolFromSmiles("CCO").GetNumAtoms(), numpy.__version__)
"""


@pytest.mark.toolchain
@pytest.mark.slow
def test_graph_tool_works_before_and_after_wheels_with_their_own_boost(kiln, glibc217, write, tmp_path):
    kiln.ok("lock", "--requirements", write(GRAPHS, "list.yml"), "--out=lock", "--glibc=2.17", "--python=3.9")
    kiln.ok("fetch", "--lock=lock", "--mirror=mirror")
    done = kiln.ok("install", "--lock=lock", "--mirror=mirror", "--offline", "--prefix=env").data
    assert {check["name"]: check["status"] for check in done["checks"]}["imports-graph-tool"] == "passed"
    python = "env/current/env/bin/python"
    for first in ("graph_tool", "pandas, scipy.linalg, matplotlib.pyplot, rdkit.Chem"):
        assert glibc217.run(python, "-c", f"import {first}\n{COMPUTES}", cwd=tmp_path).stdout == "7 3 1.23.0\n"
    glibc217.run(python, "-m", "pip", "check", cwd=tmp_path)
    assert "file://" not in glibc217.run(python, "-m", "pip", "freeze", cwd=tmp_path).stdout

    shutil.rmtree(next(tmp_path.glob("env/current/python/lib/python3.9/site-packages/graph_tool")))
    assert kiln("verify", "--prefix=env").status == 1
