from tests.support.flows import define, ids, linear


def value(shell, code):
    result = shell.run_cell(code)
    result.raise_error()
    return result.result


def test_test_and_sources(shell, ws):
    flow = linear()
    flow["pageGenerators"].append({"export": {"name": "other", "pageSize": 2}})
    define(ws, flow)
    assert ids(value(shell, "%celigo_run f src=orders other=orders --test --sources other").sent()) == [1, 2]


def test_now_and_reset(shell, ws):
    define(ws, linear({"type": "delta", "delta": {"startDate": "2026-03-01T00:00:00Z"}}))
    value(shell, "days = []\ndef shop(window):\n    days.append(window.start.day)\n    return orders")
    for line in ("run f shop --now 2026-03-02", "run f shop --now 2026-03-03", "reset", "run f shop --now 2026-03-04"):
        value(shell, f"%celigo_{line}")
    assert shell.user_ns["days"] == [1, 2, 1]


def test_the_steps_of_a_next_flow_can_be_bound(shell, ws):
    ws.define_flow("g", "pageGenerators: [{export: {name: later}}]\npageProcessors: [{import: {name: last}}]")
    define(ws, linear() | {"_runNextFlowIds": [ws.documents()["flows"][0]["_id"]]})
    value(shell, "sent = []\nsend = sent.append")
    value(shell, "%celigo_run f orders later=orders last=send")
    assert ids(shell.user_ns["sent"]) == [1, 2, 3]


def test_from_only_and_settings(shell, ws):
    script = "const preMap = o => o.data.map(r => ({data: {id: r.id * o.settings.flow.n}}))"
    define(ws, linear({"filter": "id > 9"}, {"import": {"name": "dst", "hooks": {"preMap": "s.preMap"}}}), script)
    value(shell, "given, keys = {'flow': {'n': 10}}, [1, 3]")
    for keys in ("1,3", "keys"):
        assert ids(value(shell, f"%celigo_run f orders --from dst --only {keys} --settings given").sent()) == [10, 30]


def test_a_function_stands_in_for_a_hook(shell, ws):
    define(ws, linear({"name": "web.shop 1"}))
    value(shell, "rest = lambda page: page[1:]")
    assert ids(value(shell, '%celigo_run f orders "web.shop 1.preSavePage"=rest dst.preMap=rest').sent()) == [3]
    assert "Those are preSavePage" in str(shell.run_cell("%celigo_run f orders dst.premap=rest").error_in_exec)
