"""The places that a list of packages names besides the site's indexes, in the form in which a lock keeps them."""

import os
from collections.abc import Callable
from pathlib import Path

from mlkiln.base.credentials import public_url
from mlkiln.base.model import Model
from mlkiln.base.variables import expand_variables


class ListedIndexes(Model):
    """A secret stays a ${VARIABLE}, and a folder is named from the lock's own."""

    indexes: tuple[str, ...] = ()  # those of its --index-url and --extra-index-url lines
    find_links: tuple[str, ...] = ()  # those of its --find-links lines
    trusted_hosts: tuple[str, ...] = ()  # those of its --trusted-host lines

    def as_stored_in(self, folder: Path) -> "ListedIndexes":
        from mlkiln.fetch.download import local_path

        def stored(url: str) -> str:
            if url.startswith("file:"):
                return os.path.join(".", os.path.relpath(local_path(url), folder))
            return public_url(url)

        return self._changed(stored)

    def as_read_from(self, folder: Path) -> "ListedIndexes":
        def usable(place: str) -> str:
            if place.startswith("."):
                return (folder / place).resolve().as_uri()
            return expand_variables(place)

        return self._changed(usable)

    def added_to(self, pip: dict[str, str], rewritten: Callable[[str], str]) -> dict[str, str]:
        """Return pip's settings with these places too. A locked file has its sha256, so it may come from any."""
        places = self._changed(rewritten)
        added = {"extra-index-url": places.indexes, "find-links": places.find_links, "trusted-host": self.trusted_hosts}
        return pip | {name: " ".join([*values, *pip.get(name, "").split()]) for name, values in added.items()}

    def _changed(self, change: Callable[[str], str]) -> "ListedIndexes":
        places = {"indexes": tuple(map(change, self.indexes)), "find_links": tuple(map(change, self.find_links))}
        return self.model_copy(update=places)
