"""Tells the parent what the script does, logs and prints. celigo_nb/platforms/journal.py has the format."""

import io
import json
import os
import re
from functools import partialmethod
from typing import Any

_file = os.fdopen(os.dup(1), "wb")


def report(kind: str, word: int | str | None = None, value: object = None) -> None:
    """Sends one line at once, as the parent may kill this process at any moment."""
    _file.write(f"{kind}\t{'-' if word is None else word}\t{json.dumps(value)}\n".encode())
    _file.flush()


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _text(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, BaseException):
        return described(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


class Logger:
    """The script's `log`: as slf4j's logger, with every level on."""

    def _log(self, level: str, message: object, *arguments: object) -> None:
        values = list(arguments)
        cause = f"\n{_text(values.pop())}" if values and isinstance(values[-1], BaseException) else ""
        text = re.sub(r"\{\}", lambda mark: _text(values.pop(0)) if values else mark[0], _text(message))
        report("log", level, text + cause)

    def _enabled(self) -> bool:
        return True

    trace = partialmethod(_log, "TRACE")
    debug = partialmethod(_log, "DEBUG")
    info = partialmethod(_log, "INFO")
    warn = partialmethod(_log, "WARN")
    error = partialmethod(_log, "ERROR")
    isTraceEnabled = isDebugEnabled = isInfoEnabled = isWarnEnabled = isErrorEnabled = _enabled


class PrintedLines(io.BytesIO):
    """A standard stream that logs each line. It holds only the line that has not ended yet."""

    def __init__(self, level: str) -> None:
        self._level, self._pending = level, bytearray()

    def as_text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self, encoding="utf-8", errors="backslashreplace", newline="\n", write_through=True)

    def write(self, data: Any) -> int:
        self._pending += data
        if b"\n" in data:
            *lines, self._pending = self._pending.split(b"\n")
            for line in lines:
                report("log", self._level, line.decode(errors="replace"))
        return len(data)

    def close(self) -> None:
        if self._pending:
            self.write(b"\n")
