"""How a lock stores a plan's dependency: a recipe under `require`, and a wheel under its framework's name.

The digests of locks and the names of build trees are made from this form, so it must not change.
"""

from typing import Any

from mlkiln.frameworks.dependency import Abi
from mlkiln.frameworks.library import extensible_frameworks


def stored_dependency(dependency: dict[str, Any]) -> dict[str, Any]:
    """Return the plan's stored keys, given a dumped `Dependency`."""
    if not dependency.get("wheel"):
        return {"require": dependency["name"]}
    stored = {"version": dependency["version"], "origin": dependency["wheel"], **dependency["abi"]}
    if dependency.get("requires"):
        stored["requires"] = dependency["requires"]
    return {dependency["name"]: stored}


def with_loaded_dependency(plan: dict[str, Any]) -> dict[str, Any]:
    """Return a stored plan's values with the key `dependency` in place of the stored ones."""
    plan = dict(plan)
    recipe = plan.pop("require", None)
    if recipe:
        plan["dependency"] = {"name": recipe}
    for framework in extensible_frameworks():
        if isinstance(plan.get(framework.package), dict):
            stored = dict(plan.pop(framework.package))
            abi = {key: stored.pop(key) for key in Abi.model_fields if key in stored}
            wheel = stored.pop("origin", {})
            plan["dependency"] = {"name": framework.package, "wheel": wheel, "abi": abi, **stored}
    return plan
