"""The exact environment of a build, for debugging a step or building an extension against its wheel."""

import os
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.exclusive import using
from mlkiln.base.files import remove, write_text
from mlkiln.building.preflight import check_home
from mlkiln.building.tree import Tree
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.environments import site_packages
from mlkiln.lock.replay import with_local_toolkit
from mlkiln.report.finished import FinishedBuild
from mlkiln.workflows.install import install_wheels, installed_version, refuse_own_torch
from mlkiln.workflows.running import lent_workspace, private_runtime_variables


def run_in_shell(
    build: FinishedBuild, supplier: Supplier, *, command: str | None, installation: Path | None, cuda_home: Path | None
) -> int:
    """Without a command, an interactive shell. Returns its exit status."""
    check_home(supplier.home)
    refuse_own_torch(build)
    lock = with_local_toolkit(build.lock, cuda_home, supplier)
    lock = lock.model_copy(update={"required_wheels": build.required_wheels()})
    tree = Tree(supplier.home.builds / build.manifest.tree, supplier.home)
    with using(supplier.home):
        with lent_workspace(lock, tree, supplier) as workspace:
            environment = (
                installed_version(installation, build) / "env" if installation else _own(build, tree, supplier)
            )
            env = workspace.env | workspace.launcher_env
            env |= _python_variables(environment, tree, lock.plan.choice.python, env)
        env |= {"MLKILN_TREE": str(tree.root), "MLKILN_LAUNCH_RECORDS": os.devnull, "MLKILN_LAUNCH_HISTORY": os.devnull}
        bash = [str(tree / "tools/bin/bash"), "--noprofile", "--norc"]
        if command is None:
            env |= {"PS1": f"({lock.plan.recipe}) \\w\\$ ", "TERM": os.environ.get("TERM", "dumb")}
        return process.attach([*bash, "-c", command] if command is not None else bash, env=env)


def _own(build: FinishedBuild, tree: Tree, supplier: Supplier) -> Path:
    """Made anew for each wheel. The shared prefixes stay untouched by whatever the user installs."""
    environment, entry = tree / "shell", build.manifest.wheel if build.manifest.is_good else None
    stamp, identity = environment / "wheel", entry.sha256 if entry else ""
    if not (stamp.exists() and stamp.read_text() == identity):
        remove(environment)
        wheels = build.wheels() if entry else build.required_wheels()
        install_wheels(environment, tree / "host", build.lock, wheels, supplier)
        write_text(stamp, identity)
    return environment


def _python_variables(environment: Path, tree: Tree, python: str, env: dict[str, str]) -> dict[str, str]:
    variables = {
        "PATH": f"{environment / 'bin'}:{env['PATH']}",
        "VIRTUAL_ENV": str(environment),
        "PYTHONPATH": str(site_packages(tree / "python", python)),  # setuptools and the rest that the build had
    }
    # setuptools takes these in place of Python's own flags, and would then not optimise.
    variables |= {name: f"-O2 {env[name]}" for name in ("CFLAGS", "CXXFLAGS") if name in env}
    return variables | private_runtime_variables(site_packages(environment, python), tree, env)
