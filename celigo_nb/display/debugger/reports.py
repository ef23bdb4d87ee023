"""What `run.debug` and `run.coverage` return."""

from collections.abc import Callable
from typing import Any

from celigo_nb.display.blocks import Report, View
from celigo_nb.display.debugger.protocol import CoverageModel, DebugModel

Asks = dict[str, Callable[[Any], Any]]
"""What answers each of `protocol.Questions`, by its name."""


class Debug(Report):
    """A hook's source, with the values that each line had for one record.

    Example:
        run.debug(1003).values
    """

    def __init__(self, model: DebugModel, answers: Asks) -> None:
        self._model, self._answers = model, answers

    def _view(self) -> View:
        return View()


class Coverage(Report):
    """A run's scripts, with the lines that no record reached marked.

    Example:
        run.coverage().df
    """

    def __init__(self, model: CoverageModel, answers: Asks) -> None:
        self._model, self._answers = model, answers

    def _view(self) -> View:
        return View()
