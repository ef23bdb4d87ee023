"""Where a flow reads from and what it writes to, without the rest of its plan."""

from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.plan.model import Plan
from celigo_nb.workspace.retries.failures import Place, places_in


class FlowShape:
    def __init__(self, flow: Document, plan: Plan) -> None:
        self.id: str = flow["_id"]
        self.document = flow
        self.sources = frozenset(step.id for step in plan.steps if step.kind == "source")
        self.imports = frozenset(step.id for step in plan.steps if step.kind == "import")
        places = places_in(plan)
        self.successors = {
            place: [places[each] for each in step.successors] for place, step in zip(places, plan.steps, strict=True)
        }
        self._ahead: dict[Place, frozenset[str]] = {}

    def meets(self, other: "FlowShape") -> bool:
        """Whether a run of one can deliver what a retry of the other would."""
        return self.id == other.id or not self.imports.isdisjoint(other.imports)

    def imports_ahead(self, start: Place) -> frozenset[str]:
        """The ids of the imports that a record can get to from the start of a step."""
        if start not in self._ahead:
            reached, waiting = set(), [start]
            while waiting:
                if (place := waiting.pop()) not in reached:
                    reached.add(place)
                    waiting += self.successors[place]
            self._ahead[start] = self.imports.intersection(step_id for step_id, _ in reached)
        return self._ahead[start]
