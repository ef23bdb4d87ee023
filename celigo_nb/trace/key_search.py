"""The records that a trace key leads to, and the keys that a mistyped one may have meant."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from heapq import nsmallest
from itertools import islice

from celigo_nb.errors import CeligoError, suggest
from celigo_nb.trace.trace import Trace

_MAX_KEYS_SAMPLED = 1000
_MAX_PARTS_SAMPLED = 100
_MAX_NEAR_KEYS = 6
_MAX_PARTS_SEARCHED = 3
_MAX_RESPELLED_LENGTH = 64
_MAX_LETTERS = 40


def ids_led_to(trace: Trace, key: str) -> set[int]:
    """The ids of the records that have or had this key, and of the groups and children that came of them."""
    parts = trace.segment_index.parts_holding(trace.key_index.candidates(key))
    return {record_id for part in parts for record_id in trace.segments[part].ids_with_key(key)}


def ids_with_key(trace: Trace, key: str) -> set[int]:
    """As `ids_led_to`, but a key that no record has is refused, with a suggestion."""
    if not (ids := ids_led_to(trace, key)):
        first = _first_keys(trace)
        others = [*first, *_containing(trace, key), *_one_typo_away(trace, key, first)]
        raise CeligoError(f'No record has the trace key "{key}". {suggest(key, others)}')
    return ids


def near_keys(trace: Trace, key: str) -> list[str]:
    """Keys that hold this one, in any case, then those that look like it."""
    first = _first_keys(trace)
    alike = get_close_matches(key, list(dict.fromkeys([*first, *_one_typo_away(trace, key, first)])), _MAX_NEAR_KEYS)
    return list(dict.fromkeys(_containing(trace, key) + alike))[:_MAX_NEAR_KEYS]


def _first_keys(trace: Trace) -> list[str]:
    keys: dict[str, None] = {}
    for segment in trace.segments[:_MAX_PARTS_SAMPLED]:
        keys |= dict.fromkeys(segment.keys().values())
        if len(keys) >= _MAX_KEYS_SAMPLED:
            break
    return list(keys)[:_MAX_KEYS_SAMPLED]


def _containing(trace: Trace, key: str) -> list[str]:
    parts, wanted = islice(trace.key_index.parts_mentioning(key), _MAX_PARTS_SEARCHED), key.casefold()
    keys = dict.fromkeys(each for part in parts for each in trace.segments[part].keys().values())
    return nsmallest(_MAX_NEAR_KEYS, (each for each in keys if wanted in each.casefold()), key=len)


def _one_typo_away(trace: Trace, key: str, sample: list[str]) -> list[str]:
    """The run's keys that are one edit away. Each is looked up, as comparing with every key takes minutes."""
    if len(key) > _MAX_RESPELLED_LENGTH:
        return []
    letters = [letter for letter, _ in Counter("".join(sample)).most_common(_MAX_LETTERS)]
    # In the case that the run's keys are written in.
    typed = max((key, key.upper(), key.lower()), key=lambda each: sum(letter in letters for letter in each))
    return [each for each in dict.fromkeys(_respellings(typed, letters)) if trace.key_index.candidates(each)]


def _respellings(key: str, letters: list[str]) -> Iterator[str]:
    for at in range(len(key) + 1):
        head, tail = key[:at], key[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in letters:
            yield head + letter + tail
            yield head + letter + tail[1:]
