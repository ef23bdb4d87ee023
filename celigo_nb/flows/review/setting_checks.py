"""Finds the misspelt settings of a planned flow, without data."""

from collections.abc import Iterator

from celigo_nb.errors import nearest
from celigo_nb.flows.documents.store import Store, place_of
from celigo_nb.flows.findings import finding
from celigo_nb.flows.plan.model import Plan
from celigo_nb.flows.review.problems import Problem

_NEAR = 0.75


def setting_checks(plan: Plan, store: Store) -> Iterator[Problem]:
    """A setting may be given only when the flow runs, so only a name that is near one that is set counts."""
    for step, stage in plan.slots():
        family = {"import": "imports", "router": "flows"}.get(step.kind, "exports")
        document = store.get(family, plan.flow_id if step.kind == "router" else step.id)
        for read in stage.reads:
            path = [str(key) for key in read.path]
            is_setting = (read.syntax in ("setting", "template") or read.envelope) and path[0] == "settings"
            if document and is_setting and (meant := _respelt(path, step.variables)):
                details = {"stage": stage.name, "field": ".".join(path), "advice": f'Did you mean "{meant}"?'}
                words, place = finding("unknown-setting", "", 0, **details), place_of(family, document)
                yield Problem("finding", words.code, str(place), words.message, words.fix, place)


def _respelt(path: list[str], holder: object) -> str | None:
    """The path of a setting that is set, if this one misspells it."""
    keys = []
    for key in path:
        if not isinstance(holder, dict) or not (known := key if key in holder else nearest(key, holder, _NEAR)):
            return None
        keys.append(known)
        holder = holder[known]
    return None if keys == path else ".".join(keys)
