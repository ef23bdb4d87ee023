"""Writes a zip in one step, and over no zip but an untouched one of our own."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from celigo_nb.atomic import write_atomically
from celigo_nb.errors import CeligoError


def write_zip(path: Path, contents: Mapping[PurePosixPath, bytes]) -> None:
    if path.exists() and not _is_ours(path):
        raise CeligoError(f"{path} was not written by celigo-nb, or has changed since. Save under another name.")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(str(name), content)
        archive.comment = _seal(archive)
    write_atomically(path, packed.getvalue())


def _seal(archive: zipfile.ZipFile) -> bytes:
    """Stops matching once a member is added, removed or edited."""
    members = ascii([(each.filename, each.CRC) for each in archive.infolist()])
    return f"Written by celigo-nb {zlib.crc32(members.encode()):08x}".encode()


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _seal(archive)
    except (zipfile.BadZipFile, ValueError, RuntimeError):
        return False
