"""Puts a given PyTorch into a trial environment by links: installing its gigabytes would outlast the checks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.files import link, write_text
from mlkiln.fetch.toolchain.torch_site import CONDA, LIBRARY_FOLDERS


@dataclass(frozen=True)
class Beside:
    site: Path  # holds only PyTorch and what that requires

    @property
    def folders(self) -> list[Path]:
        """Those that a check must be able to reach."""
        return list({self.site, *(entry.resolve().parent for entry in self.site.iterdir())})

    @property
    def library_folders(self) -> list[str]:
        """Those that its own environment's Python would search."""
        return [str(each.resolve()) for each in self.site.glob(f"{CONDA}/lib")]

    @contextmanager
    def pip_runs_in(self, trial_site: Path) -> Iterator[None]:
        """pip then takes it as installed, and as outside the environment, so it changes none of its files.

        The wheel's RPATH needs it inside. Those links are there only while pip is not, which would write through them.
        """
        write_text(trial_site / "_beside.pth", f"{self.site}\n")
        folders = [path.relative_to(self.site) for each in LIBRARY_FOLDERS for path in self.site.glob(each)]
        names = {name.parent if name.parent.name else name for name in folders}
        for path in filter(Path.is_symlink, (trial_site / name for name in names)):
            path.unlink()
        yield
        for name in names:
            if not (trial_site / name).exists():
                link(trial_site / name, self.site / name)
