"""A replay's mismatches as text for a terminal."""

import textwrap
from itertools import zip_longest

from celigo_nb.display.blocks import View, clipped, counted, printable
from celigo_nb.workspace.cases.mismatches import Mismatch

_MAX_ROWS = 20
_MAX_CHARACTERS = 60
_CHARACTERS_BEFORE_CHANGE = 20
_MAX_ERROR_CHARACTERS = 600


def report(found: list[Mismatch]) -> str:
    records = [each for each in found if each.key]
    shown = records[:_MAX_ROWS] + [each for each in found if not each.key][:_MAX_ROWS]
    view = View()
    view.table(["Trace key", "Step", "Field", "Expected", "Got"], [_cells(each) for each in shown])
    head, *rows = view.text().split("\n")
    lines, last_error = [head], ""
    for row, mismatch in zip(rows, shown, strict=True):
        lines.append(row)
        if mismatch.error:
            error = "the same error" if mismatch.error == last_error else mismatch.error
            lines.append(textwrap.indent(printable(clipped(error, _MAX_ERROR_CHARACTERS)), "    "))
            last_error = mismatch.error
    if len(shown) < len(found):
        lines.append(f"Showing {len(shown)} of {counted(len(found), 'difference')}.")
    return "\n".join(lines)


def _cells(mismatch: Mismatch) -> list[str]:
    key, step, field, expected, got, _ = mismatch
    if max(len(expected), len(got)) > _MAX_CHARACTERS:
        # Long values are cut so that the place where they part stays in view.
        parting = next((at for at, (was, now) in enumerate(zip_longest(expected, got)) if was != now), 0)
        if (start := parting - _CHARACTERS_BEFORE_CHANGE) > 0:
            expected, got = "…" + expected[start:], "…" + got[start:]
    return [clipped(text, _MAX_CHARACTERS) for text in (key or "(run)", step, field, expected, got)]
