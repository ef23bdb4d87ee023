"""Notes the fields that a flow's cell adds and that nothing reads."""

from collections.abc import Iterable

from celigo_nb.flows.cells.checks import UnreadField
from celigo_nb.flows.plan.model import Note, Plan


def note_unread_fields(plan: Plan, fields: Iterable[UnreadField]) -> None:
    """A field of the flow's own document is noted on the first step."""
    numbers = {step.id: number for number, step in enumerate(plan.steps)}
    for key, line, document_id in fields:
        details = {"field": key, "line": str(line)}
        plan.notes.append(Note(code="field-not-read", step=numbers.get(document_id, 0), details=details))
