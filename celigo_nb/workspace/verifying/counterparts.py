"""Which of our stages each of the platform's stands for, and what keeps one from being compared."""

import re

import msgspec

from celigo_nb.flows.documents.store import Store
from celigo_nb.flows.plan import model
from celigo_nb.flows.plan.model import Stage, Step

COMPARED = {
    **dict.fromkeys(["transformTwoDotZero", "transform", "transformation"], "transform"),
    "outputFilter": "outputFilter",
    "inputFilter": "inputFilter",
    "mapping": "mapping",
    "responseTransformation": "responseTransform",
    **{f"{hook}Hook": hook for hook in ("preSavePage", "preMap", "postMap", "postSubmit", "postResponseMap")},
}
"""By the platform's name for a stage, in a test run or a log: its `role_of` here."""

_CALL = "It is the call to the application, which is never made here."
_MERGE = "It needs both the record and the response, and a capture is not known to hold both."
_ROUTE = "How a capture shows a record's branches is not documented."
NOT_COMPARED = {
    **dict.fromkeys(["request", "response", "parse", "apiCall"], ("request", _CALL)),
    **dict.fromkeys(["responseMap", "responseMapping"], ("responseMapping", _MERGE)),
    **dict.fromkeys(["router", "routing"], ("route", _ROUTE)),
    "group": ("group", "How a capture shows groups is not documented."),
}
"""Likewise, with the reason."""

_ROLES = {*COMPARED.values(), "responseMapping", "route", "group", "preParse", "fileFilter", "postAggregate"}


def role_of(stage: Stage) -> str | None:
    """What a stage that decides or reshapes does. Its own name would not tell a step's two filters apart."""
    if type(stage) is model.Filter:
        return "inputFilter" if stage.skips_step else "outputFilter"
    return stage.name if stage.name in _ROLES else None


def obstacle(step: Step, stage: Stage, store: Store) -> str | None:
    """Why the stage cannot be given what it had on the platform, if it cannot."""
    if isinstance(stage, model.PreSaveResults):
        return "It is called for each record that was looked up, and a capture does not say whose each result is."
    bounds = [each.slot for each in step.stages if isinstance(each, model.FanOut | model.Rejoin)]
    if bounds and bounds[0] < stage.slot < bounds[-1]:
        return "How a capture shows one-to-many children is not documented."
    if model.script_of(stage):
        return None
    rules = msgspec.json.encode(stage).decode()
    for lookup in step.lookups:
        if not re.search(rf"(?<!\w){re.escape(lookup.name)}(?!\w)", rules):
            continue
        if lookup.live:
            return f'It asks the application through the lookup "{lookup.name}", and a capture lacks the answers.'
        if lookup.cache and lookup.cache.id not in store.caches:
            return f'It reads a cache through "{lookup.name}", and the cache is empty here. See ws.fill_cache.'
    searches = step.existence.lookup or any(isinstance(each, model.FindExisting) for each in step.stages)
    if searches and re.search('"when":"(record_created|record_updated|ignore_if_set)', rules):
        return "It depends on whether the application holds the record, which a capture does not say."
    return None
