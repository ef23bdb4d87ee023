"""What a script's cell shows."""

from celigo_nb.display.blocks import Cell, View
from celigo_nb.display.report import listed
from celigo_nb.flows.documents.sharing import flows_using
from celigo_nb.flows.documents.store import Store


def script_outline(store: Store, name: str, functions: list[str], *, stack: bool) -> View:
    view = View()
    view.line(
        "Stack" if stack else "Script",
        Cell(name, "strong"),
        Cell(f"defines {', '.join(functions)}" if functions else "has no functions", "quiet"),
    )
    family = "stacks" if stack else "scripts"
    if len(flows := flows_using(store, family, store.find(family, name)["_id"])) > 1:
        view.line(Cell("Shared:", "warning"), f"this version holds for the flows {listed(flows)}.")
    return view
