"""The lines that tell the parent what the script did."""

import json
import os


class Journal:
    def __init__(self, descriptor: int) -> None:
        self._file = os.fdopen(descriptor, "wb")

    def write(self, kind: str, word: int | str | None = None, value: object = None) -> None:
        """Send one line at once: the parent may kill this process at any moment."""
        self._file.write(f"{kind}\t{'-' if word is None else word}\t{json.dumps(value)}\n".encode())
        self._file.flush()
