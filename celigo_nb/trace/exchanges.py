"""Every question that a run put to a responder or a lookup's binding, with its answer."""

from collections.abc import Iterator
from heapq import merge
from operator import itemgetter
from typing import Any

from celigo_nb.data.encode import parse_json
from celigo_nb.trace.calls import Question, unpacked
from celigo_nb.trace.trace import Trace


def exchanges_of(trace: Trace) -> Iterator[tuple[Question, Any]]:
    """In the order of the run, whether Python answered or the engine's copy of a table did."""
    both = merge(unpacked(trace.answer_packs, trace.plan), _from_tables(trace), key=itemgetter(0))
    return ((question, answer) for _, question, answer in both)


def _from_tables(trace: Trace) -> Iterator[tuple[int, Question, Any]]:
    for part in trace.segment_index.parts_with("tables"):
        segment = trace.segments[part]
        records = segment.records()
        for turn, step, name, keys, asked, found in map(parse_json, segment.details("tables")):
            for key, record, answer in zip(keys, asked, found, strict=True):
                yield (
                    turn,
                    Question(trace.plan.steps[step], name, key, records[record].decode()),
                    parse_json(records[answer]),
                )
