"""Starting the slowest files first, on more cores than this machine has.

Real ninja runs the build's real graph, with each step replaced by a sleep of its recorded time, scaled down.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchmarks.measuring import Row, cost
from benchmarks.sample import ready_tree
from benchmarks.task import BenchOptions
from mlkiln.build.ordering import slowest, start_first
from mlkiln.options import BuildOptions
from mlkiln.report.jobs import all_jobs

_SCALE = 40


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    with ready_tree(BuildOptions(lock=options.lock)) as tree:
        recorded, env = tree.recorded_seconds(), tree.workspace.env
        seconds = {job.output: job.seconds for job in all_jobs(tree.workspace.tree, [])} | recorded
        manifest = _sleeping(tree.build, seconds)

    def minutes(jobs: int, first: list[str]) -> float:
        folder = scratch / f"{jobs}-{len(first)}"
        folder.mkdir()
        (folder / "build.ninja").write_text(manifest)
        ninja = [
            "ninja",
            *tree.workspace.plan.settings.ninja_targets,
            f"-j{jobs}",
            *start_first(first, folder / "order"),
        ]
        return cost(ninja, cwd=folder, env=env).seconds * _SCALE / 60

    for jobs in (16, 32, 64):
        ours, plain = minutes(jobs, slowest(recorded, jobs)), minutes(jobs, [])
        yield Row(f"Simulated compile stage on {jobs} cores", ours, plain, "minutes", "ninja's own order")


def _sleeping(build: Path, seconds: Mapping[str, float]) -> str:
    """The steps of CMake's manifest, without those that run CMake again, and cut loose from every real file."""
    text = (build / "build.ninja").read_text().replace("${cmake_ninja_workdir}", f"{build}/").replace(" /", " root/")
    edges = re.findall(r"^build ([^:\n]+): (?!RERUN_CMAKE|VERIFY_GLOBS)(\S+)(.*)$", text, re.MULTILINE)
    made = {output for outputs, _, _ in edges for output in outputs.split()} - {"|"}
    lines = ["rule sleep\n  command = sleep $seconds"]
    for outputs, rule, inputs in edges:
        after = " ".join(each for each in inputs.split() if each in made)
        lines.append(f"build {outputs}: {rule if rule == 'phony' else 'sleep'} {after}")
        lines.append(f"  seconds = {max(seconds.get(output, 0) for output in outputs.split()) / _SCALE:.3f}")
    return "\n".join(lines) + "\n"
