"""Puts an existing dependency into a check's environment by links. Installing it would outlast the checks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.files import link, write_text
from mlkiln.fetch.toolchain.linked_site import CONDA
from mlkiln.frameworks.model import Framework


@dataclass(frozen=True)
class DependencySite:
    site: Path  # holds only the framework and what that requires
    framework: Framework

    @property
    def folders(self) -> list[Path]:
        """The folders that a check must be able to reach."""
        return list({self.site, *(entry.resolve().parent for entry in self.site.iterdir())})

    @property
    def library_folders(self) -> list[str]:
        """The folders in which its own environment's Python would find libraries."""
        return [str(folder.resolve()) for folder in self.site.glob(f"{CONDA}/lib")]

    @contextmanager
    def pip_runs_in(self, trial_site: Path) -> Iterator[None]:
        """Let pip see it as installed outside the environment, so that pip changes none of its files.

        The wheel's RPATH needs it inside. Those links are absent while pip runs, which would write through them.
        """
        write_text(trial_site / "_beside.pth", f"{self.site}\n")
        names = self._linked_names()
        for name in names:
            if (trial_site / name).is_symlink():
                (trial_site / name).unlink()
        yield
        for name in names:
            if not (trial_site / name).exists():
                link(trial_site / name, self.site / name)

    def _linked_names(self) -> set[Path]:
        """Return the package that holds each folder of libraries, or that folder itself if it is at the top."""
        names = set()
        for pattern in self.framework.for_extensions.library_folders:
            for folder in self.site.glob(pattern):
                name = folder.relative_to(self.site)
                names.add(name.parent if name.parent.name else name)
        return names
