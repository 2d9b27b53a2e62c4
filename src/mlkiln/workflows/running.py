"""Lends a user's own environment the toolchain that matches its PyTorch, for one command."""

import logging
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

import yaml

from mlkiln.audit.torch import read_torch
from mlkiln.base import process
from mlkiln.base.errors import BadInput
from mlkiln.base.exclusive import exclusive, using
from mlkiln.base.files import link, value_digest
from mlkiln.building.preflight import check_home
from mlkiln.building.steering import job_variables, steering_variables
from mlkiln.building.steps import Journal
from mlkiln.building.tree import Tree
from mlkiln.building.workspace import Workspace, open_workspace
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.packages import load_extension_data, torch_rules
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.environments import site_packages
from mlkiln.fetch.toolchain.torch_site import active_torch, local_torch
from mlkiln.lock.model import Lock
from mlkiln.lock.solve import make_lock
from mlkiln.machine.cpu import cpu_flags
from mlkiln.machine.limits import usable_cores, usable_memory
from mlkiln.machine.target import target_of_build
from mlkiln.options import PlanOptions, RunOptions, ToolchainOptions
from mlkiln.plan.cost import job_count
from mlkiln.plan.model import Plan, Torch
from mlkiln.plan.planner import plan_here
from mlkiln.recipe.inference import SETUPTOOLS_FLAGS
from mlkiln.recipe.library import load_recipe
from mlkiln.workflows.planning import supplier_for

log = logging.getLogger(__name__)

# A cluster's modules set these to another toolkit and another compiler.
_OF_ANOTHER_TOOLCHAIN = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
_COMPILERS = ("bin/nvcc", "bin/g++")


@contextmanager
def lent_workspace(lock: Lock, tree: Tree, supplier: Supplier) -> Iterator[Workspace]:
    """The tree is held only while it is set up, so that several commands can use it at once."""
    with exclusive(supplier.home, tree.root.name) as descriptor:
        yield open_workspace(lock, tree, Journal(tree, descriptor), supplier)


def private_runtime_variables(site: Path, tree: Tree, env: Mapping[str, str]) -> dict[str, str]:
    """An extension must share a wheel's private C++ runtime: the target's may be too old, and two do not mix."""
    for runtime in sorted(site.glob("*.libs/libstdc++-*"), key=lambda path: path.parent.name != "torch.libs")[:1]:
        folder = tree / "link" / value_digest(str(runtime))[:12]  # an installation's path may have spaces
        link(folder / "libstdc++.so", runtime)
        return {"LDFLAGS": f"-L{folder} {env.get('LDFLAGS', '')}".strip(), "LD_RUN_PATH": str(runtime.parent)}
    return {}


def run_with_toolchain(options: RunOptions) -> int:
    """Returns the command's exit status, as a shell would."""
    if not options.command:
        raise BadInput("No command was given.", "Write it after `--`, as in `mlkiln run -- pip install ./ops`.")
    supplier = supplier_for(options)
    check_home(supplier.home)
    torch = read_torch(local_torch(_environment(options.against)), supplier)
    plan = _plan(options, torch)
    cuda = f"nvcc {plan.toolkit.version} for SM {', '.join(plan.choice.sms)} and " if plan.choice.cuda else ""
    log.info("Using %sGCC %s, to match torch %s", cuda, plan.choice.gcc, torch.version)
    for warning in plan.warnings:
        log.warning("%s", warning)
    with using(supplier.home):
        lock = make_lock(plan, supplier, download=True)
        # By the environment too: the tree has links into it.
        name = f"{plan.recipe}-{value_digest([lock.tree_key, str(torch.origin.path)])[:12]}"
        with lent_workspace(lock, Tree(supplier.home.builds / name, supplier.home), supplier) as workspace:
            env = _variables(workspace, torch, options.against)
        if not shutil.which(options.command[0], path=env["PATH"]):
            log.error("error: there is no command %r.", options.command[0])
            return process.NOT_RUNNABLE
        status = process.attach(options.command, env=env)
    return 128 - status if status < 0 else status


