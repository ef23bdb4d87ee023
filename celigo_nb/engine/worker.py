"""The worker process. V8 can abort or hang beyond recall, so it never runs in the kernel."""

import asyncio
import json
import os
import queue
import sys
import threading
from collections.abc import Callable
from functools import cache, partial
from importlib.resources import files
from typing import Any

import msgspec
import zstandard
from py_mini_racer import MiniRacer, init_mini_racer

from celigo_nb.engine import protocol
from celigo_nb.engine.callbacks import js_function
from celigo_nb.engine.children import exit_with_owner
from celigo_nb.engine.supervisor import Supervisor
from celigo_nb.secret_names import secret_candidates
from celigo_nb.trace.storage.packed import PackedSegment, Tally

_V8_FLAGS = (
    # Without mini-racer's --single-threaded, which guards against forks, V8 optimises and collects on another core.
    # Most runs are short, so compile simply at once.
    "--always-sparkplug",
    "--no-lazy-feedback-allocation",
    "--invocation-count-for-turbofan=10000",
    # A page's objects die young, so a small nursery saves memory and costs no time.
    "--max-semi-space-size=8",
    "--no-minor-gc-task",
)


@cache
def _bundle(name: str) -> str:
    return (files("celigo_nb.engine") / "bundles" / f"{name}.js").read_text(encoding="utf-8")


def _as_json(message: protocol.Message, **replaced: Any) -> str:
    return json.dumps(msgspec.to_builtins(msgspec.structs.replace(message, **replaced)))


def _as_text(batch: protocol.Feed) -> str:
    head = _as_json(batch, rows=b"")
    return f"{head}\n{batch.rows.decode()}" if batch.rows else head


class _Context:
    """A V8 context with one bundle loaded."""

    def __init__(self, bundle: str, serve: Callable[[], None] | None = None) -> None:
        self.racer = MiniRacer()
        exports: Any = self.racer.eval(_bundle(bundle))
        self.exports: dict[str, Any] = {name: exports[name] for name in exports}
        if serve:
            self.exports["connect"](js_function(self.racer, partial(_or_die, serve)))


