"""Reads anything that a source takes as batches of the very JSON that a run would get."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import pandas as pd

from celigo_nb.collector import collector_paused
from celigo_nb.data.encode import Encoder, parse_json, quick_lines
from celigo_nb.data.frames import frame_records
from celigo_nb.data.readers.source_file import Notice
from celigo_nb.data.sources import Source

_NAME = "profile"
_LABEL = f'The data for "{_NAME}"'
_MAX_RECORDS = 5000
_MAX_BYTES = 4_000_000
_FIRST_RECORDS = 500


class Batch(NamedTuple):
    records: list[Any]
    lines: bytes
    """The records as JSON, one on each line."""
    converted: "Callable[[], Iterator[Batch]] | None" = None
    """For the user's own objects, which may turn out to be no JSON values: gives them as a run would get them."""


def batches_of(data: Any, notice: Notice) -> Iterator[Batch]:
    source = Source(_NAME, data, notice=notice)
    if isinstance(data, list) and set(map(type, data)) == {dict}:
        yield from _of_dicts(iter(data), source.encoder)
    elif isinstance(data, pd.DataFrame):
        yield from _of_dicts(frame_records(data, _LABEL), source.encoder)
    else:
        yield from of_texts(row for batch in source.batches() for row in batch.rows)
    if source.encoder.unsafe_records:
        # The number itself may be a secret.
        notice("unsafe-integer", example="a long id")


def of_texts(rows: Iterable[bytes]) -> Iterator[Batch]:
    texts, size = [], 0
    for text in rows:
        texts.append(text)
        size += len(text)
        if size >= _MAX_BYTES or len(texts) == _MAX_RECORDS:
            yield _parsed(texts)
            texts, size = [], 0
    if texts:
        yield _parsed(texts)


@collector_paused()
def _parsed(texts: list[bytes]) -> Batch:
    return Batch(parse_json(b"[%b]" % b",".join(texts)), b"\n".join(texts))


def _of_dicts(data: Iterator[Any], encoder: Encoder) -> Iterator[Batch]:
    """Most hold JSON values already, and writing and parsing each would take longer than all the rest."""
    start, count = 0, _FIRST_RECORDS
    while records := list(islice(data, count)):
        converted = partial(_converted, records, start, encoder)
        if lines := quick_lines(records):
            yield Batch(records, lines, converted)
            count = min(_MAX_RECORDS, 1 + _MAX_BYTES * len(records) // len(lines))
        else:
            yield from converted()
        start += len(records)


def _converted(records: list[Any], start: int, encoder: Encoder) -> Iterator[Batch]:
    return of_texts(encoder.encode_record(each, _LABEL, at) for at, each in enumerate(records, start + 1))
