"""Native flows: the structures that the platform refuses, and the odd ones that it stores."""

import pytest

from celigo_nb import DocumentError
from tests.support.flows import FIRST_MATCH, codes, ids, rows

OVER_ONE = ["greaterthan", ["number", ["extract", "id"]], 1]
UNDER_TWO = ["lessthan", ["number", ["extract", "id"]], 2]


def to(step, **fields):
    return {"type": "import", "_importId": step, **fields}


def branch(*steps, **fields):
    return {"pageProcessors": [to(step) for step in steps], **fields}


def router(*branches, **fields):
    return {"id": "r", **FIRST_MATCH, "branches": list(branches), **fields}


def add(ws, export=None, **flow):
    ws.add(
        {
            "exports": [{"_id": "src", **(export or {})}],
            "imports": [{"_id": "a"}, {"_id": "b"}],
            "flows": [
                {"_id": "f", "pageGenerators": [{"_exportId": "src"}], **flow},
                {"_id": "base", "isAbstract": True},
            ],
        }
    )
    return ws


LINEAR = {"pageProcessors": [to("a")]}
INSTANCE = {"_abstractFlowId": "base", "pageGenerators": []}
REFUSED = {
    "both shapes": (
        {"routers": [router(branch("b"))], **LINEAR},
        "invalid_branched_flow_config",
        "Either routers or pageProcessors should be present in the flow configuration and not both.",
    ),
    **{
        f"only {field}": (
            {"routers": [{"id": "r", field: value, "branches": [branch("a")]}]},
            "invalid_flow_router_config",
            "Either both the routeRecordsTo and routeRecordsUsing fields or none of them should be "
            "defined on the router.",
        )
        for field, value in FIRST_MATCH.items()
    },
    "unknown mode": (
        {"routers": [router(branch("a"), routeRecordsUsing="input_filter")]},
        "invalid_flow_router_config",
        'Did you mean "input_filters"?',
    ),
    "no script": (
        {"routers": [router(branch("a"), routeRecordsUsing="script", script={"function": "branching"})]},
        "invalid_flow_router_config",
        "needs a script",
    ),
    "wide pass-through": (
        {"routers": [{"id": "r", "branches": [branch("a"), branch("b")]}]},
        "invalid_flow_router_branch",
        "exactly one branch",
    ),
    "no branches": ({"routers": [router()]}, "invalid_flow_router_branch", "at least one branch"),
    "import twice": ({"pageProcessors": [to("a"), to("a")]}, "invalid_flow", "already included as a pageProcessor"),
    "import in two branches": (
        {"routers": [router(branch("a"), branch("a"))]},
        "invalid_flow",
        "already included as a pageProcessor",
    ),
    "source twice": ({"pageGenerators": [{"_exportId": "src"}] * 2, **LINEAR}, "invalid_flow", "already included"),
    "bare extract": (
        {"routers": [router(branch("a", inputFilter={"rules": ["equals", ["extract", "id"], 1]}))]},
        None,
        "Field operation extract must be called by a Type Conversion Operation but was called by equals.",
    ),
    **{
        f"router id {name}": ({"routers": [router(branch("a"), id=value)]}, None, "Router id is missing or contains")
        for name, value in {"missing": None, "long": "x" * 37, "spaced": "a b"}.items()
    },
    "router twice": ({"routers": [router(branch("a")), router(branch("b"))]}, None, "Duplicate router id"),
    "dangling next": ({"routers": [router(branch("a", nextRouterId="x"))]}, None, "Invalid nextRouterId"),
    "cycle": (
        {"routers": [router(branch(nextRouterId="q")), router(branch(nextRouterId="r"), id="q")]},
        None,
        "form a cycle",
    ),
    "unknown import": ({"pageProcessors": [to("x")]}, "invalid_ref", "Invalid reference"),
    "unknown export": ({"pageGenerators": [{"_exportId": "x"}], **LINEAR}, "invalid_ref", "Invalid reference"),
    "integration id": ({"_integrationId": "x", **LINEAR}, "invalid_ref", "Please provide a valid _integrationId."),
    "step type": ({"pageProcessors": [to("a", type="tool")]}, None, '"import" or "export"'),
    "half a merge": ({"pageProcessors": [to("a", responseMapping={"fields": [{"generate": "x"}]})]}, None, "extract"),
    "description": ({"description": "x" * 5121, **LINEAR}, None, "5120"),
    "abstract and linear": ({"isAbstract": True, **LINEAR}, "abstract_flow_invalid_fields", "pass-through"),
    "abstract instance": ({"isAbstract": True, **INSTANCE}, "abstract_flow_invalid_fields", "_abstractFlowId"),
    "abstract run": ({"isAbstract": True, "routers": [router(branch("a"))]}, None, "cannot run"),
    "abstract run next": ({"_runNextFlowIds": ["base"], **LINEAR}, None, "cannot be run next"),
    **{
        f"instance with {field}": (INSTANCE | {field: value}, "flow_instance_invalid_fields", field)
        for field, value in {
            "pageGenerators": [{"_exportId": "src"}],
            "routers": [router(branch("a"))],
            "runPageGeneratorsInParallel": True,
            **LINEAR,
        }.items()
    },
    "empty override": (INSTANCE | {"overrides": {"exports": [{"_abstractId": "src"}]}}, None, "changes nothing"),
}


