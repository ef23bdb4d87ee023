"""What a script's host says while it runs: a line for each thing that happens, as `kind<TAB>word<TAB>JSON`.

| kind | word | JSON | |
|---|---|---|---|
| `next` | a count | | the script takes that many more records, and is done with the others. Its clock restarts |
| `output`, `error` | the number of the record that it comes from, or `-` | the document | a write |
| `log` | the level | the message | |
| `finding` | the code | the details | it is about one record, or about `records` |
| `script_error`, `invalid_output` | a line, or `-` | the message | a throw; a result that cannot be the output |
| `refused` | a line, or `-` | the message, or it and a column | the script cannot load |
| `no_hook` | `hook` or `execute` | | a Script Snap lacks that |
| `end` | | | the host has finished |
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple


class Line(NamedTuple):
    kind: str
    word: str
    json: bytes

    @property
    def number(self) -> int | None:
        return None if self.word == "-" else int(self.word)


class Journal:
    def __init__(self, on_progress: Callable[[int], None]) -> None:
        self._on_progress = on_progress
        self.clear()

    def clear(self) -> None:
        self._text = bytearray()
        self.turns = 0
        """How many times the script has taken records."""
        self.turn_bytes = 0
        """What the script has written since it last took a record, which counts towards its memory."""

    def add(self, text: bytes) -> None:
        turns = text.count(b"next\t")
        self._text += text
        self.turns += turns
        self.turn_bytes = 0 if turns else self.turn_bytes + len(text)
        self._on_progress(self.turns)

    def lines(self) -> Iterator[Line]:
        """Leaves out a last line that was cut short."""
        start = 0
        while (end := self._text.find(b"\n", start)) >= 0:
            kind, word, json = bytes(self._text[start:end]).split(b"\t", 2)
            yield Line(kind.decode(), word.decode(), json)
            start = end + 1
