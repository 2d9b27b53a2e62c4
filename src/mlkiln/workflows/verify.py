"""`verify --build`: runs the checks of a finished build on this machine, which needs no toolchain and no build tree."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from mlkiln.base.errors import StepFailed
from mlkiln.base.exclusive import using
from mlkiln.base.paths import Home
from mlkiln.building.steps import Journal
from mlkiln.building.tree import Tree
from mlkiln.fetch.supplier import Supplier, supplier_for
from mlkiln.install.prefix import installed_version
from mlkiln.lock.fit import require_glibc_here
from mlkiln.lock.replay import with_local_dependency
from mlkiln.options import VerifyOptions
from mlkiln.report.finished import FinishedBuild
from mlkiln.report.publish import BuildResult
from mlkiln.report.recording import record_checks
from mlkiln.verify.checks import WheelVerifier, surroundings_of_a_wheel
from mlkiln.verify.results import CheckResult
from mlkiln.verify.runner import require_gpu_checks, scratch_tree
from mlkiln.verify.without_toolchain import verifier_in_a_fresh_environment

log = logging.getLogger(__name__)


def verify_build(options: VerifyOptions) -> BuildResult:
    """Check the builds that it requires, and then the build itself."""
    build = FinishedBuild.read(options.build)
    supplier = supplier_for(options)
    require_glibc_here(build.lock.plan.choice.glibc, build.out)
    installed = None
    if options.prefix:
        installed = installed_version(options.prefix, build)
    else:
        plan = with_local_dependency(build.lock.plan, options.against, build.out)
        build = replace(build, lock=build.lock.model_copy(update={"plan": plan}))

    on_the_gpu = []
    for required in _required_builds(build):
        checks = _check(required, None, installed, supplier)
        record_checks(required, checks, is_of_the_wheel=not installed)
        failed = [check.name for check in checks if check.status == "failed"]
        if failed:
            raise StepFailed(
                f"{required.manifest.recipe} failed these checks: {', '.join(failed)}.", f"See {required.out}."
            )
        on_the_gpu += _gpu_checks(required, checks)

    checks = _check(build, build.prefix(), installed, supplier)
    manifest = record_checks(build, checks, is_of_the_wheel=not installed)
    has_failed = any(check.status == "failed" for check in checks)
    if options.require_gpu and not has_failed:
        if_none = StepFailed(
            f"{manifest.recipe} has no check that runs on a GPU.",
            "Add one with `gpu: true` to the recipe, or drop --require-gpu.",
        )
        require_gpu_checks([*on_the_gpu, *_gpu_checks(build, checks)], checks, build.lock.plan.choice.sms, if_none)
    wheel = build.out / manifest.wheel.file if manifest.wheel else None
    tree = supplier.home.builds / manifest.tree
    return BuildResult(build.out, tree, wheel, tuple(checks), manifest.verified and not has_failed)


@contextmanager
def tree_for_checking(home: Home, out: Path) -> Iterator[tuple[Tree, Journal]]:
    """Yield a scratch tree, and afterwards add its log to that of the output folder."""
    with using(home), scratch_tree(home) as (tree, journal):
        try:
            yield tree, journal
        finally:
            if not (out / "raw.log").is_symlink():
                with suppress(OSError), (out / "raw.log").open("r+b") as raw:
                    raw.seek(0, 2)
                    raw.write(tree.raw_log.read_bytes())


def _required_builds(build: FinishedBuild) -> list[FinishedBuild]:
    """List them in the order in which they were built."""
    required = build.required()
    if required is None:
        return []
    return [*_required_builds(required), required]


def _gpu_checks(build: FinishedBuild, checks: list[CheckResult]) -> list[CheckResult]:
    planned = build.lock.plan.checks
    return [check for check in checks if check.name in planned and planned[check.name].gpu]


def _check(build: FinishedBuild, prefix: Path | None, installed: Path | None, supplier: Supplier) -> list[CheckResult]:
    """Check the wheel in the version of an installation, or else in a fresh environment."""
    lock = build.lock.model_copy(update={"required_wheels": build.required_wheels()})
    wheel = build.wheel().local_path
    log.info("Verifying %s", wheel.name, extra={"stage": "verify"})
    with tree_for_checking(supplier.home, build.out) as (tree, journal):
        if installed:
            if prefix and (installed / "prefix").is_dir():
                prefix = installed / "prefix"
            verifier = WheelVerifier(
                lock=lock,
                wheel=wheel,
                prefix=prefix,
                python=None,
                surroundings=surroundings_of_a_wheel(tree, lock.plan, installed / "env", [build.out, installed], None),
                journal=journal,
                supplier=supplier,
            )
        else:
            verifier = verifier_in_a_fresh_environment(lock, wheel, prefix, [build.out], journal, supplier)
        with journal.stage("verify"):
            return verifier.run()
