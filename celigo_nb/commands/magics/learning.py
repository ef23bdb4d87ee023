"""The magics for learning hooks."""

from collections.abc import Callable
from typing import Any

from celigo_nb.commands.magics.deferred import ready_workspace
from celigo_nb.commands.magics.flows import hook_argument
from celigo_nb.commands.magics.magic import argument, magic
from celigo_nb.errors import CeligoError, as_in_editor
from celigo_nb.flows.hook_points import stub_cell


@magic("line")
@argument("HOOK", nargs="?", help="explain every option of this one")
def celigo_hooks(hook: str | None = None) -> object:
    """Show where each hook sits, which one to use for what, and what each gets and returns."""
    from celigo_nb.display.hook_map import hook_map

    return hook_map(hook)


@magic("line")
@hook_argument
def celigo_stub(hook: str, write_cell: Callable[[str], None]) -> None:
    """Write a cell to edit: a working function for a hook point, with its contract in a comment."""
    write_cell(stub_cell(hook))


@magic("line_cell")
@argument("NAME", nargs="?", help="one of the course's exercises, or an Exercise that a variable holds")
@argument("--solution", action="store_true", help="show a solution")
def celigo_exercise(
    solution: bool,
    cell: str | None,
    lines_above: int,
    variables: dict[str, Any],
    write_cell: Any,
    name: str | None = None,
) -> object:
    """Check the cell's function on records that you have not seen.

    With one %, it writes the exercise's starting cell. With no NAME, it lists the exercises.
    """
    ready_workspace()
    from celigo_nb.course.catalog import exercise_list, find_exercise

    if name is None:
        if cell is not None or solution:
            raise CeligoError("NAME is missing. %celigo_exercise by itself lists the exercises.")
        return exercise_list(variables)
    exercise = find_exercise(name, variables)
    if solution:
        return exercise.show_solution()
    return write_cell(exercise.cell) if cell is None else exercise.check(as_in_editor(cell, lines_above))
