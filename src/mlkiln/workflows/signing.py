"""`sign`: makes the user's entries of a wheelhouse usable by others."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

from mlkiln.base.errors import BadInput
from mlkiln.base.settings import load_settings, signing_key_file
from mlkiln.fetch.supplier import supplier_for
from mlkiln.options import SignOptions
from mlkiln.wheelhouse.house import place_at
from mlkiln.wheelhouse.places import Folder
from mlkiln.wheelhouse.signing import SigningKey
from mlkiln.wheelhouse.writing import sign_own_entries

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Signed:
    folder: Path
    public_key: str
    signed: list[str]
    others: list[str]  # entries that are not the user's own, or not whole


def sign_wheelhouse(options: SignOptions) -> Signed:
    settings = load_settings()
    supplier = supplier_for(options)
    place = place_at(os.fspath(options.wheelhouse or settings.wheelhouse or supplier.home.wheelhouse), supplier)
    if not isinstance(place, Folder):
        raise BadInput(f"{place} is a URL, which mlkiln only reads.", "Give the folder that it serves as --wheelhouse.")
    path = options.key or signing_key_file(settings)
    if options.key or os.path.lexists(path):
        key = SigningKey.read(path)
    else:
        key = SigningKey.create(path)
        log.info("Your new signing key is %s. Each wheel that you build from now on is signed with it.", path)
    if not place.path.is_dir():
        return Signed(place.path, key.public, [], [])
    return Signed(place.path, key.public, *sign_own_entries(place.path, key))
