"""What a NetSuite or Salesforce import searched for, and what followed, from what its stages gave."""

from collections.abc import Iterator
from typing import Any

from celigo_nb.data.values import as_text
from celigo_nb.flows.plan.model import FindExisting, RunSearches, Submit, Upsert
from celigo_nb.trace.record_path import Visit

_MAX_SEARCHES = 6
_ACTIONS = {
    "create": "it is to be created",
    "update": "it is to be updated",
    "delete": "it is to be deleted",
    "skip": "it is skipped",
    "fail": "it fails",
}


def search_sentences(visit: Visit) -> Iterator[str]:
    """A sentence, and then any details of it. Nothing for a stage that has no search to tell of."""
    step, stage = visit.step, visit.stage
    if isinstance(stage, Submit) and visit.was_sent and step.existence.operation in ("add", "insert"):
        if not any(isinstance(each, FindExisting) for each in step.stages):
            yield f"{step.name} makes no search for an existing record, so it is to be created."
    elif visit.after is None:
        return
    elif isinstance(stage, FindExisting):
        unbound = " Nothing is bound to that search." * (stage.lookup not in step.bound_lookups)
        yield f"{step.name} {_searched(visit.record)}, so {_ACTIONS[visit.record['action']]}.{unbound}"
    elif isinstance(stage, Upsert):
        match = f"{stage.field} is {as_text(visit.record[stage.field])}"
        yield f"{step.name} upserts it with no search: Salesforce updates the record whose {match}, or creates one."
    elif isinstance(stage, RunSearches) and (searches := visit.record["searches"]):
        yield f"The lookups of {step.name} made {len(searches):,} {'search' if len(searches) == 1 else 'searches'}."
        for search in sorted(searches, key=lambda each: each.get("matches") == 1)[:_MAX_SEARCHES]:
            line = f", for line {search['line']}," if search["line"] else ""
            yield f"{search['lookup']}{line} {_searched(search)}."
        if len(searches) > _MAX_SEARCHES:
            yield f"The stage {stage.name} has the other {len(searches) - _MAX_SEARCHES:,}."


def _searched(search: dict[str, Any]) -> str:
    asked = f"searched {search['recordType']} for {search['criteria']}"
    if "error" in search:
        return f"{asked}, which failed"
    count, values = search["matches"], ", ".join(as_text(each) for each in search["found"] if each is not None)
    if count > 1:
        return f"{asked} and found {count:,} matches{values and f' ({values})'}"
    return f"{asked} and found {(values or 'a match') if count else 'nothing'}"
