"""Checks an installed environment by using its packages, as its user will."""

import logging
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from mlkiln.base import process
from mlkiln.base.distributions import Distribution, installed_in, required_by, site_packages
from mlkiln.base.paths import Home
from mlkiln.base.versions import release_of
from mlkiln.building.environment import NO_NETWORK
from mlkiln.building.steps import Journal, Outcome
from mlkiln.frameworks.library import framework_of
from mlkiln.lock.environment import EnvironmentLock
from mlkiln.machine.model import Gpu
from mlkiln.plan.model import PlannedCheck
from mlkiln.verify.compilers import compiler_checks
from mlkiln.verify.driver import from_the_first_free
from mlkiln.verify.library_path import Repeat, check_library_path
from mlkiln.verify.members import missing_members
from mlkiln.verify.mpi import mpi_checks
from mlkiln.verify.project import with_the_projects_names
from mlkiln.verify.results import CheckResult, gpus_that_run
from mlkiln.verify.runner import CheckRunner, not_run, result_of, scratch_tree
from mlkiln.verify.surroundings import Surroundings
from mlkiln.verify.users_shell import users_library_folders, users_variables
from mlkiln.verify.uses import Use, loading_libraries, uses_of

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 900


@dataclass(frozen=True)
class EnvironmentChecks:
    results: list[CheckResult]
    on_the_gpu: list[CheckResult]  # those among them that need one
    failed_uses: list[tuple[Use, CheckResult]]

    @property
    def failed(self) -> list[CheckResult]:
        return [result for result in self.results if result.status == "failed"]


def check_environment(
    root: Path,
    lock: EnvironmentLock,
    home: Home,
    *,
    offline: bool = False,
    installing: bool = False,
    changed: Collection[str] | None = None,
) -> EnvironmentChecks:
    """Check the version of an installation that is in `root`.

    With `installing`, harm from the user's LD_LIBRARY_PATH is only a warning: the environment itself is sound.
    With `changed`, only what these packages bear on is checked.
    """
    installed = installed_in(site_packages(root / "env", lock.python))
    checks = EnvironmentChecks(missing_members(root, lock, installed), [], [])
    uses = [*uses_of(lock, installed), *compiler_checks(lock), *mpi_checks(lock)]
    if lock.project:
        uses = with_the_projects_names(uses, lock.project, lock, installed)
    if changed is not None:
        uses = [use for use in uses if _is_affected(use, changed, lock, installed)]
    gpus = _fitting_gpus(lock)
    with scratch_tree(home) as (tree, journal), journal.stage("verify"):
        surroundings = Surroundings(
            tree=tree,
            environment=root / "env",
            base_variables=_base_variables(offline=offline),
            check_variables={},
            gpus=from_the_first_free(gpus, tree.trial / "driver"),
            stubs=root / "stubs",
            kept=[root, *_editable_folders(root, lock)],
        )
        trials = _Trials(surroundings, journal, users_variables(root / "env", offline=offline))
        for use in uses:
            can_run = not use.gpu or surroundings.gpus
            result = trials.run(use) if can_run else not_run(use.name, _why_no_gpu(gpus))
            checks.results.append(result)
            if use.gpu:
                checks.on_the_gpu.append(result)
            if result.status == "failed" and not use.gpu:
                checks.failed_uses.append((use, result))
        if users_library_folders():
            repeats = trials.repeats(loading_libraries(uses, lock, installed))
            repeated = check_library_path(repeats, has_gpu=bool(gpus))
            if repeated and repeated.status == "failed" and installing:
                log.warning("%s", repeated.message)
            elif repeated:
                checks.results.append(repeated)
    return checks


@dataclass
class _Trials:
    bare: Surroundings  # with an empty HOME, and none of the user's variables
    journal: Journal
    users_variables: Mapping[str, str]
    _passed: dict[str, Surroundings] = field(default_factory=dict)  # by name, without the user's LD_LIBRARY_PATH

    def run(self, use: Use) -> CheckResult:
        """Give a check more and more of the user's own, until it passes. A package may need its key or its data."""
        failures = []
        for surroundings, remark in self._steps():
            outcome = self._attempt(use, surroundings)
            if outcome.status == 0:
                if not surroundings.library_folders:
                    self._passed[use.name] = surroundings
                return CheckResult(name=use.name, status="passed", message=remark)
            failures.append(result_of(use.name, outcome, in_build=False))
            if outcome.status == process.TIMED_OUT:
                break
        # The bare attempt may have stopped for want of HOME, before the real fault. The last may have met another.
        as_the_user = failures[1:] or failures
        for failure in as_the_user:
            if failure.missing_module:
                return failure
        return as_the_user[0]

    def repeats(self, uses: Sequence[Use]) -> list[Repeat]:
        return [partial(self._repeat, use) for use in uses if use.name in self._passed]

    def _repeat(self, use: Use, folders: Sequence[Path]) -> CheckResult:
        surroundings = replace(self._passed[use.name], library_folders=list(map(str, folders)))
        return result_of(use.name, self._attempt(use, surroundings), in_build=False)

    def _steps(self) -> list[tuple[Surroundings, str]]:
        """List the surroundings to try, each with what to say of a check that needs them."""
        as_the_user = replace(self.bare, users_variables=self.users_variables)
        steps = [(self.bare, ""), (as_the_user, "It works only with your own HOME and variables.")]
        folders = list(map(str, users_library_folders()))
        if folders:
            remark = "It works only with your own variables, LD_LIBRARY_PATH among them."
            steps.append((replace(as_the_user, library_folders=folders), remark))
        return steps

    def _attempt(self, use: Use, surroundings: Surroundings) -> Outcome:
        check = PlannedCheck(script=use.script, gpu=use.gpu, stub_driver=True, timeout_seconds=_TIMEOUT_SECONDS)
        return CheckRunner(surroundings, self.journal).attempt(use.name, check)


def _is_affected(
    use: Use, changed: Collection[str], lock: EnvironmentLock, installed: Mapping[str, Distribution]
) -> bool:
    """A framework's check also uses the packages whose release it limits, such as NumPy, without requiring them."""
    if use.member is None or use.package in changed:
        return True
    framework = framework_of(use.package)
    if framework and any(
        framework.limit_on(name, release_of(use.member.version) or "0") or name == "numpy" for name in changed
    ):
        return True
    return not required_by([use.package], installed, lock.python).isdisjoint(changed)


def _base_variables(*, offline: bool) -> dict[str, str]:
    variables = {"LANG": "C.UTF-8", "PYTHONNOUSERSITE": "1"}
    if "USER" in os.environ:
        variables["USER"] = os.environ["USER"]
    # Otherwise these checks keep the network: some packages download data when they are first imported.
    if offline:
        variables |= NO_NETWORK
    return variables


def _fitting_gpus(lock: EnvironmentLock) -> list[Gpu]:
    # Where the target's driver was not stated, any will do.
    return gpus_that_run(replace(lock.demands, driver=lock.target.driver or "0"))


def _why_no_gpu(fitting: Sequence[Gpu]) -> str:
    if fitting:
        return "other programs have filled or reserved each GPU that fits"
    return "no GPU and driver that fit the environment's target are visible"


def _editable_folders(root: Path, lock: EnvironmentLock) -> list[Path]:
    return [member.artifact.path or root / member.local for member in lock.members if member.is_editable]
