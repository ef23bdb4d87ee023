import pytest

from celigo_nb import CeligoError, Response, Workspace
from celigo_nb.workspace.run import run_state
from tests.support.flows import define, into, linear, rows

ORDERS = [{"id": n, "name": name, "lines": [{"qty": n}, {"qty": 10 * n}]} for n, name in enumerate("abc", 1)]


def own(debug, name):
    return list(debug.values.query("name == @name and trace_key.notna()")["value"])


def text(report):
    return " ".join(repr(report).split())


@pytest.mark.parametrize(
    "loop",
    [
        "data.forEach(order => { const label = shout(order.name) })",
        "data.forEach(({ name }) => { const label = shout(name) })",
        "data.forEach(({ name }, at) => { const label = shout(name) })",
        "data.forEach(function ({ name }) { const label = shout(name) })",
        "for (const order of data) { const label = shout(order.name) }",
        "for (const { name } of data) { const label = shout(name) }",
        "for (const [at, order] of data.entries()) { const label = shout(order.name) }",
        "for (const at in data) { const label = shout(data[at].name) }",
        "for (let i = data.length - 1; i >= 0; i--) { const label = shout(options.data[i].name) }",
        "const queue = [...data]; while (queue.length) { const order = queue.pop(); const label = shout(order.name) }",
        "data.map(order => ({ word: order.name })).forEach(made => { const label = shout(made.word) })",
        "JSON.parse(JSON.stringify(data)).forEach(copy => { const label = shout(copy.name) })",
        "data.reduce((all, order) => { const label = shout(order.name); return all }, {})",
        "data.forEach(order => { data.some(other => other === null); const label = shout(order.name) })",
    ],
)
def test_a_value_belongs_to_the_record_in_hand(ws, loop):
    code = f"""function shout(word) {{ const loud = word.toUpperCase(); return loud }}
    function preMap(options) {{ const {{ data }} = options, first = data[0]
      {loop}
      return data.map(data => ({{ data }})) }}"""
    debug = ws.run_hook("preMap", code, ORDERS).debug(2)
    assert own(debug, "label") == own(debug, "loud") == ["B"]
    assert list(debug.values.query("name == 'label'")["line"]) == [3]
    assert list(debug.values.query("name == 'first'")["trace_key"]) == [None]


@pytest.mark.parametrize(
    ("hook", "subject", "result"),
    [
        ("transform", "[o.record]", "o.record"),
        ("filter", "[o.record]", "true"),
        ("inputFilter", "[o.record]", "true"),
        ("branching", "[o.record]", "[0]"),
        ("preSavePage", "o.data", "o"),
        ("preMap", "o.data", "o.data.map(data => ({ data }))"),
        ("postMap", "o.preMapData", "o.postMapData.map(data => ({ data }))"),
        ("postSubmit", "o.postMapData", "o.responseData"),
        ("postResponseMap", "o.postResponseMapData", "o.postResponseMapData"),
        ("handleRequest", "[o.body]", "{ statusCode: 200, body: 1 }"),
        ("contentBasedFlowRouter", "[JSON.parse(o.rawMessageBody)]", "{ _flowId: 'f', _exportId: 'e' }"),
    ],
)
def test_every_hook_point_replays_with_the_state_that_earlier_calls_left(ws, hook, subject, result):
    code = f"let n = 0\nfunction {hook}(o) {{ for (const r of {subject}) {{ n += r.id }}\nreturn {result} }}"
    paging = {} if hook in ("handleRequest", "contentBasedFlowRouter") else {"page_size": 2}
    debug = ws.run_hook(hook, code, rows(5), **paging).debug(4)
    assert own(debug, "n") == [10] and "differs" not in text(debug)


def test_hooks_of_a_file_go_by_its_name(ws):
    run = ws.run_hook("preParse", "function preParse(o) { const n = o.preParseData.length; return o }", rows(900))
    assert own(run.debug("data.json"), "n")[0] > 9000
    run = ws.run_hook("postAggregate", "function postAggregate(o) { const ok = o.postAggregateData.success }", rows(1))
    assert own(run.debug(run.coverage().records(1)["trace_key"][0]), "ok") == [True]


