"""Short ways to build and read the flows that tests run."""

import json
import textwrap

FIRST_MATCH = {"routeRecordsTo": "first_matching_branch", "routeRecordsUsing": "input_filters"}


def define(ws, flow, script=None):
    """Defines the flow "f" from a cell's text, and the script "s" that it wires."""
    if script is not None:
        ws.define_script("s", textwrap.dedent(script))
    ws.define_flow("f", textwrap.dedent(flow) if isinstance(flow, str) else json.dumps(flow))
    return ws


def linear(source=None, *steps):
    """A cell that reads "src". Each step is an entry, or a name for an import with nothing set."""
    entries = [{"import": {"name": step}} if isinstance(step, str) else step for step in steps or ["dst"]]
    return {"pageGenerators": [{"export": {"name": "src", **(source or {})}}], "pageProcessors": entries}


def branched(branches, *later_routers, **fields):
    """A cell that reads "src" into the router "r". Unless `fields` say otherwise, the first matching filter wins."""
    router = {"id": "r", **FIRST_MATCH, "branches": branches, **fields}
    return {"pageGenerators": linear()["pageGenerators"], "routers": [router, *later_routers]}


def by_script(function):
    """The fields that make a router ask a function."""
    return {"routeRecordsUsing": "script", "script": function}


def into(name, entry=None, **fields):
    """An import's entry: `fields` go on the import, and `entry` beside it."""
    return {"import": {"name": name, **fields}, **(entry or {})}


def rows(count):
    return [{"id": number} for number in range(1, count + 1)]


def ids(records):
    return [record["id"] for record in records]


def counts(run, step):
    """Success, ignored, errors."""
    return tuple(run.counts.loc[step, ["success", "ignored", "errors"]])


def codes(run):
    return set(run.findings["code"])


def assert_balanced(run):
    """Every stage's account adds up, and agrees with the tables of records."""
    for row in run.stages.itertuples():
        assert row.input + row.added == row.output + row.ignored + row.errors + row.dropped, row
    assert run.stages["ignored"].sum() == len(run.ignored)
    assert run.stages["dropped"].sum() == len(run.dropped)
