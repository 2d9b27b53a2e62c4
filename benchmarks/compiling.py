"""A cold PyTorch build against plain commands, from a sample weighted to the whole. Links and generators are left out.

The files that are compiled both ways also show whether a group has the symbols of its members.
"""

import logging
import math
import random
import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.measuring import Row
from benchmarks.ratio import Band, Pair, cut_into_bands, draw_one, estimate
from benchmarks.sample import ReadyTree, on_every_core, ready_tree, set_aside
from benchmarks.task import BenchOptions
from mlkiln.building.history import is_cuda, members_of
from mlkiln.fetch.toolchain.roles import TRIPLET
from mlkiln.options import BuildOptions

log = logging.getLogger("mlkiln.bench")

_MEMBERS = 3  # of each sampled group are compiled plainly, and stand for the others
_WIDEST_REACH = 0.15  # of the interval; while it is wider, the sample grows by a round
_MOST_ROUNDS = 6


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    with ready_tree(BuildOptions(lock=options.lock)) as tree:
        timings = _Timings(tree, scratch)
        bands = _bands(tree, options.sample // 2)
        chance = random.Random(0)
        totals: list[list[Pair]] = [[] for _ in bands]
        for rounds in range(1, _MOST_ROUNDS + 1):
            for band, pair in zip(totals, timings.of_a_round(bands, chance), strict=True):
                band.append(pair)
            if rounds == 1:
                continue
            ratio = estimate(totals)
            log.info(
                "After %d draws: %.2fx, from %.2f to %.2f", rounds * len(bands), ratio.value, ratio.low, ratio.high
            )
            if ratio.reach <= _WIDEST_REACH:
                break
        ours, plain = ratio.denominator / 60, ratio.numerator / 60
        yield Row("Compiling every file, cold", ours, plain, "CPU minutes", "plain commands, same SM and options")
        yield Row("The gain's 90% interval starts at", ratio.low, ratio.high, "times", "it ends at")
        for kind, words in ((True, "CUDA files"), (False, "other files")):
            of_the_kind = [pairs for band, pairs in zip(bands, totals, strict=True) if is_cuda(min(band)) == kind]
            if of_the_kind:
                part = estimate(of_the_kind)
                against = f"plain commands, {part.low:.2f} to {part.high:.2f} times as long"
                yield Row(f"Of that, {words}", part.denominator / 60, part.numerator / 60, "CPU minutes", against)
        yield from timings.symbols()


def _bands(tree: ReadyTree, count: int) -> list[Band]:
    """A quarter are of CUDA files. Each has commands of a like cost for each file, whose gains are alike too."""
    seconds = tree.recorded_seconds()
    files = {output: len(members_of(tree.build, output)) for output in seconds}
    of_cuda = max(1, round(count / 4))
    bands = []
    for kind, share in ((True, of_cuda), (False, max(1, count - of_cuda))):
        outputs = [output for output in seconds if is_cuda(output) == kind]
        outputs.sort(key=lambda output: (files[output] > 1, seconds[output] / files[output], output))
        # A guess at the plain cost. A bad one widens the interval, and does not move it.
        bands += cut_into_bands({output: seconds[output] * math.sqrt(files[output]) for output in outputs}, share)
    return bands


@dataclass
class _Timings:
    """CPU seconds of both ways. What is drawn twice is compiled once."""

    tree: ReadyTree
    scratch: Path
    ours: dict[str, float] = field(default_factory=dict)  # by the output of a group or a single file
    plain: dict[str, float] = field(default_factory=dict)  # by each file's own output

    def of_a_round(self, bands: Sequence[Band], chance: random.Random) -> list[Pair]:
        """Return each band's total of the plain commands and of mlkiln's, as one draw from it has them."""
        weights = dict(draw_one(band, chance) for band in bands)
        members = {output: members_of(self.tree.build, output) for output in weights}
        drawn = {output: chance.sample(each, min(_MEMBERS, len(each))) for output, each in members.items()}
        # Group by group, not way by way: a shared machine's speed drifts by more than the ways differ.
        on_every_core(lambda output: self._compile(output, drawn[output]), weights)
        pairs = []
        for output, weight in weights.items():
            count = len(members[output])
            plain = count * statistics.fmean(self.plain[each] for each in drawn[output])
            log.info("%6.1f s, plain %6.1f s, %2d files x %5.1f  %s", self.ours[output], plain, count, weight, output)
            pairs.append((weight * plain, weight * self.ours[output]))
        return pairs

    def _compile(self, output: str, drawn: Sequence[str]) -> None:
        for each in drawn:
            if each not in self.plain:
                self.plain[each] = plain_seconds(self.tree, each, self.scratch)
        if output not in self.ours:
            self.ours[output] = self.tree.compile_cold(output).cpu_seconds

    def symbols(self) -> Iterator[Row]:
        tree = self.tree
        for kinds, words in (("TDBR", "defines"), ("U", "needs")):
            alone: list[str] = []
            lacking: list[str] = []
            for output in self.ours:
                held = tree.symbols(output, "TDBRUWVu")
                for each in self.plain.keys() & members_of(tree.build, output):
                    # nvcc exports what is in an unnamed namespace, under the name of the file that it was given.
                    names = {
                        name for name in tree.symbols(set_aside(each, self.scratch), kinds) if "_GLOBAL__N_" not in name
                    }
                    alone += names
                    lacking += names - held
            log.info("Lacking of what a file %s: %s", words, " ".join(sorted(set(lacking))))
            work = f"Symbols that a file {words} and its group has"
            yield Row(work, len(alone) - len(lacking), len(alone), "symbols", "all")


def plain_seconds(tree: ReadyTree, output: str, scratch: Path) -> float:
    """Without the launcher, the precompiled header, the tuning of the compiler and the macros of mlkiln's patches."""
    root = tree.workspace.tree.root
    command = tree.commands[output].removeprefix(f"{root}/bin/launch ").replace(output, str(set_aside(output, scratch)))
    command = re.sub(r"-Winvalid-pch -include \S+|-DMLKILN_ROLLED_LOOPS", "", command)
    command = re.sub(rf"{re.escape(str(root))}/bin/(gcc|g\+\+)", rf"{root}/gcc/bin/{TRIPLET}-\1", command)
    return tree.run(command, GLIBC_TUNABLES="").cpu_seconds
