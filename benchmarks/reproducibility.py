"""Do a framework's files compile to the same bytes in another folder with the cache off, and hit the cache there?"""

import logging
import os
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from benchmarks.measuring import Row
from benchmarks.sample import ReadyTree, draw, on_every_core, ready_tree
from benchmarks.task import BenchOptions
from mlkiln.base.files import file_digest
from mlkiln.base.paths import Home
from mlkiln.options import BuildOptions

log = logging.getLogger("mlkiln.bench")


def measure(options: BenchOptions, scratch: Path) -> Iterator[Row]:
    home = Home.from_environment()
    with ready_tree(BuildOptions(lock=options.lock)) as first:
        outputs = list(draw(first.recorded_seconds(), options.sample))
        expected = _digests(first, outputs, use_cache=True)
    (scratch / "ccache").symlink_to(home.ccache)
    with (
        mock.patch.dict(os.environ, MLKILN_HOME=str(scratch)),
        ready_tree(BuildOptions(lock=options.lock, mirror=home.downloads)) as second,
    ):
        hits = set(filter(second.is_cached, outputs))
        found = _digests(second, outputs, use_cache=False)
    same = {output for output in outputs if found[output] == expected[output]}
    for output in outputs:
        log.info("%-9s %-4s %s", "same" if output in same else "DIFFERENT", "hit" if output in hits else "MISS", output)
    yield Row("Identical in another folder, cache off", len(same), len(outputs), "files", "sampled")
    yield Row("Cache hits in another folder", len(hits), len(outputs), "files", "sampled")


def _digests(tree: ReadyTree, outputs: list[str], *, use_cache: bool) -> dict[str, str]:
    on_every_core(lambda output: tree.compile(output, use_cache=use_cache), outputs)
    return {output: file_digest(tree.build / output) for output in outputs}
