"""`build --slurm`: fetches on the login node, submits the jobs of a build, and follows them."""

import logging
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mlkiln.base.errors import BadInput
from mlkiln.base.exclusive import using
from mlkiln.base.files import value_digest
from mlkiln.base.paths import Home
from mlkiln.building.tree import Tree
from mlkiln.lock.model import Lock
from mlkiln.machine import slurm
from mlkiln.options import BuildOptions, SlurmOptions
from mlkiln.plan.hints import Hint
from mlkiln.plan.model import Plan
from mlkiln.recipe.model import Estimate
from mlkiln.report.ownership import refuse_to_replace
from mlkiln.report.publish import BuildResult
from mlkiln.slurm.jobs import cancel, follow, start
from mlkiln.slurm.requests import build_partition, build_request, gpu_checks_request
from mlkiln.slurm.scripts import Jobs
from mlkiln.wheelhouse.arrival import tree_of_arrival
from mlkiln.wheelhouse.house import Wheelhouse
from mlkiln.workflows.attempts import stored_hints, with_retries
from mlkiln.workflows.build import fetched, is_open_to_hints, locks_to_build
from mlkiln.workflows.reuse import arrivals, with_what_it_requires
from mlkiln.workflows.wanted import Wanted, what_is_wanted

log = logging.getLogger(__name__)

_MLKILN = (sys.executable, "-m", "mlkiln")


@dataclass(frozen=True)
class Unfollowed:
    """Jobs that were submitted or cancelled, and not waited for."""

    jobs: Jobs


def submit(options: BuildOptions, slurm_options: SlurmOptions) -> Callable[[], BuildResult | Unfollowed]:
    """Submit or cancel the jobs. Return the function that waits for the result."""
    first_hints = stored_hints(options.hints)
    jobs, lock = describe_jobs(options, slurm_options, first_hints)
    if slurm_options.cancel:
        cancel(jobs)
        return partial(Unfollowed, jobs)
    start(jobs, lock, rebuild=options.rebuild)
    if slurm_options.detach:
        return partial(Unfollowed, jobs)
    log.info("Ctrl-C leaves the jobs running; add --cancel to stop them.")
    if not is_open_to_hints(options):
        return partial(follow, jobs)

    def attempt(hints: Sequence[Hint]) -> BuildResult:
        if hints == first_hints:
            return follow(jobs)
        # A job has no network, so what it found lacking is fetched here.
        next_jobs, next_lock = describe_jobs(options, slurm_options, hints)
        start(next_jobs, next_lock, rebuild=False)
        return follow(next_jobs)

    return partial(with_retries, attempt, first_hints)


def describe_jobs(options: BuildOptions, slurm_options: SlurmOptions, hints: Sequence[Hint] = ()) -> tuple[Jobs, Lock]:
    home = Home.from_environment()
    nodes = slurm_options.nodes
    if nodes > 1 and (options.no_cache or options.until):
        raise BadInput("--nodes shares its work through the compiler cache.", "Drop --no-cache and --until.")
    site = slurm.site_options(slurm_options.sbatch)
    slurm.use_cluster(site)
    slurm.nodes_of(build_partition(slurm_options.build_partition, site))  # a misspelt name fails before the downloads
    wanted = what_is_wanted(options, hints)
    wheelhouse = Wheelhouse(options, wanted.supplier)
    wanted = with_what_it_requires(wanted, wheelhouse)
    options = wanted.options
    taken = _taken_for_a_job(wanted, wheelhouse)
    if taken:
        lock, tree, nodes = taken, tree_of_arrival(taken, home), 1
    else:
        with fetched(wanted, compiles_here=False) as lock:
            tree = Tree.of(lock, home)
    plan = lock.plan
    out = wanted.out.resolve()
    refuse_to_replace(out, lock)
    plans = [each.plan for each in locks_to_build(lock, options)]
    if nodes > 1:
        _require_that_it_spreads(plans)

    estimate = Estimate(
        largest_job_gb=max(each.estimate.largest_job_gb for each in plans),
        typical_job_gb=max(each.estimate.typical_job_gb for each in plans),
        cpu_minutes=max(each.estimate.cpu_minutes for each in plans),
    )
    request = build_request(estimate, slurm_options.build_partition, site, jobs=options.jobs, nodes=nodes)
    gpu_request = None
    checks = [check for each in plans for check in each.checks.values()]
    if options.partition and not options.until and any(check.gpu for check in checks):
        gigabytes = 1 + max(estimate.largest_job_gb, *(check.memory_gb for check in checks))
        gpu_request = gpu_checks_request(
            gigabytes, options.partition, site, slurm.site_options(slurm_options.gpu_sbatch)
        )

    name = f"mlkiln-{plan.recipe}-{value_digest([lock.digest, str(out), str(home.root)])[:8]}"
    folder = home.root / "jobs" / name
    command = _build_command(wanted, folder / "mlkiln.lock", out)
    if not taken:
        command += ("--from-source", f"--wheelhouse={wheelhouse.folder}")
    return Jobs(
        name, folder, home.root, tree.root, command, _verify_command(plan, out), request, gpu_request, nodes
    ), lock


def _taken_for_a_job(wanted: Wanted, wheelhouse: Wheelhouse) -> Lock | None:
    """Fetch a wheel from the wheelhouse, and what its checks need. The jobs then only run those."""
    with using(wanted.supplier.home):
        for _, lock in arrivals(wanted, wheelhouse):
            wanted.supplier.ensure([*lock.packages["host"], *lock.packages["checks"], *lock.dependency_wheels])
            return lock
    return None


def _require_that_it_spreads(plans: Sequence[Plan]) -> None:
    plan = plans[0]
    if plan.is_steered:
        raise BadInput(
            f"--nodes needs a recipe that builds with ninja, and {plan.recipe} uses its own back end.", "Drop --nodes."
        )
    if len(plans) > 1:
        required = plans[1].recipe
        raise BadInput(
            f"--nodes would spread only {plan.recipe}, and not {required}, which it requires.",
            f"Build {required} with --nodes first, then pass its output folder as --against.",
        )


def _build_command(wanted: Wanted, lock_file: Path, out: Path) -> tuple[str, ...]:
    """Return the offline build from the lock, with the paths that no lock holds."""
    plan, options = wanted.plan, wanted.options
    flags: dict[str, object] = {"lock": lock_file}
    if plan.inferred:
        flags["package"] = plan.sources["main"].artifact.path
    elif plan.recipe_file:
        flags["recipe"] = plan.recipe_file.resolve()
    flags["out"] = out
    if options.source:
        flags["source"] = Path(options.source).resolve()
    if options.against_build:
        flags["against"] = options.against_build.resolve()
    elif plan.prebuilt:
        flags["against"] = plan.prebuilt.given_wheel.path
    if plan.choice.cuda and plan.toolkit.provider == "local":
        flags["cuda-home"] = plan.toolkit.home
    flags["until"] = options.until
    command = [*_MLKILN, "build", "--offline"]
    command += [f"--{name}={value}" for name, value in flags.items() if value]
    if options.no_cache:
        command.append("--no-cache")
    return tuple(command)


def _verify_command(plan: Plan, out: Path) -> tuple[str, ...]:
    command = [*_MLKILN, "verify", "--offline", "--require-gpu", f"--build={out}"]
    if plan.prebuilt and plan.prebuilt.given_wheel.path:
        command.append(f"--against={plan.prebuilt.given_wheel.path}")
    return tuple(command)
