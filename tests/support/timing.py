"""Waits that hold on a slow or busy machine."""

import time

SHORT_LIMIT = 0.5
"""A time limit for a script that hangs, which still lets the calls around it wait their turn for a core."""

_PATIENCE = 60


def wait_until(holds):
    deadline = time.monotonic() + _PATIENCE
    while not holds():
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.01)


def wait_until_spinning(*processes):
    """Goes by the processes' own time on a core, of which only an endless loop would take this much."""

    def spent():
        return sum(each.cpu_times().user for each in processes)

    before = spent()
    wait_until(lambda: spent() > before + 0.3)
