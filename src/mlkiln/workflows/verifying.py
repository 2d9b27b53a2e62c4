"""Runs the checks of a finished build on this machine, which needs no toolchain and no build tree."""

import logging
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import ParseError

from mlkiln.base import process
from mlkiln.base.errors import NoSolution, StepFailed
from mlkiln.base.exclusive import exclusive, using
from mlkiln.base.files import write_text
from mlkiln.base.paths import Home
from mlkiln.base.versions import at_least
from mlkiln.building.steps import Journal
from mlkiln.building.tree import Tree
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.environments import Python
from mlkiln.fetch.toolchain.roles import install_interpreter, install_torch
from mlkiln.lock.model import Lock
from mlkiln.lock.replay import found_again
from mlkiln.machine.system import glibc_version
from mlkiln.options import VerifyOptions
from mlkiln.report.finished import FinishedBuild
from mlkiln.report.junit import junit_with_checks
from mlkiln.report.manifest import MANIFEST, UNVERIFIED, Manifest
from mlkiln.report.previous_build import own_folder
from mlkiln.report.publish import BuildResult
from mlkiln.verify.beside import Beside
from mlkiln.verify.checks import Trial
from mlkiln.verify.results import CheckResult, completed, outcome_of
from mlkiln.verify.surroundings import Surroundings
from mlkiln.workflows.install import installed_version

log = logging.getLogger(__name__)

_WHAT_IT_HAS = """\
import importlib.util, sys, venv
print("%d.%d" % sys.version_info[:2], bool(importlib.util.find_spec("ensurepip")))
import pip
print(tuple(map(int, pip.__version__.split(".")[:2])) >= (22, 3))
"""


def verify_build(options: VerifyOptions) -> BuildResult:
    """Those that it requires are checked first."""
    build = FinishedBuild.read(options.build)
    supplier = Supplier(Home.from_environment(), options.mirror, options.offline)
    floor, glibc = build.lock.plan.choice.glibc, glibc_version()
    if glibc and not at_least(glibc, floor):
        raise NoSolution(
            f"{build.out} needs glibc {floor}, and this machine has {glibc}.", f"Build with --glibc {glibc}."
        )
    if (torch := build.lock.plan.torch) and not options.prefix:
        plan = build.lock.plan.model_copy(update={"torch": found_again(torch, options.against, build.out)})
        build = replace(build, lock=build.lock.model_copy(update={"plan": plan}))
    installed = installed_version(options.prefix, build) if options.prefix else None
    chain = [build]
    while required := chain[0].required():
        chain.insert(0, required)
    on_gpu = []
    for each in chain:
        checks = _check(each, installed, supplier, is_whole=each is build)
        manifest = _recorded(each, checks, is_of_the_wheel=not installed)
        on_gpu += [check for check in checks if (own := each.lock.plan.checks.get(check.name)) and own.gpu]
        if failed := [check.name for check in checks if check.status == "failed"]:
            if each is not build:
                raise StepFailed(f"{manifest.recipe} failed these checks: {', '.join(failed)}.", f"See {each.out}.")
            break
    else:
        if options.require_gpu:
            _require(on_gpu, build, checks)
    wheel = build.out / manifest.wheel.file if manifest.wheel else None
    is_verified = manifest.verified and not failed
    return BuildResult(build.out, supplier.home.builds / manifest.tree, wheel, tuple(checks), is_verified)


def _require(on_gpu: list[CheckResult], build: FinishedBuild, checks: list[CheckResult]) -> None:
    details = {"checks": [check.model_dump() for check in checks]}
    if not on_gpu:
        message = f"{build.manifest.recipe} has no check that runs on a GPU."
        raise StepFailed(message, "Add one with `gpu: true` to the recipe, or drop --require-gpu.", details=details)
    if left := [check for check in on_gpu if check.status == "not-run"]:
        raise StepFailed(
            f"The GPU check {left[0].name} did not run: {left[0].message}.",
            f"Run this where `mlkiln detect` shows a GPU for SM {', '.join(build.lock.plan.choice.sms) or 'any'}.",
            details=details,
        )


