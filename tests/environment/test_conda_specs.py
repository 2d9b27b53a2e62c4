"""conda's specs mean what they mean to conda, or are refused by name."""

import json
import random
from pathlib import Path

import pytest
import rattler

from mlkiln.base.paths import Home
from mlkiln.environment.conda_programs import move_conda_programs
from mlkiln.environment.formats import read_list
from mlkiln.environment.formats.conda_spec import add_conda_spec
from mlkiln.environment.spec import EnvironmentSpec, Line
from mlkiln.fetch.supplier import Supplier

LAB = "https://conda.lab.invalid"
# name: (version, dependencies), shaped like conda-forge's packages of these names
CHANNEL = {
    "numpy": ("1.26.4", ["python >=3.9"]),
    "jpeg": ("9e", []),
    "hdf5": ("1.14.3", []),
    "zstd": ("1.5.6", []),
    "ninja": ("1.12.1", []),
    "glib": ("2.82.2", ["python *"]),
    "seaborn": ("0.13.2", ["seaborn-base 0.13.2 pyhd8ed1ab_3", "statsmodels >=0.12"]),
    "seaborn-base": ("0.13.2", ["python >=3.9"]),
    "geopandas": ("1.0.1", ["geopandas-base >=1.0.1,<1.0.2.0a0", "python >=3.9"]),
    "geopandas-base": ("1.0.1", ["python >=3.9"]),
    "langchain": ("0.3.0", ["langchain-core >=0.3.0,<0.4.0", "python >=3.9"]),
    "langchain-core": ("0.3.0", ["python >=3.9"]),
    "mxnet-gpu": ("1.9.1", ["mxnet 1.9.1 cuda*"]),
    "mxnet": ("1.9.1", ["python >=3.9"]),
}


def read(*texts):
    spec = EnvironmentSpec()
    for number, text in enumerate(texts, start=1):
        add_conda_spec(Line(Path("environment.yml"), number, text), text, spec)
    return spec


def wanted(spec):
    return [str(each.requirement) for each in spec.requirements]


@pytest.fixture
def sort(tmp_path, monkeypatch):
    """Sorts a list's packages by a conda-forge that is a folder."""
    records = {}
    for name, (version, depends) in CHANNEL.items():
        build = "py_0" if "python >=3.9" in depends else "0"
        record = {"name": name, "version": version, "build": build, "build_number": 0, "depends": depends, "size": 9000}
        records[f"{name}-{version}-{build}.tar.bz2"] = record
    for subdir, packages in (("linux-64", records), ("noarch", {})):
        folder = tmp_path / "conda-forge" / subdir
        folder.mkdir(parents=True)
        (folder / "repodata.json").write_text(json.dumps({"info": {"subdir": subdir}, "packages": packages}))
    (tmp_path / "settings.yaml").write_text(f"conda_mirror: {tmp_path}/conda-forge")
    monkeypatch.setenv("MLKILN_SETTINGS", str(tmp_path / "settings.yaml"))

    def sort(spec):
        move_conda_programs(spec, Supplier(Home.from_environment()))
        return spec

    return sort


