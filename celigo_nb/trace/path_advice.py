"""Says what to write for a path that found nothing, choosing among the paths that the engine listed in its place."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from celigo_nb.data.path_texts import extract_text
from celigo_nb.flows.cells.condition_text import literal_text, path_text
from celigo_nb.flows.plan.model import FieldRead
from celigo_nb.flows.plan.paths import EVERY, FieldPath
from celigo_nb.flows.plan.reads import TEMPLATE_NAME

ListedPath = tuple[str | int, ...]
"""`record`, `rows` or `settings`, then keys. A number is a position in an array, and every array has a `length`."""

_Keys = Sequence[str | int | None]
_RECORD_NAMES = ("record", "rows")
# How alike two paths are, from 0 to 1. A path whose absence is provided for is reported only if another is close.
_CLOSE, _LOOSE = 0.8, 0.7
_OTHER_DEPTH, _OTHER_PARENT = 0.85, 0.75


class KnownPaths:
    """The paths that a reader could have read, indexed by their names without positions."""

    def __init__(self, paths: list[ListedPath]) -> None:
        self.fields: dict[str, list[ListedPath]] = defaultdict(list)
        self.settings: dict[str, list[ListedPath]] = defaultdict(list)
        for path in sorted(paths, key=lambda path: (len(path), [key for key in path if isinstance(key, int)])):
            if path[0] == "settings" and len(path) > 2:
                self.settings[_names(path)].append(path)
            elif path[0] != "settings" and (name := _names(path[1:])):
                self.fields[name].append(path)
        self.arrays = {_names(path[1:-1]) for path in paths if path[-1] == "length"}
        self.empty_arrays = self.arrays - {_names(path[1:-1]) for path in paths if isinstance(path[-1], int)}

    def __len__(self) -> int:
        return len(self.fields) + len(self.settings)


def path_in_record(read: FieldRead) -> FieldPath | None:
    """The path from the record's root, or None if it reads a setting."""
    if read.syntax not in ("template", "setting") and not read.envelope:
        return read.path
    return None if read.path[0] == "settings" else read.path[read.path[0] in _RECORD_NAMES :]


def field_name(read: FieldRead) -> str:
    """The path as a finding quotes it, whatever its syntax."""
    path = path_in_record(read) or read.path
    return "".join("[*]" if key is EVERY else f"[{key}]" if key.isdecimal() else f".{key}" for key in path).lstrip(".")


def advice(read: FieldRead, known: KnownPaths, *, spelling: bool) -> str | None:
    """The fix, or None where the path's absence is no sign of a mistake. `spelling` allows a search for near names."""
    path = path_in_record(read)
    if path is not None and _enters_empty_array(path, known):
        return None
    if entry := _entry_without_wildcard(read, known):
        return f'The rows of an array entry see its elements only if its extract ends in [*]. Write "{entry}".'
    may_be_text = read.may_be_text and len(read.path) == 1
    as_text = f"Without quotes it names a field. For the text, write {literal_text(field_name(read))}."
    if match := _best_match(read, known, _CLOSE if read.optional or may_be_text else _LOOSE, spelling=spelling):
        written = _written(read, match, known)
        has_dots = path is not None and len(path) > 1 and match[1:] == (_names(path),)
        one_element = read.syntax == "rule" and not _positions(read.path) and any(isinstance(x, int) for x in match[2:])
        has_prefix = read.syntax == "rule" and len(read.path) > 1 and read.path[0] not in known.fields
        has_prefix = has_prefix and len(match) == len(read.path) and _names(match[1:]) == _names(read.path[1:])
        sentences = [
            f'Leave out "{read.path[0]}": a condition names the field alone.' * has_prefix,
            "The dots are part of one field's name." * has_dots,
            # In quotes, a name in backticks would be copied with them, and so become text.
            f"Did you mean {written}?" if "`" in written else f'Did you mean "{written}"?',
            "A rule reads one element of an array; to test them all, use a script." * one_element,
            as_text * may_be_text,
        ]
        return " ".join(filter(None, sentences))
    if may_be_text:
        return as_text
    if read.optional:
        return None
    if path is None:
        return "Add it to the settings, or check its name and scope."
    return "Check the path against the stage's input."


def _names(path: _Keys) -> str:
    """The path without its positions, as dotted text."""
    return ".".join(key for key in path if isinstance(key, str) and not key.isdecimal())


def _positions(path: FieldPath) -> list[str]:
    return [key for key in path if key and key.isdecimal()]


def _enters_empty_array(path: FieldPath, known: KnownPaths) -> bool:
    positions = (at for at, key in enumerate(path) if key is EVERY or key.isdecimal())
    return any(_names(path[:at]) in known.empty_arrays for at in positions)


def _entry_without_wildcard(read: FieldRead, known: KnownPaths) -> str | None:
    """The innermost entry's extract with `[*]` added, if it names an array and the read goes into that."""
    entry = read.within[-1] if read.within else []
    keys = [key for key in entry if key is EVERY or isinstance(key, str)]
    if not keys or len(keys) < len(entry) or keys[-1] is EVERY:
        return None
    array = _names(keys[read.envelope :])
    enters = _names(path_in_record(read) or ()).startswith(f"{array}.")
    return extract_text([*keys, EVERY]) if enters and array in known.arrays else None


