"""Installs the wheel in a fresh environment, reads what was installed, and runs the recipe's checks."""

import json
import logging
import os
from pathlib import Path

from mlkiln.build.environment import bare_environment
from mlkiln.build.failure import diagnostic, likely_causes
from mlkiln.build.packaging import prefix_folder
from mlkiln.build.steps import Step
from mlkiln.build.tree import Tree
from mlkiln.build.workspace import Workspace
from mlkiln.fetch.supplier import Supplier
from mlkiln.files import file_digest, link, remove, write_text
from mlkiln.machine.cpu import cpu_features
from mlkiln.plan.model import PlannedCheck
from mlkiln.plan.summary import plan_json
from mlkiln.toolchain.roles import pip_install
from mlkiln.verify.conditions import fitting_gpus, why_not_here
from mlkiln.verify.results import CheckResult, Verification, save_verification
from mlkiln.verify.static import Contents, static_checks
from mlkiln.wheel.metadata import libs_folder

log = logging.getLogger(__name__)

_PLAN_KEYS = ("recipe", "version", "features", "sms", "ptx", "cuda", "libraries", "gcc", "python", "glibc", "cpu")


def verify(workspace: Workspace, supplier: Supplier) -> None:
    tree, plan = workspace.tree, workspace.plan
    wheel = next(tree.dist.glob("*.whl"))
    beside = tree / "required" if plan.require else None
    results = static_checks(Contents.of(tree.stage, libs_folder(tree.stage).name, beside), plan)
    if plan.settings.prefix.files:
        results.append(_read_prefix(workspace))
    folder = tree / "verify"
    remove(folder)
    results.append(_install(workspace, supplier, wheel, folder))
    is_installed = results[-1].status == "passed"
    for name, check in plan.checks.items():
        if obstacle := why_not_here(check, plan) if is_installed else "the wheel could not be installed":
            results.append(CheckResult(name=name, status="not-run", message=obstacle))
        else:
            log.info("Checking: %s", name)
            results.append(_run_check(workspace, name, check, folder))
    verification = Verification(wheel=wheel.name, sha256=file_digest(wheel), checks=tuple(results))
    save_verification(tree, verification)
    if verification.passed:
        remove(folder)  # after a failure it stays, to be looked into


def _read_prefix(workspace: Workspace) -> CheckResult:
    """NVIDIA's libraries lie among its own, so device code is judged in the wheel alone."""
    results = static_checks(Contents.of(prefix_folder(workspace.tree), "lib"), workspace.plan)
    problems = [result.message for result in results if result.status == "failed" and result.name != "device-code"]
    return CheckResult(name="prefix", status="failed" if problems else "passed", message="\n".join(problems))


def _install(workspace: Workspace, supplier: Supplier, wheel: Path, folder: Path) -> CheckResult:
    """pip resolves the wheel's own requirements among the locked packages, so a wrong requirement fails here."""
    tree, env = workspace.tree, bare_environment(workspace.tree)
    (folder / "packages").mkdir(parents=True)
    for package in (*workspace.lock.packages["checks"], *workspace.lock.required_wheels):
        link(folder / "packages" / package.file, supplier.get(package))
    venv = (tree / "host/bin/python", "-I", "-m", "venv", "--without-pip", folder / "env")
    workspace.journal.run(Step("fresh-environment", venv, folder, env))
    wanted = [str(wheel), *workspace.plan.settings.needs.checks]
    install = [*pip_install(tree / "host", folder / "env"), f"--find-links={folder}/packages", *wanted]
    return _result(workspace, "installs", Step("install", install, folder, env))


def _run_check(workspace: Workspace, name: str, check: PlannedCheck, folder: Path) -> CheckResult:
    tree, plan = workspace.tree, workspace.plan
    is_python = check.language == "python"
    script = folder / "checks" / f"check-{name}.{'py' if is_python else 'cpp'}"
    write_text(script, check.script)
    if not is_python and (built := _result(workspace, name, _compile(tree, script, check))).status != "passed":
        return built
    facts = {key: value for key, value in plan_json(plan).items() if key in _PLAN_KEYS}
    facts["cpu_features"] = sorted(cpu_features(plan.choice.cpu))
    env = bare_environment(tree) | {"MLKILN_PLAN": json.dumps(facts)}
    env["PATH"] = f"{folder / 'env/bin'}:{env['PATH']}"
    step = Step(
        f"check-{name}",
        [folder / "env/bin/python", script] if is_python else [script.with_suffix("")],
        script.parent,
        env,
        tuning_env=_driver_environment(workspace, check),
        timeout=check.timeout_seconds,
    )
    return _result(workspace, name, step)


def _compile(tree: Tree, source: Path, check: PlannedCheck) -> Step:
    """As docs/recipes.md tells users to. The driver's library is absent where there is no GPU."""
    prefix = prefix_folder(tree)
    places = (f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-Wl,--allow-shlib-undefined")
    argv = [f"{tree.root}/bin/g++", source.name, "-o", source.stem, *places, *check.flags]
    return Step(f"compile-{source.stem}", argv, source.parent, bare_environment(tree), timeout=check.timeout_seconds)


def _driver_environment(workspace: Workspace, check: PlannedCheck) -> dict[str, str]:
    gpus = fitting_gpus(workspace.plan) if check.gpu or check.stub_driver else []
    if not gpus:
        stubs = {"LD_LIBRARY_PATH": str(workspace.tree / "stubs")} if check.stub_driver else {}
        return stubs | {"CUDA_VISIBLE_DEVICES": ""}
    # Only GPUs that the user, or Slurm, has allowed.
    devices = ",".join(gpu.uuid for gpu in gpus if gpu.uuid) or os.environ.get("CUDA_VISIBLE_DEVICES")
    return {"CUDA_VISIBLE_DEVICES": devices} if devices else {}


def _result(workspace: Workspace, name: str, step: Step) -> CheckResult:
    outcome = workspace.journal.attempt(step)
    if outcome.status == 0:
        return CheckResult(name=name, status="passed")
    ending = f"killed by signal {-outcome.status}" if outcome.status < 0 else f"exit status {outcome.status}"
    lines = [*diagnostic(outcome.output), ending, *likely_causes(outcome.output, outcome.offset)]
    return CheckResult(name=name, status="failed", message="\n".join(lines))
