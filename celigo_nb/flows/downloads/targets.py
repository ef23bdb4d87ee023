"""The two things that a save can write, a folder and a zip: what each holds now, and how it is replaced."""

import io
import json
import os
import sys
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import msgspec

from celigo_nb.atomic import write_atomically, write_synced
from celigo_nb.errors import CeligoError
from celigo_nb.flows.downloads.files import Files, folder_files, zip_files
from celigo_nb.flows.downloads.history import Entry, Manifest, entry_from
from celigo_nb.flows.downloads.journal import change_files, roll_back
from celigo_nb.flows.downloads.layout import Contents, digest
from celigo_nb.flows.downloads.reading import parsed

MANIFEST = PurePosixPath(".celigo-nb.json")

_ZIP_MARK = b"Written by celigo-nb"
# The practice shop.zip used to be marked like a save, and users still have it.
_PRACTICE_ZIP = _ZIP_MARK + b" 5422902f"
_MOVE_IT = "Nothing was saved. Move that file away, or save to another folder."


class Target(ABC):
    """The zip or folder that a save writes."""

    def __init__(self, path: Path, files: Files) -> None:
        self.path, self.files = path, files
        self.manifest: dict[PurePosixPath, Entry] = {}
        self.saved_before = False
        """Whether a save has written here. If not, every file is the user's own."""

    @abstractmethod
    def check_free(self, ours: Collection[PurePosixPath], names: Collection[PurePosixPath]) -> None:
        """Refuses if writing `names` would harm anything but the files `ours`."""

    @abstractmethod
    def write(self, before: Contents, after: Contents, manifest: Manifest) -> None:
        """Replaces the files `before` with the files `after`, whole or not at all."""


class Folder(Target):
    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_dir():
            raise CeligoError(f"{path} is a file. Name a folder, or a file that ends in .zip.")
        roll_back(path)
        super().__init__(path, folder_files(path) if path.exists() else Files(path))
        self.saved_before = MANIFEST in self.files
        # A manifest that a merge has damaged vouches for nothing, but whoever loads the folder can still save.
        if self.saved_before and isinstance(listed := _json(self.files.read(MANIFEST)), dict):
            modified = (path / MANIFEST).stat().st_mtime_ns
            entries = {PurePosixPath(name): entry_from(value, modified) for name, value in listed.items()}
            self.manifest = {name: entry for name, entry in entries.items() if entry}

    def check_free(self, ours: Collection[PurePosixPath], names: Collection[PurePosixPath]) -> None:
        for name in sorted({*names, *[MANIFEST] * (not self.saved_before)}.difference(ours)):
            if (self.path / name.parent).is_symlink():
                link = self.files.label(name.parent)
                raise CeligoError(f"{link} is a link, which may lead out of the folder. {_MOVE_IT}")
            if os.path.lexists(self.path / name) and not self._is_same_but_for_case(name, ours):
                raise CeligoError(f"{self.files.label(name)} was not written by celigo-nb. {_MOVE_IT}")

    def _is_same_but_for_case(self, name: PurePosixPath, ours: Collection[PurePosixPath]) -> bool:
        """Whether `name` is one of the files `ours` in another case, on a disk where case does not count."""
        found = (self.path / name).lstat()
        alike = (each for each in ours if str(each).casefold() == str(name).casefold())
        return any(os.path.samestat(found, (self.path / each).lstat()) for each in alike)

    def write(self, before: Contents, after: Contents, manifest: Manifest) -> None:
        listed = {str(name): msgspec.to_builtins(entry) for name, entry in sorted(manifest.items())}
        after = {**after, MANIFEST: f"{json.dumps(listed, indent=2)}\n".encode()}
        if self.path.exists():
            earlier = {MANIFEST: self.files.read(MANIFEST)} if self.saved_before else {}
            change_files(self.path, {**before, **earlier}, after)
            return
        with TemporaryDirectory(prefix=".celigo-nb-", dir=self.path.parent, ignore_cleanup_errors=True) as scratch:
            for name, content in after.items():
                write_synced(Path(scratch, "new", name), content)
            Path(scratch, "new").rename(self.path)


class Zip(Target):
    """A zip's manifest is in its members' comments, so that the platform finds no file that it does not know."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        super().__init__(path, Files(path))
        self._members: list[PurePosixPath] = []
        self._reading = stack.enter_context(ExitStack())
        if not path.exists():
            return
        refusal = CeligoError(f"{path} was not written by celigo-nb. Save under another name.")
        if not path.is_file():
            raise refusal
        try:
            with zipfile.ZipFile(path) as archive:
                comment, members = archive.comment, archive.infolist()
        except (zipfile.BadZipFile, ValueError, RuntimeError):
            raise refusal from None
        if not comment.startswith(_ZIP_MARK) or comment == _PRACTICE_ZIP:
            raise refusal
        self.files, self.saved_before = self._reading.enter_context(zip_files(path)), True
        self._members = [PurePosixPath(each.filename) for each in members if not each.is_dir()]
        is_first_format, modified = comment == _first_format_mark(members), path.stat().st_mtime_ns
        for member in members:
            name = PurePosixPath(member.filename)
            value = digest(self.files.read(name)) if is_first_format else _json(member.comment)
            if entry := entry_from(value, modified):
                self.manifest[name] = entry

    def check_free(self, ours: Collection[PurePosixPath], names: Collection[PurePosixPath]) -> None:
        if strays := [name for name in self._members if name not in ours]:
            raise CeligoError(
                f"{self.files.label(strays[0])} was not written by celigo-nb, and would be lost. Nothing was saved. "
                "If it is a document, load the zip first. Otherwise take it out, or save under another name."
            )

    def write(self, before: Contents, after: Contents, manifest: Manifest) -> None:
        # Windows replaces no file that is open.
        self._reading.close()
        write_atomically(self.path, zipped(after, manifest))


def zipped(contents: Contents, manifest: Manifest | None = None) -> bytes:
    """Packs files as a zip. Without a manifest it counts as the user's own, and no save replaces it."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in contents.items():
            member = zipfile.ZipInfo(str(name))
            member.external_attr = 0o644 << 16
            member.comment = msgspec.json.encode(manifest[name]) if manifest else b""
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
        archive.comment = _ZIP_MARK if manifest else b""
    return packed.getvalue()


def _first_format_mark(members: list[zipfile.ZipInfo]) -> bytes:
    """The comment of an untouched zip in the first format, whose members have no entries."""
    listed = ascii([(each.filename, each.CRC) for each in members])
    return _ZIP_MARK + f" {zlib.crc32(listed.encode()):08x}".encode()


def _json(content: bytes) -> object:
    with suppress(CeligoError):
        return parsed(content, "")
    return None


@contextmanager
def opened(path: Path) -> Iterator[Target]:
    """The zip or folder at `path`, which need not exist. Other saves to it wait until the block ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            # Some network disks have no locks.
            with suppress(OSError):
                parent = os.open(path.parent, os.O_RDONLY)
                stack.callback(os.close, parent)
                fcntl.flock(parent, fcntl.LOCK_EX)
        yield Zip(path, stack) if path.suffix.lower() == ".zip" and not path.is_dir() else Folder(path)
