"""A thousand columns, a hundred routers and a hundred branches: each can be run, shown and asked about."""

import pandas as pd
import pytest

from tests.support.flows import FIRST_MATCH, assert_balanced, define, ids, into, linear, rows

COLUMNS = [f"field_{number}" for number in range(1000)]
FRAME = pd.DataFrame({name: [number, number + 1] for number, name in enumerate(COLUMNS)})


def router(number, *branches):
    return {"id": f"r{number}", **FIRST_MATCH, "branches": list(branches)}


def taking(number, following=None):
    """The branch for the record with the next id, or, with `following`, for all from there on."""
    test = f"id {'==' if following is None else '>='} {number + 1}"
    return {"name": f"b{number}", "inputFilter": test, "pageProcessors": [into(f"d{number}")], **leading(following)}


def leading(number):
    return {} if number in (None, 100) else {"nextRouterId": f"r{number}"}


SHAPES = {
    "chained": [router(n, taking(n), {"name": "rest", **leading(n + 1)}) for n in range(100)],
    "nested": [router(n, taking(n, n + 1), {"name": "rest"}) for n in range(100)],
    "branches": [router(0, *map(taking, range(100)))],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_hundred_ways(ws, shape):
    run = define(ws, {"pageGenerators": [{"export": {"name": "src"}}], "routers": SHAPES[shape]}).run("f", rows(100))
    assert (run.status, ids(run.sent("d99"))) == ("completed", [100])
    assert_balanced(run)
    assert "d99" in set(run.trace(100)["step"])
    assert "d99" in run._repr_html_() and "d99" in repr(ws.describe("f"))
    assert "d2" in repr(run.why(3))
    assert ws.lint("f").clean


def test_a_thousand_columns_are_mapped_and_shown(ws):
    mappings = {name.upper(): {"extract": f"$.{name}", "dataType": "number"} for name in COLUMNS}
    run = define(ws, linear(None, into("dst", mappings=mappings))).run("f", FRAME)
    assert run.sent().df.to_dict("list") == FRAME.rename(columns=str.upper).to_dict("list")
    assert "FIELD_0" in run.sent()._repr_html_() and run.findings.empty


def test_a_thousand_misspelt_columns_are_each_reported(ws):
    run = define(ws, linear(None, into("dst", mappings={name: f"$.x{name}" for name in COLUMNS}))).run("f", FRAME)
    assert len(run.findings) == 1000
    assert 'Did you mean "$.field_0"?' in str(run.findings.iloc[0].to_dict())
