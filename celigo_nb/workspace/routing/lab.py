"""`RoutingLab`, as users call it. Its data is a `LabState`."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from celigo_nb.data.encode import Encoder
from celigo_nb.data.redacted_tables import RedactedFrame, RedactedList, withholding
from celigo_nb.display.blocks import Cell, View, counted
from celigo_nb.display.explorer.expressions import run_expression
from celigo_nb.display.notebook import LiveReport
from celigo_nb.errors import CeligoError, suggest
from celigo_nb.flows.documents.store import name_of
from celigo_nb.workspace.routing.checking import check_table
from celigo_nb.workspace.routing.draft import Draft
from celigo_nb.workspace.routing.examples import Examples
from celigo_nb.workspace.routing.learned import Learned
from celigo_nb.workspace.routing.learning import learn
from celigo_nb.workspace.routing.protocol import Applied
from celigo_nb.workspace.routing.state import LabState

Condition = str | list[Any] | None
"""A condition, native rules, or None to take every record."""
Answers = str | Mapping[Any, Any]
"""A field that holds each record's right branch, or right branches by trace key."""


class RoutingLab(LiveReport):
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

    @property
    def assignments(self) -> pd.DataFrame:
        """Each record's `trace_key` and `branch`, which may be `(unrouted)` or `(failed)`.

        A record that takes several branches has a row for each.

        Example:
            lab.assignments.groupby("branch").size()
        """
        rows = [(self._state.keys[row], name) for row, name in self._state.comparison().assignments()]
        return RedactedFrame(rows, columns=["trace_key", "branch"])

    def expect(self, answers: Answers | None = None, marks: Mapping[Any, Any] | None = None) -> None:
        """Says which branch each record should take, in place of what was said before. See `mismatches`.

        An answer is a branch's name, a list of names, or "unrouted". A blank one says nothing.

        Args:
            answers: the field that holds the answers, or answers by trace key. None forgets them all.
            marks: answers by trace key that override the field's.

        Example:
            lab.expect("channel")
        """
        state = self._state
        state.examples = Examples.given(state.texts, state.keys, state.draft, answers, marks)
        self._refresh()

    @property
    def mismatches(self) -> pd.DataFrame:
        """The records that take another branch than `expect` says: `trace_key`, `expected`, `got` and `clause`.

        The clause is the one of the expected branch that the record does not meet, or else the condition of the
        branch that took it. It is missing if a script or a catch-all decided, or if no branch has the expected name.

        Example:
            lab.expect("channel")
            lab.mismatches
        """
        state = self._state
        if state.texts and not state.examples.count:
            raise CeligoError('First say where records should go, as in lab.expect("team").')
        comparison = state.comparison()
        wrong = np.flatnonzero(comparison.wrong).tolist()
        faults = comparison.faults(state.evaluator, wrong)
        rows = [
            (state.keys[row], ", ".join(comparison.expected(row)), ", ".join(comparison.got(row)), faults[row].clause)
            for row in wrong
        ]
        frame = RedactedFrame(rows, columns=["trace_key", "expected", "got", "clause"])
        return withholding(frame, ["expected", "clause"]) if state.private else frame

    def learn(self, answers: Answers | None = None, *, without: Sequence[str] = ()) -> Learned:
        """Proposes short conditions that give the right branches, as a dict for `set_branches`. No branch changes.

        The dict displays with how the conditions do, on examples that the search did not see too.

        Args:
            answers: as for `expect`, which gets them too if it has none. By default, those that it has.
            without: fields that the conditions must not read.

        Example:
            lab.set_branches(lab.learn("channel"))
        """
        state = self._state
        examples = state.examples if answers is None else Examples.given(state.texts, state.keys, state.draft, answers)
        learned = learn(state, examples, [without] if isinstance(without, str) else without)
        if not state.examples.count:
            state.examples = examples
            self._refresh()
        return learned

    def check(self) -> pd.DataFrame:
        """What holds for every possible record, whatever the sample: `kind`, `branch`, `other` and an `example`.

        The kinds are `gap`, `overlap`, `unreachable`, `impossible` and `undecided`. With no rows, the router is proved.

        Example:
            lab.check().query("kind == 'gap'")
        """
        return check_table(self._state)

    def add(self, record: Mapping[str, Any] | list[Any]) -> str:
        """Adds a record to this lab's sample, and gives its trace key here. No run ever gets it.

        Args:
            record: a dict, such as an `example` of `check`, or a list of rows for a grouped record.

        Example:
            lab.add({"channel": "kiosk"})
        """
        if not isinstance(record, Mapping | list):
            raise CeligoError(f'add takes one record, such as {{"total": 500}}, not {type(record).__name__}.')
        key = self._state.add(
            Encoder().encode(record if isinstance(record, list) else dict(record), "The added record")
        )
        self._refresh()
        return key

    def set_branches(self, branches: Mapping[str, Condition]) -> None:
        """Routes by these conditions, in this order. A known name keeps its steps, and one left out loses them.

        Args:
            branches: by name, a condition as text, native rules as a list, or None to take every record.

        Example:
            lab.set_branches({"Wholesale": 'channel == "wholesale"', "Everything else": None})
        """
        if not isinstance(branches, Mapping):
            raise CeligoError('set_branches takes conditions by name, such as {"Big": "total > 500", "Rest": None}.')
        self._change(self._state.with_conditions({name: _text(each) for name, each in branches.items()}))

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
        applied = self._state.apply()
        self._refresh()
        return applied

    def carry_over(self) -> None:
        """Moves this lab's edits onto the flow as it is now, after it changed elsewhere, as in `lab.carry_over()`.

        Branches are matched by name. What this lab did not edit follows the flow. Nothing is applied yet.
        """
        self._state.reopen(self._state.draft)
        self._refresh()

    def start_again(self) -> None:
        """Drops this lab's edits, and starts from the flow as it is now, as in `lab.start_again()`."""
        self._state.reopen(None)
        self._refresh()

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
        self._refresh()

    def _refresh(self) -> None:
        if "_widget" in vars(self):
            self._widget.revision += 1

    def _view(self) -> View:
        return _static_view(self._state)

    def _live_view(self) -> Any:
        return self._widget

    def _display_(self) -> Any:
        # marimo closes a widget when the cell that showed it runs again.
        vars(self).pop("_widget", None)
        return super()._display_()

    @cached_property
    def _widget(self) -> Any:
        from celigo_nb.workspace.routing.widget import LabWidget

        self._state.expression = run_expression(self)
        return LabWidget(self._state)


def _static_view(state: LabState) -> View:
    """The lab without its widget. A notebook saves this, so it holds counts and no records."""
    view, draft = View(), state.draft
    mode = "all matching branches" if draft.all_matching else "first matching branch"
    added = len(state.added)
    records = counted(len(state.texts) - added, "record") + (f" and {added:,} added" if added else "")
    remark = f"{records}, {mode}, by {'script' if draft.by_script else 'conditions'}"
    title = f"{name_of(state.router.flow)} / {state.router.name}"
    view.line("Routing lab", Cell(title, "strong"), Cell(remark, "quiet"))
    rows = [(name, now, "" if before is None else before) for name, now, before in state.counts()]
    view.table(["branch", "records", "in the run"], rows)
    if examples := state.examples.count:
        view.line(f"{state.comparison().wrong.sum():,} of {counted(examples, 'example')} go the wrong way.")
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
