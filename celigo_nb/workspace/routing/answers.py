"""Answers the lab widget's questions: see labextension/src/widgets/routing/protocol.ts."""

import json
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np

from celigo_nb.data.values import field_value, sorted_by_value
from celigo_nb.display.bundle import Question
from celigo_nb.display.explorer.values import cell, tree
from celigo_nb.flows.cells.condition_text import path_text
from celigo_nb.flows.documents.store import name_of
from celigo_nb.workspace.routing.draft import Branch, Draft
from celigo_nb.workspace.routing.evaluator import Mask
from celigo_nb.workspace.routing.fields import Keys, paths_in
from celigo_nb.workspace.routing.state import LabState
from celigo_nb.workspace.routing.view import count_rows

_SAMPLE_ROWS = 6
_MAX_COLUMNS = 30


class Answers:
    def __init__(self, bench: LabState) -> None:
        self._bench = bench

    def open(self, _: Question) -> dict[str, Any]:
        bench = self._bench
        return {
            "flow": bench.flow_name,
            "router": bench.site.name,
            "newBefore": bench.site.new_before,
            "scriptName": name_of(bench.rewriter.script),
            "records": len(bench.rows),
            "opening": _draft(bench.rewriter.opening),
            "draft": _draft(bench.draft),
            "result": self._result(),
        }

    def edit(self, question: Question) -> dict[str, Any]:
        given = question["draft"]
        branches = msgspec.convert(given["branches"], tuple[Branch, ...])
        self._bench.edit(Draft(branches, given["allMatching"], given["byScript"], given["script"]))
        return self._result()

    def apply(self, question: Question) -> dict[str, Any]:
        # The draft comes along, because another view may have edited since this one did.
        self.edit(question)
        done = self._bench.apply()
        return {"cell": done.cell, "scriptCell": done.script_cell, "json": done.json, "warning": done.warning}

    def complete(self, question: Question) -> dict[str, Any]:
        typed, options = self._bench.fields.complete(question["before"])
        return {"typed": typed, "options": options}

    def _result(self) -> dict[str, Any]:
        bench = self._bench
        draft, trial, rewriter = bench.draft, bench.trial, bench.rewriter
        *counts, unrouted, failed = ({"now": now, "inRun": before} for _, now, before in count_rows(bench))
        imports, name_problems = rewriter.new_imports(draft), draft.name_problems()
        branches = []
        for at, branch in enumerate(draft.branches):
            readable = not draft.by_script and branch.key not in trial.problems
            branches.append(
                {
                    "key": branch.key,
                    **counts[at],
                    "matches": int(trial.matches[:, at].sum()),
                    "steps": [imports[branch.key]["name"]] if branch.key in imports else rewriter.leads_to(branch.key),
                    "added": branch.key in imports,
                    "problem": trial.problems.get(branch.key),
                    "nameProblem": name_problems.get(branch.key),
                    "remark": bench.tester.remark(branch.key) if readable else None,
                }
            )
        keys = [branch.key for branch in draft.branches]
        return {
            "branches": branches,
            "unrouted": unrouted,
            "failed": failed,
            "overlaps": [{"keys": [keys[a], keys[b]], "records": n} for a, b, n in trial.overlaps(draft)],
            "removed": [{"key": key, "steps": steps} for key in bench.removed() if (steps := rewriter.leads_to(key))],
            "scriptProblem": trial.script_problem,
            "nextKey": bench.next_key,
        }

    def sample(self, question: Question) -> dict[str, Any]:
        group, sort = question["group"], question.get("sort")
        numbers: list[int] = np.flatnonzero(self._mask(group)).tolist()
        read = self._paths_read()
        if sort:
            pairs = ((number, self._shown(number, read, group).get(sort["column"])) for number in numbers)
            numbers = sorted_by_value(pairs, descending=sort["descending"])
        offset = min(question["offset"], max(0, len(numbers) - 1) // _SAMPLE_ROWS * _SAMPLE_ROWS)
        shown = {number: self._shown(number, read, group) for number in numbers[offset : offset + _SAMPLE_ROWS]}
        columns = list(dict.fromkeys(name for fields in shown.values() for name in fields))[:_MAX_COLUMNS]
        rows = [
            {"row": str(number), "key": self._bench.rows[number].key, "cells": [cell(fields, n) for n in columns]}
            for number, fields in shown.items()
        ]
        return {"columns": columns, "rows": rows, "total": len(numbers), "offset": offset, "size": _SAMPLE_ROWS}

    def value(self, question: Question) -> dict[str, Any]:
        value = json.loads(self._bench.texts[int(question["row"])])
        for key in question["path"]:
            value = value[key]
        return tree(value, question["offset"])

    def _mask(self, group: str | list[int]) -> Mask:
        """A group is `all`, `unrouted`, `failed`, a branch's key, or two keys for what matches both."""
        trial, keys = self._bench.trial, [branch.key for branch in self._bench.draft.branches]
        if group in ("unrouted", "failed"):
            return trial.unrouted if group == "unrouted" else trial.failed
        if isinstance(group, str) or not set(group) <= set(keys):
            return np.full(len(trial.taken), group == "all")
        table = trial.taken if len(group) == 1 else trial.matches
        return np.asarray(table[:, [keys.index(key) for key in group]].all(axis=1))

    def _paths_read(self) -> dict[str, Keys]:
        bench = self._bench
        rules = [] if bench.draft.by_script else [bench.tester.good_rules(each.key) for each in bench.draft.branches]
        return {keys[0] if len(keys) == 1 else path_text(keys): keys for keys in paths_in(rules)}

    def _shown(self, number: int, read: dict[str, Keys], group: object) -> dict[str, Any]:
        """A record's fields, after its error and the fields that the conditions read."""
        fields, record = self._bench.rows[number].fields, json.loads(self._bench.texts[number])
        first = {"(error)": self._bench.trial.errors[number]} if group == "failed" else {}
        for name, keys in read.items():
            if (value := field_value(record, keys, ...)) is not ...:
                first[name] = value
        return first | fields


def _draft(draft: Draft) -> dict[str, Any]:
    branches = [asdict(branch) for branch in draft.branches]
    return {
        "branches": branches,
        "allMatching": draft.all_matching,
        "byScript": draft.by_script,
        "script": draft.script,
    }
