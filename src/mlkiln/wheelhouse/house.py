"""The wheelhouse of one command: where it looks for wheels, whose it takes, and where it keeps its own."""

import logging
import os
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mlkiln.base.errors import BadInput, MlkilnError, Unavailable
from mlkiln.base.files import file_digest
from mlkiln.base.invocation import invocation
from mlkiln.base.settings import load_settings, public_key, signing_key_file
from mlkiln.fetch.supplier import Supplier
from mlkiln.options import WheelhouseOptions, as_list
from mlkiln.wheelhouse.entry import Entry, read_entry
from mlkiln.wheelhouse.listing import DIGITS_IN_A_NAME, ENTRY_NAME, SIGNATURE
from mlkiln.wheelhouse.places import Folder, Place, Server
from mlkiln.wheelhouse.writing import Product, add_entry, is_whole

if TYPE_CHECKING:
    from mlkiln.wheelhouse.signing import SigningKey

log = logging.getLogger(__name__)


class Wheelhouse:
    """Each index and each entry is read once, and each refusal is told once."""

    def __init__(self, options: WheelhouseOptions, supplier: Supplier) -> None:
        self._settings = load_settings()
        self._supplier = supplier
        self._trusted = {*self._settings.trusted_keys, *map(_key_of_the_flag, as_list(options.trust))}
        self._names: dict[Place, list[str]] = {}
        self._entries: dict[tuple[Place, str], Entry | None] = {}
        own = Folder(supplier.home.wheelhouse)
        location = os.fspath(options.wheelhouse or self._settings.wheelhouse or "")
        named = place_at(location, supplier) if location else own
        self.is_named = named != own
        # A wheelhouse that the user can only read is used beside the home's own.
        self.folder = named if isinstance(named, Folder) and _may_fill(named.path) else own
        self._places = list(dict.fromkeys([self.folder, named]))

    def look_again(self) -> None:
        """Notice what has been added to the folder. An entry of the same name may have replaced a damaged one."""
        self._names.pop(self.folder, None)
        self._entries = {where: entry for where, entry in self._entries.items() if where[0] != self.folder}

    def with_key(self, *keys: str) -> Iterator[Entry]:
        starts = [key[:DIGITS_IN_A_NAME] for key in keys]
        for entry in self._usable(lambda package, start: start in starts):
            if entry.listing.key in (*keys, *starts):  # one of format 1 has only the start
                yield entry

    def of_package(self, name: str) -> Iterator[Entry]:
        for entry in self._usable(lambda package, start: package == name):
            if entry.listing.metadata.name == name:
                yield entry

    def refuse(self, entry: Entry, error: MlkilnError) -> None:
        """Pass over an entry whose files have turned out to be of no use."""
        self._entries[entry.place, entry.name] = None
        _warn(entry.place, entry.name, error)

    def keep(self, key: str, product: Product) -> None:
        """Add a wheel unless it is there. A failure to do so is no failure of the build."""
        try:
            if self._holds(key, product):
                return
            add_entry(self.folder.path, key, product, self._signer)
        except OSError as error:
            log.warning("Cannot keep %s in %s: %s.", product.wheel.name, self.folder, error.strerror)
            return
        if self.folder.path == self._supplier.home.wheelhouse:
            return
        log.info("%s is now in %s", product.wheel.name, self.folder)
        if self._signer is None:
            log.info("Others can use it once you have run `%s`.", invocation("sign --wheelhouse DIR"))

    def _holds(self, key: str, product: Product) -> bool:
        digest = product.sha256
        for entry in self._in(self.folder, lambda package, start: start == key[:DIGITS_IN_A_NAME]):
            digest = digest or file_digest(product.wheel)
            path = self.folder.path / entry.name
            lacks_signature = self._signer and not (path / SIGNATURE).exists()
            is_same_lock = (entry.lock and entry.lock.digest) == (product.lock and product.lock.digest)
            if entry.wheel.sha256 == digest and is_same_lock and not lacks_signature and is_whole(path, entry.listing):
                return True
        return False

    def _usable(self, is_meant: Callable[[str, str], bool]) -> Iterator[Entry]:
        for place in self._places:
            if isinstance(place, Folder) or not self._supplier.offline:
                yield from self._in(place, is_meant)

    def _in(self, place: Place, is_meant: Callable[[str, str], bool]) -> Iterator[Entry]:
        for name in self._names_in(place):
            parts = ENTRY_NAME.fullmatch(name)
            if parts is None or not is_meant(parts["package"], parts["key"]):
                continue
            if (place, name) not in self._entries:
                try:
                    self._entries[place, name] = read_entry(place, name, parts["key"], self._is_trusted)
                except Unavailable as error:
                    self._entries[place, name] = None
                    _warn(place, name, error)
            entry = self._entries[place, name]
            if entry:
                yield entry

    def _names_in(self, place: Place) -> list[str]:
        if place not in self._names:
            try:
                self._names[place] = place.names()
            except Unavailable as error:
                self._names[place] = []
                log.warning("The wheelhouse cannot be read, so none of its wheels is used: %s", error.message)
        return self._names[place]

    def _is_trusted(self, key: str) -> bool:
        return key in self._trusted or (self._signer is not None and key == self._signer.public)

    @cached_property
    def _signer(self) -> "SigningKey | None":
        path = signing_key_file(self._settings)
        if not os.path.exists(path):
            return None
        from mlkiln.wheelhouse.signing import SigningKey

        try:
            return SigningKey.read(path)
        except BadInput as error:
            log.warning("%s Nothing is signed.", error.message)
            return None


def place_at(location: str, supplier: Supplier) -> Place:
    if location.lower().startswith(("http://", "https://")):
        return Server(location.rstrip("/"), supplier)
    if "://" in location and not location.startswith("file://"):
        scheme = location.partition("://")[0]
        raise BadInput(f"A wheelhouse cannot be read over {scheme}.", "Give a folder, or an http:// or https:// URL.")
    path = Path(os.path.expanduser(location)).absolute()
    if location.startswith("file:"):
        from mlkiln.fetch.download import local_path  # a build that has all its inputs loads no network library

        path = local_path(location).absolute()
    if os.path.exists(path) and not os.path.isdir(path):
        raise BadInput(f"The wheelhouse {path} is not a folder.", "Name a folder, which need not exist yet, or a URL.")
    return Folder(path)


def _may_fill(folder: Path) -> bool:
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    return os.access(nearest, os.W_OK)


def _key_of_the_flag(text: str) -> str:
    try:
        return public_key(text)
    except ValueError as error:
        raise BadInput(f"--trust: {error}.", "Put quotes around it.") from None


def _warn(place: Place, name: str, error: MlkilnError) -> None:
    reason = error.message.rstrip(".")
    log.warning("%s", " ".join([f"{name} in {place} is not used: {reason}.", *error.suggestions]))
