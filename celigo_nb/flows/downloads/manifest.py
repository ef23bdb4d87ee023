"""What a save notes about each file that it writes, so that a later save can tell who may replace it."""

import hashlib
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any, Literal

import msgspec

Contents = Mapping[PurePosixPath, bytes]


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    sha256: str
    saved: int
    """When the file got this content, in nanoseconds since 1970."""
    origin: Literal["defined", "loaded", "in place", "unknown"]
    """Its document was defined in the workspace, loaded from elsewhere, or edited after loading this very folder."""
    source: str = ""
    """If loaded: a digest of where from."""
    base: str = ""
    """If loaded: a digest of the document as it came."""
    edited: bool = False
    """If loaded: whether it was already edited when its workspace first saved here."""
    added_later: bool = False
    """Whether its workspace had saved here before it held the document."""


Manifest = Mapping[PurePosixPath, Entry]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def entry_from(value: Any, modified: int) -> Entry | None:
    """Reads an entry, or gives None for a damaged one. The first format has only the digest, and no time."""
    if isinstance(value, str):
        return Entry(value, modified, "unknown")
    try:
        return msgspec.convert(value, Entry)
    except msgspec.ValidationError:
        return None
