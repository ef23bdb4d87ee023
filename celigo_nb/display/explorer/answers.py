"""Answers the explorer's questions about one run: see labextension/src/widgets/explorer/protocol.ts."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from celigo_nb.display.bundle import Question
from celigo_nb.display.explorer.expressions import table_expression
from celigo_nb.display.explorer.values import cell, shown_change, tree
from celigo_nb.flows.plan.model import HookStage, ResponseMapping, Transform
from celigo_nb.trace.changes import changes, reshapes
from celigo_nb.trace.error_groups import error_groups
from celigo_nb.trace.record_path import messages_of, visit_at
from celigo_nb.trace.stage_table import OUTCOMES, Query, StageTable
from celigo_nb.trace.tables import names_at, retry_data_of
from celigo_nb.trace.trace import Trace

_ADDING_FIELDS = HookStage | Transform | ResponseMapping
_MAX_ROWS = 100
_MAX_COLUMNS = 30
_MAX_CHANGES = 200
_MAX_GROUPS = 50


class RowDetail(NamedTuple):
    key: str | None
    outcome: str
    messages: list[str]
    before: Any = None
    after: Any = None


def row_detail(trace: Trace, question: Question) -> RowDetail:
    """The row of a table, or the stop of a timeline, that the view names by its position."""
    trace = [trace, *trace.retries][question.get("attempt", 0)]
    part, position = map(int, question["row"].split(":"))
    if question["tab"] == "logs":
        (line,) = StageTable(trace, Query(question["slot"], "logs")).window(position, 1)
        return RowDetail(None, line.fields["level"], [line.fields["message"]])
    segment = trace.segments[part]
    if question["tab"] in OUTCOMES:
        verdict = segment.details("verdicts")[position]
        return RowDetail(verdict["key"], verdict["outcome"], messages_of(verdict), retry_data_of(trace, verdict))
    visit = visit_at(trace, part, position)
    before, after = (json.loads(text or "null") for text in (visit.before, visit.after))
    return RowDetail(visit.key or None, visit.outcome, visit.messages, before, after)


class Answers:
    def __init__(self, trace: Trace, run_expression: Callable[[], str]) -> None:
        self._trace, self._run_expression = trace, run_expression
        self._last_table: StageTable | None = None
        self._fields_by_slot: dict[int, set[str]] = {}

    def table(self, question: Question) -> dict[str, Any]:
        sort = question.get("sort") or {}
        query = Query(
            question["slot"],
            question["tab"],
            None if question["tab"] == "logs" else question.get("page"),
            question.get("search", ""),
            sort.get("column"),
            sort.get("descending", False),
            group=question.get("group") if question["tab"] == "errors" else None,
        )
        # Kept, so that turning the pages of a search or a sort does not repeat it.
        table = self._last_table
        if table is None or table.query != query:
            table = self._last_table = StageTable(self._trace, query)
        rows = [(row, row.fields) for row in table.window(question["offset"], min(question["limit"], _MAX_ROWS))]
        names = list(dict.fromkeys(name for _, fields in rows for name in fields))
        if query.tab == "output" and isinstance(self._trace.slots[query.slot][1], _ADDING_FIELDS):
            # What the stage added would otherwise be out of sight, on the right.
            names.sort(key=self._input_fields(query.slot).__contains__)
        columns = names[question.get("columnOffset", 0) :][:_MAX_COLUMNS]
        return {
            "columns": columns,
            "columnCount": len(names),
            "rows": [
                {"row": f"{row.part}:{row.position}", "key": row.key, "cells": [cell(fields, n) for n in columns]}
                for row, fields in rows
            ],
            "total": len(table),
            "unfiltered": table.unfiltered,
            "pages": None if query.tab == "logs" else self._pages(query.slot),
            "expression": table_expression(self._run_expression(), *names_at(self._trace, query.slot), query),
        }

    def _input_fields(self, slot: int) -> set[str]:
        if slot not in self._fields_by_slot:
            first = StageTable(self._trace, Query(slot, "input")).window(0, _MAX_ROWS)
            self._fields_by_slot[slot] = {name for row in first for name in row.fields}
        return self._fields_by_slot[slot]

    def _pages(self, slot: int) -> tuple[int, int] | None:
        tallies = self._trace.segment_index.tallies[slot]
        seen = tallies["last_page"] >= 0
        return (int(tallies["first_page"][seen].min()), int(tallies["last_page"].max())) if seen.any() else None

    def record(self, question: Question) -> dict[str, Any]:
        detail = row_detail(self._trace, question)
        _, stage = self._trace.slots[question["slot"]]
        compared = reshapes(stage) and detail.before is not None and detail.after is not None
        found = list(changes(detail.before, detail.after)) if compared else []
        shown = [shown_change(change) for change in found[:_MAX_CHANGES]]
        sides = {side: getattr(detail, side) for side in ("before", "after")}
        trees = {side: None if value is None else tree(value) for side, value in sides.items()}
        return detail._asdict() | trees | {"changes": shown if compared else None, "changeCount": len(found)}

    def value(self, question: Question) -> dict[str, Any]:
        detail = row_detail(self._trace, question)
        value = detail.before if question["side"] == "before" else detail.after
        for key in question["path"]:
            value = value[key]
        return tree(value, question["offset"])

    def errors(self, _: Question) -> dict[str, Any]:
        steps, (largest, count) = self._trace.plan.steps, error_groups(self._trace, _MAX_GROUPS)
        groups = [
            {
                "group": number,
                "step": next(n for n, step in enumerate(steps) if step is self._trace.slots[group.slot][0]),
                "slot": group.slot,
                "code": group.code,
                "message": group.message,
                "location": group.location,
                "sourceLine": self._trace.plan.source_line(group.location),
                "records": group.records,
                "keys": group.keys,
            }
            for number, group in enumerate(largest)
        ]
        plan = self._trace.plan
        return {
            "groups": groups,
            "groupCount": count,
            "retriable": plan.is_flow and not plan.test and not plan.show_calls,
            "expression": f"{self._run_expression()}.errors",
        }
