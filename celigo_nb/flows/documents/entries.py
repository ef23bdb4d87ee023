"""Walks a flow's document: the entries that name its steps, and which come after which."""

from typing import NamedTuple

from celigo_nb.flows.documents.model import Document, Flow, Path, typed
from celigo_nb.flows.documents.store import place_of


class Entry(NamedTuple):
    """A member of a flow's pageGenerators or pageProcessors, which names one step."""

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


def _members(holder: Document, key: str, path: Path = ()) -> list[tuple[Document, Path]]:
    """The objects in one of a flow's lists, with their paths. A flow that is not yet checked may hold anything."""
    members = holder[key] if isinstance(holder.get(key), list) else []
    return [(each, (*path, key, number)) for number, each in enumerate(members) if isinstance(each, dict)]


def sources_of(flow: Document) -> list[Entry]:
    listed = [Entry(each, path, is_source=True) for each, path in _members(flow, "pageGenerators")]
    return listed or ([Entry(flow, (), is_source=True)] if flow.get("_exportId") else [])


def steps_in(holder: Document, path: Path = ()) -> list[Entry]:
    """The imports and lookups of a branch, or of a flow without routers."""
    listed = [Entry(*each) for each in _members(holder, "pageProcessors", path)]
    legacy = holder.get("_importId") and not holder.get("routers")
    return listed or ([Entry(holder, path)] if legacy else [])


def branches_of(flow: Document) -> list[tuple[Document, Path]]:
    return [branch for router, path in _members(flow, "routers") for branch in _members(router, "branches", path)]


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
    """The ids of a flow's steps. It refuses a flow with a field of the wrong kind, which a loaded one may have."""
    typed(Flow, document, place_of("flows", document))
    entries = [entry for entry in entries_of(document) if entry.step_id]
    sources = [entry.step_id for entry in entries if entry.is_source]
    return StepIds(sources, [entry.step_id for entry in entries if not entry.is_source])
