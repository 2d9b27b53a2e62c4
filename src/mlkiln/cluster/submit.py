"""Fetches on the login node, submits the jobs of a build, and follows them."""

import json
import logging
import math
import shlex
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from mlkiln.build.pipeline import fetched, locks_to_build, output_folder
from mlkiln.build.tree import Tree
from mlkiln.cluster import slurm
from mlkiln.cluster.scripts import Jobs, Resources
from mlkiln.errors import BadInput, MlkilnError, StepFailed, error_for_status
from mlkiln.exclusive import exclusive
from mlkiln.files import remove, value_digest, write_text
from mlkiln.lock.model import Lock
from mlkiln.options import BuildOptions, SlurmOptions, as_list
from mlkiln.paths import Home
from mlkiln.recipe.library import find_recipes
from mlkiln.recipe.model import Estimate
from mlkiln.report.publish import BuildResult
from mlkiln.verify.results import CheckResult

log = logging.getLogger(__name__)

_MOST_CORES = 32  # more waits longer in the queue than it saves
_SECONDS_BETWEEN_QUERIES = 15  # the controller is shared by a whole site; the log file is read more often


def describe_jobs(options: BuildOptions, slurm_options: SlurmOptions) -> tuple[Jobs, Lock]:
    home = Home.from_environment()
    if slurm_options.nodes > 1 and (options.no_cache or options.until):
        raise BadInput("--nodes shares its work through the compiler cache.", "Drop --no-cache and --until.")
    nodes = slurm.nodes_of(slurm_options.build_partition)
    with fetched(options, compiles_here=False) as (lock, _):
        plan, tree = lock.plan, Tree.of(lock, home)
    out = output_folder(options, plan).resolve()
    name = f"mlkiln-{plan.recipe}-{value_digest([lock.digest, str(out), str(home.root)])[:8]}"
    folder = home.root / "jobs" / name
    recipes = find_recipes(str(options.recipe or plan.recipe))
    flags = {
        "lock": folder / "mlkiln.lock",
        "recipe": next(each for each in recipes if each.name == plan.recipe).documents[0].path.resolve(),
        "out": out,
        "source": options.source and Path(options.source).resolve(),
        "against": options.against and Path(options.against).resolve(),
        "cuda-home": plan.choice.cuda and plan.toolkit.provider == "local" and plan.toolkit.home,
        "until": options.until,
    }
    command = [sys.executable, "-m", "mlkiln", "build", "--offline", *(f"--{k}={v}" for k, v in flags.items() if v)]
    command += ["--no-cache"] * options.no_cache
    plans = [each.plan for each in locks_to_build(lock, options)]
    if len(plans) > 1 and slurm_options.nodes > 1:
        raise BadInput(
            f"--nodes would spread only {plan.recipe}, and not {plan.require}, which it requires.",
            f"Build {plan.require} with --nodes first, then pass its output folder as --against.",
        )
    estimate = Estimate(
        largest_job_gb=max(each.estimate.largest_job_gb for each in plans),
        typical_job_gb=max(each.estimate.typical_job_gb for each in plans),
        cpu_minutes=max(each.estimate.cpu_minutes for each in plans),
    )
    build = _resources(estimate, nodes, options.jobs, slurm_options)
    gpu = None
    checks = [check for each in plans for check in each.checks.values()]
    if options.partition and not options.until and any(check.gpu for check in checks):
        largest = max(estimate.largest_job_gb, *(check.memory_gb for check in checks))
        memory = min(math.ceil(1024 * (largest + 1)), *(node.memory_mb for node in slurm.nodes_of(options.partition)))
        gpu = Resources(options.partition, 1, memory, site_options([*slurm_options.sbatch, *slurm_options.gpu_sbatch]))
    return Jobs(name, folder, home.root, tree.root, tuple(command), build, gpu, slurm_options.nodes), lock


