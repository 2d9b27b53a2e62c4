"""Lists of packages as people write and save them."""

import pytest

from mlkiln.base.errors import BadInput
from mlkiln.environment.formats import read_list

CLEAN = "torch==2.1.2\nnumpy>=1.24,<2\nomegaconf[extra]; sys_platform == 'linux'\n"
EXPECTED = ["torch==2.1.2", "numpy<2,>=1.24", 'omegaconf[extra]; sys_platform == "linux"']


def wanted(spec):
    return [str(each.requirement) for each in spec.requirements]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("utf-8-sig").rstrip(),
        CLEAN.replace("\n", "  # why\n\n").replace("==2", "\xa0== 2").replace(",", "\uff0c").encode(),
        CLEAN.replace("2.1.2", "2.1.2 \\\n    --hash=sha256:ab \\\n    --hash=sha256:cd").encode(),
    ],
)
def test_however_it_was_saved(write, content):
    spec = read_list(write(content, "requirements.txt"))
    assert (wanted(spec), spec.warnings, spec.problems) == (EXPECTED, [], [])


@pytest.mark.parametrize(
    ("line", "taken"),
    [
        ("numpy=1.26.4", ["numpy==1.26.4"]),
        ("numpy 1.26.4", ["numpy==1.26.4"]),
        ("sklearn", ["scikit-learn"]),
        ("pip install -U tqdm 'numpy<2'", ["tqdm", "numpy<2"]),
        ("six @ file:///tmp/build/80754af9/six_1644875935023/work", ["six"]),
        ("numpy=1.19.2=py38h54aff64_0", ["numpy==1.19.2"]),
        ("pywin32==306", []),
        ("pkg_resources==0.0.0", []),
        ("pickle", []),
        ("python==3.8.5", []),
        ("libpng=1.6.37=hbc83047_0", []),
    ],
)
def test_a_line_that_is_dropped_or_reinterpreted_is_named(write, line, taken):
    path = write(f"\n{line}\n", "requirements.txt")
    spec = read_list(path)
    assert (wanted(spec), spec.problems) == (taken, [])
    assert spec.warnings[0].startswith(f"{path}:2: {line}: ")


def test_other_files_pages_and_places(write, tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2")
    write("tqdm\n-c ../limits.txt\n", "more reqs/base.txt")
    write("tqdm<5\n", "limits.txt")
    write("", "ops/setup.py")
    text = """\
-r more reqs/base.txt
--extra-index-url https://me:${TOKEN}@lab.invalid/simple
-fwheels
-e .[train]
ops/
enc @ git+https://lab.invalid/enc.git@v1#subdirectory=py ; os_name == 'posix'
"""
    spec = read_list(write(text, "requirements.txt"))
    assert (wanted(spec), [str(each.requirement) for each in spec.constraints]) == (["tqdm"], ["tqdm<5"])
    assert [page.url for page in spec.indexes] == ["https://me:hunter2@lab.invalid/simple", f"file://{tmp_path}/wheels"]
    assert [(each.location, each.extras, each.is_editable) for each in spec.references] == [
        (str(tmp_path), ("train",), True),
        (str(tmp_path / "ops"), (), False),
        ("git+https://lab.invalid/enc.git@v1#subdirectory=py", (), False),
    ]


def test_all_bad_lines_are_named_in_one_go(write):
    text = "numpy>>1\n-r requirements.txt\n-r nowhere.txt\n--no-such-flag\n./absent\nok\n-f\nx @ file:///a/x-1-cp37-cp37m-any.whl"
    with pytest.raises(BadInput) as caught:
        read_list(write(text, "requirements.txt")).raise_problems()
    numbers = [line.split(":")[1] for line in caught.value.message.splitlines()[1:]]
    assert numbers == ["1", "2", "3", "4", "5", "7", "8"]
    assert "By its name it is x==1 for Python 3.7: write that." in caught.value.suggestions


def test_a_conda_environment(write):
    text = """\
name: paper
channels: [pytorch, defaults]
dependencies:
  - python=3.10
  - pytorch::pytorch=1.12
  - cudatoolkit=11.3.1=h2bc3f7f_2
  - numpy >=1.20,<1.24
  - scipy==1.9.1
  - pandas 1.5.*
  - typing_extensions=4.4.0=py310h06a4308_0
  - _libgcc_mutex=0.1=main
  - vs2015_runtime=14.27
  - ffmpeg=4.3=hf484d3e_0
  - pip
  - pip:
      - tqdm>=4
"""
    spec = read_list(write(text, "environment.yml"))
    assert wanted(spec) == [
        *("torch==1.12.*", "numpy<1.24,>=1.20", "scipy==1.9.1", "pandas==1.5.*", "typing-extensions==4.4.0", "tqdm>=4")
    ]
    assert (str(spec.python), spec.variant, spec.programs) == ("==3.10.*", "cu113", ["ffmpeg"])
    assert [note.split(":")[1] for note in spec.warnings] == ["5", "6", "11", "12", "13"]


def test_a_pyproject(write):
    text = '[project]\nrequires-python = ">=3.9"\ndependencies = ["torch>=2"]\n'
    spec = read_list(write(text, "PYPROJECT.TOML"))
    assert (wanted(spec), str(spec.python)) == (["torch>=2"], ">=3.9")
    assert read_list(write("[tool.poetry]\n", "pyproject.toml")).is_empty


def test_the_output_of_conda_list_saved_as_requirements(write):
    header = (
        "# This file may be used to create an environment using:\n# $ conda create --name <env> --file <this file>\n"
    )
    text = header + "_libgcc_mutex=0.1=main\nnumpy=1.19.2=py38h54aff64_0\npython=3.8.5=h7579374_1\ntqdm=4.64.0=pypi_0\n"
    spec = read_list(write(text, "requirements.txt"))
    assert (wanted(spec), spec.problems, "3.8.20" in spec.python) == (["numpy==1.19.2", "tqdm==4.64.0"], [], True)


@pytest.mark.parametrize(
    "line", ["--config-settings a=b", "six --global-option=-x", "six -C a=b", "-r https://lab.invalid/r.txt", "--no"]
)
def test_an_option_that_cannot_be_followed_is_refused_by_name(write, line):
    with pytest.raises(BadInput, match=f":1: {line}: "):
        read_list(write(line, "requirements.txt")).raise_problems()
