"""Walks a flow's document: the entries that name its steps, and which come after which."""

from typing import NamedTuple

from celigo_nb.flows.documents.model import Document, Flow, Path, typed
from celigo_nb.flows.documents.refusals import processors_of
from celigo_nb.flows.documents.store import place_of


class Entry(NamedTuple):
    fields: Document
    """The entry itself, not a copy."""
    path: Path
    is_source: bool = False

    @property
    def family(self) -> str:
        kind = self.fields.get("type")
        is_import = not self.is_source and (kind == "import" or (kind is None and self.fields.get("_importId")))
        return "imports" if is_import else "exports"

    @property
    def step_id(self) -> str:
        return str(self.fields.get("_importId" if self.family == "imports" else "_exportId") or "")


def sources_of(flow: Document) -> list[Entry]:
    listed = [Entry(each, ("pageGenerators", n), True) for n, each in enumerate(flow.get("pageGenerators") or [])]
    return listed or ([Entry(flow, (), True)] if flow.get("_exportId") else [])


def steps_in(holder: Document, path: Path = ()) -> list[Entry]:
    """The imports and lookups of a branch, or of a flow without routers."""
    listed = [Entry(each, (*path, "pageProcessors", n)) for n, each in enumerate(holder.get("pageProcessors") or [])]
    legacy = holder.get("_importId") and not holder.get("routers")
    return listed or ([Entry(holder, path)] if legacy else [])


def branches_of(flow: Document) -> list[tuple[Document, Path]]:
    return [
        (branch, ("routers", r, "branches", b))
        for r, router in enumerate(flow.get("routers") or [])
        for b, branch in enumerate(router.get("branches") or [])
    ]


def entries_of(flow: Document) -> list[Entry]:
    branched = (entry for branch, path in branches_of(flow) for entry in steps_in(branch, path))
    return [*sources_of(flow), *steps_in(flow), *branched]


def routers_from(flow: Document, router_id: str | None) -> list[int]:
    """The positions of that router and of all that it leads to."""
    routers = flow.get("routers") or []
    ids, waiting = [router.get("id") for router in routers], [router_id]
    found: list[int] = []
    while waiting:
        if (each := waiting.pop()) and each in ids and ids.index(each) not in found:
            found.append(ids.index(each))
            waiting += [branch.get("nextRouterId") for branch in routers[found[-1]].get("branches") or []]
    return found


class StepIds(NamedTuple):
    sources: list[str]
    others: list[str]

    @property
    def all(self) -> list[str]:
        return [*self.sources, *self.others]


def step_ids(document: Document) -> StepIds:
    """Refuses a flow with a field of the wrong kind, which a loaded one may have."""
    place = place_of("flows", document)
    flow = typed(Flow, document, place)
    sources = [entry.export_id for entry in flow.page_generators or []] or [flow.export_id]
    others = [entry.import_id or entry.export_id for entry, _ in processors_of(flow, place)] or [flow.import_id]
    return StepIds(list(filter(None, sources)), list(filter(None, others)))
