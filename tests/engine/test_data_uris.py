"""`dataURITemplate` gives a link to a record, for response mapping, errors and scripts."""

import pytest

from celigo_nb import Response
from tests.support.flows import assert_balanced, branched, codes, define, into, linear, rows

SHOP = {"dataURITemplate": "shop/{{record.id}}"}


def refuse_second(record):
    return {"id": "E1"} if record["id"] == 1 else Response(422)


def test_an_imports_link_is_response_mapped_and_stays_with_its_errors(ws):
    step = into("dst", {"responseMapping": {"link": "dataURI"}}, dataURITemplate="erp/{{record.id}}?by={{who}}")
    run = define(ws, linear(SHOP, step, "next")).run("f", [x | {"who": "a&b"} for x in rows(2)], {"dst": refuse_second})
    assert [each["link"] for each in run.sent("next")] == ["erp/E1?by=a&b"]
    for errors in (run.errors, ws.open_errors()):
        assert errors[["export_data_uri", "import_data_uri"]].values.tolist() == [["shop/2", "erp/2?by=a&b"]]


def test_a_sources_link_follows_its_record_through_routers_and_children(ws):
    flow = branched([{"name": "all", "pageProcessors": [into("dst", oneToMany=True, pathToMany="lines")]}])
    flow["pageGenerators"] = linear(SHOP | {"transform": "s.t"})["pageGenerators"]
    define(ws, flow, "const t = ({ record }) => ({ ...record, count: record.lines.length })")
    assert_balanced(run := ws.run("f", [{"id": 7}, {"id": 8, "lines": rows(2)}], {"dst": refuse_second}))
    assert list(run.errors["export_data_uri"]) == ["shop/7", "shop/8"]
    assert "import_data_uri" not in run.errors


def test_a_template_that_fails_costs_no_record(ws):
    run = define(ws, linear(None, into("dst", dataURITemplate="{{shout id}}"))).run("f", rows(2))
    assert (len(run.errors), codes(run)) == (0, {"data-uri-fails", "unknown-helper"})


@pytest.mark.parametrize(("hooks", "links"), [({}, "shop/2,shop/3"), ({"preSavePage": "s.turn"}, "shop/3,shop/2")])
def test_exports_run_gives_a_link_for_each_record(ws, hooks, links):
    script = """import { exports } from 'integrator-api'
    const turn = o => ({ ...o, data: o.data.reverse() })
    const f = o => o.data.map(() => ({ data: { links: exports.run({ _id: 'ID' }).dataURIs.join() } }))"""
    source = SHOP | {"_id": "a" * 24, "filter": "id > 1", "hooks": hooks}
    define(ws, linear(source, into("dst", hooks={"preMap": "s.f"})), script.replace("ID", "a" * 24))
    assert ws.run("f", rows(3)).sent()[0] == {"links": links}
