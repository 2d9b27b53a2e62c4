"""What the stages of one build share."""

from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.distributions import site_packages
from mlkiln.building.environment import build_environment, launcher_environment
from mlkiln.building.layout import lay_out
from mlkiln.building.steps import Journal, Step
from mlkiln.building.tree import Tree
from mlkiln.fetch.supplier import Supplier
from mlkiln.fetch.toolchain.roles import install_dependency, install_required, install_toolchain
from mlkiln.lock.model import Lock
from mlkiln.plan.model import Plan


@dataclass(frozen=True)
class Workspace:
    lock: Lock
    tree: Tree
    journal: Journal
    env: dict[str, str]
    launcher_env: dict[str, str]

    @property
    def plan(self) -> Plan:
        return self.lock.plan

    def step(self, name: str, *argv: str | Path, cwd: Path) -> Step:
        return Step(name, argv, cwd, self.env, tuning_env=self.launcher_env)

    def run(self, name: str, *argv: str | Path, cwd: Path) -> None:
        self.journal.run(self.step(name, *argv, cwd=cwd))


def open_workspace(
    lock: Lock, tree: Tree, journal: Journal, supplier: Supplier, *, use_cache: bool = True
) -> Workspace:
    """Install whatever of the toolchain is absent, and lay out the tree. The caller holds the tree's lock."""
    plan = lock.plan
    tree.bring_back()
    prefixes = install_toolchain(plan, lock.packages, supplier)
    if lock.required_wheels:
        environment = install_required(plan, lock.packages, lock.required_wheels, supplier)
        prefixes["required"] = site_packages(environment, plan.choice.python)
    if plan.prebuilt:
        prefixes["required"] = install_dependency(plan.prebuilt, plan, lock.packages, supplier)
    lay_out(tree, plan, prefixes)
    launcher_env = launcher_environment(tree, plan, prefixes, use_cache=use_cache)
    return Workspace(lock, tree, journal, build_environment(tree, plan), launcher_env)
