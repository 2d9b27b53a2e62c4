"""Takes a build tree through each stage that it has not finished."""

import logging
from contextlib import nullcontext
from pathlib import Path

from mlkiln.base.errors import StepFailed
from mlkiln.base.files import remove, value_digest
from mlkiln.base.inventory import Inventory
from mlkiln.building import preflight
from mlkiln.building.backends import backend
from mlkiln.building.backends.pep517 import switches_in_words
from mlkiln.building.compiling import compile_all, list_headers
from mlkiln.building.confirm import confirm_configuration, confirm_room, lacks_device_code
from mlkiln.building.edits import Watch
from mlkiln.building.environment import build_environment
from mlkiln.building.groups.forming import write_groups
from mlkiln.building.reuse import keeping_what_is_built
from mlkiln.building.shares import write_shares
from mlkiln.building.sources import prepare_source
from mlkiln.building.steering import recorded_commands
from mlkiln.building.steps import Journal
from mlkiln.building.tree import STAGES, Tree
from mlkiln.building.workspace import Workspace, open_workspace
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.model import Lock
from mlkiln.options import BuildOptions
from mlkiln.verify.results import has_run_all_it_can

log = logging.getLogger(__name__)


def run_stages(
    lock: Lock, tree: Tree, journal: Journal, supplier: Supplier, options: BuildOptions, shares: int | None
) -> None:
    plan = lock.plan
    wanted = STAGES[: STAGES.index(options.until or STAGES[-1]) + 1]
    # The tree's name covers the lock; these cover what another release of mlkiln might do differently with it.
    configuration, packaging = value_digest(build_environment(tree, plan)), lock.packaging_key
    products = Inventory(tree.dist, tree.records / "dist.inventory")

    def has_wheel() -> bool:
        is_current = journal.is_done("toolchain", configuration) and journal.is_done("package", packaging)
        return is_current and products.exists and not products.changes()

    if has_wheel() and journal.is_done("verify") and has_run_all_it_can(tree, plan):
        log.info("Nothing has changed since the last build")
        return
    if "toolchain" not in wanted:
        return
    if not journal.is_done("compile"):
        preflight.check_room_for_tree(plan, tree)
    _announce("toolchain", "Preparing the toolchain")
    workspace = open_workspace(lock, tree, journal, supplier, use_cache=not options.no_cache)
    if not journal.is_done("toolchain", configuration):
        with journal.stage("toolchain", configuration):
            preflight.probe_toolchain(workspace)
    build_folder = backend(plan.backend).build_folder(tree)
    watch = Watch(tree, journal, build_folder)
    if not has_wheel():
        watch.undo_changes()
        folders = [each.artifact.digest for each in plan.sources.values() if each.is_users_folder]
        if "source" in wanted and not journal.is_done("source", source := " ".join([configuration, *folders])):
            _announce("source", "Unpacking the source")
            # Only CMake's ninja files know which headers each file read.
            is_incremental = folders and plan.backend in ("cmake", "scikit-build", "pytorch")
            with (
                watch.steps(),
                keeping_what_is_built(tree, configuration) if is_incremental else nullcontext(),
                journal.stage("source", source),
            ):
                prepare_source(workspace, supplier)
        if "configure" in wanted:
            _configure(workspace, build_folder, watch)
        if shares and not journal.is_done("compile"):
            with watch.steps():
                write_groups(workspace, build_folder)
                write_shares(workspace, build_folder, shares)
        if "compile" in wanted and not journal.is_done("compile"):
            _announce("compile", "Compiling")
            with journal.stage("compile", resume=True), watch.steps():
                write_groups(workspace, build_folder)
                compile_all(workspace, build_folder, options.jobs)
                if plan.is_steered:
                    _confirm_compiled(workspace, build_folder)
        if "package" in wanted:
            from mlkiln.building.packaging import package

            _announce("package", "Packaging")
            with journal.stage("package", packaging), watch.steps():
                package(workspace, backend(plan.backend), options.jobs)
                products.take()
    if "verify" in wanted:
        from mlkiln.verify.in_tree import verify

        _announce("verify", "Verifying")
        with journal.stage("verify"):
            verify(workspace, supplier)
            products.take()


def _configure(workspace: Workspace, build_folder: Path, watch: Watch) -> None:
    journal, tree, plan = workspace.journal, workspace.tree, workspace.plan
    if not (journal.is_done("configure") and (build_folder / ("" if plan.is_steered else "build.ninja")).exists()):
        _announce("configure", "Configuring")
        with journal.stage("configure"), watch.steps():
            for outdated in (build_folder, tree / "install", tree.header_names):
                remove(outdated)
            backend(plan.backend).configure(workspace)
            if not plan.is_steered:
                confirm_room(build_folder)
    if not plan.is_steered:
        confirm_configuration(plan, tree, build_folder, journal.output_of("configure"))
    if not tree.header_names.exists():
        list_headers(tree, build_folder)


def _confirm_compiled(workspace: Workspace, build_folder: Path) -> None:
    plan, tree = workspace.plan, workspace.tree
    if lacks_device_code(plan, recorded_commands(tree)):
        raise StepFailed(f"{plan.recipe} was built with no device code.", *switches_in_words(workspace))
    confirm_configuration(plan, tree, build_folder, workspace.journal.output_of("compile"))


def _announce(stage: str, words: str) -> None:
    log.info(words, extra={"stage": stage})
