"""The search for a near name skips most comparisons, and must find what trying them all would."""

import random

import pytest

from celigo_nb.trace.path_advice import _likeness, _spelling, _top_scores


@pytest.mark.parametrize("seed", range(20))
def test_the_best_names_are_among_those_that_are_compared(seed):
    pick = random.Random(seed)

    def path():
        return ".".join("".join(pick.choices("aAbcİ12", k=pick.randint(0, 6))) for _ in range(pick.randint(1, 3)))

    name, others = path(), [path() for _ in range(300)]
    every = {each: _likeness(name, each, _spelling) for each in others}
    best, found = max(0.7, *every.values()), _top_scores(name, others, 0.7)
    assert [each for each in found if found[each] == best] == [each for each in every if every[each] == best]
