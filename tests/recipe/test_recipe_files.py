import os
import random

import jsonschema
import pytest
import yaml

from mlkiln.base.errors import BadInput
from mlkiln.base.paths import RECIPES
from mlkiln.recipe.library import all_recipes, find_recipes, load_recipe
from mlkiln.recipe.schema import recipe_schema
from mlkiln.recipe.templates import Renderer

SCHEMA = jsonschema.Draft202012Validator(recipe_schema())
BASE = """\
abstract: yes
family: demo
version: 1.10
proof: {level: built}
features: {cuda: {default: ON, summary: Kernels.}}
sources: {main: {path: src, into: here}}
needs: {cuda: [cublas], pypi: {cmake: "<4"}}
cmake: {A: 1, B: OFF}
prepare: {write: {version.txt: one, other.txt: two}}
checks: {first: {script: pass, gpu: yes}, second: {script: pass}}
"""


@pytest.fixture
def child(write):
    """A recipe that extends BASE, from another folder."""
    write("", "base/src/CMakeLists.txt")
    write(BASE, "base/base.yaml")

    def child(text):
        text = f"extends: ../base/base.yaml\n{text}"
        SCHEMA.validate(yaml.safe_load(text))
        return load_recipe(write(text, "team/child.yaml")).recipe

    return child


def test_what_is_inherited_and_what_is_not(child, tmp_path):
    recipe = child("")
    assert (recipe.version, recipe.cmake, recipe.features["cuda"].default) == ("1.10", {"A": "1", "B": "OFF"}, True)
    assert recipe.sources["main"].path == str(tmp_path / "base/src")
    assert (recipe.abstract, recipe.family, recipe.proof.level) == (False, None, "planned")
    SCHEMA.validate(yaml.safe_load(BASE))


def test_mappings_merge_lists_grow_and_null_deletes(child):
    recipe = child(
        "cmake: {B: null, C: 3.10}\nneeds: {cuda: [curand, cublas]}\n"
        "features: {cuda: {default: no}}\nchecks: {second: ~}"
    )
    assert (recipe.cmake, recipe.needs.cuda) == ({"A": "1", "C": "3.10"}, ("cublas", "curand"))
    assert (recipe.features["cuda"].default, recipe.features["cuda"].summary) == (False, "Kernels.")
    assert list(recipe.checks) == ["first"]


def test_a_source_or_a_check_is_replaced_whole(child):
    recipe = child("sources: {main: {path: .}}\nchecks: {first: {script: other}}")
    assert (recipe.sources["main"].into, recipe.checks["first"].gpu, len(recipe.checks)) == ("", False, 2)


def test_replace_drops_what_is_inherited(child):
    recipe = child("replace: [needs.cuda, cmake, prepare.write.version.txt]\nneeds: {cuda: [curand]}")
    assert (recipe.needs.cuda, recipe.needs.pypi, recipe.cmake) == (("curand",), {"cmake": "<4"}, {})
    assert recipe.prepare.write == {"other.txt": "two"}


def test_empty_values(child):
    recipe = child(
        "cmake:\n  # A: 2\nversion:\nneeds:\n  pypi:\n    numpy:\n"
        "features:\n  nccl:\nconditional:\n- when: no\n  env:\n"
    )
    assert (recipe.cmake, recipe.version) == ({"A": "1", "B": "OFF"}, "1.10")
    assert (recipe.needs.pypi["numpy"], list(recipe.features)) == ("", ["cuda", "nccl"])


@pytest.mark.parametrize(
    ("marked", "told"),
    [
        ("^featurs:\n", "Did you mean features?"),
        ("conditional:\n  - when: x\n    ^cmak: {A: 1}", "Did you mean cmake"),
        ("sources: {main: {debian: {^suit: x}}}", "Did you mean suite?"),
        ("driver: ^cmak", "Did you mean cmake?"),
        ("features: {cuda: {default: ^ture}}", "Did you mean true?"),
        ("features: {cuda: ^yes}", "summary, default"),
        ("features: {cuda: {}, nccl: {requires: [^cudaa]}}", "Did you mean cuda?"),
        ("env: {A: 1, ^MY VAR: 1}", "not a valid name"),
        ("needs: {cuda: ^cublas}", "expected a list"),
        ("estimate: {disk_gb: ^20 GB}", "no unit"),
        ("accepts: {cuda: ^11-12}", ">=11.8"),
        ("sources: {main: ^{url: 'https://example.org/a.tar'}}", "sha256"),
        ("conditional: [^{cmake: {A: 1}}]", "'when' is missing"),
        ("extends: ^helo-cuda", "Did you mean hello-cuda?"),
        ("extends: ^nowhere/base.yaml", "no recipe"),
        ("extends: ^file", "file.yaml -> file.yaml"),
        ("extends: hello-cuda\nreplace: [^needs.pipy]", "needs.pypi"),
        ("checks: {a: {file: ^file.yam}}", "Did you mean file.yaml?"),
        ("patches: [{file: ^.}]", "no file"),
        ("format: ^9\nfuture: 1", "Upgrade"),
        ("^", "key: value"),
    ],
)
def test_a_mistake_is_pointed_at(mistake, marked, told):
    assert told in mistake(load_recipe, marked)


