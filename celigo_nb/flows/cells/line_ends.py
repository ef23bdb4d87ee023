"""Undoes what an editor does to text on its own: changing line ends, emptying blank lines, ending the last line."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

_LINE = re.compile(r"(?!\Z)([^\r\n]*)(\r\n?|\n|\Z)")


def with_unedited_lines(earlier: str, edited: str) -> str:
    """`edited`, with each line that the user left alone byte for byte as in `earlier`.

    An edited line keeps its line end, and a new one ends as most lines of `earlier` do.
    """
    old, new = _LINE.findall(earlier), _LINE.findall(edited)
    usual = next((end for end, _ in Counter(end for _, end in old if end).most_common(1)), "\n")
    lines = [(text, usual if end == "\n" else end) for text, end in new]
    for was, now in _paired_lines(*([text if text.strip(" \t") else "" for text, _ in each] for each in (old, new))):
        (old_text, old_end), (text, end) = old[was], new[now]
        was_emptied = not text and not old_text.strip(" \t")
        lines[now] = (old_text if was_emptied else text, end if "\r" in end else old_end or usual)
    if old and lines and not old[-1][1] and lines[-1][0]:
        lines[-1] = (lines[-1][0], "")
    result = "".join(text + end for text, end in lines)
    return earlier if result.rstrip() == earlier.rstrip() else result


def _shared_start(old: list[str], new: list[str]) -> int:
    differing = (at for at, (was, now) in enumerate(zip(old, new, strict=False)) if was != now)
    return next(differing, min(len(old), len(new)))


def _paired_lines(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The old and new position of each line that was kept or changed in place."""
    # Only the part between the first and the last edit needs the slow comparison.
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    yield from ((at, at) for at in range(start))
    matcher = SequenceMatcher(None, old[start : len(old) - end], new[start : len(new) - end], autojunk=False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        pairs = zip(range(old_start, old_end), range(new_start, new_end), strict=False)
        yield from ((start + was, start + now) for was, now in pairs)
    yield from ((len(old) - at, len(new) - at) for at in range(1, end + 1))