def site_options(given: Sequence[str]) -> tuple[str, ...]:
    """`-A lab --time 2:00:00` to one directive for each option."""
    options: list[str] = []
    try:
        words = [word for text in as_list(given) for word in shlex.split(text)]
    except ValueError as error:
        raise BadInput(f"--sbatch cannot be read: {error}.", "Close the quote.") from None
    for word in words:
        if "\n" in word or not (word.startswith("-") or options):
            raise BadInput(f"--sbatch takes sbatch's options, not {word!r}.", "For example: --sbatch=--account=lab")
        if word.startswith("-"):
            options.append(word)
        else:
            options[-1] += f"={word}" if options[-1].startswith("--") else f" {shlex.quote(word)}"
    return tuple(options)


def _resources(estimate: Estimate, nodes: list[slurm.Node], jobs: int | None, options: SlurmOptions) -> Resources:
    """As many cores as the work can use, within what the partition's typical node has."""
    node = sorted(nodes, key=lambda node: (node.cores, node.memory_mb))[len(nodes) // 2]
    cores = jobs or max(1, min(node.cores, _MOST_CORES, math.ceil(estimate.cpu_minutes / options.nodes)))
    memory = 1024 * (1 + estimate.largest_job_gb + estimate.typical_job_gb * cores)
    return Resources(
        options.build_partition, cores, min(math.ceil(memory), node.memory_mb), site_options(options.sbatch)
    )


def start(jobs: Jobs, lock: Lock, *, rebuild: bool) -> None:
    """Leaves jobs that are already queued or running alone, so that the same command re-attaches."""
    home = Home(jobs.home)
    with exclusive(home, jobs.name):
        if not (jobs.folder / "status").exists() and slurm.queued(jobs.name):
            log.info("Following the jobs %s, which are already under way", jobs.name)
            return
        slurm.cancel(jobs.name)  # successors of an earlier run that Slurm has not yet dropped
        if rebuild:
            with exclusive(home, jobs.tree.name):
                Tree(jobs.tree, home).discard()
        remove(jobs.folder)
        write_text(jobs.folder / "mlkiln.lock", lock.text())
        write_text(jobs.folder / "log", "")
        scripts = jobs.scripts()
        for name, text in scripts.items():
            write_text(jobs.folder / name, text)
        number = slurm.submit(jobs.folder / next(iter(scripts)))
    log.info("Submitted job %s. The scripts and their log are in %s", number, jobs.folder)


def cancel(jobs: Jobs) -> None:
    if jobs.folder.exists():
        write_text(jobs.folder / "status", "130\n")  # first, so that a successor that slips through does nothing
    slurm.cancel(jobs.name)


def follow(jobs: Jobs) -> BuildResult:
    status_file, states, asked = jobs.folder / "status", [""], 0.0
    with (jobs.folder / "log").open(errors="replace") as output:
        while True:
            is_over = status_file.exists() or not states
            for line in output.read().splitlines():
                log.info("%s", line)
            if is_over:
                return _result(jobs, int(status_file.read_text()) if status_file.exists() else None)
            if time.monotonic() - asked > _SECONDS_BETWEEN_QUERIES:
                asked, states = time.monotonic(), _report_waiting(jobs, states)
            time.sleep(0.25)


def _report_waiting(jobs: Jobs, earlier: list[str]) -> list[str]:
    try:
        states = slurm.queued(jobs.name)
    except StepFailed as error:  # a busy controller is no reason to give up
        log.warning("%s", error.message)
        return earlier
    if states != earlier and states and all("PENDING" in state for state in states):
        log.info("Waiting in the queue: %s", states[-1])
    return states


def _result(jobs: Jobs, status: int | None) -> BuildResult:
    again = f"The log is {jobs.folder / 'log'}. The same command resumes the build."
    try:
        result = json.loads((jobs.folder / "result.json").read_bytes()) if status in range(128) else {}
    except (OSError, ValueError):
        result = {}
    if "out" in result:
        wheel = Path(result["wheel"]) if result["wheel"] else None
        return BuildResult(
            Path(result["out"]), jobs.tree, wheel, tuple(map(CheckResult.model_validate, result["checks"]))
        )
    if status and "error" in result:
        raise error_for_status(status)(result["error"]["message"], *result["error"]["suggestions"])
    raise MlkilnError(f"The jobs {jobs.name} were cancelled, or ended before the build did.", again)
