"""Keeps Python's garbage collector out of work that only builds."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For making many lists and dicts that form no cycle. It must run none of the user's code.

    The collector would go over them again and again as they pile up, which takes longer than making them.
    """
    was_enabled = gc.isenabled()
    try:
        gc.disable()
        yield
    finally:
        if was_enabled:
            gc.enable()
