"""Answers the live views: finds the record that a click means, and the Python that gives the same view."""

from collections.abc import Callable
from typing import Any

from celigo_nb.display.debugger.clicks import clicked_in
from celigo_nb.display.debugger.protocol import DebugModel, DebugQuestion
from celigo_nb.display.debugger.view_protocol import Opened, Opening
from celigo_nb.display.explorer.expressions import run_expression
from celigo_nb.trace.trace import Trace


def opened(run: Any, debug: Callable[[DebugQuestion], DebugModel], clicked: DebugQuestion, opening: Opening) -> Opened:
    """The debug view of the record that was `clicked`, or of where the user has gone on to from there."""
    question, key = clicked, clicked["key"]
    if hook := opening.get("hook"):
        question = DebugQuestion(key=key, step=hook["step"], stage=hook["stage"], index=hook["index"])
    model = debug(question)
    if opening.get("culprit") and model.error and (culprit := model.error.key) and culprit != key:
        model = debug(DebugQuestion(key=culprit, step=model.hook.step, stage=model.hook.stage, index=None))
    return Opened(model, run_expression(run) + model.expression)


def opener(run: Any, trace: Trace, debug: Callable[[DebugQuestion], DebugModel]) -> Callable[[Opening], Opened]:
    """What answers the explorer's Debug buttons."""
    return lambda opening: opened(run, debug, clicked_in(trace, opening), opening)
