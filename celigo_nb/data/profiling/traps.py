"""Finds what would trip a flow in a survey's tallies. tests/data/test_traps.py has the engine confirm each effect."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from celigo_nb.data.profiling.forms import TYPES, Form
from celigo_nb.data.profiling.survey import Survey
from celigo_nb.data.profiling.tally import EXAMPLES, Example, Tally
from celigo_nb.flows.plan.paths import EVERY, FieldPath

EFFECTS = {
    "repeated-key": "A flow sends each of them, and one trace key then names several records. Group them, or drop the "
    "repeats.",
    "object-or-array": "A filter or an extract that is written for the array finds no field in the object. Wrap the "
    "object in an array, in a transform.",
    "mixed-date-formats": "A filter that compares dates fails each record whose date is not in ISO 8601. Convert them "
    "in a transform.",
    "mixed-types": "A filter converts each value to the type that it is compared with, but a script gets each as it "
    "is. Give it one type, in a transform.",
    "case-variants": "A filter's == matches one spelling and misses the others. Compare its .lower() instead.",
    "stray-spaces": "A filter's == misses them, and a mapping sends the spaces on. Trim them in a transform.",
    "number-as-text": "A filter that compares it with text orders it by character, and a mapping sends text. Compare "
    "it with a number, and map it as one.",
}
"""What each trap does to a flow, the worst first."""

_DATE_FORMATS = {
    Form.ISO: "ISO 8601",
    Form.MONTH_FIRST: "month/day/year",
    Form.DAY_FIRST: "day/month/year",
    Form.EITHER_FIRST: "slashes",
    Form.YEAR_FIRST: "year/month/day",
    Form.DOTTED: "day.month.year",
    Form.DASHED: "dashes",
    Form.NAMED_MONTH: "a month's name",
}
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NAMES_A_CODE = re.compile(
    "(id|zip|zipcode|postcode|postal|code|phone|tel|telephone|mobile|fax|sku|upc|ean|gtin|isbn|barcode|number|num|no|nr"
    "|ref|reference|key|account|version|release|ver|pin|year|name|label|size|section)s?"
)
_NAMES_AN_AMOUNT = re.compile(
    "(qty|quantity|count|amount|amt|total|subtotal|sum|price|cost|fee|tax|discount|balance|weight|rate|unit|stock|age"
    "|score|percent|revenue|salary|height|width|length|duration|cent)s?"
)
_PROSE_WORDS = 6


class Trap(NamedTuple):
    code: str
    path: FieldPath
    records: int
    found: str
    """What is in the data. It quotes no value, since one may be a secret."""
    examples: list[Example]
    bound: Literal["", "at least", "at most"] = ""
    """Set where `records` is an estimate."""


def traps_in(survey: Survey) -> list[Trap]:
    traps = list(_repeated_keys(survey))
    for path, tally in survey.tallies.items():
        if path not in survey.labeled:
            traps += [*_mixed_types(tally), *_mixed_dates(tally), *_numbers_as_text(tally)]
        if not _is_prose(tally):
            traps += [*_stray_spaces(tally), *_case_variants(tally)]
    return sorted(traps, key=lambda trap: (list(EFFECTS).index(trap.code), -trap.records))


def _trap(code: str, tally: Tally, forms: int, found: str, usual: int = 0) -> Trap:
    """The trap of the values with these forms. The last example has a `usual` form, to compare them with."""
    examples = {each.row: each for each in reversed(tally.examples_with(forms))}
    firsts = [examples[row] for row in sorted(examples)[:EXAMPLES]]
    return Trap(code, tally.path, tally.records_with(forms), found, firsts + tally.examples_with(usual)[:1])


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _repeated_keys(survey: Survey) -> Iterator[Trap]:
    for name, count in survey.repeats.items():
        path = (name,) if (name,) in survey.tallies else (EVERY, name)
        found = "They repeat the key of an earlier record, which is not counted."
        trap = Trap("repeated-key", path, count, found, survey.repeat_examples[name])
        yield trap if survey.trace_keys.is_complete else trap._replace(bound="at least")


def _mixed_types(tally: Tally) -> Iterator[Trap]:
    types = {name: count for name, count in tally.types.items() if name != "null"}
    if "object" in types and "array" in types:
        found = f"It is an array or an object: {_listed({name: types[name] for name in ('array', 'object')})}."
        yield _trap("object-or-array", tally, Form.OBJECT, found, Form.ARRAY)
    if len(types) > 1 and types.keys() != {"object", "array"}:
        usual, *others = (TYPES[name] for name in types)
        found = f"It has several types: {_listed(types)}."
        if "number" in types and (words := _texts(tally) - tally.values_with(Form.WHOLE | Form.DECIMAL | Form.PADDED)):
            found += f" Of the strings, {words:,} {'is' if words == 1 else 'are'} no plain number."
        yield _trap("mixed-types", tally, sum(others), found, usual)


def _texts(tally: Tally) -> int:
    return sum(count for form, count in tally.forms.items() if form & Form.STRING and not form & Form.EMPTY)


def _mixed_dates(tally: Tally) -> Iterator[Trap]:
    formats: dict[int, str] = {form: name for form, name in _DATE_FORMATS.items() if tally.values_with(form)}
    # 03/04/2026 goes with whichever order the others have.
    ordered: list[int] = [form for form in (Form.MONTH_FIRST, Form.DAY_FIRST) if form in formats]
    if ordered and Form.EITHER_FIRST in formats:
        del formats[Form.EITHER_FIRST]
        order = max(ordered, key=tally.values_with)
        formats[order | Form.EITHER_FIRST] = formats.pop(order)
    if len(formats) > 1 and 2 * tally.values_with(sum(formats)) > _texts(tally):
        usual = Form.ISO if Form.ISO in formats else max(formats, key=tally.values_with)
        counts = {name: tally.values_with(form) for form, name in formats.items()}
        found = f"Its dates are written in several ways: {_listed(counts)}."
        yield _trap("mixed-date-formats", tally, sum(formats) - usual, found, usual)


def _numbers_as_text(tally: Tally) -> Iterator[Trap]:
    """Digits alone may be a zip code or an id, so it takes a decimal point, or the name of an amount."""
    numeric = Form.WHOLE | Form.DECIMAL
    count = tally.values_with(numeric)
    if not count or count < 0.8 * _texts(tally) or tally.values_with(Form.NUMBER | Form.PADDED):
        return
    name = next((key for key in reversed(tally.path) if key is not EVERY), "")
    words = [word.lower() for word in _WORD.findall(name)]
    if words and _NAMES_A_CODE.fullmatch(words[-1]):
        return
    if tally.values_with(Form.DECIMAL) or any(map(_NAMES_AN_AMOUNT.fullmatch, words[-1:])):
        yield _trap("number-as-text", tally, numeric, "It holds numbers as text.")


def _is_prose(tally: Tally) -> bool:
    """Nobody compares free text with ==, so its case and its spaces trip nothing."""
    texts = [each for each, _ in zip(tally.counts, range(200), strict=False) if isinstance(each, str)]
    return 3 * sum(len(each.split(maxsplit=_PROSE_WORDS)) >= _PROSE_WORDS for each in texts) > len(texts)


def _stray_spaces(tally: Tally) -> Iterator[Trap]:
    if tally.values_with(Form.SPACED):
        yield _trap("stray-spaces", tally, Form.SPACED, "Some values start or end with a space.")


def _case_variants(tally: Tally) -> Iterator[Trap]:
    if not tally.has_variants:
        return
    groups: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for text, count in tally.counts.most_common():
        if isinstance(text, str):
            groups[text.strip().lower()][text.strip()] += count
    varied = [sorted(group, key=lambda text: -group[text]) for group in groups.values() if len(group) > 1]
    if not varied or _are_codes([text for group in groups.values() for text in group]):
        return
    rare = {text: groups[text.lower()][text] for _, *others in varied for text in others}
    usual = {spellings[0] for spellings in varied}
    examples = [each for text, each in tally.spellings.items() if text.strip() in rare][:EXAMPLES]
    folds = {each.value.strip().lower() for each in examples} or {text.lower() for text in usual}
    examples += [each for text, each in tally.spellings.items() if text in usual and text.lower() in folds][:1]
    records = min(sum(rare.values()), tally.records_with(Form.STRING))
    trap = Trap("case-variants", tally.path, records, "Some values differ only in case.", examples)
    # Values are counted, and one record's array can hold several.
    yield trap._replace(bound="at least" if not tally.is_exact else "at most" if EVERY in tally.path else "")


def _are_codes(texts: list[str]) -> bool:
    """Whether case is part of the values, as in Salesforce's ids or a short link's."""
    jumbled = [each for each in texts if each.isalnum() and each not in (each.lower(), each.upper(), each.capitalize())]
    return 3 * len(jumbled) > len(texts) and (len(texts) > 30 or not all(map(str.isalpha, jumbled)))
