"""A thread of the worker that watches V8 through shared memory (see pipeline/host.ts).

It answers the engine's calls, and reports a script that is over its time or memory.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil

from celigo_nb.engine.protocol import Trouble

TICK, IN_SCRIPT, SLOT, FIRST_ID, TURN, LENGTH, MORE = range(7)
ENGINE_TURN, HOST_TURN = 0, 1
CONTROL_BYTES = 32

TIME = "time"
MEMORY = "memory"

# The engine's own work on a full page must not trip a short time limit.
_MIN_ENGINE_SECONDS = 2.0
_MIN_SLEEP, _MAX_SLEEP = 0.00005, 0.002
_MEMORY_INTERVAL = 0.01


class Supervisor:
    def __init__(self, answer: Callable[[str], str], report: Callable[[Trouble], None]) -> None:
        self._answer, self._report = answer, report
        self._process = psutil.Process()
        self._busy = threading.Event()
        self._looking = threading.Lock()
        self.attach(memoryview(bytearray(CONTROL_BYTES)), 0, 0)
        threading.Thread(target=self._watch, daemon=True).start()

    def attach(self, memory: memoryview, time_limit: float, memory_limit: int) -> None:
        self._control = memory[:CONTROL_BYTES].cast("i")
        self._text = memory[CONTROL_BYTES:]
        self._time_limit, self._memory_limit = time_limit, memory_limit

    def memory_used(self) -> int:
        return self._process.memory_info().rss

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._tick, self._spent, self._sleep = -1, 0.0, _MIN_SLEEP
        self._busy.set()
        try:
            yield
        finally:
            # The lock keeps this thread off the shared memory once its context may be closed.
            with self._looking:
                self._busy.clear()

    def _watch(self) -> None:
        memory_due = 0.0
        while self._busy.wait():
            before = time.monotonic()
            time.sleep(self._sleep)
            now = time.monotonic()
            with self._looking:
                if not self._busy.is_set():
                    continue
                self._sleep = min(self._sleep * 1.2, _MAX_SLEEP)
                if self._control[TURN] == HOST_TURN:
                    self._serve()
                    self._sleep = _MIN_SLEEP
                elif trouble := self._overtime(now - before):
                    return self._report(trouble)
                if now > memory_due:
                    memory_due = now + _MEMORY_INTERVAL
                    if self.memory_used() > self._memory_limit:
                        return self._report(Trouble(MEMORY))
        return None

    def _overtime(self, elapsed: float) -> Trouble | None:
        control = self._control
        tick, in_script, slot, first_id = control[TICK], control[IN_SCRIPT], control[SLOT], control[FIRST_ID]
        if tick != self._tick:
            self._tick, self._spent = tick, 0.0
            return None
        self._spent += elapsed
        limit = self._time_limit if in_script else max(self._time_limit, _MIN_ENGINE_SECONDS)
        return Trouble(TIME, slot, first_id) if self._spent > limit and control[TICK] == tick else None

    def _serve(self) -> None:
        control, text = self._control, self._text
        request = bytes(text[: 2 * control[LENGTH]])
        while control[MORE]:
            self._pass_turn()
            request += text[: 2 * control[LENGTH]]
        reply = self._answer(request.decode("utf-16-le")).encode("utf-16-le")
        for start in range(0, len(reply), len(text)):
            piece = reply[start : start + len(text)]
            text[: len(piece)] = piece
            control[LENGTH] = len(piece) // 2
            control[MORE] = more = start + len(piece) < len(reply)
            if more:
                self._pass_turn()
        control[TURN] = ENGINE_TURN

    def _pass_turn(self) -> None:
        self._control[TURN] = ENGINE_TURN
        while self._control[TURN] != HOST_TURN:
            time.sleep(_MIN_SLEEP)
