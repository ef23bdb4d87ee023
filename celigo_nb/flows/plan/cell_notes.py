"""The findings that come from a flow's cell, and not from the documents that it made."""

from collections.abc import Iterable

from celigo_nb.flows.cells.checks import UnreadField
from celigo_nb.flows.documents.sharing import flows_using
from celigo_nb.flows.documents.store import Store
from celigo_nb.flows.plan.model import Note, Plan


def note_shared_changes(plan: Plan, flow_id: str, before: Store, after: Store) -> None:
    """Notes the steps that the cell has changed for other flows too."""
    for number, step in enumerate(plan.steps):
        family = "imports" if step.kind == "import" else "exports"
        changed = before.get(family, step.id) not in (None, after.get(family, step.id))
        if changed and (others := flows_using(after, family, step.id, but=flow_id)):
            flows = ", ".join(f'"{name}"' for name in others)
            plan.notes.append(Note(code="shared-step-changed", step=number, details={"flows": flows}))


def note_unread_fields(plan: Plan, fields: Iterable[UnreadField]) -> None:
    """Notes the fields that the cell adds and nothing reads. Those of the flow's own document go on the first step."""
    numbers = {step.id: number for number, step in enumerate(plan.steps)}
    for key, line, document_id in fields:
        details = {"field": key, "line": str(line)}
        plan.notes.append(Note(code="field-not-read", step=numbers.get(document_id, 0), details=details))
