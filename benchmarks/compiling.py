"""A cold PyTorch build against plain commands, from a sample weighted to the whole. Links and generators are left out.

The files that are compiled both ways also show whether a group has the symbols of its members.
"""

import logging
import random
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import Row
from benchmarks.sample import ReadyTree, draw, on_every_core, ready_tree, set_aside
from benchmarks.task import BenchOptions
from mlkiln.building.history import members_of
from mlkiln.fetch.toolchain.roles import TRIPLET
from mlkiln.options import BuildOptions

log = logging.getLogger("mlkiln.bench")

_MEMBERS = 3  # of each sampled group are compiled plainly, and stand for the others


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    with ready_tree(BuildOptions(lock=options.lock)) as tree:
        sample = draw(tree.recorded_seconds(), options.sample)
        members = {output: members_of(tree.build, output) for output in sample}
        drawn = {
            output: random.Random(output).sample(each, min(_MEMBERS, len(each))) for output, each in members.items()
        }

        # Group by group, not way by way: a shared machine's speed drifts by more than the ways differ.
        def both_ways(output: str) -> tuple[float, float]:
            plain = sum(plain_seconds(tree, each, scratch) for each in drawn[output]) / len(drawn[output])
            return tree.compile(output, use_cache=False).cpu_seconds, plain * len(members[output])

        seconds = on_every_core(both_ways, sample)
        for output, (ours, plain) in seconds.items():
            log.info(
                "%6.1f s, plain %6.1f s, %2d files x %5.1f  %s",
                ours,
                plain,
                len(members[output]),
                sample[output],
                output,
            )
        ours, plain = (sum(sample[output] * each[way] for output, each in seconds.items()) / 60 for way in (0, 1))
        yield Row("Compiling every file, cold", ours, plain, "CPU minutes", "plain commands, same SM and options")
        pairs = [(tree.build / output, set_aside(each, scratch)) for output in sample for each in drawn[output]]
        for kinds, words in (("TDBR", "defines"), ("U", "needs")):
            alone = [(group, name) for group, file in pairs for name in tree.symbols(file, kinds)]
            held = {group: tree.symbols(group, "TDBRUWVu") for group, _ in pairs}
            lacking = [name for group, name in alone if name not in held[group]]
            log.info("Lacking of what a file %s: %s", words, " ".join(lacking))
            yield Row(
                f"Symbols that a file {words} and its group has",
                len(alone) - len(lacking),
                len(alone),
                "symbols",
                "all",
            )


def plain_seconds(tree: ReadyTree, output: str, scratch: Path) -> float:
    """Without the launcher, the precompiled header and the tuning of the compiler."""
    root = tree.workspace.tree.root
    command = tree.commands[output].removeprefix(f"{root}/bin/launch ").replace(output, str(set_aside(output, scratch)))
    command = re.sub(r"-Winvalid-pch -include \S+", "", command)
    command = re.sub(rf"{re.escape(str(root))}/bin/(gcc|g\+\+)", rf"{root}/gcc/bin/{TRIPLET}-\1", command)
    return tree.run(command, GLIBC_TUNABLES="").cpu_seconds
