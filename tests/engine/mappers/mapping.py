"""Short ways to put records through a mapping."""

import json

import pytest

from celigo_nb import DocumentError

OMITTED = object()


def row(generate, extract=None, kind="string", **fields):
    source = {} if extract is None else {"extract": extract}
    return {"generate": generate, "dataType": kind, "status": "Active", **source, **fields}


def array(generate, kind, *entries, **fields):
    """An entry is its fields, or just its extract."""
    helper = [{"extract": entry} if isinstance(entry, str) else entry for entry in entries]
    return row(generate, None, f"{kind}array", buildArrayHelper=helper, **fields)


def each(extract, *rows, **fields):
    return {"extract": extract, "mappings": list(rows), **fields}


def when(condition, **fields):
    return {"conditional": {"when": condition, **fields}}


def pair(generate, extract, **fields):
    return {"generate": generate, "extract": extract, **fields}


def lines(generate, *fields):
    return {"generate": generate, "fields": list(fields)}


def transform_2(*rows, **fields):
    return {"type": "expression", "expression": {"version": "2", "rulesTwoDotZero": {"mappings": list(rows), **fields}}}


def transform_1(*rules):
    return {"type": "expression", "expression": {"version": "1", "rules": [list(rules)]}}


def documents(transform=None, merge=None, flow=None, **step):
    """The flow "f", from "src" to "dst". `step` goes on the import."""
    entry = {"type": "import", "_importId": "dst", "responseMapping": merge}
    return {
        "exports": [{"_id": "src", "transform": transform}],
        "imports": [{"_id": "dst", **step}],
        "flows": [{"_id": "f", "pageGenerators": [{"_exportId": "src"}], "pageProcessors": [entry], **(flow or {})}],
    }


def run(ws, records, data=None, responses=None, **setup):
    ws.add(documents(**setup))
    return ws.run("f", {"src": records, **(data or {})}, responses)


def sent(ws, record, **setup):
    result = run(ws, [record], **setup)
    assert list(result.errors["message"]) == []
    return result.sent("dst")[0]


def failure(ws, record, **setup):
    """The code and message that the record fails with."""
    (error,) = run(ws, [record], **setup).errors.itertuples()
    return error.code, error.message


def refusal(ws, **setup):
    with pytest.raises(DocumentError) as refused:
        run(ws, [{}], **setup)
    return refused.value


def field(value, name="v"):
    return {} if value is OMITTED else {name: value}


def assert_same(actual, expected):
    """True is not 1."""
    assert json.dumps(actual, sort_keys=True) == json.dumps(expected, sort_keys=True)
