"""How to build a lock. None of it changes the wheel."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class BuildRequest:
    out: Path
    until: str | None = None  # the last stage to run
    jobs: int | None = None
    use_cache: bool = True
    rebuild: bool = False
    against: Path | None = None  # a finished build of the required recipe
    shares: int | None = None  # also cut the configured tree into this many, for separate nodes to compile
    earlier_log: str = ""  # what was logged before the build tree was known
