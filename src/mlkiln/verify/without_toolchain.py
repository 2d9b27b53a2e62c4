"""Sets up the checks of a wheel on a machine that has neither its build tree nor its compilers."""

from collections.abc import Sequence
from pathlib import Path

from mlkiln.building.steps import Journal
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import install_dependency
from mlkiln.lock.model import Lock
from mlkiln.verify.checks import WheelVerifier, surroundings_of_a_wheel
from mlkiln.verify.dependency_site import DependencySite
from mlkiln.verify.python import python_for_checks


def verifier_in_a_fresh_environment(
    lock: Lock, wheel: Path, prefix: Path | None, kept: Sequence[Path], journal: Journal, supplier: Supplier
) -> WheelVerifier:
    """`kept` are the folders that must stay in sight."""
    tree = journal.tree
    python = python_for_checks(lock, supplier)
    dependency = None
    prebuilt = lock.plan.prebuilt
    if prebuilt:
        site = install_dependency(prebuilt, lock.plan, lock.packages, supplier)
        dependency = DependencySite(site, prebuilt.framework)
    return WheelVerifier(
        lock=lock,
        wheel=wheel,
        prefix=prefix,
        python=python,
        surroundings=surroundings_of_a_wheel(tree, lock.plan, tree.trial / "env", kept, dependency),
        journal=journal,
        supplier=supplier,
        dependency=dependency,
    )
