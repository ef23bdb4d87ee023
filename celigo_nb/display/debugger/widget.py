"""`run.debug` and `run.coverage` as an anywidget."""

from typing import Any

import traitlets

from celigo_nb.display.answering import Answering, Asks, static_file
from celigo_nb.display.debugger.opening import opened
from celigo_nb.display.debugger.protocol import CoverageModel, DebugQuestion
from celigo_nb.display.debugger.view_protocol import Covered, Opened, Opening, Shows
from celigo_nb.display.explorer.expressions import run_expression


class _Debugger(Answering):
    shows = traitlets.Unicode().tag(sync=True)

    def __init__(self, shows: Shows, answers: Asks) -> None:
        self._esm, self._css = (static_file(name) for name in ("debugger.js", "debugger.css"))
        super().__init__(answers, shows=shows)


def debug_widget(run: Any, answers: Asks, record: DebugQuestion, shows: Shows = "debug") -> Answering:
    return _Debugger(shows, {"opened": lambda opening: opened(run, answers["debug"], record, opening)})


def coverage_widget(run: Any, answers: Asks, model: CoverageModel) -> Answering:
    def open_record(opening: Opening) -> Opened:
        record = answers["lineRecords"](opening["line"]).records[opening["record"]]
        clicked = DebugQuestion(key=record.key, step=record.step, stage=record.stage, index=None)
        return opened(run, answers["debug"], clicked, opening)

    covered = Covered(model, f"{run_expression(run)}.coverage()")
    return _Debugger("coverage", {**answers, "covered": lambda _: covered, "opened": open_record})
