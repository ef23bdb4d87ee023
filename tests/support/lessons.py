"""Writes small notebooks, and lessons of them."""

import io
from contextlib import redirect_stdout

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from celigo_nb.commands.cli import main


def notebook(path, *cells):
    """A text is a code cell."""
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[new_code_cell(c) if isinstance(c, str) else c for c in cells]), path)
    return path


def lesson(output, *notebooks):
    """What the command printed."""
    with redirect_stdout(io.StringIO()) as printed:
        assert main(["lesson", *map(str, notebooks), "--output", str(output)]) == 0
    return printed.getvalue()
