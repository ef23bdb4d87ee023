"""The routing lab as Python sees it."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from celigo_nb.data.redacted_tables import RedactedList
from celigo_nb.display.bundle import mime_bundle
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.workspace.routing.applied import Applied
from celigo_nb.workspace.routing.draft import Branch, Draft
from celigo_nb.workspace.routing.state import LabState
from celigo_nb.workspace.routing.view import count_rows, lab_view

Condition = str | list[Any] | None
"""A condition, native rules, or None to take every record."""


class RoutingLab:
    """Tries a router on the records that reached it in a run. Nothing changes in the workspace until `apply`."""

    def __init__(self, bench: LabState) -> None:
        self._bench = bench

    @property
    def branches(self) -> dict[str, str]:
        """Each branch's condition, in order."""
        return {branch.name: branch.condition for branch in self._bench.draft.branches}

    @property
    def counts(self) -> pd.DataFrame:
        """By branch, then `(unrouted)` and `(failed)`: `records` now, and `in_run`."""
        frame = pd.DataFrame(count_rows(self._bench), columns=["branch", "records", "in_run"])
        return frame.astype({"in_run": "Int64"}).set_index("branch")

    @property
    def overlaps(self) -> pd.DataFrame:
        """How many `records` match both the `first` and the `second` of two branches."""
        draft = self._bench.draft
        rows = [(draft.branches[a].name, draft.branches[b].name, n) for a, b, n in self._bench.trial.overlaps(draft)]
        return pd.DataFrame(rows, columns=["first", "second", "records"])

    def records(self, branch: str) -> list[Any]:
        """The records of a row of `counts`."""
        trial = self._bench.trial
        others = {"(unrouted)": trial.unrouted, "(failed)": trial.failed}
        mask = others[branch] if branch in others else trial.taken[:, self._position(branch)]
        return RedactedList(json.loads(self._bench.texts[number]) for number in np.flatnonzero(mask))

    def set_branches(self, branches: Mapping[str, Condition]) -> None:
        """Routes by these conditions, in this order. A known name keeps its steps; one left out loses them."""
        if not isinstance(branches, Mapping):
            raise CeligoError('set_branches takes conditions by name, such as {"Big": "total > 500", "Rest": None}.')
        bench = self._bench
        keys = {each.name: each.key for each in (*bench.rewriter.opening.branches, *bench.draft.branches)}
        chosen = [
            Branch(keys.get(name, bench.next_key + number), str(name), _text(condition))
            for number, (name, condition) in enumerate(branches.items())
        ]
        if len({each.key for each in chosen}) < len(chosen):
            # A renamed branch is here under its new name, so its old name is a new branch.
            now = self.branches
            chosen = [
                each if each.name in now else replace(each, key=bench.next_key + number)
                for number, each in enumerate(chosen)
            ]
        self._change(replace(bench.draft, branches=tuple(chosen), by_script=False))

    def set_condition(self, branch: str, condition: Condition) -> None:
        self._position(branch)
        self.set_branches({**self.branches, branch: condition})

    def rename(self, branch: str, name: str) -> None:
        branches, at = list(self._bench.draft.branches), self._position(branch)
        branches[at] = replace(branches[at], name=str(name))
        self._change(replace(self._bench.draft, branches=tuple(branches)))

    def set_mode(self, *, all_matching: bool) -> None:
        self._change(replace(self._bench.draft, all_matching=bool(all_matching)))

    def set_script(self, code: str) -> None:
        """Routes by a script whose function returns the indices of a record's branches."""
        if not isinstance(code, str):
            raise CeligoError(f"set_script takes JavaScript as text, not {type(code).__name__}.")
        self._change(replace(self._bench.draft, by_script=True, script=code))

    def apply(self) -> Applied:
        """Updates the flow, and its branching script, in the workspace."""
        return self._bench.apply()

    def _position(self, branch: str) -> int:
        names = [each.name for each in self._bench.draft.branches]
        if branch not in names:
            raise CeligoError(f'There is no branch "{branch}". {suggest(str(branch), names)}')
        return names.index(branch)

    def _change(self, draft: Draft) -> None:
        """An edit that brings a problem is refused whole."""
        bench = self._bench
        earlier, known = bench.draft, bench.problems()
        bench.edit(draft)
        if new := [problem for problem in bench.problems() if problem not in known]:
            bench.edit(earlier)
            raise CeligoError(new[0])
        if "_widget" in vars(self):
            self._widget.revision += 1

    def __repr__(self) -> str:
        return lab_view(self._bench).text()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return mime_bundle(lab_view(self._bench), lambda: self._widget)

    @cached_property
    def _widget(self) -> Any:
        from celigo_nb.workspace.routing.widget import LabWidget

        return LabWidget(self._bench)


def _text(condition: Condition) -> str:
    if condition is None or isinstance(condition, str):
        return condition or ""
    try:
        if isinstance(condition, list | dict):
            return json.dumps(condition)
    except (TypeError, ValueError) as error:
        raise CeligoError(f"These rules are not JSON: {error}.") from None
    raise CeligoError(f"A condition is text, a list of rules or None, not {type(condition).__name__}.")
