"""What `plan`, `lock`, `install` and `verify` do for a whole environment."""

import logging
from pathlib import Path

from mlkiln.base.errors import BadInput, MlkilnError, NoSolution, StepFailed, Unavailable
from mlkiln.base.exclusive import using
from mlkiln.base.files import value_digest, write_named, write_text
from mlkiln.base.versions import at_least, within
from mlkiln.building.preflight import check_home
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.environment import ENVIRONMENT_LOCK, EnvironmentLock, read_environment_lock
from mlkiln.machine.system import glibc_version
from mlkiln.machine.target import describe_target, target_of_build
from mlkiln.options import InstallOrListOptions, ListOptions, LockOptions, PlanOrListOptions, VerifyOptions
from mlkiln.plan.model import Plan
from mlkiln.verify.results import CheckResult
from mlkiln.workflows.environments.checking import check_environment
from mlkiln.workflows.environments.choosing import Draft, choose
from mlkiln.workflows.environments.from_source import ChooseAgain
from mlkiln.workflows.environments.installing import Installer, from_the_wheelhouse
from mlkiln.workflows.environments.pinning import as_stored_in, pinned, with_local_members
from mlkiln.workflows.environments.wheelhouse import Wheelhouse
from mlkiln.workflows.install import Installation, install_version
from mlkiln.workflows.planning import supplier_for

log = logging.getLogger(__name__)

LONG_CPU_MINUTES = 60


def plan_environment(options: PlanOrListOptions) -> EnvironmentLock:
    supplier = supplier_for(options)
    with using(supplier.home):
        draft = _chosen(options, supplier)
        plans = draft.expected_plans()
        lock = _with_routes(draft.lock, plans, _wheelhouse(options, supplier))
    long = (f"{text} `install` needs --long-builds for that." for text in _long_builds(lock, plans))
    return lock.model_copy(update={"notes": (*lock.notes, *long)})


def lock_environment(options: LockOptions) -> EnvironmentLock:
    supplier = supplier_for(options)
    with using(supplier.home):
        lock = pinned(_chosen(options, supplier), supplier)
    write_named(options.out, as_stored_in(lock, options.out.resolve().parent).text())
    return lock


def install_environment(options: InstallOrListOptions, prefix: Path) -> tuple[Installation, Installer]:
    supplier = supplier_for(options)
    check_home(supplier.home)
    if options.lock and options.requirements:
        raise BadInput("Both --requirements and --lock were given.", "Keep one of them.")
    return _install(options, prefix.resolve(), supplier, {})


def _install(
    options: InstallOrListOptions, prefix: Path, supplier: Supplier, learnt: dict[str, str]
) -> tuple[Installation, Installer]:
    """`learnt` are requirements that builds have shown, each with the package that has it."""
    with using(supplier.home):
        lock = _replayed(options.lock, options) if options.lock else _locked(options, supplier, learnt)
        _refuse_long_builds(
            lock, {each.name: each.build.plan for each in lock.members if each.build}, options, supplier
        )
    installer = Installer(lock, supplier, _wheelhouse(options, supplier), options)
    try:
        return install_version(prefix, [], lock.python, supplier, installer.fill), installer
    except ChooseAgain as found:
        lines = [f"{name} also requires {requirement}" for requirement, name in found.required_by.items()]
        if options.lock or (lines and found.required_by.keys() <= learnt.keys()):
            raise StepFailed(f"{'; '.join(lines)}.", "Add that to the list.") from None
        log.info("Choosing again. %s", "; ".join(lines))
        return _install(options, prefix, supplier, learnt | found.required_by)
    except StepFailed as failure:
        if not installer.to_try_again:
            raise
        log.warning("A package does not import. Trying again, with what it requires as that was in its time.")
        try:
            return _install(options, prefix, supplier, learnt)
        except BaseException as second:
            for record in installer.to_try_again:
                record.unlink()
            raise (failure if isinstance(second, MlkilnError) else second) from None


def verify_environment(options: VerifyOptions) -> tuple[Path, list[CheckResult]]:
    version = (Path(options.prefix or "") / "current").resolve()
    if not (options.prefix and (version / ENVIRONMENT_LOCK).is_file()):
        raise BadInput(
            f"{options.prefix} is no installation of a list of packages." if options.prefix else "No build was given.",
            "Pass --build DIR, the folder that `build` wrote: dist/RECIPE.",
        )
    checks = check_environment(version, read_environment_lock(version / ENVIRONMENT_LOCK))
    on_gpu = [each for each in checks if each.name.endswith("-on-the-gpu")]
    if options.require_gpu and not (on_gpu and all(each.status != "not-run" for each in on_gpu)):
        raise StepFailed(
            "No check ran on a GPU: " + ("none is visible." if on_gpu else "it has no PyTorch or MXNet for one."),
            "Run this where `mlkiln detect` shows a GPU, or drop --require-gpu.",
            details={"checks": [each.model_dump() for each in checks]},
        )
    return version, checks


