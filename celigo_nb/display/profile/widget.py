"""A profile as an anywidget."""

from collections import defaultdict
from typing import Any

import numpy as np

from celigo_nb.data.path_texts import as_condition, as_extract, as_javascript
from celigo_nb.data.profiling.forms import Form
from celigo_nb.data.profiling.survey import Survey
from celigo_nb.data.profiling.tally import Tally
from celigo_nb.data.profiling.traps import Trap
from celigo_nb.data.summaries import ColumnSummary, summarize
from celigo_nb.display.answering import Answering, static_file
from celigo_nb.display.blocks import clipped
from celigo_nb.display.explorer.expressions import literal, run_expression
from celigo_nb.display.explorer.values import tree
from celigo_nb.display.profile import figures, protocol
from celigo_nb.flows.cells.yaml_writing import for_cell
from celigo_nb.flows.plan.paths import EVERY, FieldPath
from celigo_nb.redactor import redactor

_MAX_NAME = 200


class ProfileWidget(Answering):
    def __init__(self, profile: object, survey: Survey, traps: list[Trap], notes: list[str]) -> None:
        self._esm, self._css = (static_file(name) for name in ("profile.js", "profile.css"))
        self._profile, self._survey, self._traps, self._notes = profile, survey, traps, notes
        self._tallies = survey.in_order()
        super().__init__({"outline": self._outline, "details": self._details, "example": self._example})

    def _outline(self, _: object) -> protocol.Outline:
        survey, codes = self._survey, defaultdict(list)
        traps = []
        for trap in self._traps:
            codes[trap.path].append(trap.code)
            examples = [
                protocol.ExampleChip(figures.example_name(survey, each), figures.example_value(survey, trap, each))
                for each in trap.examples
            ]
            words = figures.label(trap.path), figures.records_text(trap), figures.message(trap)
            traps.append(protocol.TrapRow(trap.code, *words, examples))
        paths = [self._row(tally, codes[tally.path]) for tally in self._tallies]
        return protocol.Outline(survey.records, traps, paths, self._notes)

    def _row(self, tally: Tally, traps: list[str]) -> protocol.PathRow:
        row, key = figures.figures(self._survey, tally), tally.path[-1]
        return protocol.PathRow(
            name="[*]" if key is EVERY else clipped(key if key == key.strip() != "" else literal(key), _MAX_NAME),
            depth=len(tally.path) - 1,
            types=figures.types_text(row),
            absent=row.absent,
            null=row.null,
            empty=row.empty,
            places=row.present + row.absent,
            distinct=figures.distinct_text(row),
            traps=traps,
        )

    def _details(self, question: protocol.DetailsQuestion) -> list[protocol.PathDetail]:
        return [self._detail(self._tallies[row]) for row in question["rows"]]

    def _detail(self, tally: Tally) -> protocol.PathDetail:
        label, row = figures.label(tally.path), figures.figures(self._survey, tally)
        summary, caption = (None, "") if self._survey.is_secret(tally.path) else _summary(tally)
        if not summary:
            caption = figures.values_text(row, tally)
        elif not any(bar.role == "value" for bar in summary.bars):
            # An axis ends at round numbers.
            caption = " ".join(filter(None, [figures.range_text(row, tally), caption]))
        expression = f"{run_expression(self._profile)}.df.loc[{literal(label)}]"
        return protocol.PathDetail(label, summary, caption, spellings(self._survey, tally.path), expression)

    def _example(self, question: protocol.ExampleQuestion) -> protocol.ExampleRecord:
        trap, position = question["trap"], question["example"]
        record = figures.example_record(self._traps[trap].examples[position])
        return protocol.ExampleRecord(tree(record), f"{run_expression(self._profile)}.examples({trap})[{position}]")


def spellings(survey: Survey, path: FieldPath) -> list[protocol.Spelling]:
    """The path as each language names it. A condition and an extract are ready for a flow cell."""
    is_keyed = any(path[:end] in survey.keyed for end in range(len(path)))
    field = None if is_keyed else as_condition(path)
    extract = as_extract(path)
    first_only = "A condition reads one element: here, the first." * bool(field and EVERY in path)
    return [
        protocol.Spelling("Condition", field and for_cell(f"{field} is not None"), first_only),
        protocol.Spelling("Extract", extract and for_cell(extract)),
        protocol.Spelling("JavaScript", as_javascript(path)),
    ]


def _summary(tally: Tally) -> tuple[ColumnSummary | None, str]:
    """The bars, if the values that were kept can stand for all, and what to know about them."""
    counts: list[tuple[Any, int]] = [*tally.counts.items(), *tally.booleans.items()]
    caption = ""
    if not counts:
        counts, caption = list(tally.lengths.items()), "elements in each"
    elif not tally.is_exact:
        numbers = tally.values_with(Form.NUMBER)
        if numbers <= tally.values_with(Form.STRING) or not len(tally.sample):
            return None, ""
        values, drawn = np.unique(tally.sample, return_counts=True)
        scaled = np.diff(np.round(np.cumsum(drawn) * numbers / drawn.sum()), prepend=0)
        counts, caption = list(zip(values.tolist(), map(int, scaled), strict=True)), "(bars from a sample)"
    # A number that is a secret would show at the end of an axis.
    counts = [each for each in counts if each[0] != "" and (type(each[0]) is str or _is_plain(each[0]))]
    if not counts:
        return None, ""
    return summarize([value for value, _ in counts], np.array([count for _, count in counts])).summary, caption


def _is_plain(number: Any) -> bool:
    return bool(redactor.plain_value(number) == number)
