"""Fetches on the login node, submits the jobs of a build, and follows them."""

import json
import logging
import sys
import time
from pathlib import Path

from mlkiln.base.errors import BadInput, MlkilnError, StepFailed, error_for_status
from mlkiln.base.exclusive import exclusive
from mlkiln.base.files import remove, value_digest, write_text
from mlkiln.base.paths import Home
from mlkiln.building.tree import Tree
from mlkiln.lock.model import Lock
from mlkiln.machine import slurm
from mlkiln.options import BuildOptions, SlurmOptions
from mlkiln.recipe.library import find_recipes
from mlkiln.recipe.model import Estimate
from mlkiln.report.ownership import refuse_to_replace
from mlkiln.report.publish import BuildResult
from mlkiln.verify.results import CheckResult
from mlkiln.workflows.pipeline import fetched, locks_to_build, output_folder
from mlkiln.workflows.slurm_requests import build_partition, build_request, gpu_checks_request
from mlkiln.workflows.slurm_scripts import Jobs

log = logging.getLogger(__name__)

_SECONDS_FOR_A_FILE = 65  # NFS remembers for up to 60 s that a file was missing: nfs(5), acdirmax
_SECONDS_BETWEEN_QUERIES = 15  # the controller is shared by a whole site; the log file is read more often


def describe_jobs(options: BuildOptions, slurm_options: SlurmOptions) -> tuple[Jobs, Lock]:
    home = Home.from_environment()
    if slurm_options.nodes > 1 and (options.no_cache or options.until):
        raise BadInput("--nodes shares its work through the compiler cache.", "Drop --no-cache and --until.")
    site = slurm.site_options(slurm_options.sbatch)
    slurm.use_cluster(site)
    slurm.nodes_of(build_partition(slurm_options.build_partition, site))  # a misspelt name fails before the downloads
    with fetched(options, compiles_here=False) as (lock, _):
        plan, tree = lock.plan, Tree.of(lock, home)
    out = output_folder(options, plan).resolve()
    refuse_to_replace(out, lock)
    name = f"mlkiln-{plan.recipe}-{value_digest([lock.digest, str(out), str(home.root)])[:8]}"
    folder = home.root / "jobs" / name
    if plan.is_steered and slurm_options.nodes > 1:
        raise BadInput(f"{plan.recipe} runs its compilers itself, so they cannot be spread.", "Drop --nodes.")
    recipes = [] if plan.inferred else find_recipes(str(options.recipe or plan.recipe))
    torch = plan.torch and plan.torch.origin.path
    flags = {
        "lock": folder / "mlkiln.lock",
        "recipe": next((each.documents[0].path.resolve() for each in recipes if each.name == plan.recipe), None),
        "package": plan.inferred and plan.sources["main"].artifact.path,
        "out": out,
        "source": options.source and Path(options.source).resolve(),
        "against": torch or (options.against_build and options.against_build.resolve()),
        "cuda-home": plan.choice.cuda and plan.toolkit.provider == "local" and plan.toolkit.home,
        "until": options.until,
    }
    command = [sys.executable, "-m", "mlkiln", "build", "--offline", *(f"--{k}={v}" for k, v in flags.items() if v)]
    command += ["--no-cache"] if options.no_cache else []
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
    build = build_request(estimate, slurm_options.build_partition, site, jobs=options.jobs, nodes=slurm_options.nodes)
    gpu = None
    checks = [check for each in plans for check in each.checks.values()]
    if options.partition and not options.until and any(check.gpu for check in checks):
        largest = max(estimate.largest_job_gb, *(check.memory_gb for check in checks))
        gpu = gpu_checks_request(largest + 1, options.partition, site, slurm.site_options(slurm_options.gpu_sbatch))
    verify: tuple[str, ...] = (sys.executable, "-m", "mlkiln", "verify", "--offline", "--require-gpu", f"--build={out}")
    verify += (f"--against={torch}",) if torch else ()
    return Jobs(name, folder, home.root, tree.root, tuple(command), verify, build, gpu, slurm_options.nodes), lock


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
        first = next(iter(scripts))
        number = slurm.submit(jobs.options(first), jobs.folder / first)
    log.info("Submitted job %s. The scripts and their log are in %s", number, jobs.folder)


def cancel(jobs: Jobs) -> None:
    if jobs.folder.exists():
        write_text(jobs.folder / "status", "130\n")  # first, so that a successor that slips through does nothing
    slurm.cancel(jobs.name)


def follow(jobs: Jobs) -> BuildResult:
    status_file, states, asked, seen = jobs.folder / "status", [""], 0.0, time.monotonic()
    with (jobs.folder / "log").open(errors="replace") as output:
        while True:
            seen = time.monotonic() if states else seen
            is_over = status_file.exists() or time.monotonic() - seen > _SECONDS_FOR_A_FILE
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
        checks = tuple(map(CheckResult.model_validate, result["checks"]))
        return BuildResult(Path(result["out"]), jobs.tree, wheel, checks, result.get("verified", False))
    if status and "error" in result:
        raise error_for_status(status)(result["error"]["message"], *result["error"]["suggestions"])
    raise MlkilnError(f"The jobs {jobs.name} were cancelled, or ended before the build did.", again)
