"""Takes a build tree through each stage that it has not finished."""

import logging
from contextlib import ExitStack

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
from mlkiln.building.steps import Journal
from mlkiln.building.tree import STAGES, Tree
from mlkiln.building.workspace import Workspace, open_workspace
from mlkiln.building.wrappers import recorded_commands
from mlkiln.fetch.supplier import Supplier
from mlkiln.lock.model import Lock
from mlkiln.pipeline.request import BuildRequest
from mlkiln.verify.results import has_run_all_it_can

log = logging.getLogger(__name__)


def run_stages(lock: Lock, tree: Tree, journal: Journal, supplier: Supplier, request: BuildRequest) -> None:
    _Stages(lock, tree, journal, supplier, request).run()


class _Stages:
    def __init__(self, lock: Lock, tree: Tree, journal: Journal, supplier: Supplier, request: BuildRequest) -> None:
        self._lock = lock
        self._plan = lock.plan
        self._tree = tree
        self._journal = journal
        self._supplier = supplier
        self._request = request
        self._backend = backend(lock.plan.backend)
        self._build_folder = self._backend.build_folder(tree)
        # The tree's name covers the lock; this covers what another release of mlkiln might do differently with it.
        self._configuration = value_digest(build_environment(tree, lock.plan))
        self._products = Inventory(tree.dist, tree.records / "dist.inventory")

    def run(self) -> None:
        wanted = STAGES[: STAGES.index(self._request.until or STAGES[-1]) + 1]
        if self._has_wheel() and self._journal.is_done("verify") and has_run_all_it_can(self._tree, self._plan):
            log.info("Nothing has changed since the last build")
            return
        if "toolchain" not in wanted:
            return
        workspace = self._prepare_toolchain()
        if not self._has_wheel():
            watch = Watch(self._tree, self._journal, self._build_folder)
            watch.undo_changes()
            if "source" in wanted:
                self._unpack_source(workspace, watch)
            if "configure" in wanted:
                self._configure(workspace, watch)
            if self._request.shares:
                self._write_shares(workspace, watch, self._request.shares)
            if "compile" in wanted:
                self._compile(workspace, watch)
            if "package" in wanted:
                self._package(workspace, watch)
        if "verify" in wanted:
            self._verify(workspace)

    def _has_wheel(self) -> bool:
        if not self._journal.is_done("toolchain", self._configuration):
            return False
        if not self._journal.is_done("package", self._lock.packaging_key):
            return False
        return self._products.exists and not self._products.changes()

    def _prepare_toolchain(self) -> Workspace:
        if not self._journal.is_done("compile"):
            preflight.check_room_for_tree(self._plan, self._tree)
        _announce("toolchain", "Preparing the toolchain")
        workspace = open_workspace(
            self._lock, self._tree, self._journal, self._supplier, use_cache=self._request.use_cache
        )
        if not self._journal.is_done("toolchain", self._configuration):
            with self._journal.stage("toolchain", self._configuration):
                preflight.probe_toolchain(workspace)
        return workspace

    def _unpack_source(self, workspace: Workspace, watch: Watch) -> None:
        folders = [source.artifact.digest for source in self._plan.sources.values() if source.is_users_folder]
        inputs = " ".join([self._configuration, *folders])
        if self._journal.is_done("source", inputs):
            return
        _announce("source", "Unpacking the source")
        with ExitStack() as stack:
            stack.enter_context(watch.steps())
            if folders and self._plan.backend_traits.is_driven_by_cmake:
                stack.enter_context(keeping_what_is_built(self._tree, self._configuration))
            stack.enter_context(self._journal.stage("source", inputs))
            prepare_source(workspace, self._supplier)

    def _configure(self, workspace: Workspace, watch: Watch) -> None:
        tree = self._tree
        writes_ninja_file = not self._plan.is_steered
        result = self._build_folder / "build.ninja" if writes_ninja_file else self._build_folder
        if not (self._journal.is_done("configure") and result.exists()):
            _announce("configure", "Configuring")
            with self._journal.stage("configure"), watch.steps():
                for outdated in (self._build_folder, tree / "install", tree.header_names):
                    remove(outdated)
                self._backend.configure(workspace)
                if writes_ninja_file:
                    confirm_room(self._build_folder)
        if writes_ninja_file:
            confirm_configuration(self._plan, tree, self._build_folder, self._journal.output_of("configure"))
        if not tree.header_names.exists():
            list_headers(tree, self._build_folder)

    def _write_shares(self, workspace: Workspace, watch: Watch, shares: int) -> None:
        if self._journal.is_done("compile"):
            return
        with watch.steps():
            write_groups(workspace, self._build_folder)
            write_shares(workspace, self._build_folder, shares)

    def _compile(self, workspace: Workspace, watch: Watch) -> None:
        if self._journal.is_done("compile"):
            return
        _announce("compile", "Compiling")
        with self._journal.stage("compile", resume=True), watch.steps():
            write_groups(workspace, self._build_folder)
            compile_all(workspace, self._build_folder, self._request.jobs)
            if self._plan.is_steered:  # such a project configures as it compiles
                self._confirm_compiled(workspace)

    def _confirm_compiled(self, workspace: Workspace) -> None:
        plan = self._plan
        if lacks_device_code(plan, recorded_commands(self._tree)):
            raise StepFailed(f"{plan.recipe} was built with no device code.", *switches_in_words(workspace))
        confirm_configuration(plan, self._tree, self._build_folder, self._journal.output_of("compile"))

    def _package(self, workspace: Workspace, watch: Watch) -> None:
        from mlkiln.building.packaging import package

        _announce("package", "Packaging")
        with self._journal.stage("package", self._lock.packaging_key), watch.steps():
            package(workspace, self._backend, self._request.jobs)
            self._products.take()

    def _verify(self, workspace: Workspace) -> None:
        from mlkiln.verify.in_tree import verify

        _announce("verify", "Verifying")
        with self._journal.stage("verify"):
            verify(workspace, self._supplier)
            self._products.take()


def _announce(stage: str, words: str) -> None:
    log.info(words, extra={"stage": stage})
