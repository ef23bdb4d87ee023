import pytest

from celigo_nb import Response, Workspace
from tests.support.flows import codes, ids, rows


def add(ws, **flows):
    """Each flow "a" reads "a_in" and writes "a_out"."""
    for name, fields in flows.items():
        sources = [f"{name}_in", *fields.pop("more", [])]
        steps = {"pageGenerators": [{"_exportId": each} for each in sources]}
        steps["pageProcessors"] = [{"type": "import", "_importId": f"{name}_out"}]
        ws.add(
            {
                "exports": [{"_id": each, "name": each} for each in sources],
                "imports": [{"_id": f"{name}_out", "name": f"{name}_out"}],
                "flows": [{"_id": name, "name": name, **steps, **fields}],
            }
        )


def then(*names):
    return {"_runNextFlowIds": list(names)}


def data(names):
    return {f"{name}_in": rows(1) for name in names}


def broken():
    yield {"id": 1}
    raise OSError


def test_a_run_with_record_errors_starts_the_next_flow_on_its_own_data(ws):
    add(ws, a=then("b"), b={})
    sent = []
    responses = {"a_out": lambda _: Response(422), "b_out": sent.append}
    run = ws.run("a", {"a_in": rows(2), "b_in": [{"id": 9}]}, responses, now="2020-01-01")
    assert ([each.status for each in run.next], sent) == (["completed"], [{"id": 9}])
    assert ws.last_run is run
    assert "It started b (completed)" in repr(run)
    assert "fixed at 2020-01-01" in repr(run.next[0])


def test_a_failed_canceled_or_test_run_starts_nothing(ws):
    add(ws, a=then("b"), b={})
    asked = []

    def interrupt(_):
        raise KeyboardInterrupt

    assert ws.run("a", {"a_in": broken(), "b_in": asked.append}).next == []
    assert ws.run("a", {"a_in": rows(1), "b_in": asked.append}, test=True).next == []
    with pytest.raises(KeyboardInterrupt):
        ws.run("a", {"a_in": rows(1), "b_in": asked.append}, {"a_out": interrupt})
    assert (ws.last_run.next, asked) == ([], [])


@pytest.mark.parametrize(
    ("link", "fields", "words"),
    [
        (then("b"), {}, "has no data"),
        (then("b"), {"disabled": True}, "disabled"),
        (then("b"), {"pageProcessors": []}, "unfinished"),
        ({"_runNextExportIds": [{"_flowId": "b", "_exportId": "a_in"}]}, {}, "no such source"),
        (then("gone"), {}, "no flow with that _id"),
        ({"_runNextExportIds": ["gone"]}, {}, "source of no other flow"),
    ],
)
def test_a_next_flow_that_cannot_run_leaves_the_first_run_whole(ws, link, fields, words):
    add(ws, a=link, b=fields)
    run = ws.run("a", rows(2))
    assert (ids(run.sent()), run.next, codes(run)) == ([1, 2], [], {"next-flow-skipped"})
    assert words in run.findings["message"][0]


def test_a_next_flow_with_bad_data_is_kept_as_failed(ws):
    add(ws, a=then("b"), b=then("c"), c={})
    (second,) = ws.run("a", data("ac") | {"b_in": [5]}).next
    assert (second.status, second.next) == ("failed", [])


def test_a_loop_stops(ws):
    add(ws, a=then("b"), b=then("a"))
    (second,) = ws.run("a", data("ab")).next
    assert (second.next, codes(second)) == ([], {"flow-loop"})
    assert "a → b → a" in second.findings["message"][0]


def test_a_flow_with_two_parents_runs_once_after_both(ws):
    add(ws, a=then("b", "c"), b=then("d"), c=then("d"), d={})
    order = []
    ws.run("a", data("abcd"), {f"{name}_out": lambda _, name=name: order.append(name) for name in "abcd"})
    assert order == list("abcd")


def test_next_exports_start_only_those_sources(ws):
    add(ws, a={"_runNextExportIds": ["extra"]}, b={"more": ["extra"]})
    (second,) = ws.run("a", data("ab") | {"extra": [{"id": 9}]}).next
    assert ids(second.sent()) == [9]


def source(flow, export):
    return {"_runNextExportIds": [{"_flowId": flow, "_exportId": export}]}


def test_an_item_starts_one_source_of_one_flow_also_after_a_save(ws, tmp_path):
    add(ws, a=source("b", "extra"), b={"more": ["extra"]}, c={"more": ["extra"]})
    assert ws.used_by("extra") == ["b", "c"]
    with Workspace() as loaded:
        loaded.add_from(ws.save(tmp_path / "saved.zip").path)
        loaded.add({"flows": [each | {"disabled": False} for each in loaded.documents()["flows"]]})
        for each in (ws, loaded):
            (second,) = each.run("a", data("abc") | {"extra": [{"id": 9}]}).next
            assert (ids(second.sent("b_out")), each.lint("a").clean) == ([9], True)
    assert 'starts the export "extra" of the flow "b"' in " ".join(ws.describe("a").sections["When it runs"])
    assert '"extra" starts when a run of "a" completes.' in ws.describe("b").sections["When it runs"]
    assert '"a"' not in repr(ws.describe("c"))


def test_two_flows_can_start_a_source_each(ws):
    add(ws, a=then("b") | source("c", "c_in"), b=source("c", "extra"), c={"more": ["extra"]})
    second, third = ws.run("a", data("abc") | {"extra": [{"id": 9}]}).next
    assert (ids(third.sent()), ids(second.next[0].sent())) == ([1], [9])


@pytest.mark.parametrize(
    ("link", "found"),
    [
        (source("gone", "b_in"), "next-flow-missing"),
        (source("b", "a_in"), "next-flow-missing"),
        ({"_runNextExportIds": ["b_in"]}, "next-export-incomplete"),
        ({"_keepDeltaBehindFlowId": "b", "_keepDeltaBehindExportId": "a_in"}, "delta-leader-missing"),
    ],
)
def test_lint_finds_a_link_that_the_platform_cannot_follow(ws, link, found):
    add(ws, a=link, b={})
    assert list(ws.lint("a").df.query("level != 'reminder'")["code"]) == [found]
