"""Errors that differ only in a masked secret are one group."""

import pytest

from celigo_nb import Response, not_secret
from celigo_nb.trace.error_groups import error_groups
from tests.support.flows import define, linear


def refuse(record):
    if record["id"] > 4:
        return Response(422, errors=["Closed."])
    return Response(401, errors=[f"Bad key {record[name]}." for name in ("token", "old_token") if name in record])


@pytest.fixture
def run(ws):
    records = [{"id": n, "token": f"s3cr3t-{n}-abcdef"} for n in range(1, 7)]
    records[1]["old_token"] = "s3cr3t-old-abcdef"
    return define(ws, linear({"pageSize": 3})).run("f", records, {"dst": refuse})


def sizes(run):
    groups, count = error_groups(run._state.trace)
    return [(group.records, group.keys) for group in groups], count


def test_they_are_counted_together_and_their_table_has_each_record_once(run):
    assert sizes(run) == ([(4, ["1", "2", "3", "4"]), (2, ["5", "6"])], 2)
    tables = [run.stage("dst", "submit").table("errors", group=group) for group in (0, 1)]
    assert [list(table["id"]) for table in tables] == [[1, 2, 3, 4], [5, 6]]


def test_they_part_once_the_value_is_no_secret(run):
    assert sizes(run)[1] == 2
    not_secret("token", "old_token")
    assert sizes(run)[1] == 6


def test_of_very_many_only_those_that_were_compared_are_listed(ws, monkeypatch):
    monkeypatch.setattr("celigo_nb.trace.error_groups._MAX_MESSAGES_COMPARED", 10)
    records = [{"id": n, "token": f"s3cr3t-{n}-abcdef"} for n in range(3000)]
    run = define(ws, linear()).run("f", records, {"dst": lambda each: Response(401, errors=[f"Bad {each['token']}"])})
    (group,), count = error_groups(run._state.trace)
    assert count > 1 and group.records + count - 1 == 3000
