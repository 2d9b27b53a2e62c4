"""A recipe may name its back end with `backend:` or with `driver:`."""

import jsonschema
import pytest

from mlkiln.base.errors import BadInput
from mlkiln.catalog.model import load_catalog
from mlkiln.machine.model import Builder, Target
from mlkiln.options import PlanOptions
from mlkiln.plan.planner import plan_recipe
from mlkiln.recipe.library import load_recipe
from mlkiln.recipe.schema import recipe_schema

KEYS = ("backend", "driver")


@pytest.mark.parametrize("parent_key", KEYS)
@pytest.mark.parametrize("child_key", KEYS)
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("{key}: scikit-build", "scikit-build"),
        ("{key}:", "pep517"),
        ("{key}: null", "cmake"),
        ("replace: [{key}]", "cmake"),
    ],
)
def test_either_spelling_extends_either(write, parent_key, child_key, line, expected):
    write(f"{parent_key}: pep517\n", "parent.yaml")
    child = write(f"extends: parent\n{line.format(key=child_key)}\n", "child.yaml")
    assert load_recipe(child).recipe.backend == expected


def test_a_plan_is_stored_with_driver_whichever_the_recipe_says(write):
    write("", "src/setup.py")
    stored = []
    for key in KEYS:
        loaded = load_recipe(write(f"{key}: pep517\nsources: {{main: {{path: src}}}}\n", "demo.yaml"))
        plan = plan_recipe(loaded, PlanOptions(), Target(), Builder(), load_catalog())
        stored.append(plan.model_dump(mode="json"))
    assert stored[0] == stored[1]
    assert stored[0]["driver"] == "pep517"
    assert "backend" not in stored[0]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("backend: cmake\ndriver: cmake\n", r"demo.yaml:2:1: `backend` and `driver` are two names"),
        ("version: 1\nbackend: cmak\n", r"demo.yaml:2:10: .*expected 'cmake'"),
        ("version: 1\nbackend:\n  name:\n", r"demo.yaml:3:3: .*expected 'cmake'"),
    ],
)
def test_a_mistake_is_shown_on_its_line(write, text, complaint):
    with pytest.raises(BadInput, match=complaint):
        load_recipe(write(text, "demo.yaml"))


@pytest.mark.parametrize("key", KEYS)
def test_an_editor_takes_both(key):
    schema = jsonschema.Draft202012Validator(recipe_schema())
    assert schema.is_valid({key: "pep517"})
    assert not schema.is_valid({key: "440.33"})
