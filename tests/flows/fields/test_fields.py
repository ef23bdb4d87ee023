"""No field is ignored in silence: each is simulated, without effect on records, or named in a finding."""

import pytest

from celigo_nb.flows.fields import survey
from celigo_nb.flows.fields.gaps import GAPS
from celigo_nb.flows.fields.parts import FIELDS
from tests.support.flows import rows

ROW = {"extract": "id", "generate": "ref"}


def with_fields(ws, part, fields):
    """Loads a flow of a source, a router, a lookup and an import, with these fields on one of its parts."""
    on = {name: {} for name in FIELDS} | {part: fields}
    merge = {"responseMapping": {"fields": [{"extract": "data", "generate": "found"}]}}
    steps = [{"type": "export", "_exportId": "e2", **merge}, {"type": "import", "_importId": "i1", **on["processor"]}]
    router = {"id": "r", "branches": [{"name": "all", "pageProcessors": steps, **on["branch"]}], **on["router"]}
    flow = {"pageGenerators": [{"_exportId": "e1", **on["generator"]}], "routers": [router], **on["flow"]}
    mapping = {"mapping": {"fields": [ROW | on["row 1.0"]]}}
    ws.add(
        {
            "flows": [{"_id": "f1", "name": "f", **flow}],
            "exports": [{"_id": "e1", "name": "src", **on["source"]}, {"_id": "e2", "name": "crm", **on["lookup"]}],
            "imports": [{"_id": "i1", "name": "dst", **mapping, **on["import"]}],
        }
    )
    return ws


def said(ws, code):
    """The messages of a run's findings with this code. Lint must give the same."""
    found = ws.run("f", {"src": rows(1), "crm": lambda record: [{"n": 1}]}).findings
    messages, linted = list(found[found["code"] == code]["message"]), ws.lint("f").df
    assert sorted(linted[linted["code"] == code]["message"]) == sorted(messages)
    return messages


@pytest.mark.parametrize(
    ("part", "fields", "path"),
    [
        ("flow", {"skipRetries": True}, "skipRetries"),
        ("router", {"nextRouterId": "r"}, "routers.nextRouterId"),
        ("processor", {"skipRetries": True}, "skipRetries"),
        ("source", {"type": "blob"}, "type"),
        ("source", {"type": "once"}, "type"),
        ("source", {"ftp": {"directoryPath": "in", "fileNameEndsWith": ".csv"}}, "ftp.fileNameEndsWith"),
        ("source", {"file": {"type": "json", "includeParentData": True}}, "file.includeParentData"),
        ("source", {"netsuite": {"type": "restlet", "skipGrouping": False}}, "netsuite.skipGrouping"),
        (
            "source",
            {"netsuite": {"restlet": {"hooks": {"batchSize": 5, "preSend": {"function": "f"}}}}},
            "netsuite.restlet.hooks.preSend.function",
        ),
        ("lookup", {"type": "delta"}, "type"),
        ("lookup", {"file": {"sortByFields": [{"field": "id"}]}}, "file.sortByFields"),
        ("lookup", {"http": {"_asyncHelperId": "a1"}}, "http._asyncHelperId"),
        ("import", {"http": {"ignoreEmptyNodes": True}}, "http.ignoreEmptyNodes"),
        ("import", {"rdbms": {"queryType": ["BULK INSERT"]}}, "rdbms.queryType"),
        ("import", {"mongodb": {"document": "{}"}}, "mongodb.document"),
        ("import", {"salesforce": {"soap": {"headers": {"allOrNone": True}}}}, "salesforce.soap.headers.allOrNone"),
        ("import", {"file": {"type": "csv", "encrypt": True}}, "file.encrypt"),
        ("import", {"_connectorId": "c", "hooks": {"preMap": {"function": "f"}}}, "hooks.preMap.function"),
        (
            "import",
            {"adaptorType": "RESTImport", "rest": {"method": ["PUT"]}, "http": {"batchSize": 9}},
            "http.batchSize",
        ),
        ("row 1.0", {"dataType": "date"}, "mapping.fields.dataType"),
    ],
)
def test_a_field_that_is_not_simulated_is_named_by_a_run_and_by_lint(ws, part, fields, path):
    [message] = said(with_fields(ws, part, fields), "not-simulated")
    assert f"(`{path}`) is not simulated, so " in message
    assert not said(ws, "field-not-read")


