"""Reads one entry of a wheelhouse, and refuses it unless it is the user's own or a trusted key has signed it."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.artifact import Artifact
from mlkiln.base.documents import read_document
from mlkiln.base.errors import BadInput, Unavailable
from mlkiln.base.invocation import invocation
from mlkiln.base.settings import user_file
from mlkiln.base.validation import validate
from mlkiln.lock.model import LOCK, Lock
from mlkiln.wheelhouse.listing import CHECKSUM_IN_FORMAT_1, FORMAT, LISTING, SIGNATURE, Listing
from mlkiln.wheelhouse.places import Folder, Place

_DAMAGED = "it was changed, or is half written"


@dataclass(frozen=True)
class Entry:
    place: Place
    name: str
    listing: Listing
    lock: Lock | None  # of a compiled wheel

    @property
    def wheel(self) -> Artifact:
        return self.artifact(self.listing.wheel)

    def artifact(self, file: str) -> Artifact:
        return Artifact(kind="url", file=file, sha256=self.listing.files[file], url=self.place.url(self.name, file))

    def bring(self, file: str, folder: Path) -> Path:
        """Put one of its files into a folder of the user's, or raise Unavailable if it is not the listed one."""
        self.place.bring(self.name, self.artifact(file), folder / file)
        return folder / file


def read_entry(place: Place, name: str, key: str, is_trusted: Callable[[str], bool]) -> Entry:
    """`key` is the part of it that the name has. Raise Unavailable with the reason if the entry must not be used."""
    try:
        listing = own_listing(place, name, key) or _signed_listing(place, name, is_trusted)
        if not listing.key.startswith(key):
            raise Unavailable(_DAMAGED)
        return Entry(place, name, listing, _lock_of(place, name, listing))
    except (BadInput, ValueError, RecursionError):
        raise Unavailable(_DAMAGED) from None
    except OSError as error:
        raise Unavailable(f"it cannot be read: {error.strerror}") from None


def own_listing(place: Place, name: str, key: str) -> Listing | None:
    content = place.read_own(name, LISTING)
    if content is not None:
        return _parsed(content)
    checksum = place.read_own(name, CHECKSUM_IN_FORMAT_1)
    if checksum is None or not isinstance(place, Folder) or place.read_own(name, LOCK) != place.read(name, LOCK):
        return None
    return Listing.of_format_1(place.path / name, key, checksum.decode())


def _signed_listing(place: Place, name: str, is_trusted: Callable[[str], bool]) -> Listing:
    from mlkiln.wheelhouse.signing import Signature  # its library is slow to load, and one's own entries need none

    signed = place.read(name, SIGNATURE)
    if signed is None:
        raise Unavailable(
            "it is not signed, and not yours alone to write",
            f"Its owner can sign it with `{invocation('sign --wheelhouse DIR')}`.",
        )
    signature = Signature.model_validate_json(signed)
    content = place.read(name, LISTING) or b""
    if not signature.is_of(content):
        raise Unavailable(_DAMAGED)
    if not is_trusted(signature.key):
        raise Unavailable(
            f"it is signed by a key that you do not trust: {signature.key}",
            f"If someone whose code you would run confirms that key, add it to `trusted_keys` in {user_file()}.",
        )
    return _parsed(content)


def _parsed(content: bytes) -> Listing:
    values = json.loads(content)
    if isinstance(values, dict) and isinstance(values.get("format"), int) and values["format"] > FORMAT:
        raise Unavailable(f"it has format {values['format']}, and this mlkiln reads format {FORMAT}", "Upgrade mlkiln.")
    return Listing.model_validate(values)


def _lock_of(place: Place, name: str, listing: Listing) -> Lock | None:
    if LOCK not in listing.files:
        return None
    content = place.read(name, LOCK) or b""
    if hashlib.sha256(content).hexdigest() != listing.files[LOCK]:
        raise Unavailable(_DAMAGED)
    document = read_document(Path(name, LOCK), content.decode())
    return validate(document, Lock, document.data)
