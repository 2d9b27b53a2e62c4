"""What affects the bytes of a wheel. None of it is a local path, so it is the same for every user.

A key covers what must be equal for one wheel to stand in for another. matching.py compares the rest.
"""

from collections.abc import Sequence
from typing import Any

from mlkiln.base.files import value_digest
from mlkiln.lock.environment import LockedPackage
from mlkiln.lock.model import Lock
from mlkiln.plan.model import Plan

_NO_EFFECT: dict[str, Any] = {"warnings": True, "needs": {"checks"}}
_IN_WORDS: dict[str, Any] = {"reasons": True, "warnings": True, "min_driver": True, "cuda": {"providers"}}


def key_of_member(member: LockedPackage, plan: Plan | None, python: str) -> str:
    if plan and not plan.inferred:
        return key_of_plan(plan)
    return _key(member.artifact.digest, member.subfolder, python)


def key_of_plan(plan: Plan, given: Sequence[object] = ()) -> str:
    """`given` is what the user has set for a package. The rest of its recipe follows from its source."""
    main = plan.sources["main"].artifact
    if plan.inferred:
        return _key(main.digest, plan.settings.project, plan.choice.python, *given)
    return _key(main.commit or main.digest, plan.recipe, plan.choice.python, "recipe")


def key_of_locked_package(plan: Plan) -> str:
    """A lock does not tell the user's settings from those that were inferred, so all of them count."""
    return key_of_plan(plan, [recipe_inputs(plan)])


def recipe_inputs(plan: Plan) -> dict[str, object]:
    """Return what the recipe contributes, with its templates filled in for the plan's toolchain."""
    sources = {}
    for name, source in plan.sources.items():
        sources[name] = [source.artifact.commit or source.artifact.sha256, source.subdir, source.into]
    return {
        "recipe": [plan.recipe, plan.version, plan.license, plan.backend],
        "sources": sources,
        "patches": [patch.sha256 for patch in plan.patches],
        "settings": plan.settings.model_dump(mode="json", exclude=_NO_EFFECT),
    }


def locked_inputs(lock: Lock) -> dict[str, object]:
    """Return all that a lock contributes. Two locks that agree in this give the same wheel."""
    plan = lock.plan
    packages = {}
    for role, files in lock.packages.items():
        if role != "checks":
            packages[role] = [file.sha256 for file in files]
    return {
        **recipe_inputs(plan),
        "choice": plan.choice.model_dump(mode="json", exclude=_IN_WORDS),
        "packages": packages,
        "dependency": plan.prebuilt.given_wheel.sha256 if plan.prebuilt else None,
        "required": locked_inputs(lock.required) if lock.required else None,
    }


def _key(*parts: object) -> str:
    return value_digest(list(parts))
