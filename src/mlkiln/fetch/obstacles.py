"""Tells what would keep `build` from fetching a plan's inputs, as far as this machine shows without a network."""

import shutil

from mlkiln.base.settings import debian_mirror_advice
from mlkiln.base.versions import at_least
from mlkiln.catalog.model import load_catalog
from mlkiln.fetch.supplier import Supplier
from mlkiln.machine.apt import debian_archives
from mlkiln.plan.model import Plan
from mlkiln.plan.resolve import RankedToolkit


def obstacles_to_fetching(plan: Plan, supplier: Supplier) -> list[str]:
    """Return a warning for each."""
    warnings = obstacles_to_the_sources(plan, supplier)
    if isinstance(plan.choice.cuda, RankedToolkit) and plan.toolkit.provider == "runfile":
        warnings += _about_the_installer(plan)
    return warnings


def obstacles_to_the_sources(plan: Plan, supplier: Supplier) -> list[str]:
    absent_from_debian = set()
    needs_git = False
    for each in plan.to_build:
        for source in each.sources.values():
            artifact = source.artifact
            if artifact.kind == "debian" and not supplier.has(artifact) and not supplier.copies(artifact):
                absent_from_debian.add(artifact.file)
            if artifact.kind == "git":
                needs_git = True
    warnings = []
    if absent_from_debian and not debian_archives():
        warnings.append(
            f"`build` cannot fetch {len(absent_from_debian)} of the sources: they come from Debian, and this "
            f"machine's apt does not point there. {debian_mirror_advice()}"
        )
    if needs_git and not shutil.which("git"):
        warnings.append(
            "`build` cannot fetch a source that is a git commit: there is no git on PATH. Load a module that has git, "
            "or name a checkout with --source."
        )
    return warnings


def _about_the_installer(plan: Plan) -> list[str]:
    version = plan.toolkit.version
    warnings = [
        f"CUDA {version} needs NVIDIA's site and --accept-licenses, or a toolkit of your own as --cuda-home. "
        "mlkiln has not yet run a real installer of NVIDIA's."
    ]
    packaged = None
    for toolkit in load_catalog().toolkits:
        # An older toolkit of the same major version runs wherever this one does.
        if toolkit.apt and at_least(version, toolkit.version) and set(plan.choice.sms) <= set(toolkit.sms):
            packaged = toolkit.version
    if packaged:
        advice = f"--cuda {packaged} takes Debian's packages instead, with which mlkiln has built."
        if not debian_archives():
            advice += f" {debian_mirror_advice()}"
        warnings.append(advice)
    return warnings
