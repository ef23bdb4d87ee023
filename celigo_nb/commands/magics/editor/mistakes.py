"""What is wrong with a cell, by the checks that its magic and lint make. They work on a copy of the workspace."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from celigo_nb.commands.magics.deferred import current_state
from celigo_nb.commands.magics.editor.misspelt_fields import misspelt_fields
from celigo_nb.commands.magics.flows import celigo_flow, celigo_script
from celigo_nb.errors import CeligoError, DocumentError, as_in_editor
from celigo_nb.flows.cells.shorthand import FlowCell
from celigo_nb.flows.documents.live_store import LiveStore
from celigo_nb.flows.documents.store import name_of
from celigo_nb.flows.review.lint import lint
from celigo_nb.flows.review.problems import Problem
from celigo_nb.flows.review.script_checks import script_checks
from celigo_nb.redactor import redactor
from celigo_nb.workspace.defining import define_flow, define_script
from celigo_nb.workspace.proving import evaluator_for
from celigo_nb.workspace.state import WorkspaceState

MAX_LENGTH = 100_000
"""A longer cell would keep the kernel busy for seconds after each pause in typing."""

_CELL = re.compile(r"(?P<above>\s*)%%celigo_(?P<magic>flow|script|hook)(?!\S)(?P<line>.*)\n(?P<body>[\s\S]*)")
_LINE = re.compile(r", line (\d+)\Z")
_OPENING = re.compile(r'\A(?:Flow|Script) ".*?", line \d+: ')


class Mistake(NamedTuple):
    line: int
    """As the editor counts, from 1."""
    severity: Literal["error", "warning"]
    message: str


def mistakes_in(source: str) -> list[Mistake]:
    cell = _CELL.fullmatch(source)
    if cell is None or not cell["body"].strip():
        return []
    first = cell["above"].count("\n") + 1
    if len(source) > MAX_LENGTH:
        return [Mistake(first, "warning", f"A cell of over {MAX_LENGTH:,} characters is checked only when it is run.")]
    state = current_state()
    scratch = replace(state, live_store=LiveStore(state.store))
    check = {"flow": _in_flow, "script": _in_script, "hook": _in_hook}[cell["magic"]]
    with redactor.forgetting():
        try:
            found = list(check(scratch, cell["line"], cell["body"], first))
        except DocumentError as error:
            found = [Mistake(error.line or first, "error", _worded(error))]
        except CeligoError as error:
            found = [Mistake(first, "error", str(error))]
        return [each._replace(message=redactor.text(each.message)) for each in dict.fromkeys(found)]


def _worded(error: DocumentError) -> str:
    """Without the line's number and text, which the underline shows."""
    reason = _OPENING.sub("", error.reason).removesuffix("\nin place of")
    return f"{reason} ({error.code})" if error.code else reason


def _in_flow(state: WorkspaceState, line: str, body: str, first: int) -> Iterator[Mistake]:
    name, before = celigo_flow.parse(line, {})["name"], state.store
    plan = define_flow(state, name, body, lines_above=first)
    flow_id = next(each for family, each in plan.used if family == "flows")
    by_flow, _ = lint(state.store, state.pool, flow_id, partial(evaluator_for, state))
    # Reminders are about installing the flow, and would underline every step. A field that nobody reads is a slip.
    problems = [
        each
        for found in by_flow.values()
        for each in found
        if each.level != "reminder" or each.code == "field-not-read"
    ]
    run = state.last_runs.get(name_of(state.store.find("flows", flow_id)))
    if problems or run:
        cell = FlowCell(name, as_in_editor(body, first), before)
        yield from (_warning(number, each) for each in problems if (number := cell.line_at(each.at)))
        for number, message in misspelt_fields(plan, cell, run) if run else ():
            yield Mistake(number, "warning", message)


def _in_script(state: WorkspaceState, line: str, body: str, first: int) -> Iterator[Mistake]:
    given = celigo_script.parse(line, {})
    *_, problems = define_script(state, given["name"], body, stack=given["stack"], lines_above=first)
    return _script_warnings(problems, first)


def _in_hook(state: WorkspaceState, _line: str, body: str, first: int) -> Iterator[Mistake]:
    """Its line names variables that a later cell may define, so only the code is checked."""
    code = as_in_editor(body, first)
    state.pool.inspect("hook", code)
    return _script_warnings(list(script_checks("hook", code, state.pool)), first)


def _script_warnings(problems: list[Problem], first: int) -> Iterator[Mistake]:
    for problem in problems:
        line = _LINE.search(problem.place)
        yield _warning(int(line[1]) if line else first, problem)


def _warning(line: int, problem: Problem) -> Mistake:
    return Mistake(line, "warning", f"{problem.message} {problem.fix}".strip())
