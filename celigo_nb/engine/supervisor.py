"""The worker's side of the memory that it shares with V8 (see pipeline/host.ts).

It answers the engine's calls, and has a thread that reports a script that is over its time or memory.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil

from celigo_nb.engine.protocol import Trouble

TICK, IN_SCRIPT, SLOT, FIRST_ID, LENGTH, MORE = range(6)
CONTROL_BYTES = 32

TIME = "time"
MEMORY = "memory"

# The engine's own work on a full page must not trip a short time limit.
_MIN_ENGINE_SECONDS = 2.0
_LOOK_SECONDS = 0.01
_MAX_IDLE_BYTES = 256 << 20


class Supervisor:
    def __init__(self, answer: Callable[[str], str], report: Callable[[Trouble], None]) -> None:
        self._answer, self._report = answer, report
        self._process = psutil.Process()
        self._busy = threading.Event()
        self._looking = threading.Lock()
        self._request, self._reply, self._seconds_served = b"", memoryview(b""), 0.0
        self.attach(memoryview(bytearray(CONTROL_BYTES)), 0, 0)
        threading.Thread(target=self._watch, daemon=True).start()

    def attach(self, memory: memoryview, time_limit: float, memory_limit: int) -> None:
        self._control = memory[:CONTROL_BYTES].cast("i")
        self._text = memory[CONTROL_BYTES:]
        self._time_limit, self._memory_limit = time_limit, memory_limit

    def is_crowded(self) -> bool:
        """Whether what a run has left behind would take much of the next one's memory."""
        return self._process.memory_info().rss > min(_MAX_IDLE_BYTES, self._memory_limit / 4)

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._tick, self._spent = -1, 0.0
        self._busy.set()
        try:
            yield
        finally:
            # The lock keeps this thread off the shared memory once its context may be closed.
            with self._looking:
                self._busy.clear()

    def _watch(self) -> None:
        while self._busy.wait():
            with self._looking:
                before = self._engine_clock()
            time.sleep(_LOOK_SECONDS)
            with self._looking:
                if not self._busy.is_set():
                    continue
                if trouble := self._overtime(self._engine_clock() - before):
                    return self._report(trouble)
                if self._process.memory_info().rss > self._memory_limit:
                    return self._report(Trouble(MEMORY))
        return None

    def _engine_clock(self) -> float:
        """It stands still while the engine waits for Python."""
        return time.monotonic() - self._seconds_served

    def _overtime(self, elapsed: float) -> Trouble | None:
        control = self._control
        tick, in_script, slot, first_id = control[TICK], control[IN_SCRIPT], control[SLOT], control[FIRST_ID]
        if tick != self._tick:
            self._tick, self._spent = tick, 0.0
            return None
        self._spent += elapsed
        limit = self._time_limit if in_script else max(self._time_limit, _MIN_ENGINE_SECONDS)
        return Trouble(TIME, slot, first_id) if self._spent > limit and control[TICK] == tick else None

    def serve(self) -> None:
        """Takes a piece of the engine's request, or gives it a piece of the reply. This runs on V8's own thread."""
        control, text = self._control, self._text
        if not self._reply:
            self._request += text[: 2 * control[LENGTH]]
            if control[MORE]:
                return
            request, self._request = self._request.decode("utf-16-le"), b""
            with self._looking:
                start = time.monotonic()
                self._reply = memoryview(self._answer(request).encode("utf-16-le"))
                self._seconds_served += time.monotonic() - start
        piece, self._reply = self._reply[: len(text)], self._reply[len(text) :]
        text[: len(piece)] = piece
        control[LENGTH], control[MORE] = len(piece) // 2, bool(self._reply)
