"""Tab completion in the body of a flow cell, and of a mapping or a template that is tried alone."""

import re
from contextlib import suppress
from typing import Any

from celigo_nb.commands.magics.completer import Context, Offer, Offers
from celigo_nb.commands.magics.deferred import current_state
from celigo_nb.commands.magics.flows import celigo_flow
from celigo_nb.errors import CeligoError
from celigo_nb.redactor import redactor

_CELL = re.compile(r"\s*%%celigo_(?P<magic>flow|mapping|template)(?!\S)(?P<line>.*)\n(?P<body>[\s\S]*)")


def complete_flow(context: Context, variables: dict[str, Any]) -> Offers | None:
    """None in any other cell."""
    before = "\n".join([*context.full_text.split("\n")[: context.cursor_line], context.text_until_cursor])
    if (cell := _CELL.fullmatch(before)) is None:
        return None
    from celigo_nb.commands.magics.editor.flow_offers import FlowOffers
    from celigo_nb.flows.cells.cursor import find_cursor

    flow, body, after = "", cell["body"], context.full_text[len(before) :]
    if cell["magic"] != "flow":
        opening = _opening(cell["magic"], body + after)
        body, after = opening + f"\n{body}".replace("\n", "\n    "), after.replace("\n", "\n    ")
        variables = {name: variables[name] for name in cell["line"].split()[:1] if name in variables}
    else:
        with suppress(CeligoError):
            flow = celigo_flow.parse(cell["line"], {})["name"]
    typed, fitting = "", []
    if cursor := find_cursor(body, after):
        with redactor.forgetting():
            typed, meanings = FlowOffers(cursor, flow, current_state(), variables).offers()
            # The JupyterLab extension knows a meaning by its full stop.
            fitting = [
                Offer(_escaped(text, cursor.quote), type=redactor.text(f"{meaning}."))
                for text, meaning in meanings.items()
                if redactor.text(text) == text
            ]
        if not before.endswith(typed):
            typed = _escaped(typed, cursor.quote)
    if not fitting or not context.text_until_cursor.endswith(typed):
        # IPython falls back on Python's names unless it is given something, so what is typed completes to itself.
        typed = re.findall(r"\w*\Z", context.text_until_cursor)[0]
        fitting = [Offer(typed, type="text")]
    return {"completions": fitting, "matched_fragment": typed, "suppress": True, "ordered": True}


def _opening(magic: str, body: str) -> str:
    """What the body of a template or a mapping is indented under, to be read as a flow."""
    if magic == "template":
        return "body: |"
    step = "pageProcessors:\n- import:"
    if re.search(r"^mappings?:", body, re.MULTILINE):
        return step
    return f"{step}\n   mapping:" if re.search(r"^(fields|lists):", body, re.MULTILINE) else f"{step}\n   mappings:"


def _escaped(text: str, quote: str) -> str:
    """As YAML writes it inside these quotes."""
    if quote == '"':
        return text.replace("\\", "\\\\").replace('"', '\\"')
    return text.replace("'", "''") if quote else text
