"""The progress bar of a run that takes longer than a second."""

import time
from html import escape
from typing import Any

from celigo_nb.display.bundle import in_notebook

_QUIET_SECONDS = 1.0
_REFRESH_SECONDS = 0.2


class ProgressBar:
    """Shows only in a notebook, and leaves nothing behind."""

    def __init__(self, flow: str, total: int | None) -> None:
        self._flow, self._total = flow, total
        self._started = time.monotonic()
        self._due = self._started + _QUIET_SECONDS
        self._handle: Any = None

    def update(self, rows: int) -> None:
        if (now := time.monotonic()) < self._due or not in_notebook():
            return
        self._due = now + _REFRESH_SECONDS
        of_total = f" of {self._total:,}" if self._total else ""
        text = f"Running {self._flow}: {rows:,}{of_total} records read, {now - self._started:.0f} s"
        extent = f' value="{rows}" max="{self._total}"' if self._total else ""
        self._show({"text/plain": text, "text/html": f"<progress{extent}></progress> {escape(text)}"})

    def close(self) -> None:
        if self._handle:
            self._show({"text/plain": "", "text/html": ""})

    def _show(self, bundle: dict[str, str]) -> None:
        from IPython.display import display

        if self._handle:
            self._handle.update(bundle, raw=True)
        else:
            self._handle = display(bundle, raw=True, display_id=True)