def _check(build: FinishedBuild, installed: Path | None, supplier: Supplier, *, is_whole: bool) -> list[CheckResult]:
    """A copy in `required/` is not whole: it has no prefix."""
    lock = build.lock.model_copy(update={"required_wheels": build.required_wheels()})
    wheel, prefix = build.wheel().local_path, build.prefix() if is_whole else None
    if installed and prefix and (installed / "prefix").is_dir():
        prefix = installed / "prefix"
    log.info("Verifying %s", wheel.name, extra={"stage": "verify"})
    with using(supplier.home), scratch_tree(supplier.home, build.out) as (tree, journal):
        environment = installed / "env" if installed else tree.trial / "env"
        python = None if installed else _python_for(lock, supplier)
        torch = None if installed else lock.plan.torch
        beside = Beside(install_torch(lock.plan, torch, lock.packages, supplier)) if torch else None
        kept = [build.out, *filter(None, [installed]), *(beside.folders if beside else ())]
        surroundings = Surroundings(tree, lock.plan, environment, kept)
        with journal.stage("verify"):
            return Trial(lock, wheel, prefix, python, surroundings, journal, supplier, beside=beside).run()


@contextmanager
def scratch_tree(home: Home, out: Path) -> Iterator[tuple[Tree, Journal]]:
    """In the home, since /tmp may be too small for an installed framework."""
    tree = Tree(home.builds / f"verify-{uuid.uuid4().hex[:12]}", home)
    with exclusive(home, tree.root.name) as descriptor:
        for folder in (tree.records, tree.trial):
            folder.mkdir(parents=True)
        try:
            yield tree, Journal(tree, descriptor)
        finally:
            if not (out / "raw.log").is_symlink():
                with suppress(OSError), (out / "raw.log").open("r+b") as raw:
                    raw.seek(0, 2)
                    raw.write(tree.raw_log.read_bytes())
            tree.discard()


def _python_for(lock: Lock, supplier: Supplier) -> Python:
    """The locked one if that needs no download; else one of this machine's that fits; else the locked one."""
    plan = lock.plan
    if not all(supplier.has(package) or supplier.copies(package) for package in lock.packages["host"]):
        takes_any = not (plan.settings.wheel.python_abi or lock.packages["checks"] or lock.required)
        for program in filter(
            None, (shutil.which(f"python{plan.choice.python}"), sys.executable, shutil.which("python3"))
        ):
            answer = process.capture([program, "-I", "-c", _WHAT_IT_HAS], env={}, timeout=60)
            version, has_ensurepip, has_pip = [*answer.stdout.split(), "", "", ""][:3]
            if (version == plan.choice.python or takes_any) and "True" in (has_ensurepip, has_pip):
                return Python(Path(program), has_pip == "True")
    supplier.ensure(lock.packages["host"])
    return install_interpreter(plan, lock.packages, supplier)


def _recorded(build: FinishedBuild, checks: list[CheckResult], *, is_of_the_wheel: bool) -> Manifest:
    """A failure in an installation may be that installation's, so it is not held against the wheel."""
    old, out = build.manifest, build.out
    if not is_of_the_wheel and any(check.status == "failed" for check in checks):
        return old
    here = {check.name for check in checks}
    results = (*completed(checks, old.checks), *(check for check in old.checks if check.name not in here))
    new = old.with_results(results, outcome_of(results, build.lock.plan))
    try:
        if new != old:
            for before, after in zip(old.products, new.products, strict=True):
                if before != after and (out / before).exists():
                    own_folder(out / UNVERIFIED)
                    (out / before).rename(out / after)
            write_text(out / MANIFEST, new.text())
            with suppress(FileNotFoundError, ParseError):
                write_text(out / "junit.xml", junit_with_checks((out / "junit.xml").read_text("utf-8"), new))
    except OSError as error:
        log.warning("Cannot record the results in %s: %s.", out, error.strerror)
        return new.model_copy(update={"wheel": old.wheel})
    return new
