"""Where a function is wired that its script does not define."""

from collections.abc import Iterator
from contextlib import suppress

from celigo_nb.errors import DocumentError
from celigo_nb.flows.documents.model import Document
from celigo_nb.flows.documents.sharing import flows_using
from celigo_nb.flows.documents.store import Store, name_of, place_of
from celigo_nb.flows.findings import finding
from celigo_nb.flows.plan import single
from celigo_nb.flows.plan.build import build_plan
from celigo_nb.flows.plan.model import Plan
from celigo_nb.flows.plan.scope import Inspector
from celigo_nb.nesting import value_at


def missing_functions(plan: Plan, script: str | None = None) -> Iterator[str]:
    """A message for each of a plan's missing functions or, given a script's name, for those of that script."""
    for note in plan.notes:
        if note.code == "function-missing" and script in (None, note.details["script"]):
            words = finding(note.code, "", 0, **note.details)
            yield f"{note.details['place']}: {words.message} {words.fix}"


def broken_by(store: Store, inspector: Inspector, family: str, script: Document) -> list[str]:
    """What fails for want of a function of this script or stack. A flow that is refused anyway is left out."""
    flows: dict[str, list[str]] = {}
    for label in flows_using(store, family, script["_id"]):
        with suppress(DocumentError):
            for message in missing_functions(build_plan(store.find("flows", label), store, inspector), name_of(script)):
                flows.setdefault(message, []).append(f'"{label}"')
    broken = [f"In the flow{'s' * (len(names) > 1)} {', '.join(names)}: {message}" for message, names in flows.items()]
    for plan in _handler_plans(store, inspector):
        broken += missing_functions(plan, name_of(script))
    return broken


def _handler_plans(store: Store, inspector: Inspector) -> Iterator[Plan]:
    """Of the functions that no flow wires: those of APIs, and the routers of AS2 and VAN connections."""
    router = "contentBasedFlowRouter"
    wirings = [("handleRequest", place_of("apis", each), each.get("script") or each) for each in store.all("apis")]
    wirings += [
        (router, place_of("connections", each), ref)
        for each in store.all("connections")
        for kind in ("as2", "van")
        if (ref := value_at(each, kind, router))
    ]
    for point, place, ref in wirings:
        with suppress(DocumentError):
            yield single.handler_plan(point, place.label, ref, store, inspector, place)
