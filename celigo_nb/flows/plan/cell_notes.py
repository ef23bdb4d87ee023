"""The findings that come from a flow's cell, and not from the documents that it made."""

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
