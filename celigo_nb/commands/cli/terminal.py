"""Exit statuses, and printing that leaves users' text as text."""

import sys
from typing import TextIO

from celigo_nb.display.blocks import printable

CLEAN, FAILED, BAD_INPUT = 0, 1, 2


def say(text: str) -> None:
    _write(text, sys.stdout)


def complain(text: str) -> None:
    _write(f"celigo-nb: {text}", sys.stderr)


def _write(text: str, stream: TextIO) -> None:
    # A CI log is not always UTF-8.
    encoding = stream.encoding or "utf-8"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