@pytest.mark.parametrize(("flow", "code", "words"), REFUSED.values(), ids=REFUSED)
def test_refused(ws, flow, code, words):
    with pytest.raises(DocumentError) as caught:
        add(ws, **flow).run("f", {"src": rows(1)})
    assert caught.value.code == code
    assert words in str(caught.value)
    assert str(caught.value).startswith('Flow "f"')


def test_a_refusal_adds_nothing(ws):
    with pytest.raises(DocumentError):
        add(ws, pageProcessors=[to("a"), to("a")])
    assert not any(ws.documents().values())


@pytest.mark.parametrize(
    "flow",
    [
        {"pageGenerators": [], **LINEAR},
        {"pageGenerators": [{"setupInProgress": True}], **LINEAR},
        {"pageProcessors": [{"setupInProgress": True}]},
        {"routers": [router({"pageProcessors": [{"setupInProgress": True}]})]},
    ],
)
def test_an_unfinished_flow_loads_and_says_so_when_run(ws, flow):
    add(ws, **flow)
    with pytest.raises(DocumentError, match="unfinished"):
        ws.run("f", {"src": rows(1)})


@pytest.mark.parametrize(
    "flow",
    [
        {"routers": [], **LINEAR},
        {"routers": [router(branch("a"))], "pageProcessors": []},
        {"pageGenerators": [], "_exportId": "src", "_importId": "a"},
        {"_integrationId": "0" * 24, **LINEAR},
        {"export": {"_connectionId": "absent", "sampleData": "text", "rawData": "key"}, **LINEAR},
        {"export": {"hooks": {"preSavePage": {"function": "preSavePage"}}}, **LINEAR},
        {"routers": [router(branch("a"), script={"function": "branching"})]},
        *({"routers": [router(branch("a", inputFilter=empty))]} for empty in ({}, {"rules": []}, {"version": "1"})),
        *({"pageProcessors": [to("a", responseMapping={"fields": [], **lists})]} for lists in ({}, {"lists": None})),
        *({"export": {"transform": {"rules": empty}}, **LINEAR} for empty in ([], [[]])),
    ],
)
def test_stored_shapes_that_mean_nothing(ws, flow):
    run = add(ws, **flow).run("f", rows(2))
    assert list(run.output("a")) == rows(2)
    assert run.findings.empty


@pytest.mark.parametrize(
    "logic",
    [
        {"rules": OVER_ONE},
        {"rules": OVER_ONE, "expression": {}},
        {"rules": UNDER_TWO, "type": "expression", "expression": {"rules": OVER_ONE}},
    ],
)
def test_a_steps_expression_wins_over_older_rules(ws, logic):
    assert ids(add(ws, {"filter": logic}, **LINEAR).run("f", rows(2)).sent()) == [2]


def test_a_branch_keeps_its_rules_and_loses_a_wrapper(ws):
    both = {"rules": OVER_ONE, "expression": {"rules": []}}
    wrapped = {"type": "expression", "expression": {"rules": OVER_ONE}}
    run = add(ws, routers=[router(branch("a", inputFilter=both), branch("b", inputFilter=wrapped))]).run("f", rows(2))
    assert (ids(run.sent("a")), ids(run.sent("b"))) == ([2], [1])
    assert codes(run) == {"branch-filter-wrapped"}


def test_routers_run_in_the_order_that_records_reach_them(ws):
    first = router(branch(nextRouterId="middle"))
    last = {"id": "last", "branches": [branch("b")]}
    middle = {"id": "middle", "branches": [branch("a", nextRouterId="last")]}
    run = add(ws, routers=[first, last, middle]).run("f", rows(2))
    assert list(run.counts.index) == ["src", "a", "b"]
    assert ids(run.sent("b")) == [1, 2]
