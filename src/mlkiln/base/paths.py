"""Where mlkiln's own data is, and where it writes."""

import os
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.errors import BadInput

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries these folders inside the package; a checkout has them at its top.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent.parent
RECIPES = DATA / "recipes"
TOOLCHAINS = DATA / "toolchains"
PATCHES = DATA / "patches"
FRAMEWORKS = DATA / "frameworks"


@dataclass(frozen=True)
class Home:
    """The folder MLKILN_HOME. Everything in it can be made again."""

    root: Path

    @classmethod
    def from_environment(cls) -> "Home":
        chosen = os.environ.get("MLKILN_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "mlkiln")
        path = os.path.expanduser(chosen)
        if path.startswith("~"):
            raise BadInput(f"There is no home folder for {path}.", "Set MLKILN_HOME to a folder that you can write.")
        # Resolved, because compilers report real paths and the compiler cache must recognise them.
        return cls(Path(os.path.realpath(path)))

    @property
    def downloads(self) -> Path:
        return self.root / "downloads"

    @property
    def indexes(self) -> Path:
        """Return the folder of the registries' metadata, and of the answers solved from it."""
        return self.root / "indexes"

    @property
    def answers(self) -> Path:
        return self.indexes / "answers"

    @property
    def store(self) -> Path:
        """Return the folder of the files that environments share, and of their bytecode."""
        return self.root / "store"

    @property
    def uv_cache(self) -> Path:
        """Return where mlkiln 0.2 kept unpacked wheels."""
        return self.prefixes / "uv-cache"

    @property
    def prefixes(self) -> Path:
        return self.root / "prefixes"

    @property
    def builds(self) -> Path:
        return self.root / "builds"

    @property
    def wheelhouse(self) -> Path:
        return self.root / "wheelhouse"

    @property
    def ccache(self) -> Path:
        return self.root / "ccache"

    @property
    def history(self) -> Path:
        """Return the folder that records the time and memory of each file in earlier builds."""
        return self.root / "history"

    @property
    def locks(self) -> Path:
        return self.root / "locks"
