"""The lists that projects and their managers keep: pyproject.toml, setup.py, Pipfile and locks."""

import json
import re
import subprocess

import pytest
from packaging.requirements import Requirement
from uv import find_uv_bin

from mlkiln.base.errors import BadInput
from mlkiln.base.requirements import applies, without_marker
from mlkiln.environment.formats import read_groups, read_list

COMMIT = "0123456789abcdef" * 2 + "01234567"


def wanted(spec, python="3.11"):
    assert not spec.problems
    return [without_marker(each.requirement) for each in spec.requirements if applies(each.requirement, python)]


def places(spec):
    return [(each.location, each.is_editable) for each in spec.references]


def groups_of(path):
    return {name: [str(each.requirement) for each in group] for name, group in read_groups(path).items()}


def assert_true_lines(spec):
    assert spec.requirements
    for each in spec.requirements:
        assert each.requirement.name in each.line.file.read_text().split("\n")[each.line.number - 1]


# The carets and tildes are the examples of https://python-poetry.org/docs/dependency-specification/.
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("^1.2.3", ">=1.2.3,<2"),
        ("^0.2.3", ">=0.2.3,<0.3"),
        ("^0.0.3", ">=0.0.3,<0.0.4"),
        ("^0.0", ">=0.0,<0.1"),
        ("^0", ">=0,<1"),
        ("~1.2.3", ">=1.2.3,<1.3"),
        ("~1", ">=1,<2"),
        ("1.2.*", "==1.2.*"),
        ("1.2.3", "==1.2.3"),
        (">= 1.2 < 1.5", ">=1.2,<1.5"),
        ("^1 || ^2", ">=2,<3"),
        ("*", ""),
    ],
)
def test_poetrys_ranges(write, written, meant):
    (found,) = read_list(write(f'[tool.poetry.dependencies]\nox = "{written}"', "pyproject.toml")).requirements
    assert found.requirement == Requirement(f"ox{meant}")


def test_poetrys_tables(write):
    library = write("", "lib/setup.py").parent
    path = write(
        '''\
[tool.poetry]
description = """ox, "elk"
[yak] = # """
[tool.poetry.dependencies]
python = "~2.7 || ^3.8"
ox = {version = "1.0", extras = ["a"], source = "own"}
elk = [
  {version = "1.0", python = "<3.10"},  # ]
  {version = "2.0", python = ">=3.10", markers = "os_name == 'posix'"},
]
"yak" = {version = "3.0", optional = true}
win = {version = "*", platform = "win32"}
emu = {git = "https://x.test/emu.git", tag = "v1", subdirectory = "py"}
lib = {path = "lib", develop = true}
[tool.poetry.extras]
big = ["Yak"]
[tool.poetry.group.test.dependencies]
gnu = "4.0"
[[tool.poetry.source]]
name = "own"
url = "https://x.test/simple"
priority = "explicit"
''',
        "pyproject.toml",
    )
    spec = read_list(path)
    assert (wanted(spec), wanted(spec, "3.9")) == (["ox[a]==1.0", "elk==2.0"], ["ox[a]==1.0", "elk==1.0"])
    assert [each.line.number for each in spec.requirements] == [6, 8, 9, 12]
    assert places(spec) == [("git+https://x.test/emu.git@v1#subdirectory=py", False), (str(library), True)]
    assert ("3.7.9" in spec.python, "3.8.1" in spec.python) == (False, True)
    assert [index.url for index in spec.indexes] == ["https://x.test/simple"]
    assert groups_of(path) == {"test": ["gnu==4.0"], "big": ["yak==3.0"]}


@pytest.mark.parametrize("table", ["tool.uv.sources", "tool.poetry.dependencies"])
def test_a_source_beside_the_standard_table(write, table):
    text = f'[project]\nname = "ox"\ndependencies = [\n"ox",\n"emu>1"]\n[{table}]\nemu.git = "https://x.test/e"'
    spec = read_list(write(text, "pyproject.toml"))
    assert (wanted(spec), places(spec)) == (["ox"], [("git+https://x.test/e", False)])
    assert spec.requirements[0].line.number == 4


def test_dynamic_dependencies_and_groups(write):
    write("# first\nox==1\n", "lists/main.txt")
    text = """\
[project]
dynamic = ["dependencies"]
optional-dependencies = {plot = ["elk"]}
[dependency-groups]
Unit_Test = ["yak"]
dev = ["gnu", {include-group = "unit-test"}]
"""
    assert "only a build tells" in read_list(write(text, "pyproject.toml")).warnings[0]
    path = write(text + '[tool.setuptools.dynamic]\ndependencies = {file = "lists/main.txt"}', "pyproject.toml")
    assert wanted(read_list(path)) == ["ox==1"]
    assert_true_lines(read_list(path))
    assert groups_of(path) == {"plot": ["elk"], "Unit_Test": ["yak"], "dev": ["gnu", "yak"]}


