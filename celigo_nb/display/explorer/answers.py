"""Answers the explorer's questions about one run. Each public method is one of the protocol's `Questions`."""

import json
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple, cast

from celigo_nb.data.keys import trace_key
from celigo_nb.display import protocol
from celigo_nb.display.explorer.expressions import key_expression, literal, run_expression, table_expression
from celigo_nb.display.explorer.rerun_cell import rerun_cell
from celigo_nb.display.explorer.tables import TableAnswers
from celigo_nb.display.explorer.values import tree
from celigo_nb.display.protocol import Followed, RowQuestion
from celigo_nb.display.stage_changes import MAX_FIELDS, changes_sentence, types_text
from celigo_nb.display.summary import run_overview
from celigo_nb.display.timeline import shown_change, timeline
from celigo_nb.flows.plan.model import Exit
from celigo_nb.trace.changes import changes, reshapes
from celigo_nb.trace.clauses import clause_groups
from celigo_nb.trace.error_groups import error_groups
from celigo_nb.trace.key_search import ids_led_to, near_keys
from celigo_nb.trace.matching import RuleEngine
from celigo_nb.trace.record_path import Visit, messages_of, record_path, visit_at
from celigo_nb.trace.record_table import TableOptions
from celigo_nb.trace.stage_changes import StageChanges
from celigo_nb.trace.stage_table import OUTCOMES, Query, StageTable
from celigo_nb.trace.tables import names_at, retry_data_of
from celigo_nb.trace.trace import Trace

_MAX_CHANGES = 200
_MAX_VISITS = 300
_MAX_VISIT_DETAILS = 4
_WHY_END_LINES = 500
"""A longer explanation loses its middle, since its end says what became of the record."""


class _Row(NamedTuple):
    key: str | None
    outcome: str
    messages: list[str]
    before: Any = None
    after: Any = None


