"""`shell`: opens the exact environment of a build, for debugging a step or building an extension against its wheel."""

import os
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.distributions import site_packages
from mlkiln.base.exclusive import using
from mlkiln.base.files import remove, write_text
from mlkiln.building.lending import lent_workspace, private_runtime_variables
from mlkiln.building.preflight import check_home
from mlkiln.building.tree import Tree
from mlkiln.building.workspace import Workspace
from mlkiln.fetch.supplier import Supplier, supplier_for
from mlkiln.install.build import install_with_requirements, refuse_local_dependency
from mlkiln.install.prefix import installed_version
from mlkiln.install.python import create_environment
from mlkiln.lock.replay import with_local_toolkit
from mlkiln.options import ShellOptions
from mlkiln.report.finished import FinishedBuild


def run_in_shell(options: ShellOptions) -> int:
    """Run the command, or else an interactive shell, and return its exit status."""
    build = FinishedBuild.read(options.build)
    supplier = supplier_for(options)
    check_home(supplier.home)
    refuse_local_dependency(build)
    lock = with_local_toolkit(build.lock, options.cuda_home, supplier)
    lock = lock.model_copy(update={"required_wheels": build.required_wheels()})
    tree = Tree(supplier.home.builds / build.manifest.tree, supplier.home)
    with using(supplier.home):
        with lent_workspace(lock, tree, supplier) as workspace:
            if options.prefix:
                environment = installed_version(options.prefix, build) / "env"
            else:
                environment = _own_environment(build, tree, supplier)
            env = _variables(workspace, environment)
        argv = [str(tree / "tools/bin/bash"), "--noprofile", "--norc"]
        if options.command is None:
            env["PS1"] = f"({lock.plan.recipe}) \\w\\$ "
            env["TERM"] = os.environ.get("TERM", "dumb")
        else:
            argv += ["-c", options.command]
        return process.attach(argv, env=env)


def _own_environment(build: FinishedBuild, tree: Tree, supplier: Supplier) -> Path:
    """Return an environment with the wheel, so that what the user installs stays out of the shared prefixes."""
    environment = tree / "shell"
    stamp = environment / "wheel"
    wheel = build.manifest.wheel if build.manifest.is_good else None
    identity = wheel.sha256 if wheel else ""
    if stamp.exists() and stamp.read_text() == identity:
        return environment
    remove(environment)
    installer = create_environment(environment, tree / "host", supplier.home)
    install_with_requirements(installer, build.wheels() if wheel else build.required_wheels(), build.lock, supplier)
    installer.add_pip(tree / "host")
    write_text(stamp, identity)
    return environment


def _variables(workspace: Workspace, environment: Path) -> dict[str, str]:
    tree = workspace.tree
    python = workspace.plan.choice.python
    env = workspace.env | workspace.launcher_env
    env["PATH"] = f"{environment / 'bin'}:{env['PATH']}"
    env["VIRTUAL_ENV"] = str(environment)
    env["PYTHONPATH"] = str(site_packages(tree / "python", python))  # setuptools and the rest that the build had
    for name in ("CFLAGS", "CXXFLAGS"):
        if name in env:  # setuptools takes these in place of Python's own flags, and would then not optimise
            env[name] = f"-O2 {env[name]}"
    env.update(private_runtime_variables(site_packages(environment, python), tree, env))
    env["MLKILN_TREE"] = str(tree.root)
    env["MLKILN_LAUNCH_RECORDS"] = env["MLKILN_LAUNCH_HISTORY"] = os.devnull
    return env
