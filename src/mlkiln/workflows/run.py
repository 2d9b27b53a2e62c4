"""`run`: runs one command with a toolchain for the target, which matches an environment's framework if it has one."""

import logging
import os
import shutil
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.errors import BadInput
from mlkiln.base.exclusive import using
from mlkiln.base.files import value_digest
from mlkiln.base.invocation import invocation
from mlkiln.building.lending import lent_variables, lent_workspace, plan_toolchain
from mlkiln.building.preflight import check_home
from mlkiln.building.tree import Tree
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch.supplier import Supplier, supplier_for
from mlkiln.frameworks.dependency import Dependency
from mlkiln.frameworks.installed import active_site, local_wheel, site_in
from mlkiln.frameworks.library import extensible_frameworks
from mlkiln.lock.environment import ENVIRONMENT_LOCK, EnvironmentLock, read_environment_lock
from mlkiln.lock.solve import make_lock
from mlkiln.machine.target import target_of_build
from mlkiln.options import PlanOptions, RunOptions, converted
from mlkiln.package.against import fetched_dependency
from mlkiln.plan.model import Plan

log = logging.getLogger(__name__)

_KILLED_BY_A_SIGNAL = 128  # a shell adds the signal's number to this


def run_with_toolchain(options: RunOptions) -> int:
    """Return the command's exit status, as a shell would."""
    if not options.command:
        example = invocation("run -- pip install ./ops")
        raise BadInput("No command was given.", f"Write it after `--`, as in `{example}`.")
    supplier = supplier_for(options)
    check_home(supplier.home)
    dependency = _installed_framework(options.against, supplier)
    site = dependency.given_wheel.local_path if dependency else None
    environment = _environment_to_activate(options.against, site)
    plan = _plan(options, dependency, _lock_of(environment))
    _announce(plan)
    with using(supplier.home):
        lock = make_lock(plan, supplier, download=True)
        # The tree has links into the framework's environment, so each of those gets its own.
        name = f"{plan.recipe}-{value_digest([lock.tree_key, str(site)])[:12]}"
        with lent_workspace(lock, Tree(supplier.home.builds / name, supplier.home), supplier) as workspace:
            env = lent_variables(workspace, environment)
        if not shutil.which(options.command[0], path=env["PATH"]):
            log.error("error: there is no command %r.", options.command[0])
            return process.NOT_RUNNABLE
        status = process.attach(options.command, env=env)
    if status < 0:
        return _KILLED_BY_A_SIGNAL - status
    return status


def _plan(options: RunOptions, dependency: Dependency | None, lock: EnvironmentLock | None) -> Plan:
    target = target_of_build(options, load_catalog())
    if dependency and lock and lock.private_glibc:  # the framework then asks no more of the system than its Python does
        abi = dependency.given_abi.model_copy(update={"glibc": lock.glibc})
        dependency = dependency.model_copy(update={"abi": abi})
    return plan_toolchain(dependency, converted(options, PlanOptions), target, _cuda_of_frameworks(lock))


def _cuda_of_frameworks(lock: EnvironmentLock | None) -> str | None:
    """Return the CUDA, such as 11.8, with which the environment's frameworks use the GPU."""
    for use in lock.frameworks if lock else ():
        if use.uses_gpu:
            return use.cuda
    return None


def _installed_framework(against: Path | None, supplier: Supplier) -> Dependency | None:
    """Find a framework whose extensions must match it."""
    if against and not against.is_dir() and not (against.is_file() and os.access(against, os.X_OK)):
        raise _not_an_environment(against)
    for framework in extensible_frameworks():
        site = site_in(framework, against) if against else active_site(framework)
        if site:
            return fetched_dependency(framework, local_wheel(framework, site), supplier)
    return None


def _environment_to_activate(against: Path | None, site: Path | None) -> Path | None:
    """Return the top folder of the environment that --against names. With system packages, `site` lies elsewhere."""
    if against is None:
        return None
    path = against.absolute()
    folders = [path, (path / "current/env").resolve()]
    if site:
        folders += [*path.parents[:2], *site.parents[:3]]
    elif path.is_file():
        folders.append(path.parent.parent)
    for folder in folders:
        if (folder / "bin/python").exists():
            return folder
    if site is None:
        raise _not_an_environment(against)
    return None


def _not_an_environment(against: Path) -> BadInput:
    return BadInput(
        f"--against {against} is not an environment's folder.",
        "Name an installation, a virtual environment or a conda environment, or drop the flag.",
    )


def _lock_of(environment: Path | None) -> EnvironmentLock | None:
    """Return the lock of this environment, or else of the active one, if mlkiln installed it from a list."""
    if environment is None:
        python = shutil.which("python")
        if python is None:
            return None
        environment = Path(python).parent.parent
    path = environment.resolve().parent / ENVIRONMENT_LOCK
    return read_environment_lock(path) if path.is_file() else None


def _announce(plan: Plan) -> None:
    tools = f"GCC {plan.choice.gcc}"
    if plan.choice.cuda:
        tools = f"nvcc {plan.toolkit.version} for SM {', '.join(plan.choice.sms)} and {tools}"
    if plan.dependency:
        log.info("Using %s, to match %s", tools, plan.dependency.title)
    else:
        titles = " or ".join(framework.title for framework in extensible_frameworks())
        log.info("Using %s, for glibc %s. There is no %s to match.", tools, plan.choice.glibc, titles)
    if not plan.target.sms and not plan.choice.cuda and not plan.dependency:
        log.info("No GPU is visible, so there is no nvcc. For one, name the GPU with --arch.")
    for warning in plan.warnings:
        log.warning("%s", warning)
