"""`RoutingLab`, as users call it. Its data is a `LabState`."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from celigo_nb.data.redacted_tables import RedactedList
from celigo_nb.display.blocks import Cell, View, counted
from celigo_nb.display.notebook import mime_bundle
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.documents.store import name_of
from celigo_nb.workspace.routing.draft import Branch, Draft
from celigo_nb.workspace.routing.protocol import Applied
from celigo_nb.workspace.routing.state import LabState

Condition = str | list[Any] | None
"""A condition, native rules, or None to take every record."""


class RoutingLab:
    """Tries a router on the records that reached it in a run. Nothing changes in the workspace until `apply`.

    An edit that cannot be read raises a `CeligoError`, and changes nothing.

    Example:
        lab = ws.route(run)
        lab.set_branches({"Wholesale": 'channel == "wholesale"', "Everything else": None})
        lab.counts
    """

    def __init__(self, state: LabState) -> None:
        self._state = state

    @property
    def branches(self) -> dict[str, str]:
        """Each branch's condition, by name and in order, as in `list(lab.branches)`."""
        return {branch.name: branch.condition for branch in self._state.draft.branches}

    @property
    def counts(self) -> pd.DataFrame:
        """The `records` that each branch takes now, and took `in_run`. The last rows are `(unrouted)` and `(failed)`.

        Example:
            lab.counts.loc["(unrouted)", "records"]
        """
        frame = pd.DataFrame(self._state.counts(), columns=["branch", "records", "in_run"])
        return frame.astype({"in_run": "Int64"}).set_index("branch")

    @property
    def overlaps(self) -> pd.DataFrame:
        """How many `records` match both the `first` and the `second` of two branches, as in `len(lab.overlaps)`."""
        rows = [(first.name, second.name, n) for first, second, n in self._state.routes.overlaps(self._state.draft)]
        return pd.DataFrame(rows, columns=["first", "second", "records"])

    def records(self, branch: str) -> list[Any]:
        """The records that `branch`, a row of `counts`, gets now, as in `lab.records("(unrouted)")`."""
        routes = self._state.routes
        others = {"(unrouted)": routes.unrouted, "(failed)": routes.failed}
        mask = others[branch] if branch in others else routes.taken[:, self._position(branch)]
        return RedactedList(json.loads(self._state.texts[number]) for number in np.flatnonzero(mask))

    def set_branches(self, branches: Mapping[str, Condition]) -> None:
        """Routes by these conditions, in this order. A known name keeps its steps, and one left out loses them.

        Args:
            branches: by name, a condition as text, native rules as a list, or None to take every record.

        Example:
            lab.set_branches({"Wholesale": 'channel == "wholesale"', "Everything else": None})
        """
        if not isinstance(branches, Mapping):
            raise CeligoError('set_branches takes conditions by name, such as {"Big": "total > 500", "Rest": None}.')
        state = self._state
        kept = {each.name: each.key for each in state.draft.branches if each.name in branches}
        # If a renamed branch is here under its new name, its old name is a new branch.
        original = state.documents.original.branches
        keys = {each.name: each.key for each in original if each.key not in kept.values()} | kept
        chosen = [
            Branch(keys.get(name, state.next_key + number), str(name), _text(condition))
            for number, (name, condition) in enumerate(branches.items())
        ]
        self._change(replace(state.draft, branches=tuple(chosen), by_script=False))

    def set_condition(self, branch: str, condition: Condition) -> None:
        """Gives `branch` a new `condition`, as in `lab.set_condition("Everything else", "id > 1003")`."""
        self._position(branch)
        self.set_branches({**self.branches, branch: condition})

    def rename(self, branch: str, name: str) -> None:
        """Gives `branch` a new `name`, and keeps its steps, as in `lab.rename("Everything else", "Retail")`."""
        branches, at = list(self._state.draft.branches), self._position(branch)
        branches[at] = replace(branches[at], name=str(name))
        self._change(replace(self._state.draft, branches=tuple(branches)))

    def set_mode(self, *, all_matching: bool) -> None:
        """Sends a record down `all_matching` branches or only the first, as in `lab.set_mode(all_matching=True)`."""
        self._change(replace(self._state.draft, all_matching=bool(all_matching)))

    def set_script(self, code: str) -> None:
        """Routes by a script instead of by conditions.

        Args:
            code: JavaScript with a function that returns the indices of a record's branches.

        Example:
            lab.set_script("function branching({ record }) { return record.email ? [0] : [] }")
        """
        if not isinstance(code, str):
            raise CeligoError(f"set_script takes JavaScript as text, not {type(code).__name__}.")
        self._change(replace(self._state.draft, by_script=True, script=code))

    def apply(self) -> Applied:
        """Updates the flow, and its branching script, in the workspace, as in `print(lab.apply().cell)`."""
        return self._state.apply()

    def _position(self, branch: str) -> int:
        names = [each.name for each in self._state.draft.branches]
        if branch not in names:
            raise CeligoError(f'There is no branch "{branch}". {suggest(str(branch), names)}')
        return names.index(branch)

    def _change(self, draft: Draft) -> None:
        """Takes the draft, unless it has a problem that the present one has not."""
        state = self._state
        earlier, known = state.draft, state.problems()
        state.edit(draft)
        if new := [problem for problem in state.problems() if problem not in known]:
            state.edit(earlier)
            raise CeligoError(new[0])
        if "_widget" in vars(self):
            self._widget.revision += 1

    def __repr__(self) -> str:
        return _static_view(self._state).text()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return mime_bundle(_static_view(self._state), lambda: self._widget)

    @cached_property
    def _widget(self) -> Any:
        from celigo_nb.workspace.routing.widget import LabWidget

        return LabWidget(self._state)


def _static_view(state: LabState) -> View:
    """The lab without its widget. A notebook saves this, so it holds counts and no records."""
    view, draft = View(), state.draft
    mode = "all matching branches" if draft.all_matching else "first matching branch"
    remark = f"{counted(len(state.texts), 'record')}, {mode}, by {'script' if draft.by_script else 'conditions'}"
    title = f"{name_of(state.router.flow)} / {state.router.name}"
    view.line("Routing lab", Cell(title, "strong"), Cell(remark, "quiet"))
    rows = [(name, now, "" if before is None else before) for name, now, before in state.counts()]
    view.table(["branch", "records", "in the run"], rows)
    for key, steps in state.removed():
        name = state.documents.original.branches[key].name
        view.notice([Cell(f'Branch "{name}" is removed', "warning")], f"It led to: {', '.join(steps)}.")
    return view


def _text(condition: Condition) -> str:
    if condition is None or isinstance(condition, str):
        return condition or ""
    try:
        if isinstance(condition, list | dict):
            return json.dumps(condition)
    except (TypeError, ValueError) as error:
        raise CeligoError(f"These rules are not JSON: {error}.") from None
    raise CeligoError(f"A condition is text, a list of rules or None, not {type(condition).__name__}.")
