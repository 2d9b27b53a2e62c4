"""Whether this machine can run a check."""

from mlkiln.catalog.cards import sms_of_card
from mlkiln.catalog.model import load_catalog
from mlkiln.catalog.sm import cubin_runs_on
from mlkiln.machine.cpu import can_run_code_for
from mlkiln.machine.detect import detect_gpus
from mlkiln.machine.limits import GB
from mlkiln.machine.model import Gpu
from mlkiln.machine.system import usable_memory
from mlkiln.plan.model import Plan, PlannedCheck
from mlkiln.versions import at_least


def fitting_gpus(plan: Plan) -> list[Gpu]:
    catalog = load_catalog()
    gpus, driver = detect_gpus(catalog)
    if not (driver and plan.choice.min_driver and at_least(driver, plan.choice.min_driver)):
        return []

    def fits(gpu: Gpu) -> bool:
        sms = (gpu.sm,) if gpu.sm else sms_of_card(gpu.name, catalog)
        return len(sms) == 1 and any(cubin_runs_on(code, sms[0], catalog) for code in plan.choice.sms)

    return list(filter(fits, gpus))


def why_not_here(check: PlannedCheck, plan: Plan) -> str:
    """Empty if it can run."""
    if not can_run_code_for(plan.choice.cpu):
        return f"this machine's CPU cannot run code for {plan.choice.cpu}"
    if check.memory_gb * GB > usable_memory():
        return f"it needs {check.memory_gb:g} GB of memory"
    if check.gpu and not fitting_gpus(plan):
        return "no GPU and driver that fit the plan are visible"
    return ""