@pytest.mark.parametrize(
    ("before", "argument", "expected", "warnings"),
    [
        ("A = [\n'ox',\n'elk>1']\nA += ['yak']", "A + ['gnu']", "ox elk>1 yak gnu", 0),
        ("", "'''\nox\nelk'''", "ox elk", 0),
        ("with open('NOTES.txt') as f: n = f.read()\nwith open('r/a.txt') as f: A = list(f)", "A", "emu", 0),
        ("def load(name='none.txt'): return open(name)", "load(os.path.join(here, 'r', 'a.txt'))", "emu", 0),
        ("A = []\nfor line in (here / 'r' / 'a.txt').open():\n  A.append(line)", "A", "emu", 0),
        ("A = ['ox']\nif old: A.append('elk')", "A", "ox", 1),
        ("A = A + A", "['ox==' + V, pick()] + A", "", 2),
    ],
)
def test_a_setup_script(write, before, argument, expected, warnings):
    write("emu\n", "r/a.txt")
    text = f"raise SystemExit\n{before}\nsetup(python_requires='>=3.7.*',\n install_requires={argument})"
    spec = read_list(write(text, "setup.py"))
    assert (wanted(spec), len(spec.warnings), str(spec.python)) == (expected.split(), warnings, ">=3.7")
    if expected:
        assert_true_lines(spec)


def test_setup_cfg_and_extras(write):
    script = write("E = {'a': ['gnu'], ':os_name==\"posix\"': ['emu']}\nsetup(extras_require=E)", "setup.py")
    text = "[metadata]\nname = ox\n[options]\npython_requires = >=3.8\ninstall_requires =\n  ox  # why\n\n  elk>1\n"
    config = write(text + "[options.extras_require]\nb = yak; gnu>2\n", "setup.cfg")
    spec = read_list(script)
    assert (wanted(spec), str(spec.python)) == (["emu", "ox", "elk>1"], ">=3.8")
    assert [each.line.number for each in spec.requirements] == [1, 6, 8]
    assert (groups_of(script), groups_of(config)) == ({"a": ["gnu"]}, {"b": ["yak", "gnu>2"]})


def test_a_pipfile_and_its_lock(write, tmp_path):
    text = """\
[[source]]
name = "pypi"
url = "https://x.test/simple"
[packages]
ox = "*"
elk = {version = ">=1", extras = ["a"]}
win = {version = "*", sys_platform = "== 'win32'"}
e1839a8 = {path = ".", editable = true}
[dev-packages]
gnu = "==2"
[requires]
python_version = "3.8"
"""
    path = write(text, "Pipfile")
    spec = read_list(path)
    assert (wanted(spec), places(spec), spec.indexes) == (["ox", "elk[a]>=1"], [(str(tmp_path), True)], [])
    assert (str(spec.python), groups_of(path)) == ("==3.8.*", {"dev": ["gnu==2"]})
    default = {"emu": {"git": "https://x.test/e", "ref": COMMIT}, "ox": {"hashes": ["sha256:00"], "version": "==1.0"}}
    lock = {"_meta": {"pipfile-spec": 6}, "default": default, "develop": {"gnu": {"version": "==2"}}}
    spec = read_list(write(json.dumps(lock, indent=4), "Pipfile.lock"))
    assert (wanted(spec), places(spec)) == (["ox==1.0"], [(f"git+https://x.test/e@{COMMIT}", False)])
    assert spec.requirements[0].hashes is None
    assert_true_lines(spec)


def test_a_pylock(write):
    text = 'lock-version = "1.0"\ncreated-by = "me"\nrequires-python = ">=3.9"\ndefault-groups = ["main"]\n'
    for name, marker in [("ox", "'main' in dependency_groups"), ("gnu", "'dev' in dependency_groups or 'a' in extras")]:
        text += f'[[packages]]\nname = "{name}"\nversion = "1"\nmarker = "{marker}"\n[[packages.wheels]]\n'
        text += f'url = "https://x.test/{name}-1-py3-none-any.whl"\nhashes.sha256 = "AB"\n'
    spec = read_list(write(text, "pylock.gpu.toml"))
    assert (wanted(spec), spec.references, spec.requires_hashes) == (["ox==1"], [], True)
    assert spec.requirements[0].hashes.allowed == {"sha256:ab"}
    assert_true_lines(spec)
    text += f'[[packages]]\nname = "emu"\nvcs = {{type = "git", url = "https://x.test/e", commit-id = "{COMMIT}"}}'
    spec = read_list(write(text, "pylock.toml"))
    assert (places(spec), spec.requires_hashes) == ([(f"git+https://x.test/e@{COMMIT}", False)], False)


