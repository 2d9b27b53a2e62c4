"""`run`: runs one command with the toolchain that matches an environment's framework."""

import logging
import shutil
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.errors import BadInput
from mlkiln.base.exclusive import using
from mlkiln.base.files import value_digest
from mlkiln.base.invocation import invocation
from mlkiln.building.lending import lent_variables, lent_workspace, toolchain_recipe
from mlkiln.building.preflight import check_home
from mlkiln.building.tree import Tree
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch.supplier import Supplier, supplier_for
from mlkiln.frameworks.dependency import Dependency
from mlkiln.frameworks.installed import active_site, local_wheel
from mlkiln.frameworks.library import extensible_frameworks
from mlkiln.lock.solve import make_lock
from mlkiln.machine.target import target_of_build
from mlkiln.options import PlanOptions, RunOptions, converted
from mlkiln.package.against import fetched_dependency, framework_named_by
from mlkiln.plan.model import Plan
from mlkiln.plan.planner import plan_here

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
    target = target_of_build(options, load_catalog())
    plan = plan_here([toolchain_recipe(dependency)], converted(options, PlanOptions), target, dependency=dependency)
    _announce(plan, dependency)
    site = dependency.given_wheel.local_path
    with using(supplier.home):
        lock = make_lock(plan, supplier, download=True)
        # The tree has links into the environment, so each environment gets its own.
        name = f"{plan.recipe}-{value_digest([lock.tree_key, str(site)])[:12]}"
        with lent_workspace(lock, Tree(supplier.home.builds / name, supplier.home), supplier) as workspace:
            env = lent_variables(workspace, dependency, _environment_to_activate(options.against, site))
        if not shutil.which(options.command[0], path=env["PATH"]):
            log.error("error: there is no command %r.", options.command[0])
            return process.NOT_RUNNABLE
        status = process.attach(options.command, env=env)
    if status < 0:
        return _KILLED_BY_A_SIGNAL - status
    return status


def _installed_framework(against: Path | None, supplier: Supplier) -> Dependency:
    if against:
        framework = framework_named_by(against)
        is_a_python = against.name.startswith("python") or against.suffix not in ("", ".whl")
        if not against.is_dir() and not is_a_python:
            raise BadInput(
                f"--against {against} is not an environment's folder.", f"`run` needs one that has {framework.package}."
            )
        return fetched_dependency(framework, local_wheel(framework, against), supplier)
    for framework in extensible_frameworks():
        site = active_site(framework)
        if site:
            return fetched_dependency(framework, local_wheel(framework, site), supplier)
    titles = " or ".join(framework.title for framework in extensible_frameworks())
    raise BadInput(
        f"The active environment has no {titles}, so there is nothing to match.",
        "Activate the one that has it, or name its folder with --against.",
    )


def _announce(plan: Plan, dependency: Dependency) -> None:
    tools = f"GCC {plan.choice.gcc}"
    if plan.choice.cuda:
        tools = f"nvcc {plan.toolkit.version} for SM {', '.join(plan.choice.sms)} and {tools}"
    log.info("Using %s, to match %s", tools, dependency.title)
    for warning in plan.warnings:
        log.warning("%s", warning)


def _environment_to_activate(against: Path | None, site: Path) -> Path | None:
    """Return the top folder of the environment that --against names. With system packages, `site` lies elsewhere."""
    if against is None:
        return None
    for folder in (against.absolute(), *against.absolute().parents[:2], *site.parents[:3]):
        if (folder / "bin/python").exists():
            return folder
    return None