class _Worker:
    def __init__(self) -> None:
        self._orders: queue.SimpleQueue[protocol.Message] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[protocol.Answer] = queue.SimpleQueue()
        self._next_answer: Callable[[], protocol.Answer | None] = self._answers.get
        if descriptor := os.environ.get(protocol.ANSWER_PIPE):
            decoder = msgspec.msgpack.Decoder(protocol.Answer)
            self._next_answer = partial(protocol.read_message, os.fdopen(int(descriptor), "rb"), decoder)
        self._writing = threading.Lock()
        self._ahead: set[Callable[[], protocol.Message]] = set()
        """What in the outbox must arrive before the engine's next call."""
        self._outbox: queue.SimpleQueue[Callable[[], protocol.Message]] = queue.SimpleQueue()
        self._compress = zstandard.ZstdCompressor(level=1).compress
        self._supervisor = Supervisor(self._answer, self._report)
        self._journal: memoryview | None = None
        self._inspector: _Context | None = None
        self._pipeline = _Context("pipeline", self._supervisor.serve)

    def serve(self) -> None:
        for loop in (self._receive_all, self._send_all):
            threading.Thread(target=loop, daemon=True).start()
        while True:
            match self._orders.get():
                case protocol.Inspect(language, source):
                    self._inspector = self._inspector or _Context("inspector")
                    self._send(protocol.Inspected(self._inspector.exports[language](source)))
                case protocol.Start(setup, time_limit, memory_limit):
                    self._supervisor.attach(self._pipeline.exports["memory"], time_limit, memory_limit)
                    self._call("start", setup)
                case protocol.Feed() as batch:
                    finished = self._checkpoint(self._call("advance", _as_text(batch)))
                    while not finished:
                        finished = self._checkpoint(self._call("advance"))
                case protocol.Abandon(batch) as order:
                    if batch:
                        self._call("feed", _as_text(batch))
                    self._checkpoint(self._call("abandon", _as_json(order, batch=None)))
                case protocol.Execute() as order:
                    self._execute(order)
                case protocol.Finish():
                    self._finish()

    def _finish(self) -> None:
        """Keeps the context, whose code V8 has optimised by now, unless the run has changed or swollen it."""
        if not self._call("finish") or self._supervisor.is_crowded():
            self._pipeline.racer.close()
            self._pipeline = _Context("pipeline", self._supervisor.serve)

    def _call(self, function: str, *arguments: str) -> Any:
        with self._supervisor.watching():
            return self._pipeline.exports[function](*arguments)

    def _execute(self, order: protocol.Execute) -> None:
        context = _Context(order.bundle, self._supervisor.serve)
        self._journal = context.exports["journal"]
        self._supervisor.attach(context.exports["memory"], order.time_limit, order.memory_limit)
        with self._supervisor.watching():
            context.exports["execute"](order.setup)
        self._send_journal()
        self._journal = None
        self._send(protocol.Executed())
        context.racer.close()

    def _send_journal(self) -> None:
        """Sends what a JS Mapper or Script Snap has written to shared memory: see hosts/journal.ts."""
        if self._journal is not None:
            held = self._journal[:4].cast("i")
            self._send(protocol.Told(bytes(self._journal[4 : 4 + 2 * held[0]])))
            held[0] = 0

    def _report(self, trouble: protocol.Trouble) -> None:
        self._send_journal()
        self._send(trouble)

    def _checkpoint(self, text: str) -> bool:
        """Has another thread compress and send a checkpoint, while V8 goes on. Says whether the batch is finished."""
        progress = msgspec.json.decode(text[: text.index("\n")], type=protocol.Progress)
        self._post(partial(self._packed, progress, text, bytes(self._call("events"))), ahead=not progress.repeatable)
        return progress.finished

    def _packed(self, progress: protocol.Progress, text: str, events: bytes) -> protocol.Checkpoint:
        _, state, tallies, keys, details, *records = text.encode().split(b"\n", 5)
        counts = msgspec.json.decode(tallies, type=list[Tally])
        keys, details, events, packed = map(self._compress, (keys, details, events, lines := b"".join(records)))
        segment = PackedSegment(progress.ids, counts, keys, details, events, packed, secret_candidates(lines))
        return protocol.Checkpoint(progress, state.decode(), segment)

    def _answer(self, request: str) -> str:
        if request.startswith('{"kind":"bundle"'):
            return json.dumps(_bundle(json.loads(request)["name"]))
        self._send_journal()
        if request == '{"kind":"told"}':
            return "null"
        # Each thread on the way would add to the time that the engine waits.
        (self._send if self._ahead else self._write)(protocol.Ask(request))
        if not (answer := self._next_answer()):
            os._exit(0)
        return answer.text.decode()

    def _send(self, message: protocol.Message) -> None:
        self._post(lambda: message, ahead=True)

    def _post(self, make: Callable[[], protocol.Message], *, ahead: bool) -> None:
        if ahead:
            self._ahead.add(make)
        self._outbox.put(make)

    def _send_all(self) -> None:
        while True:
            make = self._outbox.get()
            self._write(make())
            self._ahead.discard(make)

    def _write(self, message: protocol.Message) -> None:
        with self._writing:
            protocol.write_message(sys.stdout.buffer, message)

    def _receive_all(self) -> None:
        decoder = msgspec.msgpack.Decoder(protocol.ToWorker)
        while message := protocol.read_message(sys.stdin.buffer, decoder):
            if isinstance(message, protocol.Answer):
                self._answers.put(message)
            else:
                self._orders.put(message)
        os._exit(0)


def _die(error: BaseException | None) -> None:
    """The parent sees any failure here as a crash, and knows what to do about those."""
    print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
    os._exit(1)


def _or_die(work: Callable[[], None]) -> None:
    try:
        work()
    except Exception as error:
        _die(error)


async def _main() -> None:
    # Under a running loop mini-racer calls V8 directly, without a thread in between.
    _or_die(lambda: _Worker().serve())


if __name__ == "__main__":
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    threading.excepthook = lambda failure: _die(failure.exc_value)
    exit_with_owner()
    init_mini_racer(flags=_V8_FLAGS)
    asyncio.run(_main())
