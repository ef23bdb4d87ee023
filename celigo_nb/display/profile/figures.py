"""A survey's figures as they may be shown: every value and every name that leaves here has passed the redactor."""

from typing import Any, NamedTuple

from celigo_nb.data.columns import Container
from celigo_nb.data.encode import parse_json
from celigo_nb.data.keys import key_of
from celigo_nb.data.path_texts import path_label
from celigo_nb.data.profiling.forms import Form
from celigo_nb.data.profiling.survey import Survey
from celigo_nb.data.profiling.tally import Example, Tally
from celigo_nb.data.profiling.traps import EFFECTS, Trap
from celigo_nb.display.blocks import clipped, clipped_json, counted
from celigo_nb.flows.plan.paths import FieldPath
from celigo_nb.redactor import redactor
from celigo_nb.secret_names import MASK

MAX_CHARACTERS = 40
_TOP_VALUES = 5


class Figures(NamedTuple):
    """A row of `Profile.df`."""

    types: dict[str, int]
    present: int
    absent: int
    null: int
    empty: int
    distinct: int
    min: Any
    max: Any
    top: list[tuple[Any, int]]
    estimated: bool


def label(path: FieldPath) -> str:
    return path_label(tuple(key and redactor.text(key) for key in path))


def figures(survey: Survey, tally: Tally) -> Figures:
    bounds = tally.bounds.get(Form.NUMBER) or tally.bounds.get(Form.STRING) or ()
    top = sorted([*tally.booleans.items(), *tally.counts.most_common(_TOP_VALUES)], key=lambda pair: -pair[1])
    if survey.is_secret(tally.path):
        bounds, top = (MASK, MASK) if bounds else (), []
    least, greatest = map(redactor.plain_value, bounds or (None, None))
    return Figures(
        types=tally.types,
        present=tally.present,
        absent=survey.places(tally.path) - tally.present,
        null=tally.values_with(Form.NULL),
        empty=tally.values_with(Form.EMPTY),
        distinct=tally.distinct,
        min=least,
        max=greatest,
        top=[(redactor.plain_value(value), count) for value, count in top[:_TOP_VALUES]],
        estimated=not tally.is_exact,
    )


def types_text(row: Figures) -> str:
    types = {name: count for name, count in row.types.items() if name != "null"} or row.types
    return ", ".join(f"{name} {count:,}" if len(types) > 1 else name for name, count in types.items())


def distinct_text(row: Figures) -> str:
    return f"~{float(f'{row.distinct:.2g}'):,.0f}" if row.estimated else f"{row.distinct:,}" if row.distinct else ""


def _are_categories(row: Figures) -> bool:
    """Whether the commonest values say more than their range does."""
    return row.distinct <= 3 or 10 * sum(count for _, count in row.top if count > 1) >= row.present - row.null


def values_text(row: Figures, tally: Tally) -> str:
    """In a few words: the commonest values if some repeat, or else their range."""
    if tally.lengths and not row.distinct:
        least, most = min(tally.lengths), max(tally.lengths)
        return f"{least:,} to " * (least < most) + counted(most, "element")
    are_numbers = Form.NUMBER in tally.bounds and row.distinct > _TOP_VALUES
    if row.top and not are_numbers and not row.estimated and _are_categories(row):
        texts = ((clipped_json(value, MAX_CHARACTERS // 2), count) for value, count in row.top[:3])
        shown = [f"{text} ({count:,})" if count > 1 else text for text, count in texts]
        return ", ".join(shown + ["…"] * (row.distinct > len(shown)))
    return range_text(row, tally)


def range_text(row: Figures, tally: Tally) -> str:
    ends = dict.fromkeys(clipped_json(each, MAX_CHARACTERS) for each in (row.min, row.max) if each is not None)
    # As texts, "9" comes after "10".
    are_texts = isinstance(row.min, str) and tally.values_with(Form.WHOLE | Form.DECIMAL) > 0 and len(ends) > 1
    return MASK if row.min == row.max == MASK else " to ".join(ends) + ", ordered as text" * are_texts


def records_text(trap: Trap) -> str:
    return f"{trap.bound} {counted(trap.records, 'record')}".lstrip()


def message(trap: Trap) -> str:
    estimate = f" The count is an estimate: {records_text(trap)}." * bool(trap.bound)
    return f"{trap.found} {EFFECTS[trap.code]}{estimate}"


def example_name(survey: Survey, example: Example) -> str:
    """The record's trace key, or its row number if it has none or the key is the very value shown."""
    field = survey.key_fields[0]
    key = None if redactor.is_secret(field) else key_of(example.text, field)
    return clipped(key, MAX_CHARACTERS) if key and key != str(example.value) else f"#{example.row + 1}"


def example_value(survey: Survey, trap: Trap, example: Example) -> str:
    if isinstance(example.value, Container):
        return f"an {example.value.type}"
    return MASK if survey.is_secret(trap.path) else clipped_json(example.value, MAX_CHARACTERS)


def example_record(example: Example) -> Any:
    return redactor.value(parse_json(example.text))
