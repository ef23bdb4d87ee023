"""Texts that stand for all texts, as far as some clauses can tell.

A text that is none of the constants is known by its longest tested start, its longest tested end, and the tested parts
that it contains. Joining just those with a character that no constant has gives a text with the same answers. Under
ordering, a text is known by the nearest constant below it, or by the first text past all that have a tested start.
"""

import re
from collections.abc import Iterator
from itertools import chain, combinations, count, product

from celigo_nb.flows.proving.clauses import Clause, Test, uses

MAX_TEXTS = 1000
UNNAMED = "other"
"""The example of a text that no clause names."""

_LAST_SIMPLE = "\ud7fe"
"""Past this, Python and JavaScript order characters differently."""
_MAX_CASE_CHANGES = 12
_PATTERN_GUESSES = (
    (r"\\d", "1"),
    (r"\\w|(?<!\\)\.", "a"),
    (r"\\s", " "),
    (r"\[(\w)[^\]]*]", r"\1"),
    (r"\((?:\?:)?([^|()]*)[^()]*\)", r"\1"),
    (r"(.)\{(\d\d?)(?:,\d*)?}", lambda match: match[1] * int(match[2])),
    (r"\\b|\\(.)|[$^*+?]", r"\1"),
)


def constants_of(clauses: list[Clause], *tests: Test) -> list[str]:
    chosen = (clause for clause in clauses if not tests or clause.test in tests)
    return list(dict.fromkeys(each for clause in chosen for each in clause.constants if isinstance(each, str)))


def go_together(clauses: list[Clause]) -> bool:
    """Whether the reasoning above holds for these tests of text at once."""
    tests = {clause.test for clause in clauses}
    if "order" in tests:
        starts = constants_of(clauses, "startswith")
        if tests & {"endswith", "contains"} or any(each[-1:] > _LAST_SIMPLE for each in starts):
            return False
    return len({clause.changes for clause in clauses}) <= 1


def spellings(text: str) -> list[str]:
    """The text in other cases."""
    swapped = (text[:at] + text[at].swapcase() + text[at + 1 :] for at in range(min(len(text), _MAX_CASE_CHANGES)))
    return [text, text.lower(), text.upper(), text.title(), *swapped]


class Texts:
    def __init__(self, clauses: list[Clause]) -> None:
        self._clauses = clauses
        self._starts, self._ends = constants_of(clauses, "startswith"), constants_of(clauses, "endswith")
        self._parts = constants_of(clauses, "contains")
        used = set("".join(constants_of(clauses)))
        self._joiner = next(each for each in chain(" -_~|#", map(chr, count(0x4E00))) if each not in used)
        pieces = len(self._starts) + len(self._ends) + len(self._parts)
        self.has_every_mix = (len(self._starts) + 1) * (len(self._ends) + 1) * 2 ** len(self._parts) <= MAX_TEXTS
        self.has_every_pair = self.has_every_mix or pieces * (pieces + 1) // 2 <= MAX_TEXTS

    def __iter__(self) -> Iterator[str]:
        """The plainest first."""
        yield from constants_of([each for each in self._clauses if not uses(each.rule, "matches")])
        yield UNNAMED
        for start, parts, end in self._mixes():
            yield self._joiner.join(filter(None, [start, *parts, end]))
        for start, parts, end in self._mixes():
            yield self._joiner.join([start, *parts, end])
        # With a space alone, a number would read it as 0.
        yield f"{self._joiner}?"
        if constants_of(self._clauses, "order"):
            yield from self._neighbours()
        for clause in self._clauses:
            if uses(clause.rule, "matches"):
                yield from (
                    _guess(each) for pattern in constants_of([clause]) for each in (pattern, *pattern.split("|"))
                )
            elif clause.changes or clause.obstacle:
                yield from chain.from_iterable(map(spellings, constants_of([clause])))

    def _mixes(self) -> Iterator[tuple[str, tuple[str, ...], str]]:
        most = len(self._parts) + 2 if self.has_every_mix else 2 if self.has_every_pair else 1
        for start, end in product(["", *self._starts], ["", *self._ends]):
            for size in range(most - bool(start) - bool(end) + 1):
                yield from ((start, parts, end) for parts in combinations(self._parts, size))

    def _neighbours(self) -> Iterator[str]:
        constants = ["", *constants_of(self._clauses)]
        past = [each[:-1] + chr(ord(each[-1]) + 1) for each in self._starts if "" < each[-1:] <= _LAST_SIMPLE]
        yield from past
        yield from (each + last for last in "a0\0" for each in (*constants, *past))


def _guess(pattern: str) -> str:
    """A text that may match. It can serve as an example, and proves nothing."""
    for piece, replacement in _PATTERN_GUESSES:
        pattern = re.sub(piece, replacement, pattern)
    return pattern[:MAX_TEXTS]
