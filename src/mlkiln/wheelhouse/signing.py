"""Ed25519 signatures, with keys in OpenSSH's formats, so that `ssh-keygen -t ed25519` can make them too."""

import base64
import getpass
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from mlkiln.base.errors import BadInput
from mlkiln.base.files import replacing
from mlkiln.base.model import Model
from mlkiln.base.settings import PublicKey

# Signed before the content, so that no signature that the same key gives for another purpose passes for one of these.
_PURPOSE = b"mlkiln wheelhouse entry\n"


class Signature(Model):
    key: PublicKey
    signature: str  # in base64

    def is_of(self, content: bytes) -> bool:
        try:
            key = serialization.load_ssh_public_key(self.key.encode())
            assert isinstance(key, Ed25519PublicKey)
            key.verify(base64.b64decode(self.signature, validate=True), _PURPOSE + content)
        except (InvalidSignature, ValueError):
            return False
        return True


@dataclass(frozen=True)
class SigningKey:
    _private: Ed25519PrivateKey

    @classmethod
    def read(cls, path: Path) -> Self:
        advice = "It must be an Ed25519 key with no passphrase, as `ssh-keygen -t ed25519 -N ''` writes one."
        try:
            private = serialization.load_ssh_private_key(path.read_bytes(), password=None)
        except OSError as error:
            raise BadInput(f"Cannot read the signing key {path}: {error.strerror}.", "Name another file.") from None
        except (TypeError, ValueError, UnsupportedAlgorithm):
            private = None
        if not isinstance(private, Ed25519PrivateKey):
            raise BadInput(f"{path} is no private key that mlkiln can sign with.", advice)
        return cls(private)

    @classmethod
    def create(cls, path: Path) -> Self:
        """Write a new key that only its owner can read. If another process is quicker, its key is the one."""
        content = Ed25519PrivateKey.generate().private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
        )
        with replacing(path.with_name(f"{path.name}.pub")) as public:
            draft = public.with_suffix(".private")
            draft.touch(mode=0o600, exist_ok=False)
            try:
                draft.write_bytes(content)
                with suppress(FileExistsError):
                    os.link(draft, path)
            finally:
                draft.unlink()
            key = cls.read(path)
            public.write_text(f"{key.public} {getpass.getuser()}\n")
        return key

    @property
    def public(self) -> str:
        key = self._private.public_key()
        return key.public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH).decode()

    def sign(self, content: bytes) -> Signature:
        signature = base64.b64encode(self._private.sign(_PURPOSE + content)).decode()
        return Signature(key=self.public, signature=signature)