def test_copied_options_are_replayed(ws):
    code = "const preMap = o => o.data.map(r => { const n = r.id * o.settings.by; return { data: r } })"
    assert own(ws.run_hook("preMap", code, options={"data": rows(2), "settings": {"by": 7}}).debug(2), "n") == [14]


@pytest.mark.parametrize("state", ["preMap.n = (preMap.n ?? 0) + 1", "T.n++", "T.list.push(1)", "bump(T)"])
def test_state_is_found_wherever_it_is_kept(ws, state):
    code = f"""{"const T = { n: 0, list: [] }" * ("T" in state)}
    const bump = counter => counter.n++
    function preMap(o) {{ {state}; return [{{ data: {{ n: {"T" if "T" in state else "preMap.n"} }} }}] }}"""
    assert "differs" not in text(ws.run_hook("preMap", code, rows(3), page_size=1).debug(3))


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("r.lines[0].qty + r.lines[0].item.sku", "r.lines[0].item is undefined"),
        ("r.lines.find(line => line.qty < 0).sku", "r.lines.find(line => line.qty < 0) is undefined"),
        ("empty.trim()", "empty is null"),
    ],
)
def test_a_throw_names_what_was_undefined_and_the_record_in_hand(ws, expression, cause):
    code = f"const preMap = o => o.data.map(r => {{ const empty = null\nif (r.id === 2) {expression}\nreturn {{}} }})"
    run = ws.run_hook("preMap", code, ORDERS)
    for key in (1, 2, 3):
        error = run.debug(key).error
    assert (error.line, error.key, error.message) == (2, "2", run.errors["message"][0])
    assert error.cause == f'{cause} for record "2"' and run.debug(2).error.cause == cause


def test_branches_and_lines_not_reached_are_the_records_own(ws):
    code = "const preMap = o => o.data.map(r => {\nif (r.id === 1)\nreturn {}\nreturn { data: r } })"
    run = ws.run_hook("preMap", code, rows(2))
    assert "r.id = 2 → false 3 return {} │ not reached" in text(run.debug(2))
    assert "→ true" in text(run.debug(1)) and text(run.debug(1)).endswith("not reached")


def test_a_long_loop_keeps_its_first_turns_and_its_last(ws):
    code = "function transform(o) { let sum = 0\nfor (let i = 1; i <= 5000; i++)\nsum += i\nreturn o.record }"
    debug = ws.run_hook("transform", code, rows(1)).debug(1)
    assert own(debug, "i") == [*range(1, 21), 5000] and "sum = 1 | 3 | 6 | 10 | 15 (5 of 5,000)" in text(debug)


def test_a_call_that_never_ended_is_stopped_and_shown():
    with Workspace(time_limit=0.3) as ws:
        run = ws.run_hook("transform", "function transform(o) { let n = 0\nwhile (true) n++ }", rows(1))
        debug = run.debug(1)
        assert own(debug, "n")[:3] == [0, 1, 2] and "had to stop this call" in text(debug)
        assert "Not counted: 1 page" in text(run.coverage())


def test_a_value_is_copied_as_it_was_and_may_be_any_value(ws):
    code = "function transform(o) { const all = [undefined, NaN, new Set([1])]\nall.push(all)\nreturn o.record }"
    debug = ws.run_hook("transform", code, rows(1)).debug(1)
    assert [len(each) for each in own(debug, "all")] == [3, 4] and "[undefined, NaN, {Set: [1]}, circular]" in text(
        debug
    )


def test_a_replay_that_differs_says_so(ws):
    run = ws.run_hook("transform", "const transform = o => ({ luck: Math.random() })", rows(1))
    assert "differs from the run's" in text(run.debug(1)) and "differs from the run's" in text(run.coverage())


