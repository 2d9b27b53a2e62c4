"""A recipe's own text reaches the build as it was written, whatever it looks like."""

import json

import pytest

from mlkiln.base.paths import Home
from mlkiln.building.tree import Tree
from mlkiln.options import PlanOptions
from mlkiln.workflows.planning import make_plan


@pytest.mark.parametrize("own", ["$TREE_DEPTH $TREES", "$TREE", "ls $TREE/src", "$$TREE/x $$$TREE", "${TREE}"])
def test_text_that_looks_like_the_trees_placeholder(write, tmp_path, own):
    text = own + " {{ paths.src }} " + own
    recipe = {
        "sources": {"main": {"path": str(write("", "source/file").parent)}},
        "wheel": {"name": "tiny", "version": "1"},
        "prepare": {"write": {"run.sh": text}},
        "env": {"NAME": text},
        "cmake": {"NAME": text},
    }
    settings = make_plan(PlanOptions(recipe=str(write(json.dumps(recipe), "tiny.yaml")), glibc="2.17")).settings
    tree = Tree(tmp_path / "tree", Home(tmp_path))
    for planned in (settings.prepare.write["run.sh"], settings.env["NAME"], settings.cmake["NAME"]):
        assert tree.expand(planned) == f"{own} {tmp_path}/tree/src {own}"
