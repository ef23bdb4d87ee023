"""The mark on a run's static view once its flow or scripts have changed."""

from collections.abc import Callable
from typing import Any

from celigo_nb.display.blocks import Cell, View
from celigo_nb.display.bundle import in_notebook
from celigo_nb.flows.documents.live_store import Origin


def _mark(changed: list[str]) -> View:
    view = View()
    view.notice(
        [Cell("Stale", "strong")], f"Changed after this run: {', '.join(changed)}. Run it again to see the effect."
    )
    return view


def marked_text(text: str, changed: list[str]) -> str:
    return f"{_mark(changed).text()}\n{text}" if changed else text


def marked_html(html: str, changed: list[str]) -> str:
    return _mark(changed).html() + html if changed else html


def marked_bundle(bundle: dict[str, Any], changed: list[str]) -> dict[str, Any]:
    return bundle | {
        "text/plain": marked_text(bundle["text/plain"], changed),
        "text/html": marked_html(bundle["text/html"], changed),
    }


class _Output:
    """A run's output in a notebook. It does not keep the run alive."""

    def __init__(self, bundle: dict[str, Any], origin: Origin) -> None:
        from IPython.display import DisplayHandle

        self._bundle, self._origin, self._changed = bundle, origin, origin.changed()
        self._handle = DisplayHandle()
        self._handle.display(marked_bundle(bundle, self._changed), raw=True)
        origin.live_store.watch(self._update)

    def _update(self) -> None:
        if (changed := self._origin.changed()) != self._changed:
            self._changed = changed
            self._handle.update(marked_bundle(self._bundle, changed), raw=True)


_outputs: list[_Output] = []
"""A live store holds its watchers weakly, and an output stays in the notebook after its run is gone."""


def display_marked(make_bundle: Callable[[], dict[str, Any]], origin: Origin) -> None:
    """For `_ipython_display_`: an output that is rewritten when the run goes stale, so that it is saved that way."""
    if not in_notebook():
        # IPython then asks for the `_repr_*_` forms.
        raise NotImplementedError
    _outputs.append(_Output(make_bundle(), origin))
