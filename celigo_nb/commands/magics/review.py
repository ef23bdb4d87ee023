"""The magics that read a flow without running it. Each docstring is what `%name?` shows."""

from typing import TYPE_CHECKING

from IPython.core.magic import Magics, line_magic, magics_class, no_var_expand

import celigo_nb
from celigo_nb.commands.magics.arguments import Arguments
from celigo_nb.commands.magics.deferred import ready_workspace
from celigo_nb.commands.magics.usages import DESCRIBE, LINT

if TYPE_CHECKING:
    from celigo_nb.display.description import Description
    from celigo_nb.display.lint import LintReport


@magics_class
class ReviewMagics(Magics):
    @no_var_expand
    @line_magic
    def celigo_describe(self, line: str) -> "Description":
        """Say in plain words when a flow runs, where its records go, and what is skipped.

            %celigo_describe FLOW

        FLOW is a name or an id. Quote a name that has spaces.
        """
        return celigo_nb.current().describe(Arguments(DESCRIBE, line).positional[0].text)

    @no_var_expand
    @line_magic
    def celigo_lint(self, line: str) -> "LintReport":
        """List every refusal, and every finding that needs no data, each with its place.

            %celigo_lint [FLOW]

        With no FLOW, it checks every flow and script. The result has `.clean`, and the rows as `.df`.
        """
        return ready_workspace().lint(*(word.text for word in Arguments(LINT, line).positional))
