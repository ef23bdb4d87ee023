"""The clauses that a filter can say about some records, as families for the search."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from celigo_nb.data.columns import Column, Columns, Container, Numbers, json_type, walk_columns
from celigo_nb.data.patterns.clauses import Family, Tests, Thresholds, Values
from celigo_nb.data.patterns.readings import as_number, as_text, as_time, number_cut, plain_number, time_cut
from celigo_nb.flows.cells.condition_text import literal_text, path_text
from celigo_nb.flows.cells.conditions import ConditionError, parse_condition
from celigo_nb.flows.plan.paths import EVERY, FieldPath
from celigo_nb.redactor import redactor

MAX_FIELDS = 2000
MAX_DEPTH = 12
_MAX_TEXT = 80
_FEW_VALUES = 8
"""A field with no more is described by its values, and not by their looks."""
_SPARSE_KEYS = 200
_POSITIONS = 3
_UNIQUE = 0.98

# A family's weight is its share of the benefit of the doubt, so the plainer of two equal clauses wins.
_PLAIN, _UNUSUAL, _RARE = 1.0, 0.2, 0.01
_Weighted = Iterator[tuple[float, Family]]

_ID_NAME = re.compile(r"(?i:(^|[^a-z])(internal|external|gu|uu)?id(entifier)?$)|[a-z](Id|ID)$")
_SERIAL_NAME = re.compile(r"(?i:(^|[^a-z])(key|no|num|number|ref|seq)$)|[a-z](Key|No|Num|Number|Ref)$")
_MEASURE_NAME = re.compile("amount|total|price|qty|quantity|weight", re.IGNORECASE)
_PREFIXES = [re.compile(each, re.DOTALL) for each in (r"^[^\W\d_]+[\W_]", "^.", "^..", "^...")]
_SUFFIX = re.compile(r"@[^@]+\Z|\.[A-Za-z]+\Z")
_LOOKS = (r"^\s|\s$", "[^ -~]", "^-?[0-9.]+$", "^[0-9]{4}-[0-9]{2}-[0-9]{2}", "[a-z]", "[A-Z]", "[0-9]")
_PADDED = re.compile("0[0-9]+$")
_NUMBER_END = "[^0-9.]"
_SIGNS = " !\"#$%&'()*+,-./:;<=>?@[\\]_{|}\n\t"


def families_of(
    records: Sequence[Any], *, without: Collection[FieldPath] = (), only: Collection[FieldPath] | None = None
) -> list[Family]:
    """Every family of clauses on these records, but for secrets and the fields at or under `without`."""
    if any(type(each) is list for each in records):
        records = [_as_a_rule_reads(each) for each in records]

    leading = None if only is None else {path[:end] for path in only for end in range(len(path) + 1)}

    def wanted(path: FieldPath) -> bool:
        if leading is not None and path not in leading:
            return False
        return len(path) <= MAX_DEPTH and path not in without and not redactor.is_secret(path[-1] or "")

    columns = {each.path: each for each in walk_columns(records, wanted, partial(_is_keyed, len(records)))}
    families: list[Family] = []
    for column in sorted((each for each in columns.values() if each.path), key=len, reverse=True)[:MAX_FIELDS]:
        weighted = list(_families_on(column, columns, len(records)))
        for weight, family in weighted:
            family.path, family.cost = column.path, -math.log(weight / max(sum(each for each, _ in weighted), 1))
            families.append(family)
    fields = len({family.path for family in families})
    for family in families:
        family.cost += math.log(fields)
    return families


def _as_a_rule_reads(record: Any) -> Any:
    """On a grouped record, a name is one of the first row."""
    if type(record) is not list:
        return record
    return {**(record[0] if record and type(record[0]) is dict else {}), "length": len(record)}


def _is_keyed(records: int, path: FieldPath, keys: Collection[str], members: int) -> bool:
    return bool(path) and len(keys) > _SPARSE_KEYS and members * 20 < len(keys) * records


def _families_on(column: Column, columns: Columns, count: int) -> _Weighted:
    keys = [key for key in column.path[: (*column.path, EVERY).index(EVERY)] if key is not None]
    name = path_text(keys)
    if not _can_be_named(name):
        return
    texts = "\n".join(str(each) for each in column.values if type(each) in (str, int))
    values = column.values
    if redactor.text(texts) != texts:
        values = [each if redactor.plain_value(each) == each else Container("secret", 0) for each in values]
    if EVERY in column.path:
        yield from _in_array(name, column, values)
        yield from _by_position(keys, column, columns, values, count)
        return
    # An absent value has the code -1, and so reads as the None at the end.
    codes, values = column.by_record(count), [*values, None]
    yield from _on_field(name, keys[-1], codes, values)
    sizes = [each.size if type(each) is Container and each.type == "array" else None for each in values]
    if any(each is not None for each in sizes):
        length = f"{name}.length"
        yield _PLAIN, _thresholds(codes, np.array([each or 0 for each in sizes], float), partial(number_cut, length))
        no_array = {(f"{length} is None", f"{length} is not None"): [each is None for each in sizes]}
        yield from _tests(_UNUSUAL, codes, no_array)


def _can_be_named(name: str) -> bool:
    try:
        parse_condition(f"{name} is None")
    except ConditionError:
        return False
    return redactor.text(name) == name


def _on_field(name: str, key: str, codes: Numbers, values: list[Any]) -> _Weighted:
    empty = [each is None or each == "" for each in values]
    yield from _tests(_PLAIN, codes, {(f"{name} is None", f"{name} is not None"): empty})
    if (codes < 0).any() and sum(empty) > 1:
        yield from _tests(_RARE, codes, _pattern_tests(name, values, ["^undefined$", "^null$"]))
    filled = [each for each, blank in zip(values, empty, strict=True) if not blank and type(each) is not Container]
    if not filled:
        return
    types, numbers = set(map(type, filled)), np.array([as_number(each) for each in values])
    present = codes[~np.array(empty)[codes]]
    is_unique = len(set(filled)) > _UNIQUE * len(present)
    is_id = bool(_ID_NAME.search(key)) or (is_unique and _is_serial(key, filled))
    if is_id and (is_unique or key.lower().strip("_") == "id"):
        yield from _affixes(name, "startswith", _PREFIXES[0], codes, [as_text(each) for each in values])
        return
    is_numeric = np.isnan(numbers[present]).sum() * 2 < len(present)
    if types <= {int, float}:
        labels: list[Any] = [None if math.isnan(each) else plain_number(each) for each in numbers.tolist()]
    else:
        labels = [as_text(each) for each in values]
        labels = [None if each is None or len(each) > _MAX_TEXT else each for each in labels]
    if len(filled) < len(present) or len(filled) <= _FEW_VALUES:
        groups, distinct = _grouped(codes, labels)
        word = partial(_one_of, name, types == {bool} and "" not in labels)
        yield _UNUSUAL if is_numeric else _PLAIN, Values(groups, distinct, word)
        if not is_numeric and 2 < len(distinct) <= _FEW_VALUES:
            yield _UNUSUAL, Values(groups, distinct, word, most=1)
    if is_numeric and str in types:
        # Among many numbers, a word such as "n/a" is a suspect of its own.
        groups, words = _grouped(
            codes, [each if math.isnan(n) else None for each, n in zip(labels, numbers, strict=True)]
        )
        yield from [(_PLAIN, Values(groups, words, partial(_one_of, name, False)))] if words else []
    if is_numeric and not is_id and not any(_PADDED.match(each) for each in filled if type(each) is str):
        yield _PLAIN, _thresholds(codes, numbers, partial(number_cut, name))
    if str in types and not is_id and not all(math.isnan(as_time(each)) for each in filled[:20]):
        yield from _on_dates(name, codes, values)
    elif str in types and len(filled) > _FEW_VALUES:
        yield from _on_looks(name, codes, values)


def _is_serial(key: str, values: list[Any]) -> bool:
    """Whether values that never repeat are numbers given in turn, by their field's name or by counting up."""
    if _SERIAL_NAME.search(key):
        return True
    digits = [re.search(r"^[^0-9]*([0-9]{1,15})(@.*)?$", str(each)) for each in values[:2000]]
    if len(values) <= _FEW_VALUES or _MEASURE_NAME.search(key) or not all(digits):
        return False
    numbers = np.array([int(each[1]) for each in digits if each])
    return bool(np.diff(numbers).min() == 1 or np.ptp(numbers) + 1 == len(values))


