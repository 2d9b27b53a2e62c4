"""What `build` was asked for, before anything is fetched for it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mlkiln.audit.official import advice_not_to_build, offer_for_plan
from mlkiln.audit.result import Offer
from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.building import preflight
from mlkiln.building.tree import STAGES
from mlkiln.fetch.supplier import Supplier, supplier_for
from mlkiln.lock.model import Lock
from mlkiln.lock.replay import replay_lock
from mlkiln.options import BuildOptions
from mlkiln.plan.cost import cost_of
from mlkiln.plan.hints import Hint
from mlkiln.plan.model import Plan
from mlkiln.plan.summary import plan_text
from mlkiln.workflows.planning import make_plan

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wanted:
    options: BuildOptions
    plan: Plan
    replayed: Lock | None  # that of --lock
    supplier: Supplier
    offer: Offer | None = None  # an official build that would do

    @property
    def out(self) -> Path:
        options = self.options
        out = Path(options.out or Path("dist", self.plan.recipe))
        if options.against_build and Path(options.against_build).resolve() == out.resolve():
            raise BadInput(
                f"The build would replace {out}, which it is built against.", "Give another folder as --out."
            )
        return out


def what_is_wanted(options: BuildOptions, hints: Sequence[Hint] = ()) -> Wanted:
    """Make the plan or take up the lock, and show it."""
    if options.until and options.until not in STAGES:
        valid = f"The stages are: {', '.join(STAGES)}."
        raise BadInput(f"--until {options.until}: there is no such stage.", did_you_mean(options.until, STAGES), valid)
    supplier = supplier_for(options)
    preflight.check_home(supplier.home)
    replayed = replay_lock(Path(options.lock), options, supplier) if options.lock else None
    plan = replayed.plan if replayed else make_plan(options, hints=hints, fetches=True)
    log.info("%s\n", plan_text(plan, settings=False, cost=cost_of(plan, options.jobs)))
    offer = None if replayed else offer_for_plan(plan, options)
    if offer:
        log.info("%s\n", advice_not_to_build(offer))
    return Wanted(options, plan, replayed, supplier, offer)
