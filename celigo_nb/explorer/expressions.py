"""The Python that gives one of the explorer's tables as a DataFrame."""

import json
import sys

from celigo_nb.results.stage_table import Query


def variable_for(value: object, otherwise: str = "run") -> str:
    """What the notebook calls `value`: a name of the user's own, or else its place in `Out`."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    # A copy, because a running cell may be changing the namespace on another thread.
    variables = dict(shell.user_ns) if shell else {}
    names = [name for name, each in variables.items() if each is value and not name.startswith("_")]
    outputs = [f"Out[{number}]" for number, each in dict(variables.get("_oh", {})).items() if each is value]
    return next(iter(names + outputs), otherwise)


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def table_expression(run: str, step: str, stage: str, query: Query) -> str:
    start = f"{run}.stage({_literal(step)}, {_literal(stage)})"
    if query.tab in ("input", "output") and not query.search and query.sort is None:
        return f"{start}.{query.tab}{'' if query.page is None else f'.page({query.page})'}.df"
    options = {
        "page": query.page,
        "message": query.message,
        "search": query.search or None,
        "sort": query.sort,
        "descending": query.descending or None,
    }
    given = [f"{name}={_literal(value)}" for name, value in options.items() if value is not None]
    return f"{start}.table({', '.join([_literal(query.tab), *given])})"


def trace_expression(run: str, key: str) -> str:
    return f"{run}.trace({_literal(key)})"
