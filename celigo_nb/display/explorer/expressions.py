"""The Python that gives what the explorer shows, as a DataFrame."""

import builtins
from dataclasses import asdict
from secrets import token_hex
from typing import Any

from celigo_nb.errors import CeligoError
from celigo_nb.trace.patterns import Subject
from celigo_nb.trace.record_path import Visit
from celigo_nb.trace.record_table import TableOptions
from celigo_nb.trace.stage_table import KEY_COLUMN, Query, StageTable
from celigo_nb.trace.tables import names_at
from celigo_nb.trace.trace import Trace

RUNS_NAME = "celigo_runs"


class ShownRuns(dict[str, Any]):
    """The runs, `Records`, profiles and routing labs that this kernel's widgets show, by id."""

    def __missing__(self, run_id: str) -> Any:
        raise CeligoError(f'This kernel has no run "{run_id}". Put your own variable for the run in its place.')

    def __repr__(self) -> str:
        return f"<{RUNS_NAME}: {', '.join(self)}>"


_runs = ShownRuns()


def run_expression(run: object) -> str:
    """Python that gives this very run for as long as the kernel lives, whatever becomes of the user's variables."""
    # A built-in, as IPython's `display` is: it needs no import, and outlasts %reset.
    setattr(builtins, RUNS_NAME, _runs)
    run_id = next((each for each, shown in list(_runs.items()) if shown is run), None)
    # Random, so that Python which is kept from an earlier kernel cannot read another run.
    while run_id is None or _runs.setdefault(run_id, run) is not run:
        run_id = token_hex(3)
    return f"{RUNS_NAME}[{literal(run_id)}]"


def literal(value: object) -> str:
    """As `repr`, but text is always in double quotes."""
    if not isinstance(value, str):
        return repr(value)
    return '"' + "".join('\\"' if each == '"' else repr(each)[1:-1] for each in value) + '"'


def key_expression(trace: Trace, run: str, key: str, visits: list[Visit]) -> str | None:
    """Python that reads the key from a table, for a key that cannot be shown."""
    for visit in visits:
        if (visit.key, visit.attempt) == (key, 0) and visit.is_shown and (visit.before or visit.after):
            query = Query(visit.stage.slot, "input" if visit.before else "output")
            row = StageTable(trace, query).row_number(visit.part, visit.position)
            return f"{table_expression(run, *names_at(trace, query.slot), query)}.{KEY_COLUMN}[{row}]"
    return None


def table_expression(run: str, step: str, stage: str, query: Query, options: TableOptions | None = None) -> str:
    chosen = {"page": query.page, "group": query.group, "clause": query.clause and query.clause.text}
    given = [literal(query.tab), *(f"{name}={_argument(value)}" for name, value in chosen.items() if value is not None)]
    given += option_arguments(options) if options else []
    return f"{run}.stage({literal(step)}, {literal(stage)}).table({', '.join(given)})"


def subject_arguments(subject: Subject) -> str:
    group = "" if subject.group is None else f", group={subject.group}"
    return f"{literal(subject.outcome)}, {literal(subject.step)}, stage={literal(subject.stage)}{group}"


def option_arguments(options: TableOptions) -> list[str]:
    return [f"{name}={_argument(value)}" for name, value in asdict(options).items() if value]


def _argument(value: object) -> str:
    """A condition has double quotes of its own, and reads better without escapes."""
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return repr(value) if isinstance(value, str) and '"' in value else literal(value)
