"""The commands that lead up to a build. Each imports its work when it runs, so that all start quickly."""

import logging
from dataclasses import asdict, fields
from pathlib import Path

from mlkiln.base.errors import BadInput
from mlkiln.base.files import write_named
from mlkiln.base.invocation import invocation
from mlkiln.base.paths import Home
from mlkiln.cli.command import Command
from mlkiln.cli.environments import environment_output
from mlkiln.cli.output import Output
from mlkiln.options import (
    CacheKeyOptions,
    DetectOptions,
    FetchOptions,
    LockOptions,
    MatrixOptions,
    Options,
    PlanCommandOptions,
    SignOptions,
    flag_of,
)

log = logging.getLogger(__name__)


def recipes(options: Options) -> Output:
    """List the recipes, and how far each has been proven.

    mlkiln recipes
    """
    from mlkiln.recipe.library import all_recipes
    from mlkiln.recipe.releases import releases_of

    rows = []
    lines = [f"{'RECIPE':<24} {'PROVEN':<12} WHAT"]
    for loaded in all_recipes():
        recipe = loaded.recipe
        releases = releases_of(loaded.name)
        rows.append(
            {
                "name": loaded.name,
                "version": recipe.version,
                "family": recipe.family,
                "releases": releases,
                "summary": recipe.summary,
                "features": list(recipe.features),
                "proven": recipe.proof.level,
                "note": recipe.proof.note,
            }
        )
        line = f"{loaded.name:<24} {recipe.proof.level:<12} {recipe.summary}"
        if len(releases) > 1:
            line += f" Also {', '.join(releases[:-1])}."
        lines.append(line)
        if recipe.proof.note:
            lines.append(f"{'':<37} {recipe.proof.note}")
    return Output({"recipes": rows}, "\n".join(lines))


def detect(options: DetectOptions) -> Output:
    """Describe this machine: its GPUs, driver, libraries, CPU, limits and CUDA toolkits.

    mlkiln detect --save gpu-node.yaml
    mlkiln detect --slurm --partition pascal
    """
    if options.slurm or options.partition:
        return _detect_on_partition(options)
    from mlkiln.catalog.model import load_catalog
    from mlkiln.machine.description import describe_machine, description_json, description_text, save_profile

    description = describe_machine(load_catalog())
    for warning in description.warnings:
        log.warning("%s", warning)
    if options.save:
        save_profile(description, options.save)
        log.info("Saved %s. Give it as --target to plan, build, lock or audit.", options.save)
    return Output(description_json(description), description_text(description))


def _detect_on_partition(options: DetectOptions) -> Output:
    from mlkiln.machine.partition import detect_on, profile_path
    from mlkiln.machine.slurm import site_options

    if not (options.slurm and options.partition):
        raise BadInput(
            "--slurm and --partition go together.", f"Run `{invocation('detect --slurm --partition NAME')}`."
        )
    log.info("Waiting for a node of %s", options.partition)
    description = detect_on(options.partition, site_options(options.sbatch))
    for warning in description["warnings"]:
        log.warning("%s", warning)
    profile = profile_path(options.partition).read_text()
    if options.save:
        write_named(options.save, profile)
    return Output(description, f"{profile}\n--partition {options.partition} now uses these facts.")


def plan(options: PlanCommandOptions) -> Output:
    """Say what would be built, with what, and why. Installs nothing, and for a recipe needs no network.

    mlkiln plan --recipe pytorch --arch P100 --driver 550.54.15
    mlkiln plan --recipe mxnet-cu102 --target gpu-node.yaml --with nccl
    mlkiln plan --requirements requirements.txt --arch V100 --glibc 2.17
    mlkiln plan --project ./some-paper --arch V100 --glibc 2.17
    mlkiln plan --lock env/current/environment.lock
    """
    if options.lock:
        return _plan_in_lock(options.lock, options)
    if _is_for_requirements(options):
        from mlkiln.workflows.environment import plan_environment

        environment = plan_environment(options)
        return environment_output(environment, environment.warnings)
    from mlkiln.audit.official import advice_not_to_build, offer_for_plan
    from mlkiln.plan.cost import cost_of
    from mlkiln.plan.summary import plan_json, plan_text
    from mlkiln.workflows.planning import make_plan

    planned = make_plan(options)
    offer = offer_for_plan(planned, options)
    cost = cost_of(planned)
    data = plan_json(planned) | {"cost": asdict(cost), "official": None}
    text = plan_text(planned, cost=cost)
    if offer:
        data["official"] = asdict(offer)
        text += f"\n\n{advice_not_to_build(offer)}"
    return Output(data, text)


def _is_for_requirements(options: PlanCommandOptions | LockOptions) -> bool:
    """Tell whether the command is about a whole environment rather than one build."""
    for name in ("requirements", "project", "entry", "add", "as_of"):
        if getattr(options, name) not in (None, ()):
            if options.recipe or options.package:
                raise BadInput(f"{flag_of(name)} does not go with --recipe or --package.", "Keep one of them.")
            return True
    return False