@pytest.mark.parametrize(
    ("part", "fields"),
    [
        ("flow", {"skipRetries": False, "wizardState": "done", "logging": {"mode": "basic"}}),
        ("generator", {"__startDateHelper": "x", "_id": "1"}),
        ("source", {"type": "once", "once": {"booleanField": "sent"}}),
        ("source", {"http": {"paging": {"method": "page", "novel": 1}, "response": {"resourcePath": "items"}}}),
        ("source", {"type": "distributed", "netsuite": {"type": "distributed", "skipGrouping": False}}),
        ("lookup", {"salesforce": {"type": "soql", "soql": {"query": "select Id from Lead"}}, "pageSize": 5}),
        ("import", {"maxAttempts": 1, "blob": False, "idLockTemplate": "{{record.id}}", "novel": {"a": [None, ""]}}),
        ("import", {"netsuite_da": {"hooks": {"preMap": {"fileInternalId": None, "configuration": None}}}}),
        ("import", {"adaptorType": "HTTPImport", "file": {"type": "xml", "encrypt": True}, "aiAgent": {"model": "m"}}),
        ("import", {"file": {"type": "csv", "json": {"body": "{{x}}"}}}),
        ("row 1.0", {"dataType": "String", "internalId": True, "isKey": True}),
    ],
)
def test_defaults_unused_settings_and_fields_without_effect_give_no_finding(ws, part, fields):
    with_fields(ws, part, fields)
    assert said(ws, "not-simulated") + said(ws, "field-not-read") == []


@pytest.mark.parametrize("part", ["flow", "generator", "processor", "router", "branch", "source", "lookup", "import"])
def test_a_field_that_is_in_no_schema_is_named_without_its_value(ws, part):
    [message] = said(with_fields(ws, part, {"novel": "hunter2"}), "field-not-read")
    assert "novel`" in message and "hunter2" not in message


@pytest.mark.parametrize("part", ["flow", "router", "branch", "source", "lookup", "import", "row 1.0"])
def test_fields_without_effect_change_no_stage_of_a_run(ws, part):
    def outcome(fields):
        run = with_fields(ws, part, fields).run("f", {"src": rows(3), "crm": lambda record: [{"n": 1}]})
        return list(run.sent("dst")), run.stages[["input", "output"]].to_numpy().tolist()

    # These hold objects, or say which document this is.
    others = {*FIELDS[part].children, "netsuite_da", "_id", "name", "_integrationId"}
    assert outcome(dict.fromkeys(set(FIELDS[part].without_effect.split()) - others, "1")) == outcome({})


def test_a_step_has_one_finding_for_each_feature_and_one_for_all_unknown_fields(ws):
    dated = [ROW | {"generate": f"d{number}", "dataType": "date", "novel": 1} for number in range(50)]
    file = {"type": "csv", "encrypt": True, "compressionFormat": "zip", **{f"x{number}": 1 for number in range(20)}}
    with_fields(ws, "import", {"mapping": {"fields": dated}, "file": file})
    assert len(said(ws, "not-simulated")) == 2
    [unknown] = said(ws, "field-not-read")
    assert "`mapping.fields.novel`, `file.x0`" in unknown and "and 13 more" in unknown


def test_records_from_no_file_are_not_sorted_and_a_finding_says_so(ws):
    with_fields(ws, "source", {"file": {"type": "json", "sortByFields": [{"field": "id", "descending": True}]}})
    run = ws.run("f", {"src": rows(2), "crm": lambda record: []})
    assert list(run.sent("dst")) == [{"ref": 1}, {"ref": 2}]
    assert "`file.sortByFields` for records that come from no file" in " ".join(run.findings["message"])


@pytest.mark.parametrize(("part", "step"), [("source", "src"), ("lookup", "crm")])
def test_paging_changes_no_record_and_the_first_page_is_asked_for(ws, part, step):
    uri = "/?p={{export.http.paging.page}}&s={{export.http.paging.skip}}&t={{export.http.paging.token}}"
    with_fields(ws, part, {"http": {"relativeURI": uri, "paging": {"method": "page", "page": 1, "skip": None}}})
    run = ws.run("f", {"src": rows(1), "crm": lambda record: []})
    assert [request["uri"] for request in run.stage(step, "request").output] == ["/?p=1&s=0&t="]
    assert (list(run.sent("dst")), len(run.findings)) == ([{"ref": 1}], 0)


@pytest.mark.parametrize("odd", [None, 7, "text", [[1]], [{"a": 1}], {"a": {"function": 1}}])
def test_a_value_of_any_kind_can_be_surveyed_at_any_path(odd):
    for part in FIELDS:
        for test in survey.tests_of(part):
            for end in range(1, len(test.keys) + 1):
                document = odd
                for key in reversed(test.keys[:end]):
                    document = {key: document}
                assert set(survey.gaps_in(document, part)) <= set(GAPS)
                survey.unknown_fields(document, part)


def test_the_list_holds_together():
    children = {child for fields in FIELDS.values() for child in fields.children.values()}
    assert children | {"flow", "source", "lookup", "import"} == set(FIELDS)
    assert {part for gap in GAPS for part in gap.parts.split(", ")} <= set(FIELDS)
    for part, fields in FIELDS.items():
        names = f"{fields.simulated} {fields.without_effect}".split()
        assert len(names) == len(set(names)), part
