"""What one workspace has loaded and saved, which decides the files that it may replace."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Families, Store
from celigo_nb.flows.downloads.manifest import Entry, Manifest, digest
from celigo_nb.flows.downloads.native import Key, by_platform_id
from celigo_nb.flows.downloads.reading import Download


@dataclass
class History:
    seen: dict[Path, str] = field(default_factory=dict)
    """The digest of each file as it was last loaded or saved. A zip's members count as files inside it."""
    unconfirmed: set[int] = field(default_factory=set)
    """The times of the saves that were cut short, and may have been written all the same."""
    last_saved: Families = field(default_factory=dict)
    _loaded: dict[Key, tuple[str, Document]] = field(default_factory=dict)
    """Where each loaded document came from, and the document as it came."""
    _in_place: set[Path] = field(default_factory=set)
    """The places from which it has loaded the work of others."""
    _first_saves: dict[Path, dict[Key, bool]] = field(default_factory=dict)
    """By place, the documents of the first save there, and whether each was edited."""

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
    return digest(json.dumps(value, sort_keys=True).encode())[:16]
