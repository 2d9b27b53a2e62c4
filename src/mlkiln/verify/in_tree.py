"""The verify stage of a build."""

import os

from mlkiln.base.files import copy_file, file_digest, remove, write_text
from mlkiln.building.environment import bare_environment
from mlkiln.building.packaging import prefix_folder
from mlkiln.building.steps import Step
from mlkiln.building.workspace import Workspace
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import install_interpreter
from mlkiln.plan.model import PlannedCheck
from mlkiln.verify.checks import PROGRAMS, WheelVerifier, surroundings_of_a_wheel
from mlkiln.verify.dependency_site import DependencySite
from mlkiln.verify.results import CheckResult, Verification, save_verification
from mlkiln.verify.runner import result_of


def verify(workspace: Workspace, supplier: Supplier) -> None:
    """Install the built wheel in a trial environment, run its checks there, and save their results."""
    tree = workspace.tree
    lock = workspace.lock
    plan = workspace.plan
    wheel = next(tree.dist.glob("*.whl"))
    prefix = prefix_folder(tree) if plan.settings.prefix.files else None
    remove(tree.trial)
    tree.trial.mkdir()
    dependency = None
    if plan.prebuilt:
        dependency = DependencySite((tree / "required").resolve(), plan.prebuilt.framework)
    surroundings = surroundings_of_a_wheel(tree, plan, tree.trial / "env", [tree.dist], dependency)
    for stub in tree.root.glob("stubs/*"):
        if stub.exists():  # and is not a dangling link
            copy_file(stub, surroundings.stubs / stub.name)
    uncompiled = _compile_programs(workspace)
    verifier = WheelVerifier(
        lock=lock,
        wheel=wheel,
        prefix=prefix,
        python=install_interpreter(plan, lock.packages, supplier),
        surroundings=surroundings,
        journal=workspace.journal,
        supplier=supplier,
        dependency=dependency,
        uncompiled=uncompiled,
    )
    with tree.out_of_reach():
        results = verifier.run()
    verification = Verification(wheel=wheel.name, sha256=file_digest(wheel), checks=tuple(results))
    save_verification(tree, verification)
    if verification.passed:
        remove(tree.trial)  # after a failure it stays, to be looked into


def _compile_programs(workspace: Workspace) -> dict[str, CheckResult]:
    """Compile the checks that are written in C++, and return the results of those that failed to compile."""
    failures = {}
    for name, check in workspace.plan.checks.items():
        if check.language != "c++":
            continue
        result = _compile_program(workspace, name, check)
        if result.status == "failed":
            failures[result.name] = result
    return failures


def _compile_program(workspace: Workspace, name: str, check: PlannedCheck) -> CheckResult:
    """Compile a check against the prefix, in the way that docs/how-to/write-a-recipe.md tells users to."""
    tree = workspace.tree
    prefix = prefix_folder(tree)
    source = tree.trial / f"checks/check-{name}.cpp"
    write_text(source, check.script)
    program = prefix / PROGRAMS / name
    program.parent.mkdir(parents=True, exist_ok=True)
    rpath = f"$ORIGIN/{os.path.relpath('lib', PROGRAMS)}"
    prefix_flags = [
        f"-I{prefix}/include",
        f"-L{prefix}/lib",
        f"-Wl,-rpath,{rpath}",
        "-Wl,--allow-shlib-undefined",  # the driver's library is absent where there is no GPU
    ]
    argv = [f"{tree.root}/bin/g++", source.name, "-o", str(program), *prefix_flags, *check.flags]
    step = Step(f"compile-{source.stem}", argv, source.parent, bare_environment(tree), timeout=check.timeout_seconds)
    return result_of(name, workspace.journal.attempt(step))