INDEX = 'source = { registry = "https://x.test/simple" }'
UV_LOCK = f"""\
version = 1
requires-python = ">=3.9"
[[package]]
name = "demo"
version = "0"
source = {{ virtual = "." }}
dependencies = [
    {{ name = "emu" }},
    {{ name = "ox", version = "1", {INDEX}, marker = "python_full_version < '3.10'" }},
    {{ name = "ox", version = "2", {INDEX}, extra = ["a"], marker = "python_full_version >= '3.10'" }},
]
[package.dev-dependencies]
dev = [{{ name = "gnu" }}]
[[package]]
name = "emu"
version = "1"
source = {{ git = "https://x.test/e?subdirectory=py&branch=main#{COMMIT}" }}
"""
for name, version, rest in [
    ("ox", 1, 'dependencies = [{ name = "elk" }, { name = "win", marker = "sys_platform == \'win32\'" }]'),
    ("ox", 2, 'optional-dependencies = { a = [{ name = "yak" }], b = [{ name = "elk" }] }'),
    *((name, 3, "") for name in ("elk", "gnu", "win", "yak")),
]:
    UV_LOCK += f'[[package]]\nname = "{name}"\nversion = "{version}"\n'
    UV_LOCK += f"{INDEX}\n{rest}\n"


def test_a_uv_lock_gives_what_uv_exports(write, tmp_path):
    write('[project]\nname = "demo"\nversion = "0"\n', "pyproject.toml")
    spec = read_list(write(UV_LOCK, "uv.lock"))
    command = [find_uv_bin(), "export", "--frozen", "--offline", "--no-cache", "--no-dev", "-o", "exported.txt"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    exported = read_list(tmp_path / "exported.txt")
    for python, expected in [("3.9", ["elk==3", "ox==1"]), ("3.11", ["ox==2", "yak==3"])]:
        assert sorted(wanted(spec, python)) == wanted(exported, python) == expected
    assert places(spec) == places(exported) == [(f"git+https://x.test/e@{COMMIT}#subdirectory=py", False)]
    assert_true_lines(spec)


def test_a_lock_may_be_larger_than_a_list(write):
    assert wanted(read_list(write(UV_LOCK + "#" * (2 << 20), "uv.lock"))) == ["ox==2", "yak==3"]


def poetry_lock(**packages):
    text = '[metadata]\npython-versions = "^3.8"\n'
    for name, rest in packages.items():
        text += f'[[package]]\nname = "{name}"\nversion = "1.0"\n{rest}\n'
    return text


def test_a_lock_of_poetry_2(write):
    text = poetry_lock(
        ox='groups = ["main", "dev"]\nmarkers = {main = "python_version < \'3.10\'"}',
        gnu='groups = ["dev"]',
        yak='groups = ["main"]\noptional = true',
        emu=f'groups = ["main"]\nsource = {{type = "git", url = "https://x.test/e", resolved_reference = "{COMMIT}"}}',
    )
    spec = read_list(write(text, "poetry.lock"))
    assert (wanted(spec, "3.9"), wanted(spec)) == (["ox==1.0"], [])
    assert places(spec) == [(f"git+https://x.test/e@{COMMIT}", False)]
    assert_true_lines(spec)


def test_a_lock_of_poetry_1_takes_markers_from_those_that_need_a_package(write):
    needs = """\
[package.dependencies]
win = {version = "*", markers = "sys_platform == 'win32'"}
elk = {version = ">=1", markers = "python_version < '3.10'"}
yak = {version = "*", optional = true, markers = "extra == 'a'"}
[package.extras]
a = ["yak (>=1)"]"""
    path = write(poetry_lock(ox=needs, win="", elk="", yak="", gnu=""), "poetry.lock")
    assert wanted(read_list(path)) == ["ox==1.0", "gnu==1.0"]
    write('[tool.poetry.dependencies]\nox = {version = "^1", extras = ["a"]}', "pyproject.toml")
    assert wanted(read_list(path), "3.9") == ["ox==1.0", "elk==1.0", "yak==1.0"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("pyproject.toml", "[project", "not valid TOML"),
        ("pyproject.toml", "[project]\ndependencies = 'ox'", r":2: `project.dependencies` must be a list"),
        ("pyproject.toml", "[tool.poetry.dependencies]\n\nox = '^new'", ":3: .* not a range of versions"),
        ("setup.py", "print 'old'", "not valid Python 3"),
        ("setup.cfg", "ox\n", "no section headers"),
        ("Pipfile", "[packages]\nox = 1.0", ":2: .* must be text"),
        ("Pipfile.lock", "<<<<<<< HEAD", "not valid JSON"),
        ("Pipfile.lock", "[]", "must be a table"),
        ("pylock.toml", 'lock-version = "1.0"', "created-by"),
        ("uv.lock", "version = 2", "uv export"),
        ("uv.lock", 'version = 1\n[[package]]\nname = "ox"\ndependencies = [{name = "elk"}]', ":4: .* names elk"),
        ("poetry.lock", "", "`metadata` is missing"),
    ],
)
def test_a_bad_file(write, name, text, cause):
    with pytest.raises(BadInput) as caught:
        read_list(write(text, name))
    assert re.search(cause, " ".join([caught.value.message, *caught.value.suggestions]))
