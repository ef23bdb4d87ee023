"""The routing lab as an anywidget: the kernel's side of labextension/src/widgets/routing."""

import json
from typing import Any
from zlib import crc32

import msgspec
import numpy as np
import traitlets

from celigo_nb.data.encode import dump_json
from celigo_nb.data.frames import as_fields
from celigo_nb.data.values import field_value, sorted_by_value
from celigo_nb.display.answering import Answering, static_file
from celigo_nb.display.explorer.values import table_page, tree
from celigo_nb.display.protocol import Question, Value
from celigo_nb.errors import CeligoError
from celigo_nb.flows.cells.condition_text import path_text
from celigo_nb.flows.documents.store import name_of
from celigo_nb.redactor import redactor
from celigo_nb.workspace.routing import protocol
from celigo_nb.workspace.routing.checking import check_rows
from celigo_nb.workspace.routing.draft import Draft
from celigo_nb.workspace.routing.evaluator import Mask
from celigo_nb.workspace.routing.example_answers import COLUMNS, ExampleAnswers, example_columns
from celigo_nb.workspace.routing.state import LabState

_MAX_ROWS = 6


class LabWidget(Answering):
    revision = traitlets.Int().tag(sync=True)
    """Rises when Python edits the draft, so that views ask for it again."""
    editors_hash = traitlets.Unicode().tag(sync=True)
    """Tells a page whether the editors' bundle that it holds is this one."""
    being_edited = ("editors", "original", "draft", "proposed", "typed", "cell", "script_cell", "edits")

    def __init__(self, state: LabState) -> None:
        self._esm, self._css, editors = map(static_file, ["routing.js", "routing.css", "editors.js"])
        answers = Answers(state)
        methods = (answers.open, answers.edit, answers.apply, answers.complete, answers.sample, answers.value)
        asks = {each.__name__: each for each in (*methods, answers.check, answers.add, answers.status, self.reopen)}
        self._lab = state
        examples = ExampleAnswers(state)
        asks |= {name: getattr(examples, name) for name in ("examples", "expect", "expected", "mark", "learn")}
        super().__init__(asks | {"editors": lambda _: {"editors": editors}}, editors_hash=str(crc32(editors.encode())))

    def reopen(self, question: protocol.ReopenQuestion) -> None:
        self._lab.reopen(msgspec.convert(question["carrying"], Draft | None))
        self.revision += 1


class Answers:
    """Answers a view of the lab. Each public method is one of the protocol's `Questions`."""

    def __init__(self, state: LabState) -> None:
        self._state = state

    def open(self, _: Question) -> protocol.Opened:
        state = self._state
        return protocol.Opened(
            expression=state.expression,
            flow=name_of(state.router.flow),
            router=state.router.name,
            new_before=state.router.new_before,
            script_name=name_of(state.documents.script),
            records=len(state.texts) - len(state.added),
            original=state.documents.original,
            draft=state.draft,
            result=self._result(),
        )

    def edit(self, question: Question) -> protocol.Result:
        self._state.edit(msgspec.convert(question["draft"], Draft))
        return self._result()

    def apply(self, question: Question) -> protocol.ApplyStatus:
        # The draft comes along, because another view may have edited since this one did.
        self.edit(question)
        if not self._state.outdated():
            self._state.apply()
        return self.status(question)

    def status(self, question: Question) -> protocol.ApplyStatus:
        return self._state.status(msgspec.convert(question.get("notebook"), protocol.Notebook | None))

    def check(self, _: Question) -> list[protocol.CheckRow]:
        return check_rows(self._state)

    def add(self, question: protocol.AddQuestion) -> dict[str, str]:
        """The view names an example by its row, as what it shows may be masked."""
        state, at = self._state, question["row"]
        if [redactor.text(each.example) for each in check_rows(state)[at : at + 1]] != [question["example"]]:
            raise CeligoError("The conditions have changed, and that example with them.")
        if not state.has_added(example := state.check()[at].example):
            state.add(dump_json(example))
        return {"expression": f"{state.expression}.add({redactor.value(example)!r})"}

    def complete(self, question: Question) -> protocol.Completion:
        return protocol.Completion(*self._state.completer.complete(question["before"]))

    def sample(self, question: protocol.SampleQuestion) -> protocol.Sample:
        """A page of a group's records. Their error, and the fields that the conditions read, come first."""
        state, group, sort = self._state, question["group"], question.get("sort")
        paths = {keys[0] if len(keys) == 1 else path_text(keys): keys for keys in state.routes.paths}

        def fields_of(number: int) -> dict[str, Any]:
            record = json.loads(state.texts[number])
            error = {"(error)": state.routes.errors[number]} if group == "failed" else {}
            read = {name: value for name, keys in paths.items() if (value := field_value(record, keys, ...)) is not ...}
            return error | answers.get(number, {}) | read | as_fields(record)

        numbers: list[int] = np.flatnonzero(self._mask(group)).tolist()
        answers = example_columns(state, numbers if sort and sort["column"] in COLUMNS else [])
        # Added records come first, where they are seen.
        numbers.sort(key=lambda number: number < len(state.texts) - len(state.added))
        if sort:
            values = ((number, fields_of(number).get(sort["column"])) for number in numbers)
            numbers = sorted_by_value(values, descending=sort["descending"])
        offset = min(question["offset"], max(0, len(numbers) - 1) // _MAX_ROWS * _MAX_ROWS)
        shown = numbers[offset : offset + _MAX_ROWS]
        answers = example_columns(state, shown)
        window = [(str(each), state.keys[each], fields_of(each)) for each in shown]
        leading = [*["(error)"] * (group == "failed"), *COLUMNS * bool(state.examples.count)]
        leading += [name for name in paths if any(name in fields for _, _, fields in window)]
        columns, rows = table_page(window, leading)
        return protocol.Sample(columns, rows, len(numbers), offset, _MAX_ROWS)

    def value(self, question: protocol.ValueQuestion) -> Value:
        return tree(json.loads(self._state.texts[int(question["row"])]), question["offset"], question["path"])

    def _result(self) -> protocol.Result:
        state = self._state
        draft, routes, documents = state.draft, state.routes, state.documents
        *counts, unrouted, failed = (protocol.Count(now, in_run) for _, now, in_run in state.counts())
        imports, name_problems = documents.new_imports(draft), draft.name_problems()
        branches = [
            protocol.BranchResult(
                now=counts[at].now,
                in_run=counts[at].in_run,
                key=key,
                matches=int(routes.matches[:, at].sum()),
                steps=[imports[key]["name"]] if key in imports else documents.steps_of(key),
                added=key in imports,
                problem=routes.problems.get(key),
                name_problem=name_problems.get(key),
                remark=routes.remarks.get(key),
            )
            for at, key in enumerate(draft.keys)
        ]
        overlaps = [(first.key, second.key, records) for first, second, records in routes.overlaps(draft)]
        problem = routes.script_problem
        return protocol.Result(
            branches, unrouted, failed, overlaps, state.removed(), problem, state.next_key, len(state.added)
        )

    def _mask(self, group: protocol.Group) -> Mask:
        routes, keys = self._state.routes, self._state.draft.keys
        if group == "mismatches":
            return self._state.comparison().wrong
        if group in ("unrouted", "failed"):
            return routes.unrouted if group == "unrouted" else routes.failed
        if isinstance(group, str) or not set(group) <= set(keys):
            return np.full(len(routes.taken), group == "all")
        table = routes.taken if len(group) == 1 else routes.matches
        return np.asarray(table[:, [keys.index(key) for key in group]].all(axis=1))