def _plan_in_lock(path: Path, options: PlanCommandOptions) -> Output:
    from mlkiln.lock.environment import is_environment_lock, read_environment_lock
    from mlkiln.lock.replay import read_lock
    from mlkiln.plan.summary import plan_json, plan_text

    for flag in fields(options):
        if flag.name != "lock" and getattr(options, flag.name):
            raise BadInput(f"--lock does not go with {flag_of(flag.name)}.", "A lock is shown as it was made.")
    if is_environment_lock(path):
        return environment_output(read_environment_lock(path), ())
    planned = read_lock(path).plan
    return Output(plan_json(planned), plan_text(planned))


def build(options: MatrixOptions) -> Output:
    """Build a recipe or a package, and hand back a verified wheel. The same command resumes an interrupted build.

    mlkiln build --recipe hello-cuda --arch 6.0
    mlkiln build --package torch-scatter==2.1.2 --against torch==2.4.1 --arch P100
    mlkiln build --recipe pytorch-2.6-debian --partition pascal --slurm --sbatch='-A lab'
    mlkiln build --lock hello.lock --mirror inputs --offline
    """
    from mlkiln.cli.outcomes import outcomes_output
    from mlkiln.workflows.matrix import run_builds

    return outcomes_output(run_builds(options), options)


def cache_key(options: CacheKeyOptions) -> Output:
    """Print a key for a CI cache. It changes with the recipe, its files, the target and mlkiln. Needs no network.

    mlkiln cache-key --recipe hello-cuda --arch P100
    """
    from mlkiln.workflows import planning

    key, prefix = planning.cache_key(options)
    home = Home.from_environment()
    paths = (home.downloads, home.answers, home.ccache, home.history)
    return Output({"key": key, "prefix": prefix, "paths": list(map(str, paths))}, key)


def lock(options: LockOptions) -> Output:
    """Pin every input of a build or an environment by name and sha256.

    mlkiln lock --recipe hello-cuda --arch P100 --out hello.lock
    """
    from mlkiln.fetch.supplier import supplier_for
    from mlkiln.lock.model import refuse_folder
    from mlkiln.lock.solve import make_lock
    from mlkiln.plan.summary import plan_json, plan_text
    from mlkiln.workflows.planning import make_plan

    if _is_for_requirements(options):
        from mlkiln.workflows.environment import lock_environment

        planned = environment_output(*lock_environment(options, options.out))
        return Output({"lock": str(options.out), "plan": planned.data}, f"{planned.text}\n\nPinned in {options.out}")
    refuse_folder(options.out)
    locked = make_lock(make_plan(options, fetches=True), supplier_for(options), download=False)
    if options.toolchain_only:
        locked = locked.with_free_folders()
    write_named(options.out, locked.text())
    data = {"lock": str(options.out), "digest": locked.digest, "plan": plan_json(locked.plan)}
    summary = plan_text(locked.plan, settings=False)
    digests = {artifact.sha256 for artifact in locked.all_artifacts}
    return Output(data, f"{summary}\n\nPinned {len(digests)} inputs in {options.out}")


def fetch(options: FetchOptions) -> Output:
    """Download every input of a lock into a folder that can be carried to an offline machine.

    mlkiln fetch --lock hello.lock --mirror inputs
    """
    from mlkiln.fetch.supplier import Supplier
    from mlkiln.fetch.toolchain import licenses
    from mlkiln.lock.environment import is_environment_lock, read_environment_lock
    from mlkiln.lock.mirror import fill_mirror, left_behind
    from mlkiln.lock.replay import read_lock

    if not (options.lock and options.mirror):
        raise BadInput("fetch needs both --lock FILE and --mirror DIR.", f"`{invocation('lock')}` writes the lock.")
    read = read_environment_lock if is_environment_lock(options.lock) else read_lock
    locked = read(options.lock)
    home = Home.from_environment()
    licenses.accept(locked.all_artifacts, home, by_flag=options.accept_licenses)
    files = fill_mirror(locked, options.mirror, Supplier(home))
    size = sum(path.stat().st_size for path in files)
    warnings = left_behind(locked)
    for warning in warnings:
        log.warning("%s", warning)
    data = {"mirror": str(options.mirror), "files": len(files), "bytes": size, "warnings": warnings}
    return Output(data, f"{options.mirror} holds the {len(files)} files of this lock, {size / 1e6:.0f} MB")


def sign(options: SignOptions) -> Output:
    """Sign your wheels in a wheelhouse, so that others can use them, and print the key that they must trust.

    mlkiln sign --wheelhouse /lab/wheels
    """
    from mlkiln.workflows.signing import sign_wheelhouse

    result = sign_wheelhouse(options)
    lines = [f"Signed in {result.folder}: {', '.join(result.signed) or 'nothing'}"]
    if result.others:
        lines.append(f"Not whole, or not yours alone to write: {', '.join(result.others)}")
    lines += ["", "Whoever is to use your wheels writes this in their settings:"]
    lines.append(f"  trusted_keys: [{result.public_key}]")
    return Output(asdict(result) | {"folder": str(result.folder)}, "\n".join(lines))


COMMANDS = [Command(function) for function in (recipes, detect, plan, build, lock, fetch, sign, cache_key)]