def _environment(against: Path | None) -> Path:
    if against and not against.is_dir() and against.suffix in ("", ".whl") and not against.name.startswith("python"):
        raise BadInput(f"--against {against} is not an environment's folder.", "`run` needs one that has torch.")
    if found := against or active_torch():
        return found
    raise BadInput(
        "The active environment has no PyTorch, so there is nothing to match.",
        "Activate the one that has it, or name its folder with --against.",
    )


def _plan(options: RunOptions, torch: Torch) -> Plan:
    parts = [part for part in load_extension_data().parts if part not in torch.parts]
    # From 80 on, `setup.py develop` hands its work to pip.
    tools = {"setuptools": torch_rules(torch.release).setuptools or "<80", "wheel": "*", "packaging": "*"}
    values = {
        "abstract": True,
        "driver": "pep517",
        "features": {"cuda": {"default": bool(torch.cuda)}},
        "needs": {"cuda": parts, "pypi": tools},
        "estimate": {"largest_job_gb": 2.5, "typical_job_gb": 2},
    }
    wanted = PlanOptions(**{each.name: getattr(options, each.name) for each in fields(ToolchainOptions)})
    loaded = load_recipe(Path("run.yaml"), text=yaml.safe_dump(values))
    return plan_here([loaded], wanted, target_of_build(wanted, load_catalog()), torch=torch)


def _variables(workspace: Workspace, torch: Torch, against: Path | None) -> dict[str, str]:
    tree, plan, env = workspace.tree, workspace.plan, dict(os.environ)
    for name in env.keys() & _OF_ANOTHER_TOOLCHAIN:
        folders = (Path(folder) for folder in env.pop(name).split(":") if folder)
        kept = [str(each) for each in folders if not any((each.parent / tool).exists() for tool in _COMPILERS)]
        env |= {name: ":".join(kept)} if kept else {}
    programs = [tree / "front/bin"]
    if against and (root := _root(against, torch)):
        programs.append(root / "bin")
        env |= {"CONDA_PREFIX" if (root / "conda-meta").is_dir() else "VIRTUAL_ENV": str(root)}
    flags = f"{SETUPTOOLS_FLAGS} {cpu_flags(plan.choice.cpu, plan.choice.gcc)}".strip()
    stubs = [str(tree / "cuda/lib64"), str(tree / "cuda/lib64/stubs")] if plan.choice.cuda else []
    env = job_variables(job_count(plan.estimate, False, usable_cores(), usable_memory())) | env
    env |= steering_variables(tree, plan) | {
        **{name: f"{flags} {env.get(name, '')}".strip() for name in ("CFLAGS", "CXXFLAGS")},
        "LIBRARY_PATH": ":".join(filter(None, (env.get("LIBRARY_PATH"), *stubs))) or str(tree / "front"),
        "PATH": ":".join(map(str, (*programs, env.get("PATH", os.defpath), tree / "front/last"))),
        "PYTHONPATH": ":".join(filter(None, (str(tree / "front/python"), env.get("PYTHONPATH")))),
        "MLKILN_BUILD_TOOLS": str(site_packages(tree / "python", plan.choice.python)),
        # An isolated build would not see this PyTorch. pip reads the variable's value as that of `build-isolation`.
        "PIP_NO_BUILD_ISOLATION": "0",
        "UV_NO_BUILD_ISOLATION": "1",
        # A wheel that pip kept may be for other SMs or another PyTorch, and this one must not be kept for them.
        "PIP_CACHE_DIR": str(tree / "pip-cache"),
        "UV_CACHE_DIR": str(tree / "uv-cache"),
    }
    return env | ({} if torch.glibcxx else private_runtime_variables(torch.origin.local_path, tree, env))


def _root(against: Path, torch: Torch) -> Path | None:
    """Of the environment. With system packages in a venv, its PyTorch lies elsewhere."""
    places = (against.absolute(), *against.absolute().parents[:2], *torch.origin.local_path.parents[:3])
    return next((place for place in places if (place / "bin/python").exists()), None)
