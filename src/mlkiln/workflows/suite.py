"""`verify --suite`: installs a finished build, and runs tests from its own source against it."""

import logging
from pathlib import Path

from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.requirements import name_and_version
from mlkiln.building.sources import place_source
from mlkiln.fetch.installer import Installer
from mlkiln.fetch.supplier import Supplier, supplier_for
from mlkiln.fetch.toolchain.roles import install_interpreter
from mlkiln.lock.model import Lock
from mlkiln.options import VerifyOptions
from mlkiln.recipe.library import LoadedRecipe, find_recipes, recipe_files
from mlkiln.recipe.model import Suite
from mlkiln.report.finished import FinishedBuild
from mlkiln.verify.suite import SuiteResult, run_suite
from mlkiln.workflows.verify import tree_for_checking

log = logging.getLogger(__name__)


def verify_with_suite(options: VerifyOptions) -> SuiteResult:
    if not options.build or options.prefix or options.require_gpu or options.against:
        raise BadInput("--suite tests a build's wheel on the CPU.", "Give it --build, and no other of verify's flags.")
    build = FinishedBuild.read(options.build)
    supplier = supplier_for(options)
    loaded = _recipe(build.lock, options.recipe)
    suite = _suite(loaded, options)
    with tree_for_checking(supplier.home, build.out) as (tree, _):
        folder = suite_folder(suite, build.lock, loaded, supplier, tree.trial)
        python = _install(build, suite, tree.trial / "env", supplier)
        with tree.raw_log.open("ab") as output:
            return run_suite(suite, folder, python, tree.trial, output)


def requirements_of(suite: Suite) -> list[str]:
    needs = {"pytest": "", **suite.needs}
    return [name + specifier for name, specifier in needs.items()]


def suite_folder(suite: Suite, lock: Lock, loaded: LoadedRecipe, supplier: Supplier, scratch: Path) -> Path:
    """Unpack the suite's folder of the build's source, and return it."""
    main = lock.plan.sources["main"]
    if main.artifact.kind == "local":  # a lock holds no path
        source = loaded.recipe.sources.get("main")
        if source is None or not source.path:
            raise BadInput(f"{lock.plan.recipe} was built from a local source.", "Give a --recipe that names it.")
        main = main.model_copy(update={"artifact": main.artifact.model_copy(update={"path": Path(source.path)})})
    supplier.ensure([main.artifact])
    folder = scratch / "suite" / (Path(suite.folder).name or "tests")
    part = main.model_copy(update={"subdir": str(Path(main.subdir, suite.folder))})
    place_source("main", part, supplier.get(main.artifact), folder, scratch)
    return folder


def _install(build: FinishedBuild, suite: Suite, environment: Path, supplier: Supplier) -> Path:
    """Make an environment with the wheel and the suite's packages, and return its Python."""
    lock = build.lock
    choice = lock.plan.choice
    supplier.ensure([*lock.packages["host"], *lock.packages["checks"]])
    base = install_interpreter(lock.plan, lock.packages, supplier).program.parent.parent
    # The lock's packages are pinned, so that the wheel meets the versions that it was checked with.
    requirements = [f"{package.name}=={package.version}" for package in lock.packages["checks"]]
    requirements += requirements_of(suite)
    packages = supplier.solve_pypi(requirements, choice.glibc, choice.python)
    supplier.ensure(packages)
    wheel = build.wheel()
    log.info("Installing %s", wheel.file, extra={"stage": "verify"})
    installer = Installer(environment, supplier.home)
    installer.create(base)
    available = [wheel, *packages, *build.required_wheels()]
    installer.install_needed(["==".join(name_and_version(wheel.file)), *requirements], map(supplier.get, available))
    return installer.python


def _recipe(lock: Lock, given: str | None) -> LoadedRecipe:
    dependency = lock.plan.prebuilt
    if dependency:
        raise BadInput(
            f"--suite needs a {dependency.framework.title} that mlkiln built, and this was built against "
            f"{dependency.title}.",
            "Install the wheel, and run pytest there.",
        )
    if not given and lock.plan.recipe not in recipe_files():
        raise BadInput(
            f"The suites are in the recipe {lock.plan.recipe}, which is not known here.", "Pass --recipe FILE."
        )
    return find_recipes(given or lock.plan.recipe)[0]


def _suite(loaded: LoadedRecipe, options: VerifyOptions) -> Suite:
    suites = loaded.recipe.suites
    name = options.suite or ""
    if name not in suites:
        known = f"It has: {', '.join(suites)}." if suites else "Add one under `suites` in the recipe."
        raise BadInput(f"{loaded.name} has no suite {name!r}.", did_you_mean(name, suites), known)
    if options.sample is None:
        return suites[name]
    if options.sample < 0:
        raise BadInput(f"--sample {options.sample} is negative.", "Give a number of tests, or 0 for all.")
    return suites[name].model_copy(update={"sample": options.sample})
