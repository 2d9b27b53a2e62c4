import pytest
from support.cli import P100_ON_CENTOS7

from mlkiln.base.artifact import Artifact
from mlkiln.base.errors import BadInput
from mlkiln.building.sources import place_source
from mlkiln.plan.model import PlacedSource


@pytest.mark.toolchain
def test_empty_submodules_are_named(kiln, recipe_for, tmp_path):
    source = tmp_path / "clone"
    for folder in ("third/empty", "third/full/src"):
        (source / folder).mkdir(parents=True)
    entries = (f'[submodule "{name}"]\n\tpath = third/{name}\n' for name in ("empty", "full", "absent"))
    (source / ".gitmodules").write_text("".join(entries))
    flags = ("--source", source, "--without", "cuda", "--until", "source", "--rebuild")
    built = kiln.build("--recipe", recipe_for("computes-wrongly"), *flags, target=P100_ON_CENTOS7)
    assert "are empty: third/empty, third/absent." in built.stderr


def test_a_source_is_not_copied_into_itself(tmp_path):
    source = PlacedSource(artifact=Artifact(kind="local", file="project", path=tmp_path))
    with pytest.raises(BadInput, match="holds MLKILN_HOME"):
        place_source("main", source, tmp_path, tmp_path / "home/src", tmp_path / "home/tmp")