def _chosen(options: PlanOrListOptions, supplier: Supplier) -> Draft:
    if options.recipe or options.package:
        raise BadInput("--requirements goes with neither --recipe nor --package.", "Keep one of them.")
    return choose(options, options, supplier)


def _wheelhouse(options: ListOptions, supplier: Supplier) -> Wheelhouse:
    return Wheelhouse(Path(options.wheelhouse or supplier.home.root / "wheelhouse").absolute())


def _locked(options: InstallOrListOptions, supplier: Supplier, learnt: dict[str, str]) -> EnvironmentLock:
    """Offline, the last answer for the same file and target."""
    file = Path(options.requirements or "")
    question = [
        str(file.resolve()),
        file.is_file() and file.read_bytes().hex(),
        repr(target_of_build(options, load_catalog())),
    ]
    answer = supplier.home.indexes / "answers" / f"{value_digest(question)[:16]}.lock"
    if supplier.offline:
        if not answer.exists():
            raise Unavailable(
                f"{file} has not been resolved in this MLKILN_HOME for this target, and cannot be offline.",
                "On a connected machine, run `mlkiln lock --requirements` and `mlkiln fetch`. Then give --lock here.",
            )
        return with_local_members(read_environment_lock(answer), answer)
    draft = choose(options, options, supplier, learnt)
    for note in () if learnt else draft.lock.notes:
        log.warning("%s", note)
    _refuse_long_builds(draft.lock, draft.expected_plans(), options, supplier)
    lock = pinned(draft, supplier)
    write_text(answer, as_stored_in(lock, answer.parent).text())
    return lock


def _replayed(path: Path, options: InstallOrListOptions) -> EnvironmentLock:
    lock = with_local_members(read_environment_lock(path), path)
    if not at_least(glibc := glibc_version() or lock.glibc, lock.glibc):
        raise NoSolution(
            f"{path} needs glibc {lock.glibc}, and this machine has {glibc}.", f"Lock with --glibc {glibc}."
        )
    if any((options.target, options.partition, options.arch, options.driver, options.glibc, options.python)):
        target = describe_target(options, load_catalog())
        is_alike = set(target.sms) <= set(lock.target.sms) and at_least(target.glibc or "99", lock.glibc)
        is_alike &= at_least(target.driver or "999", lock.target.driver or "0") and within(
            lock.python, options.python or ""
        )
        if not is_alike:
            raise BadInput(f"{path} was made for another target.", "Drop the flags, or write a new lock.")
    return lock


def _with_routes(lock: EnvironmentLock, plans: dict[str, Plan], wheelhouse: Wheelhouse) -> EnvironmentLock:
    members = []
    for member in lock.members:
        plan = plans.get(member.name)
        is_known = not (member.is_wheel or member.is_editable) and (plan or "pure" in member.reason)
        if is_known and wheelhouse.find(member, plan, lock.target, lock.python):
            member = from_the_wheelhouse(member)
        elif plan:
            tools = f"CUDA {plan.toolkit.version} and " if plan.choice.cuda else ""
            words = f"With {tools}GCC {plan.choice.gcc}, in about {plan.estimate.cpu_minutes:.0f} CPU minutes."
            member = member.model_copy(update={"reason": f"{member.reason} {words}"})
        members.append(member)
    return lock.model_copy(update={"members": tuple(members)})


def _long_builds(lock: EnvironmentLock, plans: dict[str, Plan]) -> list[str]:
    minutes = {
        each.name: plans[each.name].estimate.cpu_minutes
        for each in lock.members
        if each.name in plans and each.route == "built"
    }
    total = sum(minutes.values())
    return (
        [f"Compiling {', '.join(minutes)} takes about {total / 60:.1f} CPU hours."] if total > LONG_CPU_MINUTES else []
    )


def _refuse_long_builds(
    lock: EnvironmentLock, plans: dict[str, Plan], options: InstallOrListOptions, supplier: Supplier
) -> None:
    if not options.long_builds and (
        long := _long_builds(_with_routes(lock, plans, _wheelhouse(options, supplier)), plans)
    ):
        raise BadInput(long[0], "Add --long-builds to go ahead, or name a --wheelhouse that has it.")
