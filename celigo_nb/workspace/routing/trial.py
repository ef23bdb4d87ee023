"""Where a draft sends each record. A part that cannot be read counts as it last could."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from celigo_nb.errors import CeligoError
from celigo_nb.flows.documents.model import Document
from celigo_nb.workspace.routing.draft import Draft, read_rules
from celigo_nb.workspace.routing.evaluator import Mask, RuleEvaluator, Verdicts


@dataclass(frozen=True)
class Trial:
    matches: Mask
    """By record and branch, whatever the routing mode."""
    taken: Mask
    errors: dict[int, str]
    """Why each failed record failed."""
    problems: dict[int, str]
    """What is wrong with a branch's condition, by its key."""
    script_problem: str | None = None

    @property
    def failed(self) -> Mask:
        failed = np.zeros(len(self.taken), dtype=bool)
        failed[list(self.errors)] = True
        return failed

    @property
    def unrouted(self) -> Mask:
        return np.asarray(~self.taken.any(axis=1) & ~self.failed)

    def overlaps(self, draft: Draft) -> list[tuple[int, int, int]]:
        """Two branches' positions, and how many records match both. A last catch-all is meant to overlap."""
        positions = list(range(len(draft.branches)))
        if not (draft.all_matching or draft.by_script or draft.branches[-1].condition.strip()):
            positions.pop()
        shared = ((a, b, int((self.matches[:, a] & self.matches[:, b]).sum())) for a, b in combinations(positions, 2))
        return [each for each in shared if each[2]]


class Tester:
    def __init__(self, evaluator: RuleEvaluator, script: Document, function: str, opening: Draft) -> None:
        self._surveyor, self._script, self._function = evaluator, script, function
        self._opening = {branch.key: branch.condition for branch in opening.branches}
        self._good_script: str | None = None
        self._good_conditions: dict[int, str] = {}
        """By branch key, the last that could be read."""

    def function_in(self, code: str) -> str:
        return self._surveyor.function_in(self._script | {"content": code}, self._function)

    def good_rules(self, key: int) -> list[Any] | None:
        return read_rules(self._good_conditions.get(key, ""))

    def remark(self, key: int) -> str | None:
        """On a path that the branch's condition reads and no record has."""
        return self._surveyor.by_rules(self.good_rules(key)).remark

    def readable(self, draft: Draft) -> Draft:
        """The draft with each half-typed condition as it last could be read."""
        problems = self._by_conditions(draft).problems
        good = self._opening | self._good_conditions
        branches = (
            replace(each, condition=good.get(each.key, "")) if each.key in problems else each for each in draft.branches
        )
        return replace(draft, branches=tuple(branches))

    def trial(self, draft: Draft) -> Trial:
        return self._by_script(draft) if draft.by_script else self._by_conditions(draft)

    def _by_conditions(self, draft: Draft) -> Trial:
        columns, problems = [], {}
        for branch in draft.branches:
            try:
                columns.append(self._surveyor.by_rules(read_rules(branch.condition)))
                self._good_conditions[branch.key] = branch.condition
            except CeligoError as error:
                problems[branch.key] = str(error)
                if branch.key in self._good_conditions:
                    columns.append(self._surveyor.by_rules(self.good_rules(branch.key)))
                else:
                    columns.append(self._surveyor.uniform(matching=False))
        matches = np.hstack([column.matches for column in columns])
        taken, errors = np.zeros_like(matches), dict[int, str]()
        # As in the engine, a rule fails only the records that get as far as its branch.
        waiting = np.ones(len(matches), dtype=bool)
        for position, column in enumerate(columns):
            errors |= {record: message for record, message in column.errors.items() if waiting[record]}
            waiting[list(column.errors)] = False
            taken[:, position] = waiting & matches[:, position]
            if not draft.all_matching:
                waiting &= ~matches[:, position]
        taken[list(errors)] = False
        return Trial(matches, taken, errors, problems)

    def _by_script(self, draft: Draft) -> Trial:
        verdicts, problem = self._surveyor.uniform(matching=False, branches=len(draft.branches)), None
        try:
            verdicts = self._run_script(draft.script, draft)
            if verdicts.errors and len(verdicts.errors) == len(verdicts.matches):
                raise CeligoError(f"It fails every record: {verdicts.errors[0]}")
            self._good_script = draft.script
        except CeligoError as error:
            problem = str(error)
            if self._good_script not in (None, draft.script):
                verdicts = self._run_script(str(self._good_script), draft)
        return Trial(verdicts.matches, verdicts.matches, verdicts.errors, {}, problem)

    def _run_script(self, code: str, draft: Draft) -> Verdicts:
        script = self._script | {"content": code}
        return self._surveyor.by_script(script, self._function, len(draft.branches), all_matching=draft.all_matching)
