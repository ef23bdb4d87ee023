"""Runs a JavaScript host in the workspace's worker. The TypeScript here is what those hosts share."""

import codecs
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from celigo_nb.engine import protocol
from celigo_nb.engine.pool import WorkerPool
from celigo_nb.engine.process import CRASH, WorkerLostError
from celigo_nb.engine.recovery import Limits
from celigo_nb.engine.supervisor import MEMORY
from celigo_nb.platforms.journal import Journal

_BATCH_BYTES = 500_000


def _batches(rows: list[bytes]) -> Iterator[bytes]:
    start = size = 0
    for end, row in enumerate(rows, 1):
        size += len(row)
        if size > _BATCH_BYTES or end == len(rows):
            yield b"[" + b",".join(rows[start:end]) + b"]"
            start, size = end, 0


@dataclass(frozen=True)
class V8Host:
    pool: WorkerPool
    bundle: str
    setup: dict[str, Any]

    def __call__(self, inputs: list[list[bytes]], journal: Journal, limits: Limits) -> str | None:
        cause = self._attempt(inputs, journal, limits, careful=False)
        if cause == CRASH:
            # The journal's end went with the worker. JavaScript can touch nothing, so running it again is safe.
            journal.clear()
            cause = self._attempt(inputs, journal, limits, careful=True)
        return cause and limits.message(cause)

    def _attempt(self, inputs: list[list[bytes]], journal: Journal, limits: Limits, *, careful: bool) -> str | None:
        batches = [_batches(rows) for rows in inputs]
        decoder = codecs.getincrementaldecoder("utf-16-le")()
        setup = json.dumps(self.setup | {"careful": careful, "sizes": [len(rows) for rows in inputs]})
        worker = self.pool.take()
        try:
            worker.send(protocol.Execute(self.bundle, setup, limits.seconds, limits.bytes))
            while not isinstance(message := worker.receive(lambda: journal.add(b"")), protocol.Executed):
                if isinstance(message, protocol.Ask):
                    worker.send(protocol.Answer(next(batches[json.loads(message.text)["input"]])))
                elif isinstance(message, protocol.Told):
                    journal.add(decoder.decode(message.text).encode())
                if journal.turn_bytes > limits.bytes:
                    raise WorkerLostError(protocol.Trouble(MEMORY))
        except BaseException as error:
            worker.kill()
            if isinstance(error, WorkerLostError):
                return error.trouble.cause
            raise
        self.pool.give_back(worker)
        return None
