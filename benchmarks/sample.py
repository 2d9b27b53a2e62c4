"""A framework's real compile commands in a real build tree, and a seeded sample of them."""

import os
import random
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TypeVar

from benchmarks.measuring import Cost, cost
from mlkiln.base.exclusive import exclusive
from mlkiln.building.backends import backend
from mlkiln.building.compiling import list_headers
from mlkiln.building.groups.forming import write_groups
from mlkiln.building.history import expected_seconds, is_cuda, load_history, members_of
from mlkiln.building.shares import ready_commands
from mlkiln.building.steps import Journal
from mlkiln.building.tree import Tree
from mlkiln.building.workspace import Workspace, open_workspace
from mlkiln.machine.limits import usable_cores
from mlkiln.options import BuildOptions
from mlkiln.pipeline.request import BuildRequest
from mlkiln.pipeline.stages import run_stages
from mlkiln.plan.model import Plan
from mlkiln.report.jobs import compiles
from mlkiln.workflows.build import fetched
from mlkiln.workflows.wanted import what_is_wanted

K = TypeVar("K")
T = TypeVar("T")


@dataclass(frozen=True)
class ReadyTree:
    workspace: Workspace
    build: Path
    commands: dict[str, str]  # by output

    def run(self, command: str, **variables: str) -> Cost:
        """Leaves no trace in the records of the real build."""
        unrecorded = dict.fromkeys(("MLKILN_LAUNCH_RECORDS", "MLKILN_LAUNCH_HISTORY"), os.devnull)
        env = self.workspace.env | self.workspace.launcher_env | unrecorded | variables
        return cost(["/bin/sh", "-c", command], cwd=self.build, env=env)

    def compile(self, output: str, *, use_cache: bool) -> Cost:
        (self.build / output).parent.mkdir(parents=True, exist_ok=True)
        return self.run(self.commands[output], **({} if use_cache else {"MLKILN_LAUNCH_CCACHE": ""}))

    def compile_cold(self, output: str) -> Cost:
        """As a first build does: the compiler cache has nothing, and stores the result."""
        (self.build / output).parent.mkdir(parents=True, exist_ok=True)
        return self.run(self.commands[output], CCACHE_RECACHE="1")

    def is_cached(self, output: str) -> bool:
        """Asks ccache, and compiles nothing: on a miss it runs `false` in place of the compiler."""
        (self.build / output).parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile("r", dir=self.workspace.tree / "tmp") as records:
            self.run(f"{self.commands[output]} || :", CCACHE_PREFIX="false", MLKILN_LAUNCH_RECORDS=records.name)
            return next(compiles(Path(records.name))).kind == "cached"

    def symbols(self, file: str | Path, kinds: str) -> set[str]:
        """Of those kinds, by nm's letters."""
        listing = subprocess.check_output(
            [self.workspace.tree / "bin/nm", "--portability", self.build / file], text=True
        )
        return {name for name, kind, *_ in map(str.split, listing.splitlines()) if kind in kinds}

    def recorded_seconds(self) -> dict[str, float]:
        """Each group's or single file's CPU time in earlier builds, or else by the recipe's estimate."""
        plan = self.workspace.plan
        outputs = [output for output in self.commands if members_of(self.build, output)]
        expected = expected_seconds(self.build, outputs, load_history(self.workspace.tree.home, plan), plan.estimate)
        return {output: max(seconds, 0.01) for output, seconds in expected.items()}


@contextmanager
def ready_tree(options: BuildOptions, change: Callable[[Plan], Plan] | None = None) -> Iterator[ReadyTree]:
    """Configured, with its headers generated, in the MLKILN_HOME of the moment. A changed plan's tree is not kept."""
    wanted = what_is_wanted(options)
    supplier = wanted.supplier
    with fetched(wanted, compiles_here=True) as lock:
        lock = lock.model_copy(update={"plan": change(lock.plan)}) if change else lock
        tree, drives = Tree.of(lock, supplier.home), backend(lock.plan.backend)
        with exclusive(tree.home, tree.root.name) as descriptor:
            tree.records.mkdir(parents=True, exist_ok=True)
            journal = Journal(tree, descriptor)
            run_stages(lock, tree, journal, supplier, BuildRequest(out=tree / "out", until="source"))
            workspace = open_workspace(lock, tree, journal, supplier)
            if not journal.is_done("configure"):
                with journal.stage("configure"):  # unconfirmed: a baseline differs from the plan on purpose
                    drives.configure(workspace)
            if not tree.header_names.exists():  # part of every key of the compiler cache
                list_headers(tree, drives.build_folder(tree))
            write_groups(workspace, drives.build_folder(tree))
            yield ReadyTree(workspace, drives.build_folder(tree), ready_commands(workspace, drives.build_folder(tree)))
            if change:
                tree.discard()


def set_aside(output: str, scratch: Path) -> Path:
    """A place for that output outside the tree, where it has no note of a group beside it."""
    return scratch / output.replace("/", "-")


def on_every_core(work: Callable[[K], T], items: Iterable[K]) -> dict[K, T]:
    names = list(items)
    with ThreadPoolExecutor(usable_cores()) as pool:
        return dict(zip(names, pool.map(work, names), strict=True))


def draw(seconds: Mapping[str, float], size: int) -> dict[str, float]:
    """Each drawn output, with how many times its own cost it stands for.

    A quarter of the sample is CUDA files. Each kind is sorted by cost and cut into bands, with one draw from each.
    A file's chance is in proportion to its cost, so the weighted total is unbiased even where those costs are guesses.
    """
    chance = random.Random(0)
    weights: dict[str, float] = {}
    for kind, count in ((True, max(1, size // 4)), (False, size - size // 4)):
        ranked = sorted((name for name in seconds if is_cuda(name) == kind), key=lambda name: (seconds[name], name))
        bands = (ranked[len(ranked) * index // count : len(ranked) * (index + 1) // count] for index in range(count))
        for band in filter(None, bands):
            [drawn] = chance.choices(band, [seconds[name] for name in band])
            weights[drawn] = sum(seconds[name] for name in band) / seconds[drawn]
    return weights
