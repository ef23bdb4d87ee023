"""The first records of a template or a mapping that was tried alone, each beside its result."""

import json
from collections.abc import Iterator

from celigo_nb.display.blocks import WITHHELD, Cell, Row, View, clipped, clipped_json
from celigo_nb.display.protocol import Pair, Pairs
from celigo_nb.flows.plan.model import Tried
from celigo_nb.nesting import value_at
from celigo_nb.redactor import redactor
from celigo_nb.trace.stage_table import Query, StageTable
from celigo_nb.trace.trace import Trace

_MAX_PAIRS = 10
_MAX_RECORD = 240
_MAX_RESULT = 600


def pairs_of(trace: Trace) -> Pairs | None:
    tried = trace.plan.tried
    slot = next((stage.slot for _, stage in trace.slots if tried and stage.name == tried.stage), None)
    if tried is None or slot is None:
        return None
    rows, total = list(_pairs(trace, slot, tried)), trace.tallies[slot]["input"]
    shown = f"the first {len(rows)} of {total:,} records" * (total > len(rows))
    expression = ".sent()" if tried.stage == "mapping" else f'.stage("step", "{tried.stage}").output'
    return Pairs(", ".join(filter(None, [tried.caption, shown])), expression, rows)


def _pairs(trace: Trace, slot: int, tried: Tried) -> Iterator[Pair]:
    # Keys can repeat, so errors are matched to their records by order.
    errors = (each["errors"][0] for each in trace.verdicts("failed") if each["slot"] == slot)
    for row in StageTable(trace, Query(slot, "input")).window(0, _MAX_PAIRS):
        segment = trace.segments[row.part]
        output = int(segment.events()[row.position]["output"])
        if slot in trace.private_slots:
            yield Pair("", WITHHELD, WITHHELD, failed=output < 0)
            continue
        # The result may hold a secret of the record under another name.
        redactor.learn(row.record)
        if output < 0:
            error = next(errors)
            result = clipped(error["message"], _MAX_RESULT)
            result += f":\n{clipped(error['rendered'], _MAX_RESULT)}" if "rendered" in error else ""
        elif tried.result:
            result = clipped(str(value_at(json.loads(segment.records()[output]), *tried.result) or ""), _MAX_RESULT)
        else:
            result = clipped_json(json.loads(segment.records()[output]), _MAX_RESULT)
        yield Pair(clipped(row.key or "", _MAX_RECORD), clipped_json(row.record, _MAX_RECORD), result, output < 0)


def add_pairs(view: View, pairs: Pairs) -> None:
    view.heading("Results", pairs.note)
    rows: list[Row] = [
        [each.key, each.record, Cell(each.result, "error" if each.failed else "code")] for each in pairs.rows
    ]
    view.table(["Trace key", "Record", "Result"], rows)
