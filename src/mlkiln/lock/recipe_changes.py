"""Compares a locked plan with the one that its recipe gives today."""

from mlkiln.base.paths import RECIPES
from mlkiln.lock.differences import Change, changes, flattened
from mlkiln.plan.model import Plan
from mlkiln.plan.render import local_artifact
from mlkiln.recipe.library import LoadedRecipe

_FROM_THE_RECIPE = {"version", "license", "backend", "settings", "sources", "patches", "checks"}
_TOO_LONG_TO_QUOTE = 200  # characters, of the old and the new value together


def recipe_changes(locked: Plan, current: Plan) -> list[str]:
    """Describe each value of the recipe that differs between the two plans."""
    return [_in_words(change) for change in changes(_recipe_values(locked), _recipe_values(current))]


def with_locked_checks(current: Plan, locked: Plan, loaded: LoadedRecipe) -> Plan:
    """Return the current plan with the locked form of each check that mlkiln ships.

    A later mlkiln may ship a better form of a check. That is no change of the user's, so the lock's own is run.
    """
    users_checks: set[str] = set()
    for document in loaded.documents:
        if document.path.parent != RECIPES:
            users_checks.update(document.data.get("checks") or ())
    checks = dict(current.checks)
    for name in current.checks:
        if name in locked.checks and name not in users_checks:
            checks[name] = locked.checks[name]
    return current.model_copy(update={"checks": checks})


def with_matched_folders(locked: Plan, current: Plan) -> tuple[Plan, Plan]:
    """Return both plans, made to agree on each of the user's source folders that the lock admits."""
    locked_sources = dict(locked.sources)
    current_sources = dict(current.sources)
    for name, source in current.sources.items():
        if name not in locked.sources or not source.is_users_folder:
            continue
        locked_sha256 = locked.sources[name].artifact.sha256
        if locked_sha256 == source.artifact.sha256:
            continue
        if locked_sha256 is None:
            # A lock of the toolchain alone takes the folder as it is now.
            locked_sources[name] = locked.sources[name].model_copy(update={"artifact": source.artifact})
        elif local_artifact(source.artifact.local_path, with_ignored=True).sha256 == locked_sha256:
            # A lock of mlkiln 0.1 also covers the files that git ignores.
            whole = source.artifact.model_copy(update={"sha256": locked_sha256})
            current_sources[name] = source.model_copy(update={"artifact": whole, "with_ignored": True})
    locked = locked.model_copy(update={"sources": locked_sources})
    current = current.model_copy(update={"sources": current_sources})
    return locked, current


def _recipe_values(plan: Plan) -> dict[str, str]:
    """Return the plan's values that come from the recipe, by the dotted keys that they have there."""
    values = plan.model_dump(mode="json", include=_FROM_THE_RECIPE)
    for source in values["sources"].values():
        if source["artifact"]["kind"] == "git":
            del source["artifact"]["sha256"]  # a recipe knows only the commit
    settings = values.pop("settings")
    return dict(flattened(settings | values))


def _in_words(change: Change) -> str:
    if change.old is None:
        return f"{change.name} was added"
    if change.new is None:
        return f"{change.name} was removed"
    if len(change.old + change.new) >= _TOO_LONG_TO_QUOTE:
        return f"{change.name} was changed"
    return f"{change.name} was {change.old!r}, and is {change.new!r}"
