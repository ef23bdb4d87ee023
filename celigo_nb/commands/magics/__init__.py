"""The cell and line magics: a few lines each over the Python API."""

from IPython.core.inputtransformer2 import cell_magic, leading_empty_lines
from IPython.core.interactiveshell import InteractiveShell

from celigo_nb.commands.magics import downloads, exploring, flows, learning, mappings, platforms
from celigo_nb.commands.magics.completer import Context, Offers, add_matcher
from celigo_nb.commands.magics.editor.channel import listen
from celigo_nb.commands.magics.editor.flow_completion import complete_flow
from celigo_nb.commands.magics.line_completion import complete_line
from celigo_nb.commands.magics.magic import Magic
from celigo_nb.commands.magics.script_completion import complete_script

_MODULES = (flows, mappings, exploring, downloads, learning, platforms)
MAGICS = [each for module in _MODULES for each in vars(module).values() if isinstance(each, Magic)]


def register(shell: InteractiveShell) -> None:
    """Adds the magics and their completion, in place of those of an earlier `%load_ext`."""

    def complete(context: Context) -> Offers:
        return (
            complete_line(context, shell, MAGICS) or complete_flow(context, shell.user_ns) or complete_script(context)
        )

    for each in MAGICS:
        shell.register_magic_function(each, each.kind, each.name)
    add_matcher(shell, complete)
    cleanups = shell.input_transformers_cleanup
    cleanups[:] = [_keep_verbatim, *(each for each in cleanups if each is not _keep_verbatim)]
    listen(shell)


def _keep_verbatim(lines: list[str]) -> list[str]:
    """Hands a cell to its magic before IPython cleans it as Python, which empties blank lines and strips `...`."""
    cell = leading_empty_lines(lines)
    first_word = cell[0].split()[0] if cell and cell[0].startswith("%%") else ""
    return cell_magic(cell) if any(first_word == each.title for each in MAGICS) else lines


# Keeps it out of the terminal's test for whether a cell is complete.
vars(_keep_verbatim)["has_side_effects"] = True
