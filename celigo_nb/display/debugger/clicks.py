"""The record and the hook that one of the explorer's Debug buttons stands beside."""

from celigo_nb.display.debugger.protocol import DebugQuestion
from celigo_nb.display.debugger.view_protocol import Opening
from celigo_nb.display.protocol import RowQuestion
from celigo_nb.errors import CeligoError
from celigo_nb.trace.error_groups import error_groups
from celigo_nb.trace.key_search import ids_with_key
from celigo_nb.trace.record_path import Visit, record_path, visit_at
from celigo_nb.trace.stage_table import OUTCOMES, Query, StageTable
from celigo_nb.trace.tables import names_at
from celigo_nb.trace.trace import Trace


def clicked_in(trace: Trace, opening: Opening) -> DebugQuestion:
    index = None
    if "group" in opening:
        group = error_groups(trace)[0][opening["group"]]
        slot, key = group.slot, group.keys[0]
    elif "row" in opening:
        slot, (key, index) = opening["row"]["slot"], _call_in(trace, opening["row"])
    else:
        slot, key = opening["slot"], _first_key(trace, opening["slot"])
    step, stage = names_at(trace, slot)
    return DebugQuestion(key=key, step=step, stage=stage, index=index)


def _first_key(trace: Trace, slot: int) -> str:
    for query in (Query(slot, "errors"), Query(slot, "input")):
        for row in StageTable(trace, query).window(0, 1):
            return row.key or ""
    raise CeligoError("No record reached this hook.")


def _call_in(trace: Trace, row: RowQuestion) -> tuple[str, int | None]:
    """A row's key, and which of that key's visits to the stage it is: children, copies and retries have one each."""
    attempt, (part, position) = row.get("attempt", 0), map(int, row["row"].split(":"))
    own = [trace, *trace.retries][attempt]
    if row["tab"] in OUTCOMES:
        verdict = own.segments[part].details("verdicts")[position]
        key = verdict["key"]
        matches = [visit.verdict == verdict for visit in _visits(trace, key, row["slot"])]
    else:
        key = visit_at(own, part, position).key
        matches = [_place(visit) == (attempt, part, position) for visit in _visits(trace, key, row["slot"])]
    return key, matches.index(True) if any(matches) else None


def _visits(trace: Trace, key: str, slot: int) -> list[Visit]:
    visits = record_path(trace, key, ids_with_key(trace, key)).all_visits()
    by_place = {_place(visit): visit for visit in visits if visit.stage.slot == slot}
    return [by_place[place] for place in sorted(by_place)]


def _place(visit: Visit) -> tuple[int, int, int]:
    return visit.attempt, visit.part, visit.position
