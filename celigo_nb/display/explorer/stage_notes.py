"""Says why more or fewer records left a stage than its ignored, failed and dropped ones explain."""

from collections import Counter

from celigo_nb.display.blocks import counted
from celigo_nb.flows.plan.model import (
    FanOut,
    FindResults,
    ForeignScript,
    Group,
    PostMap,
    PreMap,
    PreSaveResults,
    Request,
    Route,
    Stage,
)
from celigo_nb.trace.record_path import ABSORBED


def stage_notes(stage: Stage, tally: Counter[str | int]) -> list[str]:
    """Such as "3 with no results" and "2 more results", which the stage's `added` gives only as a sum."""
    fewer = tally[ABSORBED]
    more = tally["added"] + fewer
    lost, gained = "", f"{more:,} added"
    match stage:
        case FindResults():
            lost, gained = "with no results", counted(more, "more result")
        case FanOut():
            lost, gained = "with no children", f"{more:,} more {'child' if more == 1 else 'children'}"
        case Group():
            lost, gained = "grouped", counted(more, "group")
        case Request():
            lost = "with no statement of their own" if stage.once else "batched"
        case PreSaveResults():
            lost = "replaced"
        case ForeignScript():
            fewer, more = tally["unknown"], tally["added"] + tally["unknown"]
            lost, gained = "not followed", f"{more:,} added"
        case Route():
            gained = f"{more:,} more {'copy' if more == 1 else 'copies'}"
        case PreMap() | PostMap():
            gained = f"{more:,} both passed and failed"
    return [note for count, note in [(fewer, f"{fewer:,} {lost}"), (more, gained)] if count]
