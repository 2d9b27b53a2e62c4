"""From the user's options to the plan of a build, and to the key of a CI cache."""

from collections.abc import Sequence
from typing import Any

from mlkiln import __version__
from mlkiln.base.errors import BadInput
from mlkiln.base.files import value_digest
from mlkiln.base.invocation import invocation
from mlkiln.fetch.obstacles import obstacles_to_fetching
from mlkiln.fetch.supplier import Supplier, supplier_for
from mlkiln.lock.model import Lock
from mlkiln.options import CacheKeyOptions, PlanOptions
from mlkiln.plan.hints import Hint
from mlkiln.plan.model import Plan


def make_plan(
    options: PlanOptions,
    *,
    hints: Sequence[Hint] | None = None,
    failed_gccs: tuple[str, ...] = (),
    fetches: bool = False,
) -> Plan:
    """With `fetches`, the wheel of a framework to build against is fetched and read, once nothing speaks against it.

    The default for `hints` is those of --hints.
    """
    _refuse_stray_flags(options)
    supplier = supplier_for(options)
    if hints is None:
        hints = _hints_of(options)
    plan = _plan(options, supplier, hints, failed_gccs, fetches=False)
    dependency = plan.prebuilt
    if fetches and dependency and dependency.given_wheel.kind == "pypi" and not dependency.requires:
        plan = _plan(options, supplier, hints, failed_gccs, fetches=True)
    notes = (*obstacles_to_fetching(plan, supplier), *plan.notes)
    return plan.model_copy(update={"accept_licenses": options.accept_licenses, "notes": notes})


def cache_key(options: CacheKeyOptions) -> tuple[str, str]:
    """Return the key and its prefix. An edit of the recipe leaves the prefix alone, so the compiler cache is found."""
    from mlkiln.lock.replay import read_lock

    locked = read_lock(options.lock) if options.lock else _unpinned(make_plan(options))
    # The wording may name this machine's folders.
    left_out: dict[str, Any] = {"plan": {"choice": {"reasons": True, "warnings": True}}, "required": True}
    inputs = [lock.model_dump(mode="json", exclude_defaults=True, exclude=left_out) for lock in locked.chain]
    prefix = f"mlkiln-{locked.plan.recipe}-{value_digest(inputs[0]['plan']['choice'])[:12]}"
    return f"{prefix}-{value_digest([__version__, *inputs])[:20]}", prefix


def _unpinned(plan: Plan) -> Lock:
    required = _unpinned(plan.required) if plan.required else None
    return Lock(plan=plan, packages={}, required=required)


def _hints_of(options: PlanOptions) -> Sequence[Hint]:
    if options.hints is None:
        return ()
    from mlkiln.workflows.attempts import stored_hints

    return stored_hints(options.hints)


def _refuse_stray_flags(options: PlanOptions) -> None:
    if options.recipe and options.package:
        raise BadInput("Both --recipe and --package were given.", "Keep one of them.")
    if not options.recipe and not options.package:
        raise BadInput(
            "No recipe was given.", f"Pass --recipe NAME; `{invocation('recipes')}` lists the names. Or pass --package."
        )
    if options.package and options.source:
        raise BadInput("--source goes with --recipe.", "Give the source itself as --package.")
    if options.recipe and (options.set or options.save_recipe):
        raise BadInput("--set and --save-recipe go with --package.", "A recipe has `env` and `cmake` for its settings.")
    if options.recipe and options.hints:
        raise BadInput("--hints goes with --package or --requirements.", "A recipe lists its packages under `needs`.")


def _plan(
    options: PlanOptions, supplier: Supplier, hints: Sequence[Hint], failed_gccs: tuple[str, ...], *, fetches: bool
) -> Plan:
    if options.package:
        from mlkiln.package.planning import plan_package

        return plan_package(options, supplier, hints=hints, failed_gccs=failed_gccs, fetches=fetches)
    from mlkiln.package.recipes import plan_named_recipe

    return plan_named_recipe(options, supplier, failed_gccs=failed_gccs, fetches=fetches)
