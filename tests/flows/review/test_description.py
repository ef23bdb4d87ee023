from tests.support.flows import define, into, linear

FLOW = """
schedule: "? 0 6 ? * 1-5"
timezone: Europe/Paris
disabled: true
pageGenerators:
  - export: {name: shop, filter: status != "test"}
  - export: {name: stock}
    schedule: "? 10 * ? * *"
  - export: {name: pushed, type: webhook}
routers:
  - id: first
    branches: [{nextRouterId: channel}]
  - id: shared
    branches: [{pageProcessors: [{import: {name: audit}}]}]
  - id: channel
    routeRecordsTo: first_matching_branch
    routeRecordsUsing: input_filters
    branches:
      - {name: Big, inputFilter: total >= 500, nextRouterId: shared, pageProcessors: [{import: {name: erp}}]}
      - {name: Free, inputFilter: total == 0}
"""


def test_a_flow_in_plain_words(ws):
    flow_id = define(ws, FLOW).documents()["flows"][0]["_id"]
    ws.add({"flows": [{"name": "before", "_runNextFlowIds": [flow_id]}]})
    when, where, skipped = ws.describe("f").sections.values()
    assert "disabled" in when[0]
    assert all(each in when[1] for each in ("06:05", "Monday", "Europe/Paris", "the flow's schedule"))
    assert ("its own schedule" in when[2], "listener" in when[3]) == (True, True)
    assert when[4:] == ['It starts when a run of "before" completes.']
    assert where[1:] == [
        'At the router "first", every record is passed to the router "channel".',
        'At the router "channel", a record takes only the first branch that it matches, even if it matches several.',
        '• "Big", where total >= 500: to the import "erp", then the router "shared".',
        '• "Free", where total == 0: discarded.',
        'At the router "shared", every record is passed to the import "audit".',
    ]
    assert skipped[0].startswith('"shop" keeps only records where status != "test".')
    assert ("no branch takes" in skipped[1], '"Free" has no steps' in skipped[2]) == (True, True)
    assert 'flow "f" to run next, but that is disabled' in " ".join(ws.describe("before").sections["When it runs"])


def test_an_instance_is_described_with_its_overrides(ws):
    base = define(ws, FLOW + "isAbstract: true").documents()["flows"][0]["_id"]
    ws.add({"flows": [{"name": "us", "_abstractFlowId": base, "overrides": {"timezone": "America/Denver"}}]})
    when = ws.describe("us").sections["When it runs"]
    assert ('instance of "f"' in when[0], "America/Denver" in when[1]) == (True, True)
    assert 'Its instances: "us"' in repr(ws.describe("f"))


def test_names_stay_text_and_secrets_stay_out(ws):
    source = {
        "filter": 'api_token == "hunter2" and id > 7',
        "mockOutput": {"page_of_records": [{"record": {"a": "mocked"}}]},
    }
    define(ws, linear(source, into("<b>erp</b>")))
    html = ws.describe("f")._repr_html_() + ws.lint()._repr_html_()
    assert all(each in html for each in ("&lt;b&gt;erp", "id &gt; 7", "only on demand"))
    assert not any(each in html for each in ("<b>", "hunter2", "mocked"))