def _best_match(read: FieldRead, known: KnownPaths, cutoff: float, *, spelling: bool) -> ListedPath | None:
    path = path_in_record(read)
    choices = known.settings if path is None else known.fields
    if read.syntax == "rule" and read.path[0] == "settings":
        choices = choices | known.settings
    path = read.path if path is None else path
    name = _names(path)
    if name not in choices:
        last = name.rpartition(".")[2]
        scores = _top_scores(name, (each for each in choices if spelling or f".{each}".endswith(f".{last}")), cutoff)
        # Of equals, one in the array that the entry walks.
        entry = _names([key for key in read.within[-1] if isinstance(key, str)][read.envelope :]) if read.within else ""
        name = max(scores, key=lambda each: (scores[each], each.startswith(f"{entry}.")), default="")
        if scores.get(name, 0) < cutoff:
            return None
    elif any(_differs_in_positions(path, each[1:]) for each in choices[name]):
        # The array is there, but too short.
        return None
    positions = _positions(path)
    same_positions = (each for each in choices[name] if [str(x) for x in each if isinstance(x, int)] == positions)
    return next(same_positions, choices[name][0])


def _top_scores(name: str, others: Iterable[str], cutoff: float) -> dict[str, float]:
    """The likeness of those that could be the best. Comparing spellings is slow, so the likeliest are tried first."""
    ceilings = {each: _likeness(name, each, _spelling_at_most) for each in others}
    scores = {}
    for each in sorted(ceilings, key=ceilings.__getitem__, reverse=True):
        if ceilings[each] < cutoff:
            break
        scores[each] = _likeness(name, each, _spelling)
        cutoff = max(cutoff, scores[each])
    return {each: scores[each] for each in ceilings if each in scores}


def _likeness(name: str, other: str, spelling: Callable[[str, str], float]) -> float:
    """How alike two paths are, from 0 to 1. A long shared start would make any two so, and is left out."""
    own, others = name.split("."), other.split(".")
    own_last, others_last = own[-1], others[-1]
    while own and others and own[-1] == others[-1]:
        del own[-1], others[-1]
    while own and others and own[0] == others[0]:
        del own[0], others[0]
    if own_last != others_last:
        if not own or not others:
            return 0
        return max(spelling(".".join(own), ".".join(others)), spelling(own_last, others_last) * _CLOSE * 0.99)
    if own and others:
        return max(spelling(".".join(own), ".".join(others)), _OTHER_PARENT * (own_last != "length"))
    return _OTHER_DEPTH


@lru_cache(maxsize=10_000)
def _letters(name: str) -> frozenset[tuple[str, int]]:
    """In lower case, each with the number of times that it has come before."""
    return frozenset((each, nth) for each, times in Counter(name.lower()).items() for nth in range(times))


def _shared_letters(name: str, other: str) -> float:
    """What the ratio of two spellings would be if the order of their letters did not count."""
    letters, other_letters = _letters(name), _letters(other)
    return 2 * len(letters & other_letters) / (len(letters) + len(other_letters)) if name or other else 1


def _spelling_at_most(name: str, other: str) -> float:
    return max(_shared_letters(name, other), _LOOSE)


@lru_cache(maxsize=10_000)
def _spelling(name: str, other: str) -> float:
    # address1 is no misspelling of address2.
    if re.sub(r"\d", "", name) == re.sub(r"\d", "", other) and name != other:
        return _LOOSE
    letters, other_letters = name.lower(), other.lower()
    # One wrong letter counts for too much in the ratio of so short a name.
    if len(letters) == len(other_letters) == 3 and len(set(letters) ^ set(other_letters)) <= 2:
        return 1 if letters == other_letters else _LOOSE
    if _shared_letters(name, other) < _LOOSE:
        return 0
    return SequenceMatcher(None, letters, other_letters).ratio()


def _differs_in_positions(path: FieldPath, listed: ListedPath) -> bool:
    differing = [(key, str(other)) for key, other in zip(path, listed, strict=False) if key != str(other)]
    positions = all(key is not None and key.isdecimal() and other.isdecimal() for key, other in differing)
    return len(path) == len(listed) and bool(differing) and positions


def _written(read: FieldRead, match: ListedPath, known: KnownPaths) -> str:
    """The listed path in the reader's own syntax, ready to take the place of what it read."""
    keys: list[str | int | None] = list(match)
    if (read.takes_many and not _positions(read.path)) or (read.syntax == "version1" and EVERY in read.path):
        keys = [EVERY if isinstance(key, int) else key for key in keys]
        if isinstance(match[-1], str) and _names(match[1:]) in known.arrays - known.empty_arrays:
            keys.append(EVERY)
    if read.syntax == "template":
        return ".".join(key if isinstance(key, str) and _is_bare(key) else f"[{key}]" for key in keys)
    if read.syntax == "jsonPath":
        return extract_text(keys[not read.envelope :])
    if match[0] != "settings":
        # These readers take a grouped record's first row unasked.
        keys = keys[1 + (keys[1] == 0) :]
    if read.syntax in ("rule", "setting"):
        return path_text([str(key) for key in keys])
    return extract_text(keys).removeprefix("$").removeprefix(".")


def _is_bare(key: str) -> bool:
    return bool(re.fullmatch(TEMPLATE_NAME, key)) and not key.isdecimal()
