"""What checking an answer gives: whether it passed and, if not, one record that shows why."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from celigo_nb.course.outcomes import Outcome, dropped, ended_paging, outcomes, stage_input
from celigo_nb.display.blocks import Cell, Report, Row, View, clipped, clipped_json, counted
from celigo_nb.display.debugger.protocol import DebugQuestion
from celigo_nb.display.notebook import in_notebook, mime_bundle
from celigo_nb.display.run import add_findings
from celigo_nb.flows.findings import Finding
from celigo_nb.trace.changes import changes
from celigo_nb.workspace.debugging import debugger_answers
from celigo_nb.workspace.run import Run, run_state

_MAX_ROWS = 6
_MAX_TEXT = 600

_ByKey = dict[str | None, list[Outcome]]


def _by_key(found: Iterable[Outcome]) -> _ByKey:
    grouped: _ByKey = defaultdict(list)
    for each in found:
        grouped[each.key].append(each)
    return grouped


def _compared(found: Iterable[Outcome]) -> list[tuple[str, str | None]]:
    return [each.compared for each in found]


def _described(found: list[Outcome]) -> str:
    counts = Counter(each.description for each in found if each.description)
    said = " and ".join(words + f" {count} times" * (count > 1) for words, count in counts.items())
    return said.replace("and sent down ", "and ").replace("passed on and ignored", "ignored") or "not seen again"


def _shown(value: Any, field: str = "") -> str:
    return clipped_json(value, _MAX_TEXT, field)


class Marking(Report):
    """The result of `Exercise.check`. It is true if the answer is right, and shows a record that went wrong if not.

    Attributes:
        passed: whether the answer is right.
        differing: the trace keys of the records that it got wrong.
        run: the answer's `Run`.

    Example:
        exercise = Exercise("keep", hook="filter", solution="const f = () => true", data=orders)
        exercise.check("const f = options => options.record.id > 1002").differing
    """

    def __init__(self, name: str, hook: str, hint: str, expected: Run, run: Run) -> None:
        self._name, self._hint, self.run = name, hint, run
        wanted, got = outcomes(expected, hook, expected), outcomes(run, hook, expected)
        self._aborts = ended_paging(expected), ended_paging(run)
        self.passed = _compared(wanted) == _compared(got) and len(set(self._aborts)) == 1
        self._inputs, self._responses = stage_input(expected, "read"), stage_input(expected, "postSubmit")
        self._wanted, self._got = _by_key(wanted), _by_key(got)
        keys = [] if self.passed else dict.fromkeys([*self._inputs, *self._wanted, *self._got])
        self.differing = [key for key in keys if _compared(self._wanted[key]) != _compared(self._got[key])]
        for grouped, each in ((self._wanted, expected), (self._got, run)):
            for outcome in dropped(each):
                grouped[outcome.key].append(outcome)
        ours = set(expected.findings["code"])
        found = [] if self.passed else run.diagnose().itertuples(index=False)
        self._findings = [finding for row in found if (finding := Finding(*row)).code not in ours]

    def _key_to_show(self) -> str | None:
        """The record that went wrong in the rarest way: on a page that failed whole, most are bystanders."""
        keys = [key for key in self.differing if key in self._inputs] or self.differing
        ways = {key: (_described(self._wanted[key]), _described(self._got[key])) for key in keys}
        counts = Counter(ways.values())
        return min(keys, key=lambda key: counts[ways[key]])

    def _view(self) -> View:
        view, cases = View(), counted(len(self._inputs), "record")
        if self.passed:
            view.line(Cell("✓ Solved.", "good"), f"Your function does what is asked with all {cases}.")
            return view
        if self.differing:
            key, wrong = self._key_to_show(), sum(each in self._inputs for each in self.differing)
            summary = f"{wrong:,} of {cases} went wrong." if wrong else "It made records that were not asked for."
            view.line(Cell("✗ Not yet.", "error"), summary)
            self._add_record(view, key)
        elif len(set(self._aborts)) == 1:
            view.line(Cell("✗ Not yet.", "error"), "The records are right, but they come in another order.")
        else:
            should = "should end paging with" if self._aborts[0] else "should not end paging with"
            view.line(Cell("✗ Not yet.", "error"), f"The records are right, but it {should} abort: true.")
        add_findings(view, self._findings)
        if len(logs := self.run.logs):
            view.folded("What your function logged", "\n".join(logs["message"][: 2 * _MAX_ROWS]), opened=True)
        if self._hint:
            view.line(Cell("Hint:", "strong"), self._hint)
        view.line(Cell(f"For a solution, run %celigo_exercise {self._name} --solution in another cell.", "quiet"))
        return view

    def _add_record(self, view: View, key: str | None) -> None:
        wanted, got = self._wanted[key], self._got[key]
        view.heading(f"Record {key}")
        if key in self._inputs:
            view.code(_shown(self._inputs[key]), wraps=True)
        if key in self._responses:
            view.line("The destination answered:")
            view.code(_shown(self._responses[key]), wraps=True)
        if _described(wanted) != _described(got):
            reason = next((f"({each.reason})" for each in got if each.reason), "")
            view.line("Expected:", Cell(_described(wanted), "strong"))
            view.line("Yours:", Cell(_described(got), "error"), Cell(clipped(reason, _MAX_TEXT), "quiet"))
            return
        view.line(f"It was {_described(got)}, as it should be, but these fields differ:")
        pairs = zip(wanted, got, strict=True)
        found = [change for one, other in pairs for change in changes(one.record, other.record)]
        rows: list[Row] = [
            [
                field,
                "absent" if kind == "added" else _shown(ours, field),
                Cell("absent" if kind == "removed" else _shown(yours, field), "error"),
            ]
            for kind, field, ours, yours in sorted(found, key=lambda change: change.kind)[:_MAX_ROWS]
        ]
        view.table(["Field", "Expected", "Yours"], rows)

    def _ipython_display_(self) -> None:
        if not in_notebook():
            # IPython then asks for the `_repr_*_` forms.
            raise NotImplementedError
        from IPython.display import display

        display(self._view())
        if self.differing and (key := self._key_to_show()) in self._inputs:
            saved = View()
            saved.note("Run this cell in a notebook to debug that record.")
            display(mime_bundle(saved, lambda: self._debug_offer(key or "")), raw=True)

    def _debug_offer(self, key: str) -> Any:
        # Only a notebook pays for importing anywidget.
        from celigo_nb.display.debugger.widget import debug_widget

        record = DebugQuestion(key=key, step=None, stage=None, index=None)
        return debug_widget(self.run, debugger_answers(run_state(self.run)), record, "offer")

    def __bool__(self) -> bool:
        return self.passed
