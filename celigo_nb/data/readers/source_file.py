"""One file to read, be it on the disk, in an archive or in memory."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO, Any, Protocol

import msgspec
import webencodings

from celigo_nb.errors import DataError
from celigo_nb.flows.plan.file_settings import CODECS, FileSettings

MAX_BYTES_WHOLE = 256 * 1024**2
MAX_LINE_CHARACTERS = 16 * 1024**2


class Notice(Protocol):
    def __call__(self, code: str, **details: str) -> None:
        """Raises a finding on the source."""


@dataclass(frozen=True)
class SourceFile:
    name: str
    """Its extension tells the format, where the settings do not."""
    label: str
    """What messages call it."""
    meta: dict[str, Any]
    open: Callable[[], IO[bytes]]
    settings: FileSettings
    notice: Notice

    def refusal(self, reason: str, line: int | str | None = None) -> DataError:
        """The error to raise for a file that cannot be read."""
        place = f"line {line}" if isinstance(line, int) else line
        return DataError(f"{self.label}, {place}: {reason}" if place else f"{self.label}: {reason}")

    def misfit(self, problem: str, advice: str) -> None:
        """Reports the finding `file-settings-misfit`. Reading goes on."""
        self.notice("file-settings-misfit", file=self.label, problem=problem, advice=advice)

    def holding(self, text: str, meta: dict[str, Any]) -> "SourceFile":
        """The same file with the text and `fileMeta` that `preParse` returned."""
        content = text.encode(errors="replace")
        settings = msgspec.structs.replace(self.settings, encoding="utf8")
        return replace(self, meta=meta, open=lambda: io.BytesIO(content), settings=settings)

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Opens it as text, with its line ends as they are. A byte order mark overrules `file.encoding`."""
        name = self.settings.encoding or "utf8"
        stated = webencodings.Encoding(name, codecs.lookup(CODECS[name]))
        with self.open() as stream:
            _, encoding = webencodings.decode(stream.read(3), stated)
        codec = encoding.codec_info.name
        advice = f"Set the export's file.encoding to one of {', '.join(CODECS)}, or save the file as UTF-8."
        if codec != stated.codec_info.name and (self.settings.type or self.settings.encoding):
            self.misfit(f"it is marked as {encoding.name} and was read so, but the export reads {name}", advice)
        try:
            with io.TextIOWrapper(self.open(), codec, newline="") as text:
                start = text.read(4)
                if "\0" in start:
                    raise self.refusal(f"It is not {encoding.name} text: it holds zero bytes, as UTF-16 does. {advice}")
                text.seek(0)
                text.read(start.startswith("\ufeff"))
                yield text
        except UnicodeDecodeError:
            raise self.refusal(f"It is not {encoding.name} text. {advice}", self._undecodable_line(codec)) from None

    def _undecodable_line(self, codec: str) -> int | None:
        with io.TextIOWrapper(self.open(), codec, errors="replace") as text:
            return next((number for number, line in enumerate(self.lines(text), 1) if "\ufffd" in line), None)

    def lines(self, text: IO[str]) -> Iterator[str]:
        while line := text.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise self.refusal(f"It has a line of over {MAX_LINE_CHARACTERS:,} characters.")
            yield line

    def whole_text(self) -> str:
        with self.text() as text:
            content = text.read(MAX_BYTES_WHOLE + 1)
        self.check_whole(len(content))
        return content

    def whole_bytes(self) -> bytes:
        with self.open() as stream:
            content = stream.read(MAX_BYTES_WHOLE + 1)
        self.check_whole(len(content))
        return content

    def check_whole(self, size: int) -> None:
        if size > MAX_BYTES_WHOLE:
            limit = f"{MAX_BYTES_WHOLE / 1024**2:,.0f} MB"
            raise self.refusal(f"It has to be read whole, and is over the limit of {limit}. Split it.")
