"""An exercise: a solution, and the data on which a learner's function must do the same."""

import textwrap
from collections.abc import Iterator
from typing import Any

from celigo_nb.course.marking import Marking
from celigo_nb.data.arrow import arrow_length, arrow_records, is_arrow
from celigo_nb.display.blocks import Cell, Report, View
from celigo_nb.errors import CeligoError
from celigo_nb.flows.hook_points import HOOK_POINTS, hook_point, stub
from celigo_nb.workspace.run import Run
from celigo_nb.workspace.workspace import current, shadow_of

_UNMARKABLE_HOOKS = {name for name, point in HOOK_POINTS.items() if not point.in_flow} | {"postAggregate"}
_SCRIPT_FAULTS = ("script_error", "invalid_extension_response", "invalid_script_routing")
_COMMENT_WIDTH = 100


class Exercise:
    """A task for a learner, whose function must treat some records as the solution does.

    Args:
        name: what `%%celigo_exercise` calls it.
        hook: the hook point, such as "preMap".
        solution: JavaScript with a function for that hook point.
        data: the records that an answer is checked on.
        task: what to write.
        hint: shown after a wrong answer.
        start: the code that the learner begins with. By default, the hook's stub.
        options: keywords for `Workspace.run_hook`, such as `responses` and `page_size`.

    Example:
        Exercise("paid", hook="filter", solution="const f = options => options.record.status === 'paid'", data=orders)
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
        **options: Any,
    ) -> None:
        if hook_point(hook).name in _UNMARKABLE_HOOKS:
            raise CeligoError(f"An exercise is marked by what becomes of a flow's records, so it cannot be on {hook}.")
        self.name, self.hook, self.task, self.hint = name, hook, task.strip(), hint.strip()
        self.solution, self.start = solution.strip(), start.strip() or stub(hook)
        # Both functions must get the same records, at every check.
        if is_arrow(data) and arrow_length(data) is None:
            # A stream can be read only once, and each check reads the data twice.
            data = arrow_records(data, f'The data of "{name}"')
        self._data = list(data) if isinstance(data, Iterator) else data
        self._options = options

    @property
    def cell(self) -> str:
        """The cell that a learner starts from, as in `Exercise("a", hook="filter", solution="", data=orders).cell`."""
        lines = [line for paragraph in self.task.split("\n") for line in textwrap.wrap(paragraph, _COMMENT_WIDTH)]
        name = self.name if self.name.split() == [self.name] else f'"{self.name}"'
        return "\n".join([f"%%celigo_exercise {name}", *(f"// {line}" for line in lines), self.start])

    def check(self, code: str) -> Marking:
        """Runs the solution and an answer on the same data, and compares what became of each record.

        Args:
            code: the answer's JavaScript.

        Example:
            exercise = Exercise("keep", hook="filter", solution="const f = () => true", data=orders)
            assert exercise.check("const keep = options => true").passed
        """
        return Marking(self.name, self.hook, self.hint, run_solution(self), run_answer(self, code))

    def show_solution(self) -> Report:
        """Displays the solution, as in `Exercise("a", hook="filter", solution="", data=orders).show_solution()`."""
        view = View()
        view.line("A solution of", Cell(self.name, "strong"))
        view.code(self.solution)
        return view

    def __repr__(self) -> str:
        return f"<Exercise {self.name!r}, on {self.hook}>"


def run_answer(exercise: Exercise, code: str) -> Run:
    return shadow_of(current()).run_hook(exercise.hook, code, exercise._data, **exercise._options)  # noqa: SLF001


def run_solution(exercise: Exercise) -> Run:
    """Refuses an exercise that could not tell a right answer from a wrong one."""
    expected = run_answer(exercise, exercise.solution)
    errors = expected.errors
    if len(broken := errors[errors["code"].isin(_SCRIPT_FAULTS)]):
        key, message = broken.iloc[0][["trace_key", "message"]]
        raise CeligoError(f'The solution of "{exercise.name}" itself fails, on record {key}: {message}')
    if not expected.stages["input"].any():
        raise CeligoError(f'The exercise "{exercise.name}" has no records, so any answer would pass.')
    return expected
