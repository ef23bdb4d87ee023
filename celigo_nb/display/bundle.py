"""The MIME bundle of something that has both a static view and a widget."""

import sys
from collections.abc import Callable, Mapping
from typing import Any
from uuid import uuid4

from celigo_nb.display.blocks import View

Question = dict[str, Any]
"""From the view of a widget."""
Asks = Mapping[str, Callable[[Question], Any]]
"""What answers each kind of question."""

MARKER = "application/vnd.celigo-nb.view+json"
"""The JupyterLab extension renders this as the static view until the widget is live."""

_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def mime_bundle(static: View, make_widget: Callable[[], Any]) -> dict[str, Any]:
    bundle: dict[str, Any] = {"text/plain": static.text(), "text/html": static.html()}
    if in_notebook():
        # nbconvert shows the HTML only if the notebook holds no state for the widget, so a batch run makes none.
        model = {"model_id": uuid4().hex if _is_batch_run() else make_widget().model_id}
        bundle |= {_WIDGET_VIEW: {"version_major": 2, "version_minor": 0, **model}, MARKER: model}
    return bundle


def _is_batch_run() -> bool:
    """Whether the running cell came from a client with no user to answer `input()`, as nbclient's cells do."""
    request = getattr(sys.modules["IPython"].get_ipython(), "parent_header", {})
    return request.get("content", {}).get("allow_stdin") is False
