"""The routing lab as an anywidget: the kernel's side of labextension/src/widgets/routing."""

import json
from typing import Any
from zlib import crc32

import msgspec
import numpy as np
import traitlets

from celigo_nb.data.frames import as_fields
from celigo_nb.data.values import field_value, sorted_by_value
from celigo_nb.display.answering import Answering, static_file
from celigo_nb.display.explorer.values import cell, tree
from celigo_nb.display.protocol import Question, Value
from celigo_nb.flows.cells.condition_text import path_text
from celigo_nb.flows.documents.store import name_of
from celigo_nb.workspace.routing.draft import Draft
from celigo_nb.workspace.routing.evaluator import Mask
from celigo_nb.workspace.routing.protocol import Applied, BranchResult, Completion, Count, Group, Opened, Result
from celigo_nb.workspace.routing.state import LabState

_MAX_ROWS = 6
_MAX_COLUMNS = 30


class LabWidget(Answering):
    revision = traitlets.Int().tag(sync=True)
    """Rises when Python edits the draft, so that views ask for it again."""
    editors_hash = traitlets.Unicode().tag(sync=True)
    """Tells a page whether the editors' bundle that it holds is this one."""
    being_edited = ("editors", "original", "draft", "typed", "cell", "script_cell", "json")

    def __init__(self, state: LabState) -> None:
        self._esm, self._css, editors = map(static_file, ["routing.js", "routing.css", "editors.js"])
        answers = Answers(state)
        methods = (answers.open, answers.edit, answers.apply, answers.complete, answers.sample, answers.value)
        asks = {each.__name__: each for each in methods}
        super().__init__(asks | {"editors": lambda _: {"editors": editors}}, editors_hash=str(crc32(editors.encode())))


class Answers:
    """A method for each question that a view of the lab can ask."""

    def __init__(self, state: LabState) -> None:
        self._state = state

    def open(self, _: Question) -> Opened:
        state = self._state
        return Opened(
            flow=name_of(state.router.flow),
            router=state.router.name,
            new_before=state.router.new_before,
            script_name=name_of(state.documents.script),
            records=len(state.texts),
            original=state.documents.original,
            draft=state.draft,
            result=self._result(),
        )

    def edit(self, question: Question) -> Result:
        self._state.edit(msgspec.convert(question["draft"], Draft))
        return self._result()

    def apply(self, question: Question) -> Applied:
        # The draft comes along, because another view may have edited since this one did.
        self.edit(question)
        return self._state.apply()

    def complete(self, question: Question) -> Completion:
        return Completion(*self._state.completer.complete(question["before"]))

    def sample(self, question: Question) -> dict[str, Any]:
        """A page of a group's records. Their error, and the fields that the conditions read, come first."""
        state, group, sort = self._state, question["group"], question.get("sort")
        paths = {keys[0] if len(keys) == 1 else path_text(keys): keys for keys in state.routes.paths}

        def fields_of(number: int) -> dict[str, Any]:
            record = json.loads(state.texts[number])
            error = {"(error)": state.routes.errors[number]} if group == "failed" else {}
            read = {name: value for name, keys in paths.items() if (value := field_value(record, keys, ...)) is not ...}
            return error | read | as_fields(record)

        numbers: list[int] = np.flatnonzero(self._mask(group)).tolist()
        if sort:
            values = ((number, fields_of(number).get(sort["column"])) for number in numbers)
            numbers = sorted_by_value(values, descending=sort["descending"])
        offset = min(question["offset"], max(0, len(numbers) - 1) // _MAX_ROWS * _MAX_ROWS)
        shown = {number: fields_of(number) for number in numbers[offset : offset + _MAX_ROWS]}
        columns = list(dict.fromkeys(name for fields in shown.values() for name in fields))[:_MAX_COLUMNS]
        rows = [
            {"row": str(number), "key": state.keys[number], "cells": [cell(fields, n) for n in columns]}
            for number, fields in shown.items()
        ]
        return {"columns": columns, "rows": rows, "total": len(numbers), "offset": offset, "size": _MAX_ROWS}

    def value(self, question: Question) -> Value:
        value = json.loads(self._state.texts[int(question["row"])])
        for key in question["path"]:
            value = value[key]
        return tree(value, question["offset"])

    def _result(self) -> Result:
        state = self._state
        draft, routes, documents = state.draft, state.routes, state.documents
        *counts, unrouted, failed = (Count(now, in_run) for _, now, in_run in state.counts())
        imports, name_problems = documents.new_imports(draft), draft.name_problems()
        branches = [
            BranchResult(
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
        return Result(branches, unrouted, failed, overlaps, state.removed(), routes.script_problem, state.next_key)

    def _mask(self, group: Group) -> Mask:
        routes, keys = self._state.routes, self._state.draft.keys
        if group in ("unrouted", "failed"):
            return routes.unrouted if group == "unrouted" else routes.failed
        if isinstance(group, str) or not set(group) <= set(keys):
            return np.full(len(routes.taken), group == "all")
        table = routes.taken if len(group) == 1 else routes.matches
        return np.asarray(table[:, [keys.index(key) for key in group]].all(axis=1))
