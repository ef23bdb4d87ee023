"""A notebook's outputs: a static view with its widget, a run's mark when it goes stale, and the progress bar."""

import os
import sys
import time
from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any
from uuid import uuid4

from celigo_nb.display.blocks import Cell, Report, View, redacted, render
from celigo_nb.flows.documents.live_store import Origin

MARKER = "application/vnd.celigo-nb.view+json"
"""The JupyterLab extension renders this as the static view until the widget is live."""

_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_QUIET_SECONDS = 1.0
_REFRESH_SECONDS = 0.2


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def mime_bundle(static: View, make_widget: Callable[[], Any]) -> dict[str, Any]:
    """The static view and, in a notebook, the widget that shows in its place."""
    return _static_bundle(static) | _widget_bundle(make_widget)


class LiveReport(Report):
    """A result that displays as a widget in a notebook, and as its static view elsewhere."""

    @abstractmethod
    def _live_view(self) -> Any:
        """The widget. Import its module here, so that only a notebook pays for importing anywidget."""

    def _has_live_view(self) -> bool:
        return True

    def _repr_mimebundle_(self, **_: Any) -> Any:
        if not self._has_live_view():
            return _static_bundle(self._view())
        widget = cache(self._live_view)
        bundle = mime_bundle(self._view(), widget)
        if "google.colab" in sys.modules and _makes_widgets():
            # Colab draws a widget that is not its own only with the metadata that anywidget gives.
            return bundle, widget()._repr_mimebundle_()[1]
        return bundle

    def _display_(self) -> Any:
        """What marimo shows."""
        marimo = sys.modules.get("marimo")
        is_live = marimo and marimo.running_in_notebook() and self._has_live_view()
        return self._live_view() if is_live else self._view()


def _static_bundle(view: View) -> dict[str, Any]:
    return {"text/plain": view.text(), "text/html": view.html()}


def _widget_bundle(make_widget: Callable[[], Any]) -> dict[str, Any]:
    if not in_notebook():
        return {}
    model = {"model_id": make_widget().model_id if _makes_widgets() else uuid4().hex}
    return {_WIDGET_VIEW: {"version_major": 2, "version_minor": 0, **model}, MARKER: model}


def _makes_widgets() -> bool:
    """nbconvert shows the HTML only if the notebook holds no state for the widget, so a batch run makes none.

    Its cells come from a client with no user to answer `input()`. So do Voilà's, but that keeps its kernel for a user.
    """
    if not in_notebook():
        return False
    request = getattr(sys.modules["IPython"].get_ipython(), "parent_header", {})
    return request.get("content", {}).get("allow_stdin") is not False or _is_voilas_kernel()


def _is_voilas_kernel() -> bool:
    """The variable alone cannot tell, as a batch run that this kernel starts inherits it."""
    from ipykernel.connect import get_connection_file

    kernel_id = os.environ.get("VOILA_KERNEL_ID")
    return bool(kernel_id and kernel_id in get_connection_file())


def _new_output(bundle: dict[str, Any]) -> Any:
    """Displays a bundle, and gives the handle that updates it."""
    from IPython.display import display

    return display(bundle, raw=True, display_id=True)


def changed_after_run(changed: Iterable[str]) -> str:
    return f"Changed after this run: {', '.join(changed)}."


def with_stale_mark(view: View, changed: list[str]) -> View:
    """A run's view, under a notice of what has `changed` since, if anything has."""
    mark = View()
    if changed:
        advice = f"{changed_after_run(changed)} Run it again to see the effect."
        mark.notice([Cell("Stale", "strong")], advice)
    return View(*mark.blocks, *view.blocks)


class RunOutput:
    """A run's output, which is rewritten when the run goes stale and so is saved that way. It keeps no run alive."""

    def __init__(self, view: View, make_widget: Callable[[], Any], origin: Origin) -> None:
        self._view, self._widget = view, _widget_bundle(make_widget)
        self._origin, self._changed = origin, origin.changed()
        self._handle = _new_output(self._bundle())
        origin.live_store.watch(self._update)
        _outputs.append(self)

    def _bundle(self) -> dict[str, Any]:
        return _static_bundle(with_stale_mark(self._view, self._changed)) | self._widget

    def _update(self) -> None:
        if (changed := self._origin.changed()) != self._changed:
            self._changed = changed
            self._handle.update(self._bundle(), raw=True)


_outputs: list[RunOutput] = []
"""A live store holds its watchers weakly, and an output stays in the notebook after its run is gone."""


class ProgressBar:
    """Shows in a notebook once a run has taken a second, and leaves nothing behind."""

    def __init__(self, flow: str, total: int | None, doing: str = "Running") -> None:
        self._title, self._total = f"{doing} {flow}", total
        self._started = time.monotonic()
        self._due = self._started + _QUIET_SECONDS
        self._handle: Any = None

    def update(self, rows: int, total: int | None = None) -> None:
        self._total = total or self._total
        if (now := time.monotonic()) < self._due or not in_notebook():
            return
        self._due = now + _REFRESH_SECONDS
        of_total = f" of {self._total:,}" if self._total else ""
        text = f"{self._title}: {rows:,}{of_total} records read, {now - self._started:.0f} s"
        html = render("progress.html", text=text, rows=rows, total=self._total)
        bundle = {"text/plain": redacted(text), "text/html": html}
        if self._handle:
            self._handle.update(bundle, raw=True)
        else:
            self._handle = _new_output(bundle)

    def close(self) -> None:
        if self._handle:
            self._handle.update({"text/plain": "", "text/html": ""}, raw=True)
