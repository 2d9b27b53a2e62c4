"""Lends a build's toolchain to a command of the user's, in the user's own environment."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from mlkiln.base.distributions import site_packages
from mlkiln.base.exclusive import exclusive
from mlkiln.base.files import link, value_digest
from mlkiln.base.versions import numbers
from mlkiln.building.steps import Journal
from mlkiln.building.system_runtime import private_runtimes
from mlkiln.building.tree import Tree
from mlkiln.building.workspace import Workspace, open_workspace
from mlkiln.building.wrappers import against_leftovers, job_variables, steering_variables
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.dependency import Dependency
from mlkiln.lock.model import Lock
from mlkiln.machine.cpu import cpu_flags
from mlkiln.machine.limits import usable_cores, usable_memory
from mlkiln.machine.model import Target
from mlkiln.options import PlanOptions
from mlkiln.plan.cost import job_count
from mlkiln.plan.fit import LIBRARIES
from mlkiln.plan.model import Plan
from mlkiln.plan.planner import plan_here
from mlkiln.project.inference import SETUPTOOLS_FLAGS
from mlkiln.recipe.library import load_recipe

# A cluster's modules point these at another toolkit and another compiler.
_SEARCH_PATHS = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
_COMPILERS = ("bin/nvcc", "bin/g++")
_SETUPTOOLS_WITH_DEVELOP = "<80"  # from 80 on, `setup.py develop` hands its work to pip
_LENIENT_GCC = (
    "<=13"  # from 14 on, what old C was only warned of is an error: https://gcc.gnu.org/gcc-14/porting_to.html
)


def plan_toolchain(
    dependency: Dependency | None, options: PlanOptions, target: Target, cuda: str | None = None
) -> Plan:
    """Plan a toolchain that can build any extension of the dependency.

    With none, it is for any program for the target. `cuda` is then the CUDA that it should go with, if any.
    """
    if dependency:
        values = _for_extensions_of(dependency)
    else:
        names_a_toolkit = options.cuda or options.cuda_home or options.cuda_provider
        values = _for_any_program(on_gpu=bool(target.sms or names_a_toolkit), cuda=None if options.cuda else cuda)
    values |= {"abstract": True, "driver": "pep517", "estimate": {"largest_job_gb": 2.5, "typical_job_gb": 2}}
    parts = [part for part in load_catalog().cuda.parts if part != "compiler"]
    for name in (*parts, *LIBRARIES):
        values["features"][name] = {"requires": ["cuda"]}
    values["conditional"] = [{"when": f"features.{part}", "needs": {"cuda": [part]}} for part in parts]
    recipe = load_recipe(Path("run.yaml"), text=yaml.safe_dump(values))
    return plan_here([recipe], options, target, dependency=dependency)


def _for_extensions_of(dependency: Dependency) -> dict[str, Any]:
    framework = dependency.framework
    abi = dependency.given_abi
    parts = [part for part in framework.for_extensions.parts if part not in abi.parts]
    setuptools = framework.limit_on("setuptools", dependency.release) or _SETUPTOOLS_WITH_DEVELOP
    return {
        "features": {"cuda": {"default": bool(abi.cuda)}},
        "needs": {"cuda": parts, "pypi": {"setuptools": setuptools, "wheel": "*", "packaging": "*"}},
    }


def _for_any_program(*, on_gpu: bool, cuda: str | None) -> dict[str, Any]:
    values: dict[str, Any] = {"features": {"cuda": {"default": on_gpu}}, "prefers": {"gcc": _LENIENT_GCC}}
    if cuda:
        values["accepts"] = {"cuda": str(numbers(cuda)[0])}
        values["prefers"]["cuda"] = cuda
    return values


@contextmanager
def lent_workspace(lock: Lock, tree: Tree, supplier: Supplier) -> Iterator[Workspace]:
    """Set up the tree. It is held only meanwhile, so that several commands can use it at once."""
    with exclusive(supplier.home, tree.root.name) as descriptor:
        yield open_workspace(lock, tree, Journal(tree, descriptor), supplier)


def private_runtime_variables(site: Path, tree: Tree, env: Mapping[str, str]) -> dict[str, str]:
    """Make an extension share a wheel's private C++ runtime: the target's may be too old, and two do not mix."""
    runtimes = private_runtimes(site) or sorted(site.glob("*.libs/libstdc++-*"))
    if not runtimes:
        return {}
    runtime = runtimes[0]
    folder = tree / "link" / value_digest(str(runtime))[:12]  # an installation's path may have spaces
    link(folder / "libstdc++.so", runtime)
    return {"LDFLAGS": f"-L{folder} {env.get('LDFLAGS', '')}".strip(), "LD_RUN_PATH": str(runtime.parent)}


def lent_variables(workspace: Workspace, environment: Path | None) -> dict[str, str]:
    """Return the user's variables with the toolchain's on top. `environment` is one to activate as well."""
    tree = workspace.tree
    plan = workspace.plan
    env = job_variables(job_count(plan.estimate, False, usable_cores(), usable_memory()))
    env.update(_without_other_toolchains(os.environ))
    env.update(steering_variables(tree, plan))

    programs = [tree / "front/bin"]
    if environment:
        programs.append(environment / "bin")
        is_condas = (environment / "conda-meta").is_dir()
        env["CONDA_PREFIX" if is_condas else "VIRTUAL_ENV"] = str(environment)
    env["PATH"] = _joined(*programs, env.get("PATH", os.defpath), tree / "front/last")
    env.update(against_leftovers(tree, env["PATH"]))
    env["PYTHONPATH"] = _joined(tree / "front/python", env.get("PYTHONPATH"))
    libraries = []
    stubs = None
    if plan.choice.cuda:
        libraries.append(tree / "cuda/lib64")
        stubs = tree / "cuda/lib64/stubs"
    for name in plan.choice.libraries:
        libraries.append(tree / name / "lib")
        env["CPATH"] = _joined(env.get("CPATH"), tree / name / "include")
    env["LIBRARY_PATH"] = _joined(env.get("LIBRARY_PATH"), *libraries, stubs) or str(tree / "front")
    flags = f"{SETUPTOOLS_FLAGS} {cpu_flags(plan.choice.cpu, plan.choice.gcc)}".strip()
    for name in ("CFLAGS", "CXXFLAGS"):
        env[name] = f"{flags} {env.get(name, '')}".strip()
    # A wheel that pip kept may be for other SMs or another framework, and this one must not be kept for them.
    env["PIP_CACHE_DIR"] = str(tree / "pip-cache")
    env["UV_CACHE_DIR"] = str(tree / "uv-cache")
    if plan.dependency:
        env.update(_variables_for_extensions(workspace, plan.dependency, env))
    if plan.dependency is None or plan.choice.libraries:  # no framework loads these libraries for the result
        env["LD_RUN_PATH"] = _joined(env.get("LD_RUN_PATH"), tree / "runtime", *libraries)
    return env


def _variables_for_extensions(workspace: Workspace, dependency: Dependency, env: Mapping[str, str]) -> dict[str, str]:
    tree = workspace.tree
    variables = {
        "MLKILN_BUILD_TOOLS": str(site_packages(tree / "python", workspace.plan.choice.python)),
        # An isolated build would not see this framework. pip reads the variable's value as that of `build-isolation`.
        "PIP_NO_BUILD_ISOLATION": "0",
        "UV_NO_BUILD_ISOLATION": "1",
    }
    if dependency.given_abi.glibcxx is None:
        variables.update(private_runtime_variables(dependency.given_wheel.local_path, tree, env))
    return variables


def _without_other_toolchains(variables: Mapping[str, str]) -> dict[str, str]:
    env = dict(variables)
    for name in _SEARCH_PATHS:
        kept = []
        for folder in map(Path, filter(None, env.pop(name, "").split(":"))):
            if not any((folder.parent / compiler).exists() for compiler in _COMPILERS):
                kept.append(folder)
        if kept:
            env[name] = _joined(*kept)
    return env


def _joined(*folders: Path | str | None) -> str:
    return ":".join(str(folder) for folder in folders if folder)
