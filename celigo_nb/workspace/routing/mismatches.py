"""Compares where a draft sends records with where they should go, and finds the clause at fault."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from celigo_nb.workspace.routing.draft import Draft
from celigo_nb.workspace.routing.evaluator import Evaluator, Mask, Routes
from celigo_nb.workspace.routing.examples import FAILED, UNROUTED, Answer, Examples


class Fault(NamedTuple):
    clause: str | None
    reason: str
    """The same in words, with the branch that it belongs to."""


class Comparison:
    def __init__(self, examples: Examples, draft: Draft, routes: Routes) -> None:
        self._draft, self._routes, self._codes = draft, routes, examples.codes
        self._answers = examples.answers(draft)
        self._names = [*(each.name.strip() for each in draft.branches), UNROUTED, FAILED]
        self._got = np.column_stack([routes.taken, routes.unrouted, routes.failed])

    @property
    def wrong(self) -> Mask:
        """The records that have an answer, and go elsewhere."""
        # A record with no answer has the code -1, and so reads the last row.
        answers = [*self._answers, ()]
        wanted = np.array([[name in answer for name in self._names] for answer in answers])
        unknown = np.array([not set(answer) <= set(self._names) for answer in answers])
        return np.asarray(((wanted[self._codes] != self._got).any(axis=1) | unknown[self._codes]) & (self._codes >= 0))

    def assignments(self) -> list[tuple[int, str]]:
        """Each record's row, with each branch that it takes."""
        return [(row, self._names[at]) for row, at in np.argwhere(self._got).tolist()]

    def expected(self, row: int) -> Answer:
        return self._answers[self._codes[row]] if self._codes[row] >= 0 else ()

    def got(self, row: int) -> Answer:
        return tuple(name for name, taken in zip(self._names, self._got[row].tolist(), strict=True) if taken)

    def faults(self, evaluator: Evaluator, rows: Sequence[int]) -> dict[int, Fault]:
        """Why each of these records, which are all `wrong`, goes where it does."""
        branches, names = evaluator.readable(self._draft).branches, self._names[:-2]
        found: dict[int, Fault] = {}
        unmet: dict[int, list[int]] = defaultdict(list)
        for row in rows:
            expected, got = self.expected(row), self.got(row)
            missed = [names.index(name) for name in expected if name in names and name not in got]
            takers = [names.index(name) for name in got if name in names and name not in expected]
            if row in self._routes.errors:
                failing = (each.condition for each in branches if evaluator.fails(each.condition, row))
                clause = None if self._draft.by_script else next(failing, None)
                found[row] = Fault(clause, f"fails: {self._routes.errors[row]}")
            elif unknown := [name for name in expected if name not in self._names]:
                found[row] = Fault(None, f'no branch is named "{unknown[0]}"')
            elif self._draft.by_script:
                found[row] = Fault(None, "the script decides")
            elif refusing := [at for at in missed if not self._routes.matches[row, at]]:
                unmet[refusing[0]].append(row)
            elif takers or missed:
                at = takers[0] if takers else names.index(got[0])
                clause = branches[at].condition.strip() or None
                found[row] = Fault(clause, f"{names[at]} takes it: {clause or 'it has no condition'}")
            else:
                found[row] = Fault(None, "no branch takes it")
        for at, refused in unmet.items():
            for row, clause in zip(refused, evaluator.unmet_clauses(branches[at].condition, refused), strict=True):
                found[row] = Fault(clause, f"{names[at]} needs {clause or branches[at].condition}")
        return found
