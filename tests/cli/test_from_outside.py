"""mlkiln as another project's dependency. test_ci_templates.py builds with the one installed from a wheel."""

import json
import subprocess
import zipfile

import pytest
from support.cli import FROM_CONDA, P100_ON_CENTOS7

TASKS = """\
from invoke import Collection, task
import mlkiln.tasks

@task
def where(context):
    print(mlkiln.__file__)

namespace = Collection(where)
namespace.add_collection(mlkiln.tasks.collection(), "kiln")
"""


@pytest.mark.toolchain
def test_another_projects_tasks_build_with_mlkiln_from_a_git_url(team, install, repository, outside):
    programs = install(f"git+{repository.as_uri()}")
    (team / "tasks.py").write_text(TASKS)
    build = ["kiln.build", "--recipe", "recipes/team-hello.yaml", *P100_ON_CENTOS7, *FROM_CONDA, "--json"]
    printed = subprocess.check_output([programs / "python", "-m", "invoke", "where", *build], cwd=team, text=True)
    module, _, answer = printed.partition("\n")
    assert module.startswith(str(programs.parent))
    built = json.loads(answer)
    assert {"name": "is-ours", "status": "passed", "message": ""} in built["checks"]
    assert zipfile.ZipFile(team / built["wheel"]).read("hello_cuda/team.py") == b'NAME = "ours"\n'


def test_the_wheel_carries_all_recipes_and_their_files(wheel, repository):
    folders = ("recipes", "toolchains", "patches")
    files = [path for folder in folders for path in (repository / folder).rglob("*") if path.is_file()]
    wanted = {f"mlkiln/data/{path.relative_to(repository)}" for path in files} | {"mlkiln/py.typed"}
    assert wanted <= set(zipfile.ZipFile(wheel).namelist())
