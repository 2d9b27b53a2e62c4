"""The results of a tree's checks, and which of them this machine can run."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from mlkiln.base.files import write_text
from mlkiln.base.model import Model
from mlkiln.building.tree import Tree
from mlkiln.catalog.model import load_catalog
from mlkiln.explain.tracebacks import Fault
from mlkiln.machine.cpu import runs_here
from mlkiln.machine.detect import detect_gpus
from mlkiln.machine.limits import GB, process_memory_limit
from mlkiln.machine.model import BASELINE_CPU, Gpu, Target
from mlkiln.machine.needs import Demands
from mlkiln.machine.system import glibc_version
from mlkiln.machine.verdict import judge
from mlkiln.plan.model import Plan, PlannedCheck

log = logging.getLogger(__name__)

MORE_PACKAGES = "install-for-checks"  # the step that adds `needs.checks`
IMPORTS = "imports-on-its-own"
IMPORTS_CHECK = PlannedCheck(
    script="""\
import importlib, json, os
may_need_a_gpu = json.loads(os.environ["MLKILN_PLAN"])["cuda"] and os.environ.get("CUDA_VISIBLE_DEVICES") == ""
for name in MODULES:
    try:
        importlib.import_module(name)
    except (RuntimeError, AssertionError) as error:  # what a package raises that asks for its GPU at once
        if not may_need_a_gpu:
            raise
        print(name, "loads, and then stops with no GPU:", error)
""",
    stub_driver=True,
    timeout_seconds=900,
)
# Each in a process of its own: a package may hold several builds of one library, and choose among them.
LOADS_LIBRARIES = """\
import ctypes, importlib, os, sysconfig
list(map(importlib.import_module, FIRST))
for name in LIBRARIES:
    if os.fork() == 0:
        path = os.path.join(sysconfig.get_paths()["platlib"], name)
        try:
            ctypes.CDLL(path)
        except OSError:  # it may count on what its package loads before it
            list(map(importlib.import_module, MODULES))
            ctypes.CDLL(path)
        os._exit(0)
    if os.wait()[1]:
        raise SystemExit(name + " does not load")
"""


class CheckResult(Model):
    name: str
    status: Literal["passed", "failed", "not-run"]
    message: str = ""
    causes: tuple[str, ...] = ()  # of a failure, as `explain` finds them in the whole output
    missing_module: str = ""  # if a failed import ended it
    faults: tuple[Fault, ...] = Field(default=(), exclude=True)

    @model_serializer(mode="wrap")
    def _without_empty_details(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        values: dict[str, Any] = serialize(self)
        for key in ("causes", "missing_module"):
            if not values.get(key):
                values.pop(key, None)
        return values


def outcome_of(checks: Sequence[CheckResult], plan: Plan) -> Literal["verified", "built", "unverified"]:
    """Sum up a build's checks. `built` means that nothing failed, but that none of the wheel's own code has run."""
    if any(check.status == "failed" for check in checks):
        return "unverified"
    checks_of_own_code = plan.checks or (IMPORTS,)
    statuses = [check.status for check in checks if check.name in checks_of_own_code]
    if statuses and "passed" not in statuses:
        return "built"
    return "verified"


def completed(checks: Sequence[CheckResult], elsewhere: Sequence[CheckResult]) -> tuple[CheckResult, ...]:
    """Give each check that could not run here the result that the same wheel got on another machine."""
    run_elsewhere = {check.name: check for check in elsewhere if check.status != "not-run"}
    results = []
    for check in checks:
        if check.status == "not-run" and check.name in run_elsewhere:
            results.append(run_elsewhere[check.name])
        else:
            results.append(check)
    return tuple(results)


def check_of_own_code(name: str, plan: Plan) -> PlannedCheck | None:
    """Return the check of that name if it runs the wheel's code: one of the recipe's, or the check of its imports."""
    if name in plan.checks:
        return plan.checks[name]
    if name == IMPORTS:
        return IMPORTS_CHECK
    return None


class Verification(Model):
    wheel: str
    sha256: str
    checks: tuple[CheckResult, ...]

    @property
    def passed(self) -> bool:
        return all(check.status != "failed" for check in self.checks)


def _path(tree: Tree) -> Path:
    return tree.records / "verify/results"


def save_verification(tree: Tree, verification: Verification) -> None:
    for check in verification.checks:
        if check.message:
            log.debug("Check %s: %s: %s", check.name, check.status, check.message)
        else:
            log.debug("Check %s: %s", check.name, check.status)
    write_text(_path(tree), verification.model_dump_json(indent=1))


def read_verification(tree: Tree) -> Verification | None:
    """Return the saved results. If they are missing or damaged, return None, so that the checks run again."""
    try:
        return Verification.model_validate_json(_path(tree).read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def depends_on_the_machine(check: PlannedCheck, plan: Plan) -> bool:
    """Tell whether some builders run the check and others cannot."""
    return check.gpu or check.memory_gb > 0 or plan.choice.cpu != BASELINE_CPU


def has_run_all_it_can(tree: Tree, plan: Plan) -> bool:
    """Tell whether no check has failed, and this machine can run none of those that were left out before."""
    verification = read_verification(tree)
    if verification is None or not verification.passed:
        return False
    for result in verification.checks:
        if result.status != "not-run":
            continue
        check = check_of_own_code(result.name, plan)
        if check is None or not why_not_here(check, plan):
            return False
    return True


def fitting_gpus(plan: Plan) -> list[Gpu]:
    """List this machine's GPUs on which the planned build would run."""
    return gpus_that_run(plan.choice.demands)


def gpus_that_run(demands: Demands) -> list[Gpu]:
    """List this machine's GPUs on which code with these demands would run."""
    gpus, driver = detect_gpus(load_catalog())
    here = Target(driver=driver, glibc=glibc_version(), cpu=demands.cpu)
    fitting = []
    for gpu in gpus:
        with_this_gpu = here.model_copy(update={"gpus": (gpu,)})
        if judge(demands, with_this_gpu).runs:
            fitting.append(gpu)
    return fitting


def why_not_here(check: PlannedCheck, plan: Plan) -> str:
    """Return why this machine cannot run a check, or an empty string if it can."""
    if not runs_here(plan.choice.cpu):
        return f"this machine's CPU cannot run code for {plan.choice.cpu}"
    if check.memory_gb * GB > process_memory_limit().value:
        return f"it needs {check.memory_gb:g} GB of memory"
    if check.gpu and not fitting_gpus(plan):
        return "no GPU and driver that fit the plan are visible"
    return ""
