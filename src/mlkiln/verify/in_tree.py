"""The verify stage of a build."""

import os
from collections.abc import Iterator
from pathlib import Path

from mlkiln.base.files import copy_file, file_digest, remove, write_text
from mlkiln.building.environment import bare_environment
from mlkiln.building.packaging import prefix_folder
from mlkiln.building.steps import Step
from mlkiln.building.workspace import Workspace
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import install_interpreter
from mlkiln.verify.checks import PROGRAMS, WheelVerifier, surroundings_of_a_wheel
from mlkiln.verify.dependency_site import DependencySite
from mlkiln.verify.results import CheckResult, Verification, save_verification
from mlkiln.verify.runner import result_of


def verify(workspace: Workspace, supplier: Supplier) -> None:
    tree, lock, plan = workspace.tree, workspace.lock, workspace.plan
    wheel, prefix = next(tree.dist.glob("*.whl")), prefix_folder(tree) if plan.settings.prefix.files else None
    remove(tree.trial)
    tree.trial.mkdir()
    dependency = None
    if plan.prebuilt:
        dependency = DependencySite((tree / "required").resolve(), plan.prebuilt.framework)
    surroundings = surroundings_of_a_wheel(tree, plan, tree.trial / "env", [tree.dist], dependency)
    for stub in filter(Path.exists, tree.root.glob("stubs/*")):
        copy_file(stub, surroundings.stubs / stub.name)
    uncompiled = {result.name: result for result in _compile_programs(workspace) if result.status == "failed"}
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


def _compile_programs(workspace: Workspace) -> Iterator[CheckResult]:
    """As docs/how-to/write-a-recipe.md tells users to. The driver's library is absent where there is no GPU."""
    tree, prefix = workspace.tree, prefix_folder(workspace.tree)
    rpath = f"$ORIGIN/{os.path.relpath('lib', PROGRAMS)}"
    places = (f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{rpath}", "-Wl,--allow-shlib-undefined")
    for name, check in workspace.plan.checks.items():
        if check.language == "c++":
            source, program = tree.trial / f"checks/check-{name}.cpp", prefix / PROGRAMS / name
            write_text(source, check.script)
            program.parent.mkdir(parents=True, exist_ok=True)
            argv = [f"{tree.root}/bin/g++", source.name, "-o", str(program), *places, *check.flags]
            step = Step(
                f"compile-{source.stem}", argv, source.parent, bare_environment(tree), timeout=check.timeout_seconds
            )
            yield result_of(name, workspace.journal.attempt(step))
