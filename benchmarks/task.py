import logging
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path

from mlkiln.base.errors import BadInput, did_you_mean
from mlkiln.base.paths import Home
from mlkiln.cli.output import Output
from mlkiln.options import Options, option

log = logging.getLogger("mlkiln.bench")

QUICK = ("planning", "overhead")
ON_A_FRAMEWORK = (
    "reproducibility",
    "compiling",
    "upstream",
    "registering",
    "rebuilding",
    "changing",
    "running",
    "suite",
)
ALL = (*QUICK, "nodes", "packages", "editing", "installing", *ON_A_FRAMEWORK)


@dataclass(frozen=True, kw_only=True)
class BenchOptions(Options):
    only: Sequence[str] = option((), f"Run only this benchmark: {', '.join(ALL)}.", "NAME")
    lock: Path | None = option(None, "The lock of a PyTorch build, for the benchmarks of one.", "FILE")
    sample: int = option(24, "How many of its compile commands to run.", "N")

    @property
    def lock_file(self) -> Path:
        if self.lock is None:
            raise BadInput("That benchmark needs --lock.", "Give the mlkiln.lock of a PyTorch build.")
        return self.lock.resolve()


def bench(options: BenchOptions) -> Output:
    """Measure mlkiln beside its baselines. Run nothing else meanwhile.

    mlkiln bench --only planning
    """
    from mlkiln.lock.replay import read_lock

    names = options.only or (QUICK + ON_A_FRAMEWORK if options.lock else QUICK)
    for name in names:
        if name not in ALL:
            raise BadInput(f"There is no benchmark {name!r}.", did_you_mean(name, ALL))
        if name in ON_A_FRAMEWORK:
            read_lock(options.lock_file)  # a mistake should not wait for the benchmarks before it
    home = Home.from_environment().root
    home.mkdir(parents=True, exist_ok=True)
    rows = []
    for name in names:
        with tempfile.TemporaryDirectory(dir=home, prefix="bench-") as scratch:
            for row in import_module(f"benchmarks.{name}").measure(options, Path(scratch)):
                log.info("%s", row)
                rows.append(row)
    return Output({"results": [asdict(row) for row in rows]}, "\n".join(map(str, rows)))