def _grouped(codes: Numbers, labels: Sequence[Any]) -> tuple[Numbers, list[Any]]:
    """Each record's position among the distinct labels, or -1 if its value's label is None."""
    distinct = [each for each in dict.fromkeys(labels) if each is not None]
    positions = {each: at for at, each in enumerate(distinct)}
    return np.array([positions.get(each, -1) for each in labels], np.intp)[codes], distinct


def _one_of(name: str, is_boolean: bool, values: list[Any], negated: bool) -> str:
    texts = [each.title() if is_boolean else literal_text(each) for each in values]
    if len(texts) == 1:
        return f"{name} {'!=' if negated else '=='} {texts[0]}"
    return f"{name} {'not in' if negated else 'in'} [{', '.join(texts)}]"


def _thresholds(codes: Numbers, numbers: Any, cut: Callable[[float, float, bool], tuple[str, float]]) -> Thresholds:
    points, groups = np.unique(numbers, return_inverse=True)
    return Thresholds(np.where(np.isnan(numbers), -1, groups)[codes], points[~np.isnan(points)], cut)


def _tests(weight: float, codes: Numbers, tests: dict[tuple[str, str], Any]) -> _Weighted:
    """`tests` has whether each value passes, by the wordings of a test and of its opposite."""
    passing = {words: np.flatnonzero(np.asarray(passes)[codes]) for words, passes in tests.items()}
    if telling := {words: records for words, records in passing.items() if 0 < len(records) < len(codes)}:
        wordings, records = list(telling), list(telling.values())
        numbers = np.repeat(np.arange(len(records)), [len(each) for each in records])
        yield weight, Tests(np.concatenate(records), numbers, lambda test, negated: wordings[test][negated])


