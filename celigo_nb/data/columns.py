"""Takes parsed JSON records apart into a column for each path, arrays included.

The work is done a column at a time, in loops that run in C: a call for each value would take several times as long.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count
from math import isfinite
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from celigo_nb.flows.plan.paths import EVERY, FieldPath

Numbers = NDArray[np.intp]
Keyed = Callable[[FieldPath, Collection[str], float], bool]
"""Given a path, the keys of the objects there and the share of those that one has: are the keys data, such as ids?"""

# Where fewer than one object in this many has a key, a pass for each key costs more than one over all members.
_SPARSE = 4


class NotJsonError(ValueError):
    """The records hold something that parsed JSON cannot, such as a date, NaN or a key that is no text."""


class Container(NamedTuple):
    """Stands in a column for an object or an array, whose members have columns of their own."""

    type: str
    size: int


_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", type(None): "null"}
_TYPES |= {dict: "object", list: "array"}


def json_type(value: Any) -> str:
    """`string`, `number`, `boolean`, `null`, `object` or `array`."""
    return value.type if type(value) is Container else _TYPES[type(value)]


@dataclass
class Column:
    """The values at one path, in the order of their records. An absent value has no entry."""

    path: FieldPath
    """Keys, with `EVERY` for the elements of an array. The records themselves are at `()`."""
    values: list[Any]
    """Each distinct value once. 1 and 1.0 are one value; true, "1" and null are others."""
    codes: Numbers
    """For each entry, where its value is in `values`."""
    records: Numbers
    """For each entry, the position of its record."""
    parents: Numbers
    """For each entry, the entry of the column at `path[:-1]` that holds it."""
    types: set[type] = field(default_factory=set)
    """The Python types of the values, as they were parsed."""
    hashes: Numbers | None = None
    """Of `values`, if they were needed to encode them."""

    def __len__(self) -> int:
        return len(self.codes)

    def counts(self) -> Numbers:
        """How many entries have each of `values`."""
        return np.bincount(self.codes, minlength=len(self.values))

    def by_record(self, records: int) -> Numbers:
        """The code of each record's value, or -1 where it is absent. For a path that enters no array."""
        codes = np.full(records, -1, np.intp)
        codes[self.records] = self.codes
        return codes


Columns = dict[FieldPath, Column]


def columns_of(
    records: Sequence[Any], *, only: Iterable[FieldPath] | None = None, depth: int | None = None, arrays: bool = True
) -> Columns:
    """A column for each path that the records have, each after its parent.

    `only` keeps just those paths and the ones that lead to them, `depth` those of at most so many keys, and
    `arrays=False` those that enter no array.
    """
    leading = None if only is None else {path[:end] for path in only for end in range(len(path) + 1)}

    def wanted(path: FieldPath) -> bool:
        too_deep = depth is not None and len(path) > depth
        return not too_deep and (arrays or path[-1] is not EVERY) and (leading is None or path in leading)

    return {column.path: column for column in walk_columns(records, wanted)}


def column_of(values: Sequence[Any]) -> Column:
    """The column of some values, without their members. A marker, such as one for an absent value, is a value too."""
    positions, types = np.arange(len(values)), set(map(type, values))
    return Column((), *_encoded(values, types), positions, positions, types)


def walk_columns(
    records: Sequence[Any], wanted: Callable[[FieldPath], bool], keyed: Keyed | None = None
) -> Iterator[Column]:
    """The wanted columns, one at a time. The members of `keyed` objects share one column, as an array's elements do."""
    positions = np.arange(len(records))
    pending: list[tuple[FieldPath, Sequence[Any], Numbers, Numbers]] = [((), records, positions, positions)]
    while pending:
        path, values, owners, parents = pending.pop()
        types = set(map(type, values))
        if not types <= _TYPES.keys():
            raise NotJsonError
        hashes = None
        if types == {str}:
            distinct, codes, hashes = _encoded_texts(values)
        else:
            distinct, codes = _encoded(values, types)
        if float in types and not all(isfinite(each) for each in distinct if type(each) is float):
            raise NotJsonError
        yield Column(path, distinct, codes, owners, parents, types, hashes)
        members = list(_members(path, values, types, wanted, keyed))
        pending += [((*path, key), inner, owners[holders], holders) for key, inner, holders in reversed(members)]


def joined(batches: Iterable[Columns]) -> Columns:
    """The columns of several batches, as if their records had been taken apart together."""
    parts: dict[FieldPath, list[tuple[Column, int, int]]] = defaultdict(list)
    before: dict[FieldPath, int] = defaultdict(int)
    for batch in batches:
        for path, column in batch.items():
            parts[path].append((column, before[()], before[path[:-1]]))
        for path, column in batch.items():
            before[path] += len(column)
    return {path: _joined_column(path, each) for path, each in parts.items()}


