"""Lets an interrupt land only where a run can account for it: in a wait, or in the user's own code."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, TypeVar

_Result = TypeVar("_Result")


class _Gate(threading.local):
    """Whether an interrupt may land now. Python handles signals on the main thread, so only its gate counts."""

    open = True
    waiting = False
    handler: Callable[[int, FrameType | None], Any] | None = None
    """The signal handler that `held` has replaced."""


_gate = _Gate()


def _on_interrupt(number: int, frame: FrameType | None) -> None:
    _gate.waiting = not _gate.open
    if _gate.open and _gate.handler:
        _gate.handler(number, frame)


def _deliver_waiting() -> None:
    if _gate.waiting:
        _on_interrupt(signal.SIGINT, None)


@contextmanager
def held() -> Iterator[None]:
    """An interrupt waits for the end of this block, or for an `interruptible` call within it."""
    handler = signal.getsignal(signal.SIGINT) if threading.current_thread() is threading.main_thread() else None
    standing_in = handler is not _on_interrupt and callable(handler)
    was_open, _gate.open = _gate.open, False
    try:
        if standing_in and callable(handler):
            _gate.handler = handler
            signal.signal(signal.SIGINT, _on_interrupt)
        yield
    finally:
        try:
            if standing_in:
                signal.signal(signal.SIGINT, handler)
        finally:
            _gate.open = was_open
        _deliver_waiting()


def interruptible(work: Callable[..., _Result], *arguments: Any) -> _Result:
    # Not a context manager: a second interrupt could land in its `__exit__`, before the gate had closed.
    was_open = _gate.open
    try:
        _gate.open = True
        _deliver_waiting()
        return work(*arguments)
    finally:
        _gate.open = was_open


def hold_until_return() -> None:
    """Holds interrupts for the rest of an `interruptible` call, whose result one would lose."""
    _gate.open = False


def attach_run(error: BaseException, run: object) -> None:
    """Puts a run on the exception that cut it short, since it cannot be returned to its caller."""
    vars(error)["_celigo_run"] = run


def attached_run(error: BaseException) -> Any:
    return vars(error).get("_celigo_run")