@pytest.mark.parametrize(
    ("text", "requirement"),
    [
        ("attrs>=22.1,<23.3,!=23.*", "attrs!=23.*,<23.3,>=22.1"),
        ("numpy ~=1.24.2", "numpy~=1.24.2"),
        ("numpy >=1.24,<2.0a0", "numpy<2.0,>=1.24"),
        ("pytz=1!2.0", "pytz==1!2.0.*"),
        ("numpy 1.24*", "numpy==1.24.*"),
        ("numpy==1.24.*", "numpy==1.24.*"),
        ("numpy 1.24.*|1.26.*", "numpy!=1.25.*,<1.27,>=1.24"),
        ("numpy[version='>=1.24,<2', build=py*]", "numpy<2,>=1.24"),
        (f"{LAB}/conda-forge/linux-64::numpy=1.24", "numpy==1.24.*"),
        ("numpy=1.21.*=*mkl*", "numpy==1.21.*"),
        ("xgboost=*=cuda*", "xgboost"),
        ("tensorflow-gpu=2.4.1=h30adc30_0", "tensorflow-gpu==2.4.1"),
        ("tensorflow-base=2.4.1", "tensorflow==2.4.1.*"),
        ("dask-core", "dask"),
        ("setuptools=59.5.0", "setuptools==59.5.0.*"),
        ("cuda-python=12.1.0=py310h1234567_0", "cuda-python==12.1.0"),
        ("graphviz=0.20.1=pypi_0", "graphviz==0.20.1"),
        ("tzdata=2023.3=pypi_0", "tzdata==2023.3"),
        ("torch=1.12.1+cu113=pypi_0", "torch==1.12.1+cu113"),
        (f"{LAB}/pkgs/main/noarch/python-dateutil-2.8.2-pyhd3eb1b0_0.conda#{'0' * 32}", "python-dateutil==2.8.2"),
        (f"{LAB}/conda-forge/linux-64/pytz-1%212.0-py38_0.tar.bz2", "pytz==1!2.0"),
    ],
)
def test_a_spec_becomes_a_requirement(text, requirement):
    spec = read(text)
    assert (wanted(spec), spec.programs, spec.problems) == ([requirement], [], [])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("numpy 1.24.1|1.26.4", "cannot state these alternatives"),
        ("numpy 1.26.*|2.1.*", "cannot state these alternatives"),
        ("numpy=9e", "no versions of this form"),
        ("numpy[build_number=3]", "build_number"),
        (f"numpy[md5={'0' * 32}]", "md5"),
        ("numpy[when='python>=3.9']", "when"),
        ("numpy >=1.24 <2", "build string"),
        ("numpy>=1.24; os_name == 'nt'", "build string"),
        ("num*", "not a conda spec"),
        ("numpy >>1", "not a conda spec"),
        ("numpy " + "(" * 5000, "limit"),
        ("jaxlib=*=*cuda*", "for the CPU only"),
        ("python=3.9=*_pypy", "CPython"),
        ("python 2.6|2.7", "none of these Pythons"),
        (f"{LAB}/ours::labtools", "no other conda channel"),
        (f"{LAB}/ours/noarch/labtools-1.0-py_0.conda", "no other conda channel"),
        ("mxnet-gpu", "only conda's name for a build of mxnet"),
    ],
    ids=lambda value: value[:40],
)
def test_a_spec_that_cannot_be_met_is_refused_by_name(text, said, sort):
    (problem,) = sort(read(text)).problems
    assert problem.message.startswith(f"environment.yml:1: {text}: ")
    assert said in problem.message.removeprefix(f"environment.yml:1: {text}: ")


@pytest.mark.parametrize(
    ("text", "pythons"),
    [
        ("python 3.8|3.10", ["3.8", "3.10"]),
        ("python=3.9.*|3.10.*", ["3.9", "3.10"]),
        ("python 2.7.*|>=3.11", ["3.11", "3.12"]),
        ("python>=3.9,!=3.10.*,<3.12", ["3.9", "3.11"]),
        ("python=3.8.5=h7579374_1", ["3.8"]),
        ("python[version='3.10.*', build='*_cpython']", ["3.10"]),
    ],
)
def test_the_pythons_that_a_spec_allows(text, pythons):
    allowed = read(text).python
    assert [python for python in ("3.8", "3.9", "3.10", "3.11", "3.12") if f"{python}.20" in allowed] == pythons


@pytest.mark.parametrize(
    ("texts", "variant"),
    [
        (["pytorch=1.10.2=py3.8_cuda11.3_cudnn8.2.0_0"], "cu113"),
        (["pytorch=1.4.0=py3.7_cuda9.2.148_cudnn7.6.3_0"], "cu92"),
        (["pytorch=2.0.0=cuda112py310he33e0d6_200"], "cu112"),
        (["torchvision=0.11.3=py38_cu113"], "cu113"),
        (["pytorch=1.10.2=py3.8_cpu_0", "cudatoolkit=11.3"], "cpu"),
        (["cudatoolkit=11.8", "pytorch=*=*cuda11.7*", "torchvision=*=cpu*"], "cu117"),
        (["pytorch-cpu"], "cpu"),
        (["pytorch-cuda=11.8", "cudatoolkit"], "cu118"),
        (["pytorch=*=*cuda*", "numpy=*=*cpu*"], None),
    ],
)
def test_a_build_string_names_the_frameworks_variant(texts, variant):
    assert read(*texts).variant == variant


def test_programs_keep_their_constraints_and_conda_only_names_do_not_reach_pypi(sort):
    texts = ["jpeg=9e", "hdf5 1.12.1|1.14.3 nompi*", "ffmpeg<5", "zstd>=1.4,<2"]
    texts += ["seaborn=0.13.2=hd8ed1ab_3", "geopandas-base=1.0.1=pyha770c72_0", "langchain-core"]
    spec = sort(read(*texts))
    assert sorted(spec.programs) == ["ffmpeg <5", "hdf5 1.12.1|1.14.3 nompi*", "jpeg 9e.*", "zstd <2,>=1.4"]
    assert (wanted(spec), spec.problems) == (["seaborn==0.13.2", "geopandas==1.0.1", "langchain-core"], [])