def _joined_column(path: FieldPath, parts: list[tuple[Column, int, int]]) -> Column:
    listed = [value for column, _, _ in parts for value in column.values]
    values, recoded = _encoded(listed, set(map(type, listed)))
    starts = np.cumsum([0, *(len(column.values) for column, _, _ in parts)])
    return Column(
        path,
        values,
        np.concatenate([recoded[column.codes + start] for (column, _, _), start in zip(parts, starts, strict=False)]),
        np.concatenate([column.records + earlier for column, earlier, _ in parts]),
        np.concatenate([column.parents + earlier for column, _, earlier in parts]),
        {kind for column, _, _ in parts for kind in column.types},
    )


def _encoded(values: Sequence[Any], types: set[type]) -> tuple[list[Any], Numbers]:
    if types in ({dict}, {list}):
        codes, sizes = pd.factorize(_sizes(values))
        return [Container(json_type(values[0]), size) for size in sizes.tolist()], codes
    if types == {int}:
        with suppress(OverflowError):
            codes, numbers = pd.factorize(np.fromiter(values, np.int64, len(values)))
            return numbers.tolist(), codes
    if dict in types or list in types:
        values = [Container(_TYPES[type(each)], len(each)) if type(each) in (dict, list) else each for each in values]
    # Python holds True equal to 1. pandas' factorize does too, and ends a text at its first NUL.
    has_both = bool in types and (int in types or float in types)
    keys = [(each,) if type(each) is bool else each for each in values] if has_both else values
    seen: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(seen.__getitem__, keys), np.intp, len(keys))
    return [key[0] if type(key) is tuple else key for key in seen] if has_both else list(seen), codes


def _encoded_texts(texts: Sequence[str]) -> tuple[list[Any], Numbers, Numbers]:
    """By their hashes, which is quicker than a dict. With 64 bits, that two texts share one is too rare to matter."""
    codes, hashes = pd.factorize(hashes_of(texts))
    if len(hashes) == len(texts):
        return list(texts), codes, hashes
    entries = np.empty(len(hashes), np.intp)
    entries[codes] = np.arange(len(texts))
    return np.fromiter(texts, object, len(texts))[entries].tolist(), codes, hashes


def hashes_of(values: Collection[Any]) -> NDArray[np.int64]:
    """Values as 64-bit numbers, so that a million take no Python objects. They hold within one process."""
    return np.fromiter(map(hash, values), np.int64, len(values))


def _sizes(containers: Sequence[Any]) -> Numbers:
    return np.fromiter(map(len, containers), np.intp, len(containers))


def _of_types(values: Sequence[Any], types: set[type], kept: set[type]) -> tuple[Sequence[Any], Numbers]:
    if types <= kept:
        return values, np.arange(len(values))
    positions = [at for at, each in enumerate(values) if type(each) in kept]
    return [values[at] for at in positions], np.array(positions, np.intp)


def _members(
    path: FieldPath, values: Sequence[Any], types: set[type], wanted: Callable[[FieldPath], bool], keyed: Keyed | None
) -> Iterator[tuple[str | None, list[Any], Numbers]]:
    """For each key of the containers among `values`: its values, and where their containers are."""
    listed: set[type] = types & {list}
    if dict in types:
        objects, positions = _of_types(values, types, {dict})
        keys, members = _keys(objects), sum(map(len, objects))
        if keys and keyed and keyed(path, keys, members / len(keys) / len(objects)):
            listed.add(dict)
        else:
            fields = _fields(objects, [key for key in keys if wanted((*path, key))], members)
            yield from ((key, inner, positions[holders]) for key, inner, holders in fields)
    if listed and wanted((*path, EVERY)):
        arrays, positions = _of_types(values, types, listed)
        if dict in listed:
            arrays = [each.values() if type(each) is dict else each for each in arrays]
        if elements := list(chain.from_iterable(arrays)):
            yield EVERY, elements, np.repeat(positions, _sizes(arrays))


def _keys(objects: Sequence[Any]) -> Collection[str]:
    """In the order in which they first come. A set is quicker to make, and mostly the first object has them all."""
    keys = set().union(*objects)
    if not set(map(type, keys)) <= {str}:
        raise NotJsonError
    return list(objects[0] if len(objects[0]) == len(keys) else dict.fromkeys(chain.from_iterable(objects)))


def _fields(objects: Sequence[Any], keys: list[str], members: int) -> Iterator[tuple[str, list[Any], Any]]:
    if len(keys) * len(objects) > _SPARSE * members:
        found: dict[str, list[int]] = {key: [] for key in keys}
        for at, each in enumerate(objects):
            for key in each:
                if key in found:
                    found[key].append(at)
        yield from ((key, [objects[at][key] for at in holders], holders) for key, holders in found.items())
        return
    for key in keys:
        try:
            yield key, list(map(itemgetter(key), objects)), slice(None)
        except KeyError:
            holders = [at for at, each in enumerate(objects) if key in each]
            yield key, [objects[at][key] for at in holders], holders
