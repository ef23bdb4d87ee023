"""An exercise: a reference function, and the data that a learner's must treat the same way."""

import textwrap
from collections.abc import Iterator
from typing import Any

from celigo_nb.course.exercises.marking import Marking
from celigo_nb.display.blocks import Cell, View
from celigo_nb.errors import CeligoError
from celigo_nb.flows.hook_points import HOOK_POINTS, hook_point, stub
from celigo_nb.workspace.run import Run
from celigo_nb.workspace.workspace import current, shadow_of

_UNCHECKABLE = {name for name, point in HOOK_POINTS.items() if not point.in_flow} | {"postAggregate"}
_BREAKDOWNS = ("script_error", "invalid_extension_response", "invalid_script_routing")
_COMMENT_WIDTH = 100


class Exercise:
    """`solution` is a script with a function for the hook point `hook`, and `data` the cases that it is checked on.

    `task` says what to write, `start` is the code that the learner begins with, and `hint` shows after a wrong answer.
    Other keywords, such as `responses` and `page_size`, go to `Workspace.run_hook`.
    """

    def __init__(
        self,
        name: str,
        *,
        hook: str,
        solution: str,
        data: Any,
        task: str = "",
        hint: str = "",
        start: str = "",
        **setup: Any,
    ) -> None:
        if hook_point(hook).name in _UNCHECKABLE:
            raise CeligoError(f"An exercise is marked by what becomes of a flow's records, so it cannot be on {hook}.")
        self.name, self.hook, self.task, self.hint = name, hook, task.strip(), hint.strip()
        self.solution, self.start = solution.strip(), start.strip() or stub(hook)
        # Both functions must get the same records, at every check.
        self._data = list(data) if isinstance(data, Iterator) else data
        self._setup = setup

    @property
    def cell(self) -> str:
        """The cell that a learner starts from."""
        lines = [line for paragraph in self.task.split("\n") for line in textwrap.wrap(paragraph, _COMMENT_WIDTH)]
        name = self.name if self.name.split() == [self.name] else f'"{self.name}"'
        return "\n".join([f"%%celigo_exercise {name}", *(f"// {line}" for line in lines), self.start])

    def check(self, code: str) -> Marking:
        """Runs the solution and `code` on the same data, and compares what became of each record."""
        expected = self._run(self.solution)
        errors = expected.errors
        if len(broken := errors[errors["code"].isin(_BREAKDOWNS)]):
            key, message = broken.iloc[0][["trace_key", "message"]]
            raise CeligoError(f'The solution of "{self.name}" itself fails, on record {key}: {message}')
        if not expected.stages["input"].any():
            raise CeligoError(f'The exercise "{self.name}" has no records, so any answer would pass.')
        return Marking(self.name, self.hook, self.hint, expected, self._run(code))

    def _run(self, code: str) -> Run:
        return shadow_of(current()).run_hook(self.hook, code, self._data, **self._setup)

    def show_solution(self) -> View:
        view = View()
        view.line("A solution of", Cell(self.name, "strong"))
        view.code(self.solution)
        return view

    def __repr__(self) -> str:
        return f"<Exercise {self.name!r}, on {self.hook}>"
