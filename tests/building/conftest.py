import pytest
import yaml
from support import CHECKOUT


@pytest.fixture
def recipe_for(tmp_path):
    """Writes a recipe for a test project, with hello-cuda's toolchain."""

    def write(project, **values):
        recipe = {
            "extends": "hello-cuda",
            "replace": ["cmake", "confirm", "conditional", "checks", "wheel"],
            "accepts": {"gcc": "11"},
            "sources": {"main": {"path": str(CHECKOUT / "tests/projects" / project)}},
            **values,
        }
        path = tmp_path / f"{project}.yaml"
        path.write_text(yaml.safe_dump(recipe))
        return path

    return write
