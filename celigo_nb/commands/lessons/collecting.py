"""The part that runs in a notebook's kernel. It notes the hooks and exercises, and whatever must be masked."""

import json
import os
from contextlib import suppress
from typing import Any

import pandas as pd
from IPython.core.formatters import BaseFormatter
from IPython.core.getipython import get_ipython
from msgspec import Struct, to_builtins

from celigo_nb.commands.magics import magic
from celigo_nb.commands.magics.deferred import current_state
from celigo_nb.commands.magics.flows import hook_options
from celigo_nb.course.catalog import find_exercise
from celigo_nb.course.exercise import Exercise, run_solution
from celigo_nb.course.live import NotLiveError, live_exercise, live_hook
from celigo_nb.errors import CeligoError
from celigo_nb.redactor import redactor
from celigo_nb.secret_values import Known
from celigo_nb.workspace.run_state import RunState
from celigo_nb.workspace.workspace import current

_FOLDER_VARIABLES = ("PWD", "OLDPWD")
"""Their names read as a password's."""


class Collected(Struct):
    """A hook or an exercise that a cell ran."""

    name: str
    start: str = ""
    live: Any = None
    """A `LiveCell` as JSON values."""
    reason: str = ""
    """Why it cannot stay live, in words that can follow "because"."""
    lines_above: int = 1
    task: str = ""
    spoilers: list[str] = []
    """An exercise's solution and hint."""
    fault: str = ""
    """Why an exercise could mark no answer, even in a notebook."""


class Learned(Struct):
    secrets: Known
    harmless_names: frozenset[str]
    private: list[Any]


_calls: list[tuple[str, dict[str, Any], RunState | None]] = []
"""Each magic's name and arguments, and the last run before it."""
_seen: dict[str, int] = {}
"""The identity of each variable's value when it was last searched for secrets."""


class _Learner(BaseFormatter):
    """Sees each value that is displayed, which may be in no variable. It adds nothing to the display."""

    def __call__(self, value: Any) -> None:
        _learn(value)


def start() -> str:
    shell: Any = get_ipython()
    shell.display_formatter.formatters["application/vnd.celigo-nb.none"] = _Learner()
    magic.listeners.append(_note)
    redactor.private = []
    return _reply(None)


def after_cell(source: str) -> str:
    """A `Collected` for each hook or exercise that the cell ran."""
    redactor.learn(source)
    _learn_variables()
    calls = _calls.copy()
    _calls.clear()
    return _reply([_collected(*call, source) for call in calls])


def learned() -> str:
    # A value may have been changed in place.
    _seen.clear()
    _learn_variables()
    redactor.learn({name: value for name, value in os.environ.items() if name not in _FOLDER_VARIABLES})
    return _reply(Learned(redactor.values.known(), redactor.harmless_names, redactor.private or []))


def _reply(value: Any) -> str:
    return json.dumps(to_builtins(value, enc_hook=str))


def _note(name: str, arguments: dict[str, Any]) -> None:
    is_exercise = name == "celigo_exercise" and "name" in arguments and not arguments["solution"]
    if is_exercise or name == "celigo_hook":
        _calls.append((name, dict(arguments), current_state().last_run))


def _collected(magic_name: str, arguments: dict[str, Any], before: RunState | None, source: str) -> Collected:
    name = arguments.pop("hook" if magic_name == "celigo_hook" else "name")
    code, lines = arguments.pop("cell"), source.strip().split("\n")
    # The cell that `%celigo_exercise` writes has the magic on its first line.
    found, exercise = Collected(name, lines_above=arguments.pop("lines_above") or 1), None
    try:
        if magic_name == "celigo_exercise":
            exercise = find_exercise(name, arguments["variables"])
            found.task, found.spoilers = exercise.task, [exercise.solution, exercise.hint]
        if not lines[0].lstrip("%").startswith(magic_name) or (code is None and len(lines) > 1):
            raise NotLiveError("there is other code in its cell")
        if exercise:
            code = exercise.cell.partition("\n")[2] if code is None else code
            found.live = live_exercise(exercise, code)
        else:
            ran = None if current_state().last_run is before else current().last_run
            found.live = live_hook(name, code, ran=ran, **hook_options(arguments))
        found.start = code.rstrip()
    except CeligoError as error:
        found.reason = (str(error) if isinstance(error, NotLiveError) else f"it does not run: {error}").rstrip(".")
        found.fault = _fault_in(exercise) if exercise else ""
    return found


def _fault_in(exercise: Exercise) -> str:
    try:
        run_solution(exercise)
    except CeligoError as error:
        return str(error)
    return ""


def _learn_variables() -> None:
    shell: Any = get_ipython()
    for name, value in list(shell.user_ns.items()):
        if name not in shell.user_ns_hidden and _seen.get(name) != id(value):
            _seen[name] = id(value)
            _learn(value, name)


def _learn(value: Any, name: str = "") -> None:
    # What cannot be written as JSON, such as a list that holds itself, is passed over.
    with suppress(ValueError, TypeError, OverflowError, RecursionError):
        if isinstance(value, pd.DataFrame | pd.Series):
            table = value.to_frame(value.name or name) if isinstance(value, pd.Series) else value
            value = table.to_dict("records")
        if isinstance(value, str | int | dict | list | tuple):
            redactor.learn_json(json.dumps({name: value}, default=lambda _: None, skipkeys=True).encode())
