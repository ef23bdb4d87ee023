"""Who wrote which file: what a workspace has loaded and saved, and the manifest that it leaves with each save."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from celigo_nb.flows.documents.model import Document, json_key
from celigo_nb.flows.documents.store import Families, Store
from celigo_nb.flows.downloads.layout import digest
from celigo_nb.flows.downloads.native import Key, by_platform_id
from celigo_nb.flows.downloads.reading import Download


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a save notes about one file, so that a later save can tell whether it may replace it."""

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


def entry_from(value: Any, modified: int) -> Entry | None:
    """Reads an entry, or gives None for a damaged one. The first format has only the digest, and no time."""
    if isinstance(value, str):
        return Entry(value, modified, "unknown")
    try:
        return msgspec.convert(value, Entry)
    except msgspec.ValidationError:
        return None


@dataclass
class History:
    """What one workspace has loaded and saved, which decides the files that it may replace."""

    seen: dict[Path, str] = field(default_factory=dict)
    """The digest of each file as it was last loaded or saved. A zip's members count as files inside it."""
    unconfirmed: set[int] = field(default_factory=set)
    """The times of the saves that were cut short, and may have been written all the same."""
    last_saved: Families = field(default_factory=dict)
    _loaded: dict[Key, tuple[str, Document]] = field(default_factory=dict)
    """Where each loaded document came from, and the document as it came."""
    _in_place: set[Path] = field(default_factory=set)
    """The zips and folders from which it has loaded the work of others."""
    _first_saves: dict[Path, dict[Key, bool]] = field(default_factory=dict)
    """By zip or folder, the documents of the first save there, and whether each was edited."""

    def note_load(self, download: Download) -> None:
        own_save = download.path in self._first_saves and download.digests.items() <= self.seen.items()
        self.seen |= download.digests
        if own_save:
            return
        if download.path:
            self._in_place.add(download.path)
        source = str(download.path or download.source)
        self._loaded |= {key: (source, each) for key, each in by_platform_id(download.documents).items()}

    def note_save(self, path: Path, store: Store, written: Manifest, keys: Mapping[PurePosixPath, Key]) -> None:
        self.seen |= {path / name: entry.sha256 for name, entry in written.items()}
        self._first_saves.setdefault(path, {keys[name]: entry.edited for name, entry in written.items()})
        self.last_saved = store.families

    def is_plain_copy(self, path: Path, key: Key, document: Document) -> bool:
        """Whether a document was loaded from somewhere other than `path`, and nothing has defined it since."""
        source, loaded = self._loaded.get(key, ("", None))
        return loaded is document and source != str(path)

    def entry(self, path: Path, key: Key, document: Document | None, content: bytes, now: int) -> Entry:
        """The manifest's entry for a file of `document`, which is as the workspace holds it."""
        if path in self._in_place:
            return Entry(digest(content), now, "in place")
        first = self._first_saves.get(path)
        entry = Entry(digest(content), now, "defined", added_later=first is not None and key not in first)
        if key not in self._loaded:
            return entry
        source, base = self._loaded[key]
        edited = document != base and (first or {}).get(key, True)
        return replace(entry, origin="loaded", source=_short_digest(source), base=_short_digest(base), edited=edited)


def _short_digest(value: object) -> str:
    return digest(json_key(value).encode())[:16]
