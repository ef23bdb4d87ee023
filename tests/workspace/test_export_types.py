from datetime import UTC, datetime

import pandas as pd
import pytest

from celigo_nb import CeligoError, DocumentError
from tests.support.flows import assert_balanced, codes, counts, define, ids, linear, rows

ONCE = {"type": "once", "once": {"booleanField": "done"}}


def day(number, hour=0):
    return datetime(2026, 3, number, hour, tzinfo=UTC)


def delta(**fields):
    return {"type": "delta", "delta": {"startDate": "2026-03-01T00:00:00.000Z", **fields}}


def window_at(ws, now, **options):
    seen = []
    ws.run("f", lambda window: seen.append((window.start, window.end)) or rows(1), now=now, **options)
    return seen[0]


def failing(error):
    def source(_):
        yield from rows(2)
        raise error

    return source


def test_the_window_starts_at_the_checkpoint_less_the_lag_until_a_reset(ws):
    define(ws, linear(delta(lagOffset=3_600_000)))
    assert window_at(ws, day(2, 5)) == (day(1), day(2, 5))
    assert window_at(ws, day(3)) == (day(2, 4), day(3))
    ws.reset()
    assert window_at(ws, day(4)) == (day(1), day(4))


def test_only_a_completed_run_of_a_function_with_records_moves_the_checkpoint(ws):
    define(ws, linear(delta()))
    assert ws.run("f", failing(OSError()), now=day(2)).status == "failed"
    with pytest.raises(KeyboardInterrupt):
        ws.run("f", failing(KeyboardInterrupt()), now=day(2))
    ws.run("f", lambda _: [], now=day(2))
    ws.run("f", lambda _: rows(1), now=day(2), test=True)
    bound = ws.run("f", pd.DataFrame(rows(3)), now=day(2))
    assert ids(bound.sent()) == [1, 2, 3]
    assert "not windowed" in repr(bound)
    assert window_at(ws, day(3)) == (day(1), day(3))


def test_an_overridden_end_becomes_the_checkpoint_even_in_the_past(ws):
    define(ws, linear(delta()))
    window_at(ws, day(9))
    assert window_at(ws, day(10), window=("2026-03-02", day(3))) == (day(2), day(3))
    assert window_at(ws, day(11)) == (day(3), day(11))


def test_a_first_run_with_no_start_date_has_an_empty_window(ws):
    define(ws, linear({"type": "delta"}))
    assert window_at(ws, day(2)) == (day(2), day(2))
    assert codes(ws.last_run) == {"delta-window-empty"}


@pytest.mark.parametrize(
    ("fields", "start", "end"),
    [
        ({}, "2026-03-01T00:00:00.000Z", "2026-03-02T00:00:00.000Z"),
        ({"dateFormat": "DD.MM.YY"}, "01.03.26", "02.03.26"),
    ],
)
def test_scripts_and_templates_get_the_window(ws, fields, start, end):
    script = """
        const filter = o => (console.log(o.lastExportDateTime, o.currentExportDateTime), true)
        const save = o => (filter(o), {data: o.data, errors: []})"""
    http = {"method": "GET", "relativeURI": "/o/{{{lastExportDateTime}}}/{{{currentExportDateTime}}}"}
    source = {**delta(**fields), "http": http, "filter": "s.filter", "hooks": {"preSavePage": "s.save"}}
    run = define(ws, linear(source), script).run("f", rows(1), now=day(2))
    assert list(run.logs["message"]) == [f"{start} {end}"] * 2
    assert run.stage("src", "request").output[0]["uri"] == f"/o/{start}/{end}"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (delta(startDate="yesterday"), "ISO time"),
        ({**delta(dateField="a"), "adaptorType": "HTTPExport"}, "Unsupported dateField"),
        ({"type": "test", "test": {"limit": 0}}, "from 1 to 100"),
        ({"type": "test", "test": {"limit": 101}}, "from 1 to 100"),
    ],
)
def test_refusals(ws, source, words):
    with pytest.raises(DocumentError, match=words):
        define(ws, linear(source))


def test_a_window_needs_a_delta_export(ws):
    with pytest.raises(CeligoError, match='type "delta"'):
        define(ws, linear()).run("f", rows(1), window=(day(1), day(2)))