def test_a_mistake_or_a_cycle_is_reported_in_the_file_that_has_it(write, mistake):
    first = write("extends: second", "first.yaml")
    assert "summary" in mistake(lambda path: load_recipe(first), "^sumary: x", "second.yml")
    told = mistake(lambda path: load_recipe(first), "extends: ^first", "second.yml")
    assert "first.yaml -> second.yml -> first.yaml" in told


def render(path):
    loaded = load_recipe(path)
    renderer = Renderer(loaded, {"version": "1.0", "features": {"cudnn": True}, "cuda": None})
    return [renderer.holds(block.when) for block in loaded.recipe.conditional], renderer.render(loaded.recipe.env)


@pytest.mark.parametrize(
    ("marked", "told"),
    [
        ('env: {A: "v{{ ^verison }}"}', "Did you mean version?"),
        ("env:\n  A: |\n    one\n    {{ features.^cudn }}\n", "Did you mean cudnn?"),
        ('env: {A: "{{ version | ^onoff }}"}', "on_off"),
        ('env: {A: "{{ cuda.^tag }}"}', "this build has no cuda"),
        ('env: {A: ^"{{ version "}', "end of template"),
        ('env: {A: ^"{{ 1 / 0 }}"}', "division"),
        ('env: {A: ^"{{ version.__class__ }}"}', "unsafe"),
        ('env: {A: ^"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}"}', "recursion"),
        ("conditional:\n  - when: version ^&& version", "`and`"),
    ],
)
def test_a_mistake_in_a_template_is_pointed_at(mistake, marked, told):
    assert told in mistake(render, marked)


def test_conditions_as_people_write_them(write):
    text = "conditional: [{when: yes}, {when: OFF}, {when: '{{ features.cudnn }}'}, {when: version is within '2'}]"
    assert render(write(text))[0] == [True, False, True, False]


def test_the_teams_folders_come_first_and_may_extend_what_they_hide(write, monkeypatch, tmp_path):
    write("extends: hello-cuda\nenv: {WHO: me}", "mine/hello-cuda.yaml")
    write("extends: hello-cuda\nenv: {WHO: site, SITE: 1}", "site/hello-cuda.yml")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MLKILN_RECIPES", os.pathsep.join(["~/mine", "", str(tmp_path / "site")]))
    (loaded,) = find_recipes("Hello-CUDA")
    assert loaded.recipe.env == {"WHO": "me", "SITE": "1"}
    assert loaded.documents[-1].path == RECIPES / "hello-cuda.yaml"


def test_a_family_is_newest_first_and_a_broken_file_hides_no_other(write, monkeypatch, tmp_path, caplog):
    for version in ("1.9", "1.10"):
        write(f"family: demo\nversion: {version}", f"team/demo-{version}.yaml")
    write("gpus: []", "team/node.yaml")
    write(b"\0\5\26", "team/._demo-1.9.yaml")
    monkeypatch.setenv("MLKILN_RECIPES", f"{tmp_path}/team{os.pathsep}{tmp_path}/typo")
    assert [loaded.name for loaded in find_recipes("demo")] == ["demo-1.10", "demo-1.9"]
    assert {"demo-1.9", "hello-cuda"} <= {loaded.name for loaded in all_recipes()}
    assert [message.split()[0] for message in caplog.messages] == ["MLKILN_RECIPES", "Leaving"]


@pytest.mark.parametrize(
    ("wanted", "meant"), [("pytroch", "pytorch"), ("mine", "./mine.yml"), ("a/hello-cuda", "hello")]
)
def test_an_unknown_recipe_gets_the_nearest(write, monkeypatch, wanted, meant):
    monkeypatch.chdir(write("", "mine.yml").parent)
    with pytest.raises(BadInput) as caught:
        find_recipes(wanted)
    assert caught.value.suggestions[0].startswith(f"Did you mean {meant}")


@pytest.mark.parametrize("path", sorted(RECIPES.glob("*.yaml")), ids=lambda path: path.stem)
def test_the_schema_takes_each_shipped_recipe_with_typed_and_with_text_scalars(path):
    SCHEMA.validate(yaml.safe_load(path.read_text()))
    SCHEMA.validate(load_recipe(path).documents[0].data)


@pytest.mark.parametrize(
    "text",
    ["cmak: {}", "driver: make", "features: {a: {default: maybe}}", "env: {A: [1]}", "env: {A B: 1}", "patches: [{}]"],
)
def test_the_schema_refuses_what_mlkiln_refuses(write, text):
    assert not SCHEMA.is_valid(yaml.safe_load(text))
    with pytest.raises(BadInput):
        load_recipe(write(text))


def test_the_schema_command(mlkiln):
    published = mlkiln.ok("schema").data
    jsonschema.Draft202012Validator.check_schema(published)
    assert published == SCHEMA.schema
    assert "profile" in mlkiln("schema", "--kind", "profil").error


def test_no_slip_of_the_hand_ends_in_a_traceback(write):
    write("", "src/CMakeLists.txt")
    chance, refused = random.Random(1), 0
    for _ in range(300):
        at = chance.randrange(len(BASE))
        slip = chance.choice([*"\n\t :-[]{},#&*!|>'\"~?", "", "null", "\n- ", "<<: ", "[]", "{}"])
        path = write(BASE[:at] + slip + BASE[at + chance.choice([0, 1, 5]) :])
        try:
            load_recipe(path)
        except BadInput as error:
            assert error.message.startswith(f"{path}:")
            assert error.message.endswith("^")
            refused += 1
    assert refused > 150
