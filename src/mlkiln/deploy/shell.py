"""The exact environment of a build, for debugging a step or building an extension against its wheel."""

import os
from pathlib import Path

from mlkiln import process
from mlkiln.build.steps import Journal
from mlkiln.build.tree import Tree
from mlkiln.build.workspace import open_workspace
from mlkiln.deploy.environments import create_environment
from mlkiln.deploy.finished import FinishedBuild
from mlkiln.errors import BadInput
from mlkiln.exclusive import exclusive, using
from mlkiln.fetch.supplier import Supplier
from mlkiln.files import link, remove, value_digest, write_text
from mlkiln.lock.replay import read_lock, with_local_toolkit
from mlkiln.toolchain.roles import site_packages


def run_in_shell(
    build: FinishedBuild, supplier: Supplier, *, command: str | None, installation: Path | None, cuda_home: Path | None
) -> int:
    """Without a command, an interactive shell. Returns its exit status."""
    lock = with_local_toolkit(build.lock, cuda_home, supplier)
    lock = lock.model_copy(update={"required_wheels": build.required_wheels()})
    tree = Tree(supplier.home.builds / build.manifest.tree, supplier.home)
    with using(supplier.home):
        with exclusive(supplier.home, tree.root.name) as descriptor:
            workspace = open_workspace(lock, tree, Journal(tree, descriptor), supplier)
            environment = _installed(installation, build) if installation else _own(build, tree, supplier)
            env = workspace.env | workspace.launcher_env
            env |= _python_variables(environment, tree, lock.plan.choice.python, env)
        env |= {"MLKILN_TREE": str(tree.root), "MLKILN_LAUNCH_RECORDS": os.devnull, "MLKILN_LAUNCH_HISTORY": os.devnull}
        bash = [str(tree / "tools/bin/bash"), "--noprofile", "--norc"]
        if command is None:
            env |= {"PS1": f"({lock.plan.recipe}) \\w\\$ ", "TERM": os.environ.get("TERM", "dumb")}
        return process.attach([*bash, "-c", command] if command is not None else bash, env=env)


def _own(build: FinishedBuild, tree: Tree, supplier: Supplier) -> Path:
    """Made anew for each wheel. The shared prefixes stay untouched by whatever the user installs."""
    environment, entry = tree / "shell", build.manifest.wheel if build.manifest.verified else None
    stamp, identity = environment / "wheel", entry.sha256 if entry else ""
    if not (stamp.exists() and stamp.read_text() == identity):
        remove(environment)
        wheels = build.wheels() if entry else build.required_wheels()
        create_environment(environment, tree / "host", build.lock, wheels, supplier)
        write_text(stamp, identity)
    return environment


def _installed(prefix: Path, build: FinishedBuild) -> Path:
    lock = prefix / "current/mlkiln.lock"
    if not (lock.exists() and build.lock.digest in (each.digest for each in read_lock(lock).chain)):
        raise BadInput(f"{prefix} is not an installation of {build.out}.", "Run `mlkiln install` for it first.")
    return (prefix / "current/env").resolve()


def _python_variables(environment: Path, tree: Tree, python: str, env: dict[str, str]) -> dict[str, str]:
    variables = {
        "PATH": f"{environment / 'bin'}:{env['PATH']}",
        "VIRTUAL_ENV": str(environment),
        "PYTHONPATH": str(site_packages(tree / "python", python)),  # setuptools and the rest that the build had
    }
    # setuptools takes these in place of Python's own flags, and would then not optimise.
    variables |= {name: f"-O2 {env[name]}" for name in ("CFLAGS", "CXXFLAGS") if name in env}
    # An extension must share the wheel's private C++ runtime: the target's may be too old, and two do not mix.
    for runtime in site_packages(environment, python).glob("*.libs/libstdc++-*"):
        folder = tree / "link" / value_digest(str(runtime))[:12]  # an installation's path may have spaces
        link(folder / "libstdc++.so", runtime)
        variables |= {"LDFLAGS": f"-L{folder} {env.get('LDFLAGS', '')}".strip(), "LD_RUN_PATH": str(runtime.parent)}
    return variables
