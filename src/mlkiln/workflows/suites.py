"""`verify --suite`: installs a finished build, and runs tests from its own source against it."""

import logging
from pathlib import Path

from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.exclusive import using
from mlkiln.base.paths import Home
from mlkiln.building.sources import place_source
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.environments import create_environment
from mlkiln.fetch.toolchain.roles import install_interpreter
from mlkiln.lock.model import Lock
from mlkiln.options import VerifyOptions
from mlkiln.recipe.library import LoadedRecipe, find_recipes, recipe_files
from mlkiln.recipe.model import Suite
from mlkiln.report.finished import FinishedBuild
from mlkiln.verify.suite import SuiteResult, run_suite
from mlkiln.workflows.verifying import scratch_tree

log = logging.getLogger(__name__)


def verify_with_suite(options: VerifyOptions) -> SuiteResult:
    if not options.build or options.prefix or options.require_gpu or options.against:
        raise BadInput("--suite tests a build's wheel on the CPU.", "Give it --build, and no other of verify's flags.")
    build = FinishedBuild.read(options.build)
    lock, supplier = build.lock, Supplier(Home.from_environment(), options.mirror, options.offline)
    loaded = _recipe(lock, options.recipe)
    suite = _suite(loaded, options)
    with using(supplier.home), scratch_tree(supplier.home, build.out) as (tree, _):
        folder = suite_folder(suite, lock, loaded, supplier, tree.trial)
        supplier.ensure([*lock.packages["host"], *lock.packages["checks"]])
        host = install_interpreter(lock.plan, lock.packages, supplier).program
        choice, needs = lock.plan.choice, requirements_of(suite)
        # Those of the lock first, so that the wheel meets the versions that it was checked with.
        locked = [f"{each.name}=={each.version}" for each in lock.packages["checks"]]
        packages = supplier.solve_pypi([*locked, *needs], choice.glibc, choice.python, lambda: host)
        supplier.ensure(packages)
        wheel, environment = build.wheel(), tree.trial / "env"
        log.info("Installing %s", wheel.file, extra={"stage": "verify"})
        index = [*packages, *build.required_wheels()]
        create_environment(environment, host.parent.parent, index, [str(wheel.local_path), *locked, *needs], supplier)
        with tree.raw_log.open("ab") as output:
            return run_suite(suite, folder, environment / "bin/python", tree.trial, output)


def requirements_of(suite: Suite) -> list[str]:
    return [name + specifier for name, specifier in ({"pytest": ""} | suite.needs).items()]


def suite_folder(suite: Suite, lock: Lock, loaded: LoadedRecipe, supplier: Supplier, scratch: Path) -> Path:
    main, folder = lock.plan.sources["main"], scratch / "suite" / (Path(suite.folder).name or "tests")
    if main.artifact.kind == "local":  # a lock holds no path
        if not (path := getattr(loaded.recipe.sources.get("main"), "path", None)):
            raise BadInput(f"{lock.plan.recipe} was built from a local source.", "Give a --recipe that names it.")
        main = main.model_copy(update={"artifact": main.artifact.model_copy(update={"path": Path(path)})})
    supplier.ensure([main.artifact])
    part = main.model_copy(update={"subdir": str(Path(main.subdir, suite.folder))})
    place_source("main", part, supplier.get(main.artifact), folder, scratch)
    return folder


def _recipe(lock: Lock, given: str | None) -> LoadedRecipe:
    if lock.plan.torch:
        raise BadInput("--suite cannot test a build against another's PyTorch.", "Install it, and run pytest there.")
    if not given and lock.plan.recipe not in recipe_files():
        raise BadInput(
            f"The suites are in the recipe {lock.plan.recipe}, which is not known here.", "Pass --recipe FILE."
        )
    return find_recipes(given or lock.plan.recipe)[0]


def _suite(loaded: LoadedRecipe, options: VerifyOptions) -> Suite:
    suites, name = loaded.recipe.suites, options.suite or ""
    if name not in suites:
        known = f"It has: {', '.join(suites)}." if suites else "Add one under `suites` in the recipe."
        raise BadInput(f"{loaded.name} has no suite {name!r}.", did_you_mean(name, suites), known)
    if (options.sample or 0) < 0:
        raise BadInput(f"--sample {options.sample} is negative.", "Give a number of tests, or 0 for all.")
    return suites[name] if options.sample is None else suites[name].model_copy(update={"sample": options.sample})
