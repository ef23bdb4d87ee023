import json
from datetime import UTC, datetime

import pytest

from celigo_nb import CeligoError, DocumentError
from tests.support.flows import define, linear, rows

MARCH = datetime(2026, 3, 7, tzinfo=UTC)


def due(ws, schedule, after=MARCH, count=3, **fields):
    define(ws, {**linear(), "schedule": schedule, **fields})
    return ws.schedule("f", after=after, count=count)


def in_utc(frame):
    return [time.astimezone(UTC).strftime("%d %H:%M") for time in frame["time"]]


@pytest.mark.parametrize(
    ("given", "stored"),
    [("45", "50"), ("0,30", "5,35"), ("0,20", "0,20"), ("0-30/10", "5-35/10"), ("*/10", "5-59/10"), ("*/5", "*/5")],
)
def test_busy_minutes_are_stored_five_later(ws, given, stored):
    assert set(due(ws, f"? {given} 6 ? * *")["schedule"]) == {f"? {stored} 6 ? * *"}
    assert ws.documents()["flows"][0]["schedule"] == f"? {given} 6 ? * *"


@pytest.mark.parametrize(
    ("schedule", "after", "times"),
    [
        ("? 10 9 ? * *", MARCH, ["07 14:10", "08 13:10", "09 13:10"]),
        ("? 10 2 ? * *", MARCH, ["07 07:10", "09 06:10", "10 06:10"]),
        ("? 10 1 ? * *", datetime(2026, 10, 31, tzinfo=UTC), ["31 05:10", "01 05:10", "01 06:10"]),
        ("? 10 1 ? * *", datetime(2026, 11, 1, 6, 5, tzinfo=UTC), ["01 06:10", "02 06:10", "03 06:10"]),
        ("? 10,40 1 ? * *", datetime(2026, 11, 1, 5, 20, tzinfo=UTC), ["01 05:40", "01 06:10", "01 06:40"]),
        ("? 10 2 ? 3 0#2", MARCH, []),
        ("? 10 * ? * *", datetime(2026, 11, 1, 5, tzinfo=UTC), ["01 05:10", "01 06:10", "01 07:10"]),
        ("? 10 9 ? * MON-FRI", datetime(2026, 3, 9, 9, 30), ["10 13:10", "11 13:10", "12 13:10"]),
    ],
)
def test_due_times_follow_the_local_clock(ws, schedule, after, times):
    assert in_utc(due(ws, schedule, after, timezone="America/New_York")) == times


def test_a_generators_own_schedule_wins_and_a_listener_has_none(ws):
    sources = [
        {"export": {"name": "late"}},
        {"export": {"name": "early"}, "schedule": "? 0 1 ? * *"},
        {"export": {"name": "pushed", "type": "webhook"}},
    ]
    frame = due(ws, "? 7 6 ? * *", count=1, pageGenerators=sources)
    assert (list(frame["source"]), in_utc(frame)) == (["early", "late"], ["07 01:05", "07 06:07"])


def test_a_disabled_flow_is_never_due(ws):
    assert due(ws, "? 7 6 ? * *", disabled=True).empty


@pytest.mark.parametrize(
    ("schedule", "code"),
    [
        *[(each, "schedule_not_supported") for each in ("hourly", "5 6 * * *", "* * * * * *", "*/10 5 6 ? * *")],
        *[(each, "invalid_value") for each in ("? * * * * *", "? 61 6 ? * *", "? 5 6 30 2 *", "? */0 6 ? * *")],
    ],
)
def test_add_refuses_a_bad_schedule_even_when_disabled(ws, schedule, code):
    with pytest.raises(DocumentError, match=r"pageGenerators\[0].schedule") as refusal:
        ws.add({"flows": [{"name": "f", "disabled": True, "pageGenerators": [{"schedule": schedule}]}]})
    assert refusal.value.code == code


def test_a_bad_schedule_loads_and_is_refused_at_run(ws, tmp_path):
    flow = define(ws, linear()).documents()["flows"][0]
    (tmp_path / "flow.json").write_text(json.dumps({**flow, "schedule": "hourly"}))
    assert "schedule_not_supported" in ws.add_from(tmp_path / "flow.json").flows[0].problem
    with pytest.raises(DocumentError, match="six fields"):
        ws.run("f", rows(1))


@pytest.mark.parametrize(
    ("given", "words"), [({"count": 0}, "count"), ({"after": "x"}, "datetime"), ({"timezone": "Europe/Pari"}, "Paris")]
)
def test_bad_input_is_explained(ws, given, words):
    with pytest.raises(CeligoError, match=words):
        due(ws, "? 7 6 ? * *", **given)