def test_a_metapackage_beside_its_project_is_left_out(sort):
    spec = sort(read("mxnet=1.9.1=py39_0", "mxnet-gpu=1.9.1=py39_0"))
    assert (wanted(spec), spec.problems) == (["mxnet==1.9.1"], [])
    assert "mxnet-gpu=1.9.1=py39_0: left out" in spec.warnings[0]


EXPORT = """\
_libgcc_mutex=0.1=main
_tflow_select=2.1.0=gpu
ca-certificates=2023.08.22=h06a4308_0
ffmpeg=4.2.2=h20bf706_0
glib=2.69.1=he621ea3_2
jpeg=9e=h5eee18b_1
ninja-base=1.10.2=hd09550d_5
numpy=1.24.3=py38hf6e8229_1
openssl=1.1.1w=h7f8727e_0
python=3.8.18=h955ad1f_0
zstd=1.5.5=hc292b87_0
"""


@pytest.mark.parametrize("form", ["builds", "no-builds", "explicit"])
def test_an_export_keeps_pythons_packages_and_names_the_rest(form, write, sort):
    rows = [line.split("=") for line in EXPORT.splitlines()]
    if form == "explicit":
        spec = read(*(f"{LAB}/pkgs/main/linux-64/{'-'.join(row)}.conda" for row in rows))
    else:
        entries = [f"  - {'='.join(row if form == 'builds' else row[:2])}\n" for row in rows]
        spec = read_list(write("dependencies:\n" + "".join(entries), "environment.yml"))
    sort(spec)
    (numpy,) = spec.requirements
    assert list(numpy.requirement.specifier.filter(["1.24.2", "1.24.3", "1.24.4"])) == ["1.24.3"]
    assert (spec.programs, str(spec.python), spec.problems) == (["ffmpeg"], "==3.8.*", [])
    assert len(spec.warnings) == len(rows) - 1


def test_entries_that_are_no_specs_are_named_at_their_own_line(write):
    text = "dependencies:\n  - six\n  - numpy: 1.2\n  - pip:\n      - six\n      - tqdm: 4\npip: [attrs]\n"
    spec = read_list(write(text, "environment.yml"))
    assert [each.line.number for each in spec.requirements] == [2, 5]
    assert [problem.message.split(":")[1] for problem in spec.problems] == ["3", "6"]
    assert "`pip` is left out" in spec.warnings[0]


def random_release(rng):
    return ".".join(rng.choice(["0", "1", "1", "2", "3", "10"]) for _ in range(rng.choice([1, 2, 2, 2, 3])))


def random_constraints(rng, depth=0):
    if depth < 2 and rng.random() < 0.5:
        text = rng.choice(",|").join(random_constraints(rng, depth + 1) for _ in range(rng.choice([2, 2, 3])))
        return f"({text})" if depth and rng.random() < 0.5 else text
    sign = rng.choice(["", "", "=", "==", "!=", ">", ">=", "<", "<=", "~="])
    return sign + random_release(rng) + rng.choice(["", "", "", ".*", "*"])


def random_spec(rng):
    form = rng.choice(["demo {}", "demo {}", "demo={}", "demo {} py*", "demo[version='{}']", "conda-forge::demo {}"])
    return form.format(random_constraints(rng))


@pytest.mark.parametrize("count", [300, pytest.param(20_000, marks=pytest.mark.slow)])
def test_a_requirement_takes_the_releases_that_rattler_matches(count):
    rng = random.Random(count)
    parts = ["0", "1", "2", "3", "4", "10", "11"]
    releases = [*parts, *(f"{a}.{b}" for a in parts for b in parts)]
    releases += [f"{release}.{rng.choice(parts)}" for release in releases[len(parts) :] * 4]
    releases += [f"{release}.1" for release in releases[::5]]
    records = {release: rattler.PackageRecord("demo", release, "py_0", 0, "noarch") for release in releases}
    translated = 0
    for _ in range(count):
        text = random_spec(rng)
        spec = read(text)
        if spec.problems:
            assert text in spec.problems[0].message
            continue
        translated += 1
        oracle = rattler.MatchSpec(text)
        expected = [release for release, record in records.items() if oracle.matches(record)]
        assert list(spec.requirements[0].requirement.specifier.filter(records)) == expected, text
    assert translated > count * 0.6
