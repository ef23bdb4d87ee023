"""What has been seen at one path, added up over batches."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from celigo_nb.data.columns import Column, Numbers, hashes_of
from celigo_nb.data.profiling.forms import TYPES, Form, forms_of
from celigo_nb.data.profiling.sketch import Sketch
from celigo_nb.flows.plan.paths import FieldPath

EXAMPLES = 3
MAX_VALUES = 10_000

_BYTES_PER_VALUE = 100
_MIN_VALUES = 50
_EMPTY_HASH = hash("\0empty")
_MAX_SAMPLE = 4096
_MAX_SPELLINGS = 60


class Example(NamedTuple):
    row: int
    """The record's position, from 0."""
    text: bytes
    """The record as JSON."""
    value: Any


class _Texts:
    """The distinct texts so far, each with its form and its count, which are looked up by its hash."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.forms, self.counts = np.empty(0, np.intp), np.empty(0, np.intp)
        self.length = 0
        self._hashes = pd.Index(np.empty(0, np.intp))

    def count(self, hashes: Numbers, counts: Numbers) -> Numbers:
        """Counts the values that are known, and gives their forms, with 0 for the others."""
        forms = np.zeros(len(hashes), np.intp)
        if self.texts:
            places = self._hashes.get_indexer(pd.Index(hashes))
            known = places >= 0
            forms[known] = self.forms[places[known]]
            self.counts[places[known]] += counts[known]
        return forms

    def add(self, texts: list[str], hashes: Numbers, forms: Numbers, counts: Numbers) -> None:
        self.texts += texts
        self._hashes = pd.Index(np.append(self._hashes, hashes))
        self.forms, self.counts = np.append(self.forms, forms), np.append(self.counts, counts)
        self.length += sum(map(len, texts))


class Tally:
    def __init__(self, path: FieldPath) -> None:
        self.path = path
        self.forms: Counter[int] = Counter()
        """Values, by their `Form`."""
        self.counts: Counter[Any] = Counter()
        """Texts and numbers. Unless `is_exact`, only some of them, and each may have come more often."""
        self.is_exact = True
        self.booleans: Counter[bool] = Counter()
        self.lengths: Counter[int] = Counter()
        """Of arrays."""
        self.bounds: dict[Form, tuple[Any, Any]] = {}
        """The least and the greatest number, and text."""
        self.sample = np.empty(0)
        """Numbers, drawn evenly from all."""
        self.spellings: dict[str, Example] = {}
        """Examples of the first texts, and of those that differ from another only in case."""
        self.has_variants = False
        self._share = 1.0
        self._folded: set[str] = set()
        self._texts = _Texts()
        self._sketch = Sketch()
        self._records: Counter[int] = Counter()
        """Records, by the forms that their values have between them."""
        self._examples: dict[int, list[Example]] = defaultdict(list)

    @property
    def present(self) -> int:
        return self.forms.total()

    @property
    def types(self) -> dict[str, int]:
        """The commonest first."""
        return dict((+Counter({name: self.values_with(form) for name, form in TYPES.items()})).most_common())

    @property
    def distinct(self) -> int:
        """Of texts, numbers and booleans."""
        most = self.values_with(Form.STRING | Form.NUMBER)
        return len(self.booleans) + (len(self.counts) if self.is_exact else min(self._sketch.distinct, most))

    def values_with(self, forms: int) -> int:
        return sum(count for form, count in self.forms.items() if form & forms)

    def records_with(self, forms: int) -> int:
        return sum(count for form, count in self._records.items() if form & forms)

    def examples_with(self, forms: int) -> list[Example]:
        found = (each for form, examples in self._examples.items() if form & forms for each in examples)
        return sorted(found, key=lambda example: example.row)

    def add(
        self, column: Column, example: Callable[[int, Any], Example], room: int, chance: np.random.Generator
    ) -> None:
        """`example` is given a record's position in the batch, and a value. `room` is in bytes."""

        def example_at(entry: int) -> Example:
            return example(int(column.records[entry]), column.values[column.codes[entry]])

        # Most texts have come before, and need no second look.
        counts = column.counts()
        hashes = _hashes(column)
        forms = self._texts.count(hashes, counts)
        is_new = forms == 0
        forms[is_new] = forms_of(_picked(column.values, is_new), column.types)
        self._add_forms(forms[column.codes], column.records, example_at)
        for at in np.flatnonzero(forms & Form.BOOLEAN).tolist():
            self.booleans[column.values[at]] += int(counts[at])
        for at in np.flatnonzero(forms & Form.ARRAY).tolist():
            self.lengths[column.values[at].size] += int(counts[at])
        if numbers := _picked(column.values, is_number := forms & Form.NUMBER > 0):
            self._widen(Form.NUMBER, numbers)
            self._add_to_sample(np.repeat(np.array(numbers, float), counts[is_number]), room, chance)
            self._count(numbers, hashes[is_number], counts[is_number], room)
        if texts := _picked(column.values, is_text := is_new & (forms & Form.STRING > 0)):
            self._widen(Form.STRING, texts)
            if self.is_exact:
                self._texts.add(texts, hashes[is_text], forms[is_text], counts[is_text])
                for code in np.flatnonzero(is_text)[self._notable_spellings(texts)].tolist():
                    self.spellings[column.values[code]] = example_at(int(np.argmax(column.codes == code)))
            else:
                self._count(texts, hashes[is_text], counts[is_text], room)
        self._keep_within(room)

    def finish(self) -> None:
        """Brings `counts` up to date, and frees what only a further batch would need."""
        self.counts.update(dict(zip(self._texts.texts, self._texts.counts.tolist(), strict=True)))
        self._texts, self._folded = _Texts(), set()

    def _widen(self, kind: Form, values: list[Any]) -> None:
        earlier = self.bounds.get(kind, ())
        self.bounds[kind] = min([min(values), *earlier]), max([max(values), *earlier])

    def _add_forms(self, forms: Numbers, records: Numbers, example_at: Callable[[int], Example]) -> None:
        for form, count in _counted(forms).items():
            self.forms[form] += count
            if wanted := EXAMPLES - len(self._examples[form]):
                self._examples[form] += map(example_at, np.flatnonzero(forms == form)[:wanted].tolist())
        starts = np.flatnonzero(np.diff(records, prepend=-1))
        self._records.update(_counted(np.bitwise_or.reduceat(forms, starts)))

    def _add_to_sample(self, numbers: Any, room: int, chance: np.random.Generator) -> None:
        self.sample = np.concatenate([self.sample, numbers[chance.random(len(numbers)) < self._share]])
        while len(self.sample) > min(_MAX_SAMPLE, room // self.sample.itemsize):
            self.sample, self._share = self.sample[chance.random(len(self.sample)) < 0.5], self._share / 2

    def _notable_spellings(self, texts: list[str]) -> list[int]:
        """The positions of the new texts to keep an example of."""
        folds, variants = list(map(str.lower, map(str.strip, texts))), []
        if len(set(folds)) < len(folds) or not self._folded.isdisjoint(folds):
            repeats = Counter(folds)
            variants = [at for at, fold in enumerate(folds) if repeats[fold] > 1 or fold in self._folded]
            self.has_variants = True
        self._folded.update(folds)
        firsts = range(len(texts))[: max(0, _MAX_SPELLINGS // 3 - len(self.spellings))]
        return [*firsts, *variants][: _MAX_SPELLINGS - len(self.spellings)]

    def _count(self, values: list[Any], hashes: Numbers, counts: Numbers, room: int) -> None:
        if self.is_exact:
            self.counts.update(dict(zip(values, counts.tolist(), strict=True)))
        else:
            self._sketch.add(hashes, _values_in(room))
            repeated = np.flatnonzero(counts > 1)
            commonest = repeated[np.argsort(-counts[repeated])[:_MIN_VALUES]].tolist()
            self.counts.update({values[at]: int(counts[at]) for at in commonest})

    def _keep_within(self, room: int) -> None:
        kept = len(self.counts) + len(self._texts.texts)
        if self.is_exact and (kept > _values_in(room) or (kept > _MIN_VALUES and self._texts.length > room)):
            self.finish()
            self.is_exact = False
            self._sketch.add(hashes_of(self.counts), _values_in(room))
        if not self.is_exact and kept > 4 * _MIN_VALUES:
            spelled = {text: self.counts[text] for text in self.spellings}
            self.counts = Counter(spelled | dict(self.counts.most_common(2 * _MIN_VALUES)))


def _hashes(column: Column) -> Numbers:
    hashes = hashes_of(column.values) if column.hashes is None else column.hashes
    # "" hashes to 0, as 0 and false do.
    if str in column.types and (zeros := np.flatnonzero(hashes == 0).tolist()):
        hashes = hashes.copy()
        hashes[[at for at in zeros if column.values[at] == ""]] = _EMPTY_HASH
    return hashes


def _values_in(room: int) -> int:
    return max(_MIN_VALUES, min(MAX_VALUES, room // _BYTES_PER_VALUE))


def _picked(values: list[Any], chosen: NDArray[np.bool_]) -> list[Any]:
    return values if chosen.all() else list(compress(values, chosen.tolist())) if chosen.any() else []


def _counted(numbers: Numbers) -> dict[int, int]:
    if (numbers == numbers[0]).all():
        return {int(numbers[0]): len(numbers)}
    distinct, counts = np.unique(numbers, return_counts=True)
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))
