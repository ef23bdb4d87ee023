"""What applying a lab's draft leaves the user to do."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from celigo_nb.errors import CeligoError
from celigo_nb.flows.cells.text import flow_cell, script_cell
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Store, name_of


@dataclass(frozen=True, repr=False)
class Applied:
    cell: str | None
    """The `%%celigo_flow` cell that gives the flow as it now is; None if no cell can, and `warning` says why."""
    script_cell: str | None
    """The `%%celigo_script` cell, if the router routes by script."""
    json: str
    """The native flow document."""
    warning: str

    def __repr__(self) -> str:
        return f"Applied. {self.warning} See .cell, {'.script_cell, ' if self.script_cell else ''}.json."


def applied(
    flow: Document, script: Document | None, store: Store, typed_bodies: Sequence[str], conditions: Sequence[str]
) -> Applied:
    cell = None
    warning = f'Running the old cell of "{name_of(flow)}"{", or of its script," if script else ""} would undo this'
    try:
        cell = flow_cell(flow, store, typed_bodies, conditions)
        warning += ", so replace its text."
    except CeligoError as error:
        warning += f". {error}"
    native = json.dumps(flow, indent=2, ensure_ascii=False)
    return Applied(cell, script_cell(script, store) if script else None, native, warning)
