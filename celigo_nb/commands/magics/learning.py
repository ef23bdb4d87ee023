"""The magics for learning hooks. Each docstring is what `%name?` shows."""

from typing import TYPE_CHECKING

from IPython.core.magic import line_cell_magic, line_magic, magics_class, no_var_expand

from celigo_nb.commands.magics.arguments import Arguments
from celigo_nb.commands.magics.base import NotebookMagics
from celigo_nb.commands.magics.deferred import ready_workspace
from celigo_nb.commands.magics.usages import EXERCISE, HOOKS
from celigo_nb.errors import CeligoError

if TYPE_CHECKING:
    from celigo_nb.course.exercises.marking import Marking
    from celigo_nb.display.blocks import View


@magics_class
class LearningMagics(NotebookMagics):
    @no_var_expand
    @line_cell_magic
    def celigo_exercise(self, line: str, cell: str | None = None) -> "Marking | View | None":
        """Check the cell's function on records that you have not seen.

            %%celigo_exercise [NAME] [--solution]

            %%celigo_exercise NAME            checks the function below it
            %celigo_exercise NAME --solution  shows a solution
            %celigo_exercise NAME             writes the exercise's starting cell
            %celigo_exercise                  lists the exercises

        NAME is one of the course's, or that of an Exercise which a variable holds.
        """
        arguments = Arguments(EXERCISE, line)
        ready_workspace()
        from celigo_nb.course.exercises.course import exercise_list, find_exercise

        if not arguments.positional:
            if cell is not None or arguments.options:
                raise CeligoError("NAME is missing. %celigo_exercise by itself lists the exercises.")
            return exercise_list(self._variables)
        exercise = find_exercise(arguments.positional[0].text, self._variables)
        if "--solution" in arguments.options:
            return exercise.show_solution()
        if cell is not None:
            return exercise.check(cell)
        self._write_next_cell(exercise.cell)
        return None

    @no_var_expand
    @line_magic
    def celigo_hooks(self, line: str) -> "View":
        """Show where each hook sits, which one to use for what, and what each gets and returns.

            %celigo_hooks [HOOK]

        With a HOOK, it explains every option of that one.
        """
        from celigo_nb.display.hook_map import hook_map

        return hook_map(*(word.text for word in Arguments(HOOKS, line).positional))
