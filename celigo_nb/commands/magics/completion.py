"""Tab completion: of names on a magic's line, and of the JavaScript under it."""

from typing import Any

from IPython.core.completer import CompletionContext, SimpleMatcherResult, context_matcher
from IPython.core.interactiveshell import InteractiveShell

from celigo_nb.commands.magics.line_completion import complete_line
from celigo_nb.commands.magics.script_completion import complete_script

_IDENTIFIER = "celigo_nb.names"


def install_completion(shell: InteractiveShell) -> None:
    def complete(context: CompletionContext) -> SimpleMatcherResult:
        return complete_line(context, shell) or complete_script(context)

    matchers: list[Any] = shell.Completer.custom_matchers
    matchers[:] = [each for each in matchers if getattr(each, "matcher_identifier", None) != _IDENTIFIER]
    matchers.append(context_matcher(identifier=_IDENTIFIER, priority=100)(complete))
