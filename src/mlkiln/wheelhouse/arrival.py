"""Turns an entry into the output folder of a build, by running the build's checks on this machine.

That happens in a small tree of its own, which holds the wheel and the records, so that a second run has nothing to do.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mlkiln.base.errors import StepFailed
from mlkiln.base.exclusive import exclusive
from mlkiln.base.files import file_digest, remove, starts_with, write_text
from mlkiln.base.inventory import Inventory
from mlkiln.base.paths import Home
from mlkiln.building.packaging import prefix_folder
from mlkiln.building.steps import Journal
from mlkiln.building.tree import Tree
from mlkiln.fetch.archives import unpack
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.model import Lock
from mlkiln.pipeline.logs import logging_to_tree
from mlkiln.report.manifest import BUILD_LOG
from mlkiln.report.ownership import refuse_to_replace
from mlkiln.report.publish import BuildResult, publish
from mlkiln.verify.results import Verification, has_run_all_it_can, save_verification
from mlkiln.verify.without_toolchain import verifier_in_a_fresh_environment
from mlkiln.wheelhouse.entry import Entry
from mlkiln.wheelhouse.listing import PREFIX

log = logging.getLogger(__name__)


def has_arrived(lock: Lock, home: Home) -> bool:
    tree = tree_of_arrival(lock, home)
    products = _products(tree)
    return (tree.records / "package/done").exists() and products.exists and not products.changes()


def tree_of_arrival(lock: Lock, home: Home) -> Tree:
    return Tree(home.builds / f"{lock.plan.recipe}-taken-{lock.packaging_key[:12]}", home)


def take(entry: Entry, lock: Lock, home: Home) -> None:
    """Fetch the entry's files for this lock, or raise Unavailable."""
    with _opened(lock, home) as (tree, journal):
        origin = tree.records / "package/wheel"  # one lock may have given several wheels
        if has_arrived(lock, home) and starts_with(origin, entry.wheel.digest.encode()):
            return
        with journal.stage("package", lock.packaging_key):
            remove(tree.dist)
            remove(tree.taken_log)
            write_text(origin, entry.wheel.digest)
            entry.bring(entry.listing.wheel, tree.dist)
            if BUILD_LOG in entry.listing.files:
                entry.bring(BUILD_LOG, tree.taken_log.parent)
            if PREFIX in entry.listing.files:
                unpack(entry.bring(PREFIX, tree.root), tree.dist)
                remove(tree / PREFIX)
            _products(tree).take()


def verify_and_publish(lock: Lock, supplier: Supplier, out: Path, earlier_log: str) -> BuildResult:
    """Raise StepFailed if a check fails, and leave the output folder as it is."""
    refuse_to_replace(out, lock)
    with _opened(lock, supplier.home) as (tree, journal):
        with logging_to_tree(tree, earlier_log):
            if journal.is_done("verify") and has_run_all_it_can(tree, lock.plan):
                log.info("Nothing has changed since the last build")
            else:
                _verify(lock, tree, journal, supplier)
        out.mkdir(parents=True, exist_ok=True)
        return publish(lock, tree, out, complete=True)


def _verify(lock: Lock, tree: Tree, journal: Journal, supplier: Supplier) -> None:
    (wheel,) = tree.dist.glob("*.whl")
    prefix = prefix_folder(tree) if lock.plan.settings.prefix.files else None
    log.info("Verifying", extra={"stage": "verify"})
    remove(tree.trial)
    tree.trial.mkdir()
    with journal.stage("verify"):
        results = verifier_in_a_fresh_environment(lock, wheel, prefix, [tree.dist], journal, supplier).run()
        save_verification(tree, Verification(wheel=wheel.name, sha256=file_digest(wheel), checks=tuple(results)))
        _products(tree).take()
    remove(tree.trial)
    failed = [check.name for check in results if check.status == "failed"]
    if failed:
        raise StepFailed(f"it fails these checks here: {', '.join(failed)}", f"See {tree.raw_log}")


@contextmanager
def _opened(lock: Lock, home: Home) -> Iterator[tuple[Tree, Journal]]:
    tree = tree_of_arrival(lock, home)
    with exclusive(home, tree.root.name) as descriptor:
        tree.records.mkdir(parents=True, exist_ok=True)
        yield tree, Journal(tree, descriptor)


def _products(tree: Tree) -> Inventory:
    return Inventory(tree.dist, tree.records / "dist.inventory")