def _on_dates(name: str, codes: Numbers, values: list[Any]) -> _Weighted:
    times = np.array([as_time(each) for each in values])
    others = [at for at in np.flatnonzero(np.isnan(times)).tolist() if values[at] is not None]
    if others:
        # Any of these would fail a filter that compares dates. As text, ISO dates have the same order.
        times[others] = [-math.inf if (as_text(values[at]) or "") < "2" else math.inf for at in others]
        times = times.clip(times[np.isfinite(times)].min(), times[np.isfinite(times)].max())
        yield from _tests(_UNUSUAL, codes, _pattern_tests(name, values, [_LOOKS[3]]))
    yield _PLAIN, _thresholds(codes, times, partial(time_cut, f"string({name})" if others else name))


def _on_looks(name: str, codes: Numbers, values: list[Any]) -> _Weighted:
    """What a text starts with, ends with and holds, and how long it is."""
    texts = [as_text(each) for each in values]
    for prefix in _PREFIXES:
        yield from _affixes(name, "startswith", prefix, codes, texts)
    yield from _affixes(name, "endswith", _SUFFIX, codes, texts)
    tests = _pattern_tests(name, values, _LOOKS)
    used = set("".join(filter(None, texts)))
    for sign in (each for each in _SIGNS if each in used):
        wordings = f"{literal_text(sign)} in {name}", f"{literal_text(sign)} not in {name}"
        tests[wordings] = [sign in (each or "") for each in texts]
    yield from _tests(_UNUSUAL / 4, codes, tests)

    def length_cut(low: float, high: float, below: bool) -> tuple[str, float]:
        longest = max(range(int(low), int(high))[:1000], key=lambda each: (each % 10 == 0, each % 5 == 0))
        least = longest + 1
        return f'{"not " * below}{name}.matches("^.{{{least}}}")', least

    lengths = [len(each.encode("utf-16-le", "surrogatepass")) // 2 for each in _as_matched(values)]
    if len(set(lengths[:-1])) > 1:
        yield _RARE, _thresholds(codes, np.array(lengths, float), length_cut)


def _as_matched(values: list[Any]) -> list[str]:
    """A pattern is tested against the words "null" and "undefined"."""
    texts = ("null" if each is None else as_text(each) for each in values[:-1])
    return [*("{}" if text is None else text for text in texts), "undefined"]


def _pattern_tests(name: str, values: list[Any], patterns: Sequence[str]) -> dict[tuple[str, str], Any]:
    texts, tests = _as_matched(values), {}
    for pattern in patterns:
        text = f"{name}.matches({literal_text(pattern)})"
        tests[text, f"not {text}"] = list(map(bool, map(re.compile(pattern.replace("$", r"\Z")).search, texts)))
    return tests


def _affixes(name: str, test: str, affix: re.Pattern[str], codes: Numbers, texts: list[str | None]) -> _Weighted:
    def word(affixes: list[str], negated: bool) -> str:
        listed = ", ".join(map(literal_text, affixes))
        return f"{'not ' * negated}{name}.{test}({f'({listed})' if affixes[1:] else listed})"

    found = (affix.search(each or "") for each in texts)
    labels = [each[0] if each and len(each[0]) <= _MAX_TEXT else None for each in found]
    shared = {label for label, values in Counter(labels).items() if values > 1}
    groups, distinct = _grouped(codes, [each if each in shared else None for each in labels])
    if distinct and groups.min() < groups.max():
        yield _UNUSUAL if affix in (_PREFIXES[0], _SUFFIX) else _RARE, Values(groups, distinct, word)


def _in_array(name: str, column: Column, values: list[Any]) -> _Weighted:
    """A filter cannot loop over an array, but it can search the array's JSON."""
    key = column.path[-1]
    if key is not None and _ID_NAME.search(key) and len(values) > _UNIQUE * len(column):
        return
    label = "" if key is None else json.dumps(key, ensure_ascii=False) + ":"

    def word(test: int, negated: bool) -> str:
        value = "-" if test == len(values) else json.dumps(values[test], ensure_ascii=False)
        if value[-1].isdigit():
            # The number 1 must not match the start of 12.
            before = re.sub(r"[][\\^$.|?*+(){}]", r"\\\g<0>", label + value) if label else f"[\\[,]{value}"
            return f"{'not ' * negated}{name}.matches({_quoted(before + _NUMBER_END)})"
        return f"{_quoted(label + value)} {'not in' if negated else 'in'} {name}"

    usable = np.array([type(each) is not Container and len(str(each)) <= _MAX_TEXT for each in values])[column.codes]
    negative = np.array([bool(label) and type(each) in (int, float) and each < 0 for each in values])[column.codes]
    size = len(values) + 1
    pairs = [(column.records * size + column.codes)[usable], column.records[negative] * size + len(values)]
    records, tests = np.divmod(np.unique(np.concatenate(pairs)), size)
    if len(records):
        yield _UNUSUAL, Tests(records, tests, word)


def _by_position(keys: list[str], column: Column, columns: Columns, values: list[Any], count: int) -> _Weighted:
    """A number in an array can be compared only at a given position, such as `lines[0].quantity`."""
    array, inner = column.path[: len(keys)], [key for key in column.path[len(keys) :] if key is not None]
    in_one_array = column.path.count(EVERY) == 1 and any(json_type(each) == "array" for each in columns[array].values)
    if not in_one_array or _ID_NAME.search("".join(inner[-1:])) or np.isnan(as_number(values[0])):
        return
    entries = np.arange(len(column))
    for end in range(len(column.path), len(keys) + 1, -1):
        entries = columns[column.path[:end]].parents[entries]
    positions = entries - columns[*array, EVERY].records.searchsorted(column.records)
    numbers = np.array([*map(as_number, values), 0])
    for position in range(min(positions.max() + 1, _POSITIONS)):
        codes, name = np.full(count, -1), path_text([*keys, str(position), *inner])
        codes[column.records[positions == position]] = column.codes[positions == position]
        if _can_be_named(name):
            yield _RARE, _thresholds(codes, numbers, partial(number_cut, name))


def _quoted(text: str) -> str:
    """In single quotes where that saves escaping JSON's."""
    if "'" in text or not text.isprintable():
        return literal_text(text)
    return repr(text)
