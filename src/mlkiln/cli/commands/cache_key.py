from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlkiln import __version__
from mlkiln.cli.command import command
from mlkiln.cli.output import Output
from mlkiln.options import PlanOptions, option


@dataclass(frozen=True, kw_only=True)
class CacheKeyOptions(PlanOptions):
    lock: Path | None = option(None, "The key of a build from this lock.")


@command
def cache_key(options: CacheKeyOptions) -> Output:
    """Print a key for a CI cache. It changes with the recipe, its files, the target and mlkiln. Needs no network."""
    from mlkiln.files import value_digest
    from mlkiln.lock.model import Lock
    from mlkiln.lock.replay import read_lock
    from mlkiln.paths import Home
    from mlkiln.plan.model import Plan
    from mlkiln.plan.planner import make_plan

    def unpinned(plan: Plan) -> Lock:
        return Lock(plan=plan, packages={}, required=unpinned(plan.required) if plan.required else None)

    locked = read_lock(options.lock) if options.lock else unpinned(make_plan(options))
    wording = {"reasons": True, "warnings": True}  # may name this machine's folders
    left_out: dict[str, Any] = {"plan": {"choice": wording}, "required": True}
    inputs = [lock.model_dump(mode="json", exclude_defaults=True, exclude=left_out) for lock in locked.chain]
    # An edit of the recipe leaves the prefix alone, so that the earlier compiler cache is still found.
    prefix = f"mlkiln-{locked.plan.recipe}-{value_digest(inputs[0]['plan']['choice'])[:12]}"
    key = f"{prefix}-{value_digest([__version__, *inputs])[:20]}"
    home = Home.from_environment()
    paths = (home.downloads, home.indexes / "answers", home.ccache, home.history)
    return Output({"key": key, "prefix": prefix, "paths": list(map(str, paths))}, key)
