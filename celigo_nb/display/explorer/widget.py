"""The explorer as an anywidget."""

from typing import Any

import traitlets

from celigo_nb.display.answering import Answering, sendable, static_file
from celigo_nb.display.bundle import Asks
from celigo_nb.display.explorer.answers import Answers
from celigo_nb.display.explorer.expressions import run_expression
from celigo_nb.display.explorer.following import Following
from celigo_nb.display.explorer.overview import run_overview
from celigo_nb.flows.documents.live_store import Origin
from celigo_nb.trace.trace import Trace


class Explorer(Answering):
    overview = traitlets.Dict().tag(sync=True)
    stale = traitlets.List(traitlets.Unicode()).tag(sync=True)
    _origin: Origin

    def __init__(self, overview: dict[str, Any], answers: Asks) -> None:
        self._esm, self._css = (static_file(name) for name in ("explorer.js", "explorer.css"))
        super().__init__(answers, overview=sendable(overview))

    @classmethod
    def of_run(cls, run: Any, trace: Trace, origin: Origin, more: Asks) -> "Explorer":
        answers = Answers(trace, lambda: run_expression(run))
        asks = {"table": answers.table, "record": answers.record, "value": answers.value, "errors": answers.errors}
        following = Following(run, trace)
        explorer = cls(run_overview(trace), {**asks, "way": following.way, "why": following.why, **more})
        explorer._origin = origin
        origin.live_store.watch(explorer._check_origin)
        explorer._check_origin()
        return explorer

    def _check_origin(self) -> None:
        self.stale = sendable(self._origin.changed())
