"""Finds response mappings that nothing reads. Where a later step might read the whole record, it keeps quiet."""

import json
import re
from collections.abc import Iterator
from typing import Any

from celigo_nb.flows.documents.entries import Entry, branches_of, routers_from, steps_in
from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.documents.model import MOCKS, Document
from celigo_nb.flows.documents.references import references
from celigo_nb.flows.documents.store import Store, place_of
from celigo_nb.flows.review.problems import Problem, item

_WHOLE_RECORD = re.compile(r'"\$(?:\.?\.\*)?"|\{\{[^}]*\b(?:record|data|rows|this)\s*[)}\s]')
_NO_READERS = (*MOCKS, "name", "description", "aiDescription")


def unread_mappings(flow: Document, store: Store) -> Iterator[Problem]:
    for holder, path in [(flow, ()), *branches_of(flow)]:
        routers = [flow["routers"][number] for number in routers_from(flow, holder.get("nextRouterId"))]
        branches = [branch for router in routers for branch in router.get("branches") or []]
        own = steps_in(holder, path)
        for number, entry in enumerate(own):
            later = [*own[number + 1 :], *(each for branch in branches for each in steps_in(branch))]
            steps = [store.get(each.family, each.step_id) for each in later]
            if any(step is None or _sends_as_is(each, step) for each, step in zip(later, steps, strict=True)):
                continue
            readers: list[Any] = (
                [{"hooks": each.fields.get("hooks")} for each in (entry, *later)]
                + [router.get("script") for router in routers]
                + [branch.get("inputFilter") for branch in branches]
            )
            readers += [{key: value for key, value in (step or {}).items() if key not in _NO_READERS} for step in steps]
            text = json.dumps(readers, ensure_ascii=False)
            scripted = any(family in ("scripts", "stacks") for family, _ in references({"readers": readers}))
            unread = [name for name in _written(entry) if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)]
            if unread and not scripted and not _WHOLE_RECORD.search(text):
                place = place_of("flows", flow).at(*entry.path, "responseMapping")
                yield item("response-mapping-unread", place, fields=", ".join(f'"{name}"' for name in unread))


def _rows(mapping: Any) -> list[Any]:
    parts = [mapping.get("fields"), mapping.get("lists")] if isinstance(mapping, dict) else []
    return [row for part in parts if isinstance(part, list) for row in part]


def _sends_as_is(entry: Entry, step: Document) -> bool:
    return entry.family == "imports" and not step.get("mappings") and not _rows(step.get("mapping"))


def _written(entry: Entry) -> list[str]:
    """The top-level fields."""
    targets = (row.get("generate") for row in _rows(entry.fields.get("responseMapping")) if isinstance(row, dict))
    paths = (keys_of(target.removeprefix("*.")) for target in targets if isinstance(target, str))
    return list(dict.fromkeys(path[0] for path in paths if path))