def test_a_once_export_marks_what_a_function_gave(ws):
    define(ws, linear(ONCE))
    table = [{"id": 1, "done": False}, {"id": 2, "done": True}, {"id": 3}]
    assert ids(ws.run("f", lambda _: table, test=True).sent()) == [1, 3]
    assert ids(ws.run("f", lambda _: table).sent()) == [1, 3]
    again = ws.run("f", lambda _: table)
    assert ids(again.sent()) == []
    assert "did not read 3 records" in repr(again)


def test_a_once_export_leaves_unmarked_what_it_never_read(ws):
    source = {**ONCE, "pageSize": 2, "hooks": {"preSavePage": "s.save"}}
    define(ws, linear(source), "const save = o => ({data: o.data, errors: [], abort: true})")
    table = rows(5)
    ws.run("f", lambda _: table)
    assert [each["id"] for each in table if each.get("done")] == [1, 2]


def test_other_data_is_never_marked(ws):
    define(ws, linear(ONCE))
    table = [{"id": 1, "done": False}, {"id": 2, "done": True}]
    frame = pd.DataFrame(table)
    assert [ids(ws.run("f", data).sent()) for data in (table, table, frame, frame)] == [[1]] * 4
    assert codes(ws.run("f", lambda _: frame)) == {"once-not-marked"}


@pytest.mark.parametrize(("test", "expected"), [({}, [1]), ({"limit": 3}, [1, 2, 3])])
def test_a_test_export_stops_at_its_limit(ws, test, expected):
    run = define(ws, linear({"type": "test", "test": test, "pageSize": 2})).run("f", rows(9))
    assert (ids(run.sent()), codes(run)) == (expected, set())


def test_each_event_of_a_listener_is_a_page(ws):
    source = {"type": "webhook", "hooks": {"preSavePage": "s.save"}}
    define(ws, linear(source), "function save(o) { if (o.data.some(r => r.id === 2)) throw 'no'; return o }")
    run = ws.run("f", rows(3))
    assert (ids(run.sent()), counts(run, "src")) == ([1, 3], (2, 0, 1))
    assert_balanced(run)


def behind_leader(ws, on_flow, on_entry):
    """The flow "lead" has read its export "early" up to day 3, and "late" up to day 5."""
    exports = [{"_id": name, **delta()} for name in ("early", "late")]
    lead = {"_id": "lead", "pageGenerators": [{"_exportId": "early"}, {"_exportId": "late"}], "_importId": "out"}
    ws.add({"exports": exports, "imports": [{"_id": "out"}], "flows": [lead]})
    flow = linear(delta()) | on_flow
    flow["pageGenerators"][0] |= on_entry
    define(ws, flow)
    for name, number in (("early", 3), ("late", 5)):
        ws.run("lead", {name: lambda _: rows(1)}, sources=[name], now=day(number))


LEAD, LATE = {"_keepDeltaBehindFlowId": "lead"}, {"_keepDeltaBehindExportId": "late"}


@pytest.mark.parametrize(
    ("on_flow", "on_entry", "end"),
    [(LEAD, {}, 3), (LEAD | LATE, {}, 5), ({}, LEAD | LATE, 5), ({"_keepDeltaBehindFlowId": "other"}, LEAD, 3)],
)
def test_a_window_ends_at_the_checkpoint_of_the_flow_that_it_stays_behind(ws, on_flow, on_entry, end):
    behind_leader(ws, on_flow, on_entry)
    assert [window_at(ws, day(now)) for now in (2, 9, 10)] == [
        (day(1), day(2)),
        (day(2), day(end)),
        (day(end), day(end)),
    ]
    assert codes(ws.last_run) == {"delta-window-empty"}
    assert "no further than the checkpoint" in " ".join(ws.describe("f").sections["When it runs"])
    assert ws.used_by("late") == ["lead"]


def test_a_flow_that_has_not_run_holds_nothing_back(ws):
    behind_leader(ws, LEAD, {})
    ws.reset()
    assert (window_at(ws, day(9)), codes(ws.last_run)) == ((day(1), day(9)), {"delta-leader-not-run"})
