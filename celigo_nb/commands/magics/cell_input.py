"""Hands the text of a script or flow cell to its magic as it was typed."""

from IPython.core.inputtransformer2 import cell_magic, leading_empty_lines
from IPython.core.interactiveshell import InteractiveShell


class _VerbatimCells:
    """IPython cleans every cell as Python: it empties blank lines, and strips `>>>` and `...` as prompts."""

    has_side_effects = True
    """Keeps it out of the terminal's test for whether a cell is complete."""

    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell

    def __call__(self, lines: list[str]) -> list[str]:
        cell = leading_empty_lines(lines)
        first_word = cell[0].split()[:1] if cell and cell[0].startswith("%%") else [""]
        magic = self._shell.find_cell_magic(first_word[0][2:])
        is_ours = getattr(magic, "__module__", "").startswith("celigo_nb.")
        return cell_magic(cell) if is_ours else lines


def keep_cells_verbatim(shell: InteractiveShell) -> None:
    cleanups = shell.input_transformers_cleanup
    cleanups[:] = [_VerbatimCells(shell), *(each for each in cleanups if not isinstance(each, _VerbatimCells))]
