"""One pass over records, which leaves a tally for each path."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Any

import numpy as np

from celigo_nb.collector import collector_paused
from celigo_nb.data.columns import Columns, Container, NotJsonError, columns_of, hashes_of, walk_columns
from celigo_nb.data.encode import dump_json
from celigo_nb.data.keys import ID_FIELDS
from celigo_nb.data.profiling.batches import Batch
from celigo_nb.data.profiling.sketch import Sketch
from celigo_nb.data.profiling.tally import EXAMPLES, Example, Tally
from celigo_nb.data.values import as_text
from celigo_nb.flows.plan.paths import EVERY, FieldPath
from celigo_nb.nesting import MAX_DEPTH
from celigo_nb.redactor import redactor
from celigo_nb.secret_names import LABEL_FIELDS, LABELED_FIELDS

MAX_PATHS = 5000
MAX_FIELDS = 2000
"""Of one object, so that its keys leave room for the other paths."""
MAX_KEYS = 1_000_000

_ROOM_BYTES = 40_000_000
_LIKE_AN_ID = re.compile("[0-9@]")


class Survey:
    def __init__(self, batches: Iterable[Batch], key: str | None = None) -> None:
        self.records = 0
        self.tallies: dict[FieldPath, Tally] = {}
        self.keyed: set[FieldPath] = set()
        """The objects whose keys are data, such as ids. Their members share one path."""
        self.cut_short: set[FieldPath] = set()
        """The paths that have more below them than the limits let in."""
        self.labeled: set[FieldPath] = set()
        """The `value` of each list of names and values, which holds many fields in one."""
        self.trace_keys = Sketch()
        self.repeats: Counter[str] = Counter()
        """The records whose trace key an earlier one had, by the field that holds it."""
        self.repeat_examples: dict[str, list[Example]] = defaultdict(list)
        self.key_fields = list(dict.fromkeys([key, *ID_FIELDS] if key else ID_FIELDS))
        self._secret_labels: dict[FieldPath, str] = {}
        self._children: dict[FieldPath, dict[str | None, None]] = defaultdict(dict)
        self._paths = 0
        self._chance = np.random.default_rng(0)
        for batch in batches:
            self._add(batch)
        for tally in self.tallies.values():
            tally.finish()

    def in_order(self) -> list[Tally]:
        """Each path after its parent, and fields in the order in which they came. The record's own is left out."""
        ordered: list[Tally] = []
        waiting: list[FieldPath] = [()]
        while waiting:
            if (path := waiting.pop()) in self.tallies:
                ordered.append(self.tallies[path])
                waiting += [(*path, key) for key in reversed(self._children.get(path, {}))]
        return ordered[1:]

    def places(self, path: FieldPath) -> int:
        """How many values the path could have: one for each element of the nearest array above, or each record."""
        while path and path[-1] is not EVERY:
            path = path[:-1]
        return self.tallies[path].present

    def is_secret(self, path: FieldPath) -> bool:
        labels = (self._secret_labels.get(path[:end]) for end in range(len(path) + 1))
        return any(name and redactor.is_secret(name) for name in [*path, *labels])

    @collector_paused()
    def _add(self, batch: Batch) -> None:
        try:
            columns = {column.path: column for column in walk_columns(batch.records, self._admits, self._is_keyed)}
            if batch.converted and max(map(len, columns)) >= MAX_DEPTH:
                raise NotJsonError
        except NotJsonError:
            if not batch.converted:
                raise
            for each in batch.converted():
                self._add(each)
            return
        redactor.learn_json(batch.lines)
        text_at = cache(lambda position: dump_json(batch.records[position]))

        def example(position: int, value: Any) -> Example:
            return Example(self.records + position, text_at(position), value)

        room = _ROOM_BYTES // (self._paths + 1)
        for path, column in columns.items():
            if path not in self.tallies:
                self.tallies[path] = Tally(path)
            self.tallies[path].add(column, example, room, self._chance)
            if path and path[-1] in LABELED_FIELDS:
                self._note_labels(path, columns)
        if (EVERY,) in columns:
            first_rows = [each[0] if each and type(each) is list else each for each in batch.records]
            columns = columns_of(first_rows, only=[(name,) for name in self.key_fields])
        self._add_keys(columns, example)
        self.records += len(batch.records)

    def _admits(self, path: FieldPath) -> bool:
        siblings = self._children[path[:-1]]
        if path[-1] not in siblings:
            if len(siblings) >= MAX_FIELDS or self._paths >= MAX_PATHS:
                self.cut_short.add(path[:-1])
                return False
            siblings[path[-1]] = None
            self._paths += 1
        return True

    def _is_keyed(self, path: FieldPath, keys: Collection[str], share: float) -> bool:
        # Once an object's fields have tallies, they keep them.
        if path and not self._children.get(path) and _are_data(keys, share):
            self.keyed.add(path)
        if path in self.keyed:
            self._note_secret((*path, EVERY), keys)
        return path in self.keyed

    def _note_labels(self, path: FieldPath, columns: Columns) -> None:
        for name in LABEL_FIELDS:
            if labels := columns.get((*path[:-1], name)):
                self._note_secret(path, (each for each in labels.values if isinstance(each, str)))
                if EVERY in path:
                    self.labeled.add(path)

    def _note_secret(self, path: FieldPath, names: Iterable[str]) -> None:
        if path not in self._secret_labels and (name := next(filter(redactor.is_secret, names), None)):
            self._secret_labels[path] = name

    def _add_keys(self, columns: Columns, example: Callable[[int, Any], Example]) -> None:
        has_key = np.zeros(len(columns[()]), np.bool_)
        for name in self.key_fields:
            if not (column := columns.get((name,))):
                continue
            keys = _key_texts(column.values)
            taken = np.array([*map(bool, keys)])[column.codes] & ~has_key[column.records]
            codes, records = column.codes[taken], column.records[taken]
            has_key[records] = True
            repeats = np.flatnonzero(self.trace_keys.add(hashes_of(keys)[codes], MAX_KEYS))
            if len(repeats):
                self.repeats[name] += len(repeats)
                examples = self.repeat_examples[name]
                wanted = repeats[: EXAMPLES - len(examples)]
                examples += [example(int(records[at]), column.values[codes[at]]) for at in wanted]


def _key_texts(values: list[Any]) -> list[str]:
    """With "" for a value that is no key."""
    if set(map(type, values)) <= {int, str}:
        return list(map(str, values))
    return ["" if each is None or type(each) is Container else as_text(each) for each in values]


def _are_data(keys: Collection[str], share: float) -> bool:
    """Whether keys are ids or the like, and no fields: there are many, and an object has only a `share` of them."""
    if len(keys) <= 30:
        return False
    like_ids = sum(1 for key in keys if _LIKE_AN_ID.search(key)) >= 0.9 * len(keys)
    return len(keys) > MAX_FIELDS or (share < 0.25 if like_ids else len(keys) > 300 and share < 0.02)
