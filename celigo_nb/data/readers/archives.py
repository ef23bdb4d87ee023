"""Finds the files behind a path: itself, what a gzip holds, or each member of a zip. Nothing is unpacked to disk."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from celigo_nb.data.readers.source_file import Notice, SourceFile
from celigo_nb.errors import DataError, nearest
from celigo_nb.flows.plan.file_settings import FileSettings

MAX_MEMBERS = 10_000
MAX_UNPACKED_BYTES = 4 * 1024**3

_COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".zip": "zip"}
_ENCRYPTED = 0x1


def check_exists(path: Path, label: str) -> None:
    if path.is_dir():
        raise DataError(f'{label} is the folder "{path}". Bind one file, or a zip of several.')
    if not path.is_file():
        near = nearest(path.name, [each.name for each in path.parent.glob("*")], 0.8)
        advice = f'Did you mean "{path.with_name(near)}"?' if near else f"Relative paths start at {Path.cwd()}."
        raise DataError(f'{label}: there is no file "{path}". {advice}')


def file_meta(name: str, size: int, modified_seconds: float) -> dict[str, Any]:
    return {"fileName": name, "fileSize": size, "lastModifiedTime": int(modified_seconds * 1000)}


@contextmanager
def refusing_damage(file: SourceFile) -> Iterator[None]:
    """Turns the errors of a damaged archive, which arise only as it is read, into a `DataError`."""
    try:
        yield
    except (OSError, EOFError, NotImplementedError, zlib.error, zipfile.BadZipFile) as error:
        raise file.refusal(f"It cannot be read, and may be cut short or of another kind: {error}.") from None


def files_at(path: Path, settings: FileSettings, notice: Notice) -> Iterator[SourceFile]:
    status = path.stat()
    meta = file_meta(path.name, status.st_size, status.st_mtime)
    file = SourceFile(path.name, str(path), meta, lambda: path.open("rb"), settings, notice)
    named = _COMPRESSIONS.get(path.suffix.lower())
    compression = settings.compression_format or named
    if compression and settings.type and not settings.compression_format:
        file.misfit(
            "it is compressed, and the export does not say so. It was unpacked here, but the platform would not",
            f"Set file.compressionFormat to {compression}.",
        )
    with refusing_damage(file):
        if compression == "zip":
            with zipfile.ZipFile(path) as archive:
                yield from _members(archive, file)
        elif compression == "gzip":
            name = path.stem if named else path.name
            yield replace(file, name=name, open=lambda: cast(IO[bytes], _LimitedGzip(path, file)))
        else:
            yield file


class _LimitedGzip(gzip.GzipFile):
    """Stops at `MAX_UNPACKED_BYTES`, since a gzip does not say beforehand how much it holds."""

    def __init__(self, path: Path, file: SourceFile) -> None:
        super().__init__(path)
        self._file = file

    def read1(self, size: int = -1) -> bytes:
        _check_unpacked(self._file, self.tell())
        return super().read1(size)


def _check_unpacked(file: SourceFile, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise file.refusal(f"It unpacks to over the limit of {MAX_UNPACKED_BYTES / 1024**3:,.0f} GB. Split it.")


def _members(archive: zipfile.ZipFile, whole: SourceFile) -> Iterator[SourceFile]:
    members = [each for each in archive.infolist() if not each.is_dir() and not _is_system_file(each.filename)]
    if not members:
        raise whole.refusal("The zip holds no files.")
    if len(members) > MAX_MEMBERS:
        raise whole.refusal(f"The zip holds {len(members):,} files, over the limit of {MAX_MEMBERS:,}.")
    if any(each.flag_bits & _ENCRYPTED for each in members):
        raise whole.refusal("The zip has a password. Unpack it first.")
    # zipfile reads no more of a member than its stated size.
    _check_unpacked(whole, sum(each.file_size for each in members))
    for member in members:
        name = PurePosixPath(member.filename).name
        meta = file_meta(name, member.file_size, _modified(member))
        label = f"{member.filename} in {whole.label}"
        yield replace(whole, name=name, label=label, meta=meta, open=partial(archive.open, member))


def _modified(member: zipfile.ZipInfo) -> float:
    try:
        return datetime(*member.date_time, tzinfo=UTC).timestamp()
    except ValueError:
        # Some tools write zeros for the date.
        return 0


def _is_system_file(name: str) -> bool:
    """Whether macOS or Windows added this file to the zip unasked."""
    path = PurePosixPath(name)
    return "__MACOSX" in path.parts or path.name.startswith(".") or path.name in ("Thumbs.db", "desktop.ini")