def test_the_api_answers_as_it_did_and_nothing_is_called(ws):
    asked = []
    code = """import { exports } from 'integrator-api'
    const preMap = o => o.data.map(r => { const [{ n }] = exports.run({ _id: 'stock' }).data
      return { data: { n } } })"""
    ws.add({"exports": [{"_id": "stock", "name": "stock"}]})
    define(ws, linear({"pageSize": 1}, into("dst", hooks={"preMap": "s.preMap"})), code)
    run = ws.run("f", {"src": rows(3), "stock": lambda _: asked.append(1) or [{"n": len(asked)}]})
    assert own(run.debug(3), "n") == [3] and len(asked) == 3


def test_a_records_log_lines_are_there_past_the_cap(ws):
    run = ws.run_hook("preMap", "const preMap = o => o.data.map(r => (console.log('at', r.id), {}))", rows(1100))
    assert len(run.logs) < 1100 and run.debug(1090).logs[["message", "trace_key"]].to_numpy().tolist() == [
        ["at 1090", "1090"]
    ]


def test_the_hook_that_failed_the_record_comes_first_and_bad_choices_are_named(ws):
    code = """const preMap = o => o.data.map(data => ({ data }))
    const postMap = o => o.postMapData.map(r => ({ data: r.qty === 20 ? r.no.field : r }))"""
    step = into("dst", hooks={"preMap": "s.preMap", "postMap": "s.postMap"}, oneToMany=True, pathToMany="lines")
    run = define(ws, linear({"pageSize": 1, "filter": "id < 3"}, step), code).run("f", ORDERS)
    assert "dst.preMap, page" in text(run.debug(1)) and run.debug(2).error.line == 2
    assert own(run.debug(2, "dst", "preMap", index=1), "data")[0]["qty"] == 20
    for arguments, words in [
        ((3,), "never given"),
        ((9,), "No record"),
        ((1, "src"), "no script"),
        ((1, "dst", "premap"), "preMap"),
    ]:
        with pytest.raises(CeligoError, match=words):
            run.debug(*arguments)
    with pytest.raises(CeligoError, match="from 0 to 1"):
        run.debug(1, index=2)


def test_a_retry_is_replayed_with_its_own_script_and_the_run_with_its(ws):
    code = "const preMap = o => o.data.map(data => { const version = VERSION; return { data } })"
    define(ws, linear(None, into("dst", hooks={"preMap": "s.preMap"})), code.replace("VERSION", "1"))
    run = ws.run("f", rows(1), {"dst": lambda _: Response(422)})
    ws.define_script("s", code.replace("VERSION", "2"))
    assert (own(ws.retry(run).debug(1), "version"), own(run.debug(1), "version")) == ([2], [1])


def test_secrets_are_masked(ws):
    code = "function transform({ record }) { const copy = record.password, token = 'x' + 9876543 * 77; return record }"
    debug = ws.run_hook("transform", code, [{"id": 1, "password": "plum-4471-zebra"}]).debug(1)
    shown = repr(debug) + debug._repr_html_() + debug.values.to_string()
    assert "plum-4471" not in shown and "760493811" not in shown


def test_coverage_counts_lines_and_lists_their_records(ws):
    code = """const preMap = o => o.data.map(r => {
      if (r.id > 1)
        for (const line of r.lines)
          r.n = line.qty
      if (r.no)
        r.x = 1
      return {} })"""
    coverage = ws.run_hook("preMap", code, ORDERS, page_size=2).coverage()
    assert dict(coverage.df[["line", "hits"]].to_numpy()[1:].tolist()) == {2: 3, 3: 2, 4: 4, 5: 3, 6: 0, 7: 3}
    assert list(coverage.records(4)["trace_key"]) == ["2", "3"] and "6 of 7 lines reached" in text(coverage)
    with pytest.raises(CeligoError, match="line 99"):
        coverage.records(99)


