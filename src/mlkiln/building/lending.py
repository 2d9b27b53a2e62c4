"""Lends a build's toolchain to a command of the user's, in the user's own environment."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import yaml

from mlkiln.base.distributions import site_packages
from mlkiln.base.exclusive import exclusive
from mlkiln.base.files import link, value_digest
from mlkiln.building.steps import Journal
from mlkiln.building.system_runtime import private_runtimes
from mlkiln.building.tree import Tree
from mlkiln.building.workspace import Workspace, open_workspace
from mlkiln.building.wrappers import against_leftovers, job_variables, steering_variables
from mlkiln.fetch.supplier import Supplier
from mlkiln.frameworks.dependency import Dependency
from mlkiln.lock.model import Lock
from mlkiln.machine.cpu import cpu_flags
from mlkiln.machine.limits import usable_cores, usable_memory
from mlkiln.plan.cost import job_count
from mlkiln.project.inference import SETUPTOOLS_FLAGS
from mlkiln.recipe.library import LoadedRecipe, load_recipe

# A cluster's modules point these at another toolkit and another compiler.
_SEARCH_PATHS = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")
_COMPILERS = ("bin/nvcc", "bin/g++")
_SETUPTOOLS_WITH_DEVELOP = "<80"  # from 80 on, `setup.py develop` hands its work to pip


def toolchain_recipe(dependency: Dependency) -> LoadedRecipe:
    """Return a recipe with no source, whose toolchain can build any extension of the dependency."""
    framework = dependency.framework
    abi = dependency.given_abi
    parts = [part for part in framework.for_extensions.parts if part not in abi.parts]
    setuptools = framework.limit_on("setuptools", dependency.release) or _SETUPTOOLS_WITH_DEVELOP
    values = {
        "abstract": True,
        "driver": "pep517",
        "features": {"cuda": {"default": bool(abi.cuda)}},
        "needs": {"cuda": parts, "pypi": {"setuptools": setuptools, "wheel": "*", "packaging": "*"}},
        "estimate": {"largest_job_gb": 2.5, "typical_job_gb": 2},
    }
    return load_recipe(Path("run.yaml"), text=yaml.safe_dump(values))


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


def lent_variables(workspace: Workspace, dependency: Dependency, environment: Path | None) -> dict[str, str]:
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
    stubs = [tree / "cuda/lib64", tree / "cuda/lib64/stubs"] if plan.choice.cuda else []
    env["LIBRARY_PATH"] = _joined(env.get("LIBRARY_PATH"), *stubs) or str(tree / "front")
    flags = f"{SETUPTOOLS_FLAGS} {cpu_flags(plan.choice.cpu, plan.choice.gcc)}".strip()
    for name in ("CFLAGS", "CXXFLAGS"):
        env[name] = f"{flags} {env.get(name, '')}".strip()
    env["MLKILN_BUILD_TOOLS"] = str(site_packages(tree / "python", plan.choice.python))

    # An isolated build would not see this framework. pip reads the variable's value as that of `build-isolation`.
    env["PIP_NO_BUILD_ISOLATION"] = "0"
    env["UV_NO_BUILD_ISOLATION"] = "1"
    # A wheel that pip kept may be for other SMs or another framework, and this one must not be kept for them.
    env["PIP_CACHE_DIR"] = str(tree / "pip-cache")
    env["UV_CACHE_DIR"] = str(tree / "uv-cache")
    if dependency.given_abi.glibcxx is None:
        env.update(private_runtime_variables(dependency.given_wheel.local_path, tree, env))
    return env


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