class Answers:
    def __init__(self, run: Any, trace: Trace, engine: RuleEngine) -> None:
        self._run, self._trace = run, trace
        self._step_numbers = {step.name: number for number, step in enumerate(trace.plan.steps)}
        self._clause_groups = lru_cache(maxsize=1)(partial(clause_groups, trace, engine.run_plan))
        self._tables = TableAnswers(trace, engine, self._python_for, self._clause_groups, run=run)

    def overview(self) -> protocol.Overview:
        overview = run_overview(self._trace)
        if overview.pairs:
            overview.pairs.expression = run_expression(self._run) + overview.pairs.expression
        return overview

    def table(self, question: protocol.TableQuestion) -> protocol.Table:
        return self._tables.table(question)

    def summaries(self, question: protocol.TableQuestion) -> protocol.Summaries | protocol.RowsRead:
        return self._tables.summaries(question)

    def _python_for(self, query: Query, options: TableOptions) -> str:
        return table_expression(run_expression(self._run), *names_at(self._trace, query.slot), query, options)

    def record(self, question: RowQuestion) -> protocol.RecordDetail:
        key, outcome, messages, before, after = self._row(question)
        compared = reshapes(self._trace.slots[question["slot"]][1]) and before is not None and after is not None
        found = list(changes(before, after)) if compared else []
        shown = [shown_change(change) for change in found[:_MAX_CHANGES]] if compared else None
        before, after = (None if side is None else tree(side) for side in (before, after))
        return protocol.RecordDetail(key, outcome, messages, before, after, shown, len(found))

    def value(self, question: protocol.ValueQuestion) -> protocol.Value:
        row = self._row(question)
        return tree(row.before if question["side"] == "before" else row.after, question["offset"], question["path"])

    def _row(self, question: RowQuestion) -> _Row:
        """The row of a table, or the visit of a timeline, that the view names by its position."""
        trace = [self._trace, *self._trace.retries][question.get("attempt", 0)]
        part, position = map(int, question["row"].split(":"))
        if question["tab"] == "logs":
            (line,) = StageTable(trace, Query(question["slot"], "logs")).window(position, 1)
            return _Row(line.key, line.own["level"], [line.own["message"]])
        if question["tab"] in OUTCOMES:
            verdict = trace.segments[part].details("verdicts")[position]
            return _Row(verdict["key"], verdict["outcome"], messages_of(verdict), retry_data_of(trace, verdict))
        visit = visit_at(trace, part, position)
        before, after = (json.loads(text or "null") for text in (visit.before, visit.after))
        return _Row(visit.key or None, visit.outcome, visit.messages, before, after)

    def errors(self, _: protocol.Question) -> protocol.ErrorGroups:
        plan, (largest, count) = self._trace.plan, error_groups(self._trace)
        groups = []
        for number, group in enumerate(largest):
            step = self._step_numbers[names_at(self._trace, group.slot)[0]]
            source_line = plan.source_line(group.location)
            groups.append(protocol.ErrorGroup(number, step, source_line=source_line, **group._asdict()))
        is_pulled = bool(plan.retry and plan.retry.pulled)
        retriable = plan.is_flow and not (plan.test or plan.trial or plan.show_calls or is_pulled)
        return protocol.ErrorGroups(groups, count, retriable, f"{run_expression(self._run)}.errors")

    def clauses(self, question: protocol.StageQuestion) -> protocol.Clauses:
        groups = self._clause_groups(question["slot"])
        return protocol.Clauses([protocol.Clause(each.text, each.records) for each in groups])

    def changes(self, question: protocol.StageQuestion) -> protocol.ChangedFields:
        found = StageChanges(self._trace, question["slot"])
        rows, stage = found.rows(), ", ".join(map(literal, names_at(self._trace, question["slot"])))
        fields = [
            protocol.ChangedField(name, change, records, types_text(before, after), key, f"{part}:{position}")
            for (name, change, records, before, after, key), (part, position) in rows[:MAX_FIELDS]
        ]
        expression = f"{run_expression(self._run)}.stage({stage}).changes"
        return protocol.ChangedFields(changes_sentence(found), fields, len(rows), expression)

    def path(self, question: Followed) -> protocol.PathSummary | protocol.NearKeys:
        key = self._key(question)
        if not (ids := ids_led_to(self._trace, key)):
            return protocol.NearKeys(near_keys(self._trace, key))
        path, run = record_path(self._trace, key, ids), run_expression(self._run)
        visits = list(path.all_visits())
        key_by_row = key_expression(self._trace, run, key, visits)
        return protocol.PathSummary(
            key=key,
            lines=timeline(path, _MAX_VISITS, _MAX_VISIT_DETAILS),
            steps=sorted({self._step_numbers[visit.step.name] for visit in visits}),
            links=sorted({link for visit in visits for link in self._links(visit)}),
            expression=f"{run}.trace({literal(key)})",
            expression_by_row=key_by_row and f"{run}.trace({key_by_row})",
        )

    def why(self, question: Followed) -> protocol.WhyText:
        lines = str(self._run.why(key := self._key(question))).split("\n")
        if (left_out := len(lines) - 2 * _WHY_END_LINES) > 1:
            note = f"… {left_out:,} more lines: print({run_expression(self._run)}.why({literal(key)})) shows them all."
            lines[_WHY_END_LINES:-_WHY_END_LINES] = [note]
        return protocol.WhyText("\n".join(lines))

    def rerun(self, question: RowQuestion) -> protocol.CellText:
        attempt, run = question.get("attempt", 0), run_expression(self._run)
        trace, run = (
            (self._trace.retries[attempt - 1], f"{run}.retries[{attempt - 1}]") if attempt else (self._trace, run)
        )
        part, position = map(int, question["row"].split(":"))
        if question["tab"] in OUTCOMES:
            verdict = trace.segments[part].details("verdicts")[position]
            return protocol.CellText(rerun_cell(trace, run, verdict["key"], verdict["id"], question["slot"], None))
        visit = visit_at(trace, part, position)
        return protocol.CellText(rerun_cell(trace, run, visit.key, visit.record_id, visit.stage.slot, (part, position)))

    def _key(self, question: Followed) -> str:
        if "row" in question:
            return self._row(cast(RowQuestion, question)).key or ""
        typed = trace_key(question["key"])
        return near_keys(self._trace, typed)[int(question["near"])] if "near" in question else typed

    def _links(self, visit: Visit) -> Iterator[str]:
        step = self._step_numbers[visit.step.name]
        if visit.branch is not None:
            yield f"{step} {visit.branch}"
        elif visit.outcome == "dropped":
            yield f"{step} dropped"
        elif isinstance(visit.stage, Exit) and visit.step.successors:
            yield f"{step} 0"