@pytest.mark.parametrize(
    ("top", "use", "keeps_state"),
    [
        ("const T = { a: 1 }", "T[o.id] ?? T.a", False),
        ("const T = new Set(['a'])", "T.has(o.id)", False),
        ("const T = new Set(['a'])", "T.add(o.id)", True),
        ("const T = { a: 1 }", "[T.a] = [2]", True),
        ("const T = { a: 1 }", "({ x: T.a } = o)", True),
        ("const T = { a: {} }", "T.a", True),
        ("const T = /a/g", "T.test(o.id)", True),
        ("class T { static n = 0 }", "T.n++", True),
    ],
)
def test_a_table_that_is_only_read_is_no_state(ws, top, use, keeps_state):
    run = ws.run_hook("transform", f"{top}\nfunction transform(o) {{ {use}; return o.record }}", rows(1))
    assert run_state(run).trace.plan.scripts[0].keeps_state is keeps_state


def test_pre_save_page_gets_the_errors_that_it_got(ws):
    code = """const transform = o => (o.record.id === 1 ? o.no.field : o.record)
    function preSavePage(o) { const failed = o.retryData[o.errors[0].retryDataKey].traceKey; return o }"""
    source = {"transform": "s.transform", "hooks": {"preSavePage": "s.preSavePage"}}
    debug = define(ws, linear(source), code).run("f", rows(3)).debug(2, stage="preSavePage")
    assert list(debug.values.query("name == 'failed'")["value"]) == ["1"] and "differs" not in text(debug)


def test_a_stack_and_a_changed_built_in_are_replayed(ws):
    code = """Array.prototype.push = () => { throw new Error('no') }
    module.hooks.preMap = (o, done) => done(null, o.data.map(r => { const n = r.id + 1; return { data: { n } } }))"""
    ws.define_script("box", code, stack=True)
    debug = define(ws, linear(None, into("dst", hooks={"preMap": "box.preMap"}))).run("f", rows(2)).debug(2)
    assert own(debug, "n") == [3] and "differs" not in text(debug)


def test_a_saved_mocks_values_are_not_displayed(ws):
    hook = {"transform": {"type": "script", "script": {"_scriptId": "s", "function": "transform"}}}
    mock = {"mockOutput": {"page_of_records": [{"record": {"id": 1, "note": "walrus"}}]}}
    code = "const transform = o => (console.log(o.record), o.record.no[o.record.note])"
    script = {"_id": "s", "name": "s", "content": code}
    step = {"type": "import", "_importId": "dst"}
    ws.add({"imports": [{"_id": "dst", "name": "dst"}]})
    flow = {"_id": "f", "name": "f", "pageGenerators": [{"_exportId": "src"}], "pageProcessors": [step]}
    ws.add({"scripts": [script], "exports": [{"_id": "src", "name": "src", **hook, **mock}], "flows": [flow]})
    debug = ws.run("f").debug(1)
    assert "walrus" not in "".join(map(repr, [debug, debug.values, debug.logs, debug.error]))


def test_a_line_belongs_to_the_record_that_its_turn_takes_in_hand_later(ws):
    code = """function preSavePage({ data, errors }) {
      const paid = data.filter(order => order.id !== 2).reverse()
      const ids = paid.map(order => order.id), out = []
      for (let i = 0; i < ids.length; i++) {
        if (ids[i] === 3)
          console.log('three')
        out.push({ ...paid[i] })
      }
      return { data: out, errors }
    }"""
    run = ws.run_hook("preSavePage", code, [{"id": n} for n in (1, 2, 3)])
    assert run.coverage().records(6)["trace_key"].tolist() == ["3"]


def test_a_bystander_is_told_whose_value_threw_and_that_the_script_has_changed(ws):
    code = "const preMap = o => o.data.map(r => ({ data: { email: r.email.trim() } }))"
    flow = linear(None, {"import": {"name": "dst", "hooks": {"preMap": "s.preMap"}}})
    run = define(ws, flow, code).run("f", [{"id": 1, "email": "a"}, {"id": 2, "email": None}])
    assert (run.debug(1).error.cause, run.debug(2).error.cause) == ('r.email is null for record "2"', "r.email is null")
    assert "Changed after" not in repr(run.debug(1))
    ws.define_script("s", code.replace(".trim", "?.trim"))
    assert 'Changed after this run: script "s"' in repr(run.debug(1))
