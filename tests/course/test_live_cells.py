"""Which cells can stay live in a lesson, and what they take with them."""

import json

import pytest

from celigo_nb import Exercise
from celigo_nb.course.catalog import COURSE
from celigo_nb.course.live import NotLiveError, live_exercise, live_hook, live_kit
from tests.support.flows import rows

pytestmark = pytest.mark.usefixtures("current_ws")

KEEP = "const filter = () => true"
SECRET = "k7Qz-93ab-Xw21-secret"


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"data": [{"id": 1, "password": SECRET}]}, r'its data, under "password". .*not_secret\("password"\)'),
        ({"data": [{"id": 1, "conn": f"Server=db;Pwd={SECRET}"}]}, 'its data, inside the value of "conn"'),
        ({"settings": {"flow": {"apiKey": SECRET}}}, "a secret in its settings"),
        ({"code": f"const password = '{SECRET}'\n{KEEP}"}, "a secret in its code"),
        ({"responses": lambda _: {"access_token": SECRET}}, "a secret in what its responder"),
        ({"data": rows(1001)}, "1,001 records"),
        ({"data": [{"id": 1, "text": "x " * 200_000}]}, "may take 300 KB"),
        ({"data": iter([])}, "no records"),
        ({"data": None}, "DATA is missing"),
        ({"code": f"import {{ exports }} from 'integrator-api'\n{KEEP}"}, "imports integrator-api"),
        ({"code": None, "script": "saved"}, "not in the cell"),
        ({"hook": "preParse"}, "Python parses"),
        ({"mappings": {"day": "{{dateFormat 'YYYY' record.at}}"}}, "time zones"),
        ({"mappings": {"day": {"extract": "$.at", "generateDateFormat": "YYYY"}}}, "time zones"),
    ],
)
def test_a_cell_that_cannot_stay_live_says_why_and_tells_no_secret(given, reason):
    with pytest.raises(NotLiveError, match=reason) as refusal:
        live_hook(**{"hook": "filter", "code": KEEP, "data": rows(2), **given})
    assert SECRET not in refusal.value.args[0]


def test_an_exercise_that_cannot_mark_or_whose_solution_holds_a_secret_is_not_live():
    with pytest.raises(NotLiveError, match="itself fails"):
        live_exercise(Exercise("a", hook="filter", solution="const f = () => no.such", data=rows(1)))
    with pytest.raises(NotLiveError, match="secret in its solution"):
        live_exercise(Exercise("a", hook="filter", solution=f"const password = '{SECRET}'; {KEEP}", data=rows(1)))


def test_the_records_of_a_private_mock_are_not_live():
    class Private(list):
        from_private_mock = True

    with pytest.raises(NotLiveError, match="saved mock"):
        live_hook("filter", KEEP, Private(rows(1)))
    with pytest.raises(NotLiveError, match="saved mock"):
        live_exercise(Exercise("a", hook="filter", solution=KEEP, data=Private(rows(1))))


def test_every_row_is_taken_whatever_the_cells_code_does(current_ws):
    for code in ["const preSavePage = o => ({ data: [], errors: [], abort: true })", "function ("]:
        cell = live_hook("preSavePage", code, rows(5), page_size=2)
        assert [json.loads(row) for feed in cell.feeds for row in feed.rows] == rows(5)
    assert current_ws.last_run is None


def test_a_kit_has_only_the_libraries_that_its_cells_can_use():
    plain = live_kit(map(live_exercise, COURSE.values()))
    assert list(plain.libraries) == ["dayjs", "sjcl"]
    largest = live_kit([live_hook("filter", KEEP, rows(1), mappings={"name": "{{uppercase record.name}}"})])
    assert "templates" in largest.libraries
    assert len(largest.worker) + sum(map(len, largest.libraries.values())) < 1_000_000
