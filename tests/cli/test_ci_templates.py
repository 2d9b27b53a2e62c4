"""The shell of the action and of the template runs for real. What stands in for the runners only fills in variables."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from support import CHECKOUT

from mlkiln.base.paths import Home
from mlkiln.fetch import conda
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.prefixes import ensure_prefix
from mlkiln.wheelhouse.signing import SigningKey

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
TEMPLATE_SPEC, TEMPLATE = (CHECKOUT / "ci-templates/gitlab.yml").read_text().split("\n---\n")
TARGET = {"arch": "P100", "driver": "550.54.15", "glibc": "2.17", "python": "3.11"}
TEAM_BUILD = {"recipe": "recipes/team-hello.yaml", "cuda": "12.4", "cuda-provider": "conda", **TARGET}
HOSTILE = "a b'\"; touch ran; $(touch ran) `touch ran`"


@dataclass
class Job:
    status: int
    log: str
    outputs: dict


def shell(program, script, cwd, env):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run([*program.split(), "-c", script], cwd=cwd, env=os.environ | env, **streams)


def run_action(workspace, inputs, action=CHECKOUT):
    values = {f"inputs.{name}": inputs.get(name, spec.get("default", "")) for name, spec in ACTION["inputs"].items()}

    def filled(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: str(values.get(match[1], "")), text)

    temp, log = workspace.parent, ""
    runner = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": workspace,
        "GITHUB_ACTION_PATH": action,
        "RUNNER_TEMP": temp,
    }
    for step in (step for step in ACTION["runs"]["steps"] if "run" in step):
        files = {"GITHUB_OUTPUT": temp / step["id"], "GITHUB_STEP_SUMMARY": temp / "summary"}
        env = runner | files | {name: filled(value) for name, value in step["env"].items()}
        done = shell("bash --noprofile --norc -eo pipefail", filled(step["run"]), workspace, env)
        log += done.stdout
        if done.returncode:
            break
        files["GITHUB_OUTPUT"].touch()
        written = re.findall(r"(?ms)^(\w+)(?:=([^\n]*)|<<END\n(.*?)\nEND)$", files["GITHUB_OUTPUT"].read_text())
        values |= {f"steps.{step['id']}.outputs.{name}": line or lines for name, line, lines in written}
    outputs = {name: filled(spec["value"]) for name, spec in ACTION["outputs"].items()}
    return Job(done.returncode, log, values | outputs)


def run_template(project, inputs, variables):
    """`variables` are the project's own, which win over the template's."""
    values = {name: spec.get("default") for name, spec in yaml.safe_load(TEMPLATE_SPEC)["spec"]["inputs"].items()}

    def filled(value):
        if isinstance(value, dict):
            return {filled(key): filled(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(filled, value))
        return re.sub(r"\$\[\[ inputs\.(\S+) \]\]", lambda match: (values | inputs)[match[1]], value)

    jobs, passed_on, log = filled(yaml.safe_load(TEMPLATE)), {}, ""
    for name in (f"{inputs['name']}-key", inputs["name"]):
        job = jobs[jobs[name]["extends"]] | jobs[name]
        env = {key: value.replace("$CI_PROJECT_DIR", str(project)) for key, value in job["variables"].items()}
        env |= {"GITLAB_CI": "true"} | passed_on | variables
        done = shell("sh -e", "\n".join(job["before_script"] + job["script"]), project, env)
        log += done.stdout
        if done.returncode:
            break
        if dotenv := job["artifacts"]["reports"].get("dotenv"):
            passed_on = dict(line.split("=") for line in (project / dotenv).read_text().splitlines())
    return Job(done.returncode, log, job | passed_on)


@pytest.fixture
def key(tmp_path):
    SigningKey.create(tmp_path / "key")
    return tmp_path / "key"


def assert_published(wheelhouse, key):
    (name,) = (wheelhouse / "index.txt").read_text().split()
    assert key.with_suffix(".pub").read_text().split()[1] in (wheelhouse / name / "entry.sig").read_text()


@pytest.fixture
def on_path(from_wheel, outside):
    return {"PATH": f"{from_wheel}:{os.environ['PATH']}", "MLKILN_HOME": os.environ["MLKILN_HOME"]}


@pytest.mark.toolchain
def test_the_action_builds_a_teams_recipe_with_mlkiln_from_a_wheel(team, from_wheel, outside, key):
    publishing = {"wheelhouse": f"{HOSTILE}-lab", "signing-key": key.read_text().strip(), "timeout": "10m"}
    job = run_action(team, TEAM_BUILD | publishing | {"program": from_wheel / "mlkiln", "out": HOSTILE})
    assert job.status == 0, job.log
    assert_published(team / f"{HOSTILE}-lab", key)
    assert job.outputs["wheel"].startswith(f"{HOSTILE}/hello_cuda-1.0.0+cu124")
    assert (team / job.outputs["wheel"]).is_file()
    assert not (team / "ran").exists()
    assert job.log.count("::group::") == job.log.count("::endgroup::") > 0
    assert "<td>is-ours</td><td>✅ passed</td>" in (team.parent / "summary").read_text()

    flags = [f"--{name}={value}" for name, value in TEAM_BUILD.items()]
    printed = yaml.safe_load(subprocess.check_output([from_wheel / "mlkiln", "cache-key", *flags, "--json"], cwd=team))
    assert job.outputs["cache-key"] == printed["key"]
    assert job.outputs["steps.key.outputs.prefix"] == f"{printed['prefix']}-"
    assert job.outputs["steps.key.outputs.paths"].splitlines() == printed["paths"]


@pytest.mark.toolchain
def test_the_template_builds_a_teams_recipe(team, on_path, key):
    variables = on_path | {"MLKILN_SIGNING_KEY_FILE": str(key)}
    job = run_template(team, TEAM_BUILD | {"name": "p100", "wheelhouse": "the lab"}, variables)
    assert job.status == 0, job.log
    assert_published(team / "the lab", key)
    assert job.log.count("section_start:") == job.log.count("section_end:") > 0
    assert job.outputs["MLKILN_CACHE_KEY"].startswith(job.outputs["MLKILN_CACHE_PREFIX"] + "-")
    assert len(list(team.glob("dist/p100/*.whl"))) == 1
    home = Home(Path(".mlkiln"))
    cached = [Path(path) for entry in job.outputs["cache"] for path in entry["paths"]]
    assert cached == [home.downloads, home.indexes / "answers", home.ccache, home.history]
    artifacts = job.outputs["artifacts"]
    assert all((team / path).exists() for path in (*artifacts["paths"], artifacts["reports"]["junit"]))


def test_a_mistake_in_a_recipe_is_annotated_at_its_line(team, from_wheel, outside):
    (team / "recipes/bad, one.yaml").write_text("extends: hello-cuda\ncmak: {}\n")
    job = run_action(team, TARGET | {"recipe": "recipes/bad, one.yaml", "program": from_wheel / "mlkiln"})
    assert job.status == 2
    assert "::error title=mlkiln,file=recipes/bad%2C one.yaml,line=2,col=1::" in job.log


def test_inputs_are_never_run(team, from_wheel, on_path):
    inputs = TARGET | {"recipe": HOSTILE}
    for job in (
        run_action(team, inputs | {"program": from_wheel / "mlkiln"}),
        run_template(team, inputs | {"name": "p100"}, on_path),
    ):
        assert (job.status, f"There is no recipe {HOSTILE!r}" in job.log) == (2, True)
    assert not (team / "ran").exists()
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    scripts = [job.get(key, []) for job in yaml.safe_load(TEMPLATE).values() for key in ("before_script", "script")]
    assert "$[[" not in str(scripts)


@pytest.mark.toolchain
def test_the_action_and_all_workflows_are_clean_under_actionlint(cache, tmp_path):
    supplier = Supplier(Home(cache / "home"))
    linters = ensure_prefix(
        supplier.home,
        cache / "actionlint",
        lambda prefix: conda.install(
            [supplier.get(package) for package in supplier.solve_conda(["actionlint", "shellcheck"], "2.28")], prefix
        ),
    )
    # actionlint reads only the inputs and outputs of an action, so its steps are given as a workflow too.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-24.04", "steps": ACTION["runs"]["steps"]}
    files = {
        "vendor/mlkiln/action.yml": (CHECKOUT / "action.yml").read_text(),
        ".github/workflows/wheels.yml": (CHECKOUT / "ci-templates/github-workflow.yml").read_text(),
        ".github/workflows/steps.yml": yaml.dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}}),
        ".git/HEAD": "",
        **{f".github/workflows/{path.name}": path.read_text() for path in (CHECKOUT / ".github/workflows").iterdir()},
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    done = shell(
        "sh",
        f"actionlint -verbose && shellcheck {CHECKOUT}/invoke {CHECKOUT}/.ci/*",
        tmp_path,
        {"PATH": f"{linters}/bin:{os.environ['PATH']}"},
    )
    assert done.returncode == 0, done.stdout
    assert "Found 0 errors in 6 files" in done.stdout
    assert 'Rule "shellcheck" was disabled' not in done.stdout


@pytest.mark.slow
def test_the_action_sets_up_its_own_mlkiln(team, repository, outside):
    job = run_action(team, TEAM_BUILD, action=repository)
    assert job.status == 0, job.log
    assert (team / job.outputs["wheel"]).is_file()


@pytest.mark.slow
def test_the_template_installs_mlkiln_from_a_git_url(team, repository, outside, hello, cache):
    (team / ".mlkiln").symlink_to(cache / "home")
    job = run_template(team, TEAM_BUILD | {"name": "p100", "package": f"git+{repository.as_uri()}"}, {})
    assert job.status == 0, job.log
