"""What a flow needs in order to run."""

from dataclasses import dataclass, field

from celigo_nb.errors import DocumentError, reported
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.store import Store
from celigo_nb.flows.plan.build import build_plan
from celigo_nb.flows.plan.scope import Inspector, inspected
from celigo_nb.flows.review.wiring import missing_functions


@dataclass(frozen=True)
class Needs:
    """What a loaded flow lacks before it can run. A load report's `flows` has one for each."""

    flow: str
    """The name to run it by."""
    problem: str | None = None
    """Why it cannot run at all."""
    sources: list[str] = field(default_factory=list)
    """The sources with no mock, which must be given data."""
    lookups: list[str] = field(default_factory=list)
    """The lookups and searches that find nothing unless they are given data."""
    missing_functions: list[str] = field(default_factory=list)
    """A message for each function that it wires and a script lacks. It runs, and fails the records that reach one."""

    @property
    def ready(self) -> bool:
        """Whether the flow can run with no data given: it has no `problem`, and every source has a mock."""
        return not self.problem and not self.sources


def needs_of(flow: Document, store: Store, inspector: Inspector) -> Needs:
    name = store.label("flows", flow)
    if flow.get("isAbstract"):
        return Needs(name, "An abstract flow cannot run.")
    try:
        plan = build_plan(flow, store, inspector)
    except DocumentError as error:
        # Without the excerpt, which the report has under the script's own name.
        return Needs(name, str(DocumentError(error.reason, error.place, error.code)))
    unanswered = [step for step in plan.steps if step.answer is None]
    sources, lookups = ([step.name for step in unanswered if step.kind == kind] for kind in ("source", "lookup"))
    lookups += (each for step in plan.steps for each in step.unbound_lookups)
    return Needs(name, None, sources, list(dict.fromkeys(lookups)), list(missing_functions(plan)))


def script_problem(script: Document, store: Store, inspector: Inspector) -> str | None:
    name = store.label("scripts", script)
    if not isinstance(script.get("content"), str):
        return f'Script "{name}" came without its code.'
    try:
        inspected(script | {"name": name}, store, inspector)
    except DocumentError as error:
        return reported(error)
    return None
