"""Each stage gets, and the trace keeps, exactly the JSON that the stage before it returned."""

import json
import random

import pytest
from py_mini_racer import MiniRacer

from tests.support.flows import define, into, linear, rows

VALUES = [
    *("shared", "-0", "0.1", "NaN", "'text'", "null", "undefined", "true", "new Date(0)", "() => 1", "new String('s')"),
    *("[1, undefined]", "[, 1]", "1", "[shared, shared]", "{ toJSON: () => 5 }", "Object.create(null)"),
    "Object.defineProperty({ a: 1 }, 'toJSON', { value: () => 'hidden' })",
    "Object.create(Array.prototype)",
    """JSON.parse('{"__proto__": {"a": 1}}')""",
]
NAMES = ["a", "b", "value", "7", "constructor", "toJSON", 'q"}', "line\u2028break", "\ud800"]
# Enough records of one shape for the engine to write code for it.
RECORDS = 260


def random_edit(pick):
    """It gives most records one shape, and a few of them another value in the same field."""
    usual, rare, name = pick.choice(VALUES[:8]), pick.choice(VALUES), json.dumps(pick.choice(NAMES))
    value = f"record.id % 13 ? {usual} : {rare}"
    return pick.choice(
        [
            f"({{ ...record, [{name}]: {value} }})",
            f"({{ [{name}]: {value}, ...record }})",
            f"({{ ...record, inner: {{ ...record.inner, [{name}]: {value} }} }})",
            "({ ...record, kinds: Object.values(record.inner ?? record).map(v => Object.is(v, -0) || typeof v) })",
            "(Object.values(record).forEach(each => typeof each?.count === 'number' && each.count++), record)",
        ]
    )


@pytest.mark.parametrize("seed", range(25))
def test_every_version_is_what_json_alone_gives(ws, seed):
    pick = random.Random(seed)
    edits = [random_edit(pick).replace('["toJSON"]: record.id % 13', '["toJSON"]: 1') for _ in range(4)]
    functions = "".join(f"const edit{at} = record => {edit}\n" for at, edit in enumerate(edits))
    script = f"""const shared = {{ count: 0 }}; {functions}
    const first = o => edit0(o.record)
    const second = o => ({{ data: o.data.map(edit1) }})
    const third = o => o.data.map(record => ({{ data: edit2(record) }}))
    const fourth = o => o.postMapData.map(record => ({{ data: edit3(record) }}))"""
    source = {"transform": "s.first", "hooks": {"preSavePage": "s.second"}}
    flow = linear(source, into("dst", hooks={"preMap": "s.third", "postMap": "s.fourth"}))
    run = define(ws, flow, script).run("f", rows(RECORDS))

    expected = rows(RECORDS)
    stages = [("src", "transform"), ("src", "preSavePage"), ("dst", "preMap"), ("dst", "postMap")]
    with MiniRacer() as context:
        for edit, place in zip(edits, stages, strict=True):
            edited = f"JSON.parse({json.dumps(json.dumps(expected))}).map(record => {edit})"
            expected = json.loads(context.eval(f"{{ const shared = {{ count: 0 }}; JSON.stringify({edited}) }}"))
            assert json.dumps(list(run.stage(*place).output)) == json.dumps(expected)


def test_a_secret_is_known_though_a_hook_added_its_value_after_its_name(ws):
    script = "const f = ({ record }) => ({ ...record, value: atStart + 'c41e77d0' }); const atStart = 'b6f2-'"
    run = ws.run_hook("transform", script, [{"id": 1, "name": "password"}])
    echo = ws.run_hook("transform", "const f = o => o.record", [{"id": 1, "note": run.sent()[0]["value"]}])
    assert "c41e77d0" not in echo.sent()._repr_html_()
