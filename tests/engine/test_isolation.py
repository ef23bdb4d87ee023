"""What a script does to built-ins, globals and modules holds inside its own calls, and nowhere else."""

import json
import os
import random

import pytest
from py_mini_racer import MiniRacer

from celigo_nb import JsMapper, ScriptSnap
from tests.support.flows import assert_balanced, define, into, linear, rows

# Each built-in: other ways to reach it, and properties that the engine uses or would trip over.
BUILT_INS = {
    "Array.prototype": (
        ["[].__proto__", "Object.getPrototypeOf([])", "[].constructor.prototype", "globalThis.Array.prototype"],
        ["push", "map", "join", "filter", "slice", "forEach", "toJSON", "last", "@iterator"],
    ),
    "Object.prototype": (
        ["({})['__pro' + 'to__']", "({})['constr' + 'uctor'].prototype", "eval('Object').prototype"],
        ["toJSON", "hasOwnProperty", "toString", "get", "value", "errors", "skip", "apply"],
    ),
    "Date.prototype": (["new Date().constructor.prototype"], ["toJSON", "getTime", "addDays"]),
    "String.prototype": (["''.__proto__"], ["charCodeAt", "slice", "split", "toWellFormed"]),
    "Function.prototype": (["(() => 0).__proto__"], ["call", "apply", "bind"]),
    "Map.prototype": (["Reflect.getPrototypeOf(new Map())"], ["get", "set", "has"]),
    "Set.prototype": (["this.Set.prototype"], ["has", "add"]),
    "RegExp.prototype": (["Object.getPrototypeOf(/a/)"], ["exec", "test"]),
    "iterator": ([], ["next"]),
    "JSON": (["globalThis.JSON", "Function('return JSON')()"], ["stringify", "parse"]),
    "Math": (["globalThis['Ma' + 'th']"], ["min", "floor", "clamp"]),
    "Array": (["[].constructor"], ["isArray", "from"]),
    "Date": ([], ["now", "parse"]),
    "globalThis": (["(function () { return this })()"], ["String", "Map", "Error", "Proxy", "window", "counter"]),
}
ITERATOR = "Object.getPrototypeOf([].values())"
CHANGES = [
    "{object}[{key}] = {value}",
    "{{ const alias = {object}; alias[{key}] = {value} }}",
    "(target => {{ target[{key}] = {value} }})({object})",
    "delete {object}[{key}]",
    "Object.assign({object}, {{ [{key}]: {value} }})",
    "Object.defineProperty({object}, {key}, {{ __proto__: null, value: {value}, writable: true, configurable: true }})",
    "Reflect.set({object}, {key}, {value})",
]
HOOKS = {"preMap": "o.data", "postMap": "o.preMapData"}


def key_text(name):
    return "Symbol.iterator" if name == "@iterator" else repr(name)


def random_change(pick, mark):
    name = pick.choice(list(BUILT_INS))
    aliases, properties = BUILT_INS[name]
    target, key = ITERATOR if name == "iterator" else pick.choice([name, *aliases]), pick.choice(properties)
    value = f"marked({mark})"
    change = pick.choice(CHANGES).format(object=target, key=key_text(key), value=value)
    if name == "globalThis" and pick.random() < 0.5:
        change = f"{key} = {value}"
    elif key != "@iterator" and pick.random() < 0.3:
        change = f"{target}.{key} = {value}"
    # An earlier change may have taken away what this one needs.
    return f"try {{ ;{change} }} catch {{}}"


def random_script(pick, number, hook):
    """It reports the state of every property in `BUILT_INS`, with syntax alone, since any built-in may be broken."""
    reads = [
        f"{'iterator' if name == 'iterator' else name}{'[Symbol.iterator]' if key == '@iterator' else '.' + key}"
        for name, (_, properties) in BUILT_INS.items()
        for key in properties
    ]
    looks = "\n".join(
        f"try {{ seen += ` ${{typeof {read}}}${{{read}?.mark}}` }} catch {{ seen += '!' }}" for read in reads
    )
    at_load, in_call = (
        "\n".join(random_change(pick, number * 10 + at) for at in range(pick.choice([0, 1, 3]))) for _ in range(2)
    )
    return f"""
    const iterator = [].values()
    const marked = mark => {{ const made = function () {{ return this }}; made.mark = mark; return made }}
    let calls = 0
    {at_load}
    const look = () => {{ let seen = ''; {looks}; return seen }}
    function hook(o) {{
      const before = look()
      if (++calls === {pick.randint(1, 2)}) {{ {in_call} }}
      console.log('call', calls)
      const records = {HOOKS[hook]}, results = []
      for (let at = 0; at < records.length; at++) {{
        const data = {{ id: records[at].id, tags: ['a'], at: new Date(0), before, after: look() }}
        results[at] = {{ data, errors: null }}
      }}
      return results
    }}"""


def sent_alone(script, pages):
    """What the script gives in a bare V8 context, with none of the engine."""
    options = json.dumps([{"data": page, "preMapData": page} for page in pages])
    with MiniRacer() as context:
        lines = context.eval(f"""(stringify => {{
          const options = {options}, console = {{ log() {{}} }}
          const hook = (function () {{ {script}; return hook }})()
          let lines = ''
          for (let page = 0; page < options.length; page++) {{
            const results = hook(options[page])
            for (let at = 0; at < results.length; at++) lines += stringify(results[at].data) + '\\n'
          }}
          return lines
        }})(JSON.stringify)""")
    return [json.loads(line) for line in lines.splitlines()]


@pytest.mark.parametrize("seed", range(40 * int(os.environ.get("FUZZ_SCALE", "1"))))
def test_each_script_of_a_flow_gives_what_it_gives_alone(ws, seed):
    pick = random.Random(seed)
    hooks = [pick.choice(list(HOOKS)) for _ in range(3)]
    scripts = [random_script(pick, number, hook) for number, hook in enumerate(hooks)]
    for number, script in enumerate(scripts):
        ws.define_script(f"s{number}", script)
    steps = [into(f"to{number}", hooks={hook: f"s{number}.hook"}) for number, hook in enumerate(hooks)]
    plain = into("plain", mappings={"text": "{{uppercase 'no.'}} {{record.id}}"})
    records = rows(6)
    run = define(ws, linear({"pageSize": 2}, *steps, plain)).run("f", records, {"to0": lambda sent: {"id": sent["id"]}})

    assert list(run.errors["message"]) == []
    for number, script in enumerate(scripts):
        assert list(run.sent(f"to{number}")) == sent_alone(script, [records[:2], records[2:4], records[4:]])
    assert list(run.sent("plain")) == [{"text": f"NO. {number}"} for number in range(1, 7)]
    assert sorted(run.logs["message"]) == [f"call {call}" for call in (1, 2, 3) for _ in scripts]
    assert_balanced(run)


def both(ws, head, expression, records=None, **options):
    """The expression's values over two pages, in a script with that head and in one with only its imports."""
    body = f"function f(o) {{ return o.data.map(record => ({{ data: {{ value: {expression} }} }})) }}"
    ws.define_script("other", "\n".join([line for line in head.split("\n") if line.startswith("import")] + [body]))
    flow = linear({"pageSize": 1}, into("a", hooks={"preMap": "s.f"}), into("b", hooks={"preMap": "other.f"}))
    run = define(ws, flow, f"{head}\n{body}").run("f", records or rows(2), **options)
    assert list(run.errors["message"]) == []
    return [[record["value"] for record in run.sent(step)] for step in "ab"]


@pytest.mark.parametrize(
    ("head", "expression", "own", "others"),
    [
        ("Object.defineProperty(Array.prototype, 'n', { value: 1 })", "[].n ?? 0", 1, 0),
        ("Object.defineProperties(String.prototype, { n: { get: () => 1 } })", "''.n ?? 0", 1, 0),
        ("Reflect.defineProperty(globalThis, 'n', { value: 1, enumerable: true })", "typeof n", "number", "undefined"),
        ("Object.setPrototypeOf(Math, { n: 1 })", "Math.n ?? 0", 1, 0),
        ("const { getPrototypeOf: of } = Reflect; of(of([].values())).n = 1", "new Map().keys().n ?? 0", 1, 0),
        ("Array.prototype.n = 1", "({ get n() { return [].n ?? 0 } })", {"n": 1}, {"n": 0}),
        ("Math.max.n = 1", "Math.max.n ?? 0", 1, 0),
        ("const { prototype } = Number; prototype.n = 1", "(5).n ?? 0", 1, 0),
        ("for (const type of [Number, String]) type.prototype.n = 1", "''.n ?? 0", 1, 0),
        ("[Number].forEach(type => { type.prototype.n = 1 })", "(5).n ?? 0", 1, 0),
        ("Array.prototype.push('x')", "[][0] ?? 0", "x", 0),
        ("setTimeout = call => call()", "typeof setTimeout", "function", "undefined"),
        ("Promise.resolve().then(() => { Array.prototype.map = null })", "1", 1, 1),
        ("Object.freeze(Array.prototype)", "(Array.prototype.n = 1, [].n)", 1, 1),
        ("Date.prototype.toJSON = () => 'day'", "new Date(0)", "day", "1970-01-01T00:00:00.000Z"),
        ("Array.prototype.n = 1", "({ toJSON: () => [].n ?? 0 })", 1, 0),
        ("import dayjs from 'dayjs'\ndayjs.extend((_, type) => { type.prototype.n = 1 })", "dayjs().n ?? 0", 1, 0),
        ("import sjcl from 'sjcl'\nsjcl.hash.n = 1", "sjcl.hash.n ?? 0", 1, 0),
    ],
)
def test_a_change_holds_for_its_own_script_only(ws, head, expression, own, others):
    assert both(ws, head, expression) == [[own, own], [others, others]]


def test_a_name_in_the_data_cannot_lead_a_change_to_other_scripts(ws):
    head = "const totals = {}; add = record => { (totals[record.group] ??= {})[record.field] = 1 }"
    records = [{"id": 1, "group": "__proto__", "field": "n"}, {"id": 2, "group": "constructor", "field": "keys"}]
    expression = "(globalThis.add?.(record), [{}.n ?? 0, typeof Object.keys])"
    assert both(ws, head, expression, records) == [[[1, "function"], [1, "number"]], [[0, "function"]] * 2]


def test_a_script_can_replace_a_fixed_clock_for_itself(ws):
    assert both(ws, "Date.now = () => 5", "Date.now()", now="1970-01-01T00:00:01Z") == [[5, 5], [1000, 1000]]


def test_a_later_run_starts_clean(ws):
    both(ws, "Array.prototype.n = 1; n = 1", "1")
    assert both(ws, "", "[typeof [].n, typeof n]")[0][0] == ["undefined", "undefined"]


BREAK = """const broken = function () { throw new Error('broken') }
const names = ['push', 'map', 'join', 'forEach', 'at', 'splice', Symbol.iterator]
for (let at = 0; at < names.length; at++) Array.prototype[names[at]] = broken
String.prototype.charCodeAt = Set.prototype.has = Map.prototype.get = Object.entries = JSON.parse = broken
Array.prototype.last = function () { return this[this.length - 1] }
"""


def test_integrator_api_works_among_broken_built_ins(ws):
    code = f"""import {{ imports }} from 'integrator-api'
    {BREAK}
    const transform = o => ({{ status: imports.run({{ _id: 'i', data: [o.record] }}).last().statusCode }})"""
    ws.add({"imports": [{"_id": "i", "name": "side"}]})
    assert define(ws, linear({"transform": "s.transform"}), code).run("f", rows(2)).sent() == [{"status": 200}] * 2


def test_a_js_mapper_keeps_its_changes_from_its_host_and_from_the_next_row():
    statement = f"const fresh = ![].last\n{BREAK}\nlog.info('row')\nreturn [{{ id: inputData.last().id, fresh }}]"
    run = JsMapper(statement).run(rows(2))
    assert list(run.output()) == [{"id": 1, "fresh": True}, {"id": 2, "fresh": True}]
    assert list(run.logs["message"]) == ["row", "row"]


def test_a_script_snap_keeps_its_changes_from_its_views_and_java_collections():
    code = f"""{BREAK}
    var hook = {{ execute: function () {{
      while (input.hasNext()) {{
        var given = input.next(), made = new java.util.HashMap(), list = new java.util.ArrayList()
        list.add([0, given.id].last())
        made.put('ids', list)
        log.info('{{}}', made)
        output.write(given, made)
      }}
    }} }}"""
    run = ScriptSnap(code, language="javascript").run(rows(2))
    assert list(run.output()) == [{"ids": [1]}, {"ids": [2]}]
    assert list(run.logs["message"]) == ["{ids=[1]}", "{ids=[2]}"]


@pytest.mark.parametrize(
    "code",
    [
        "Object.prototype.hasOwnProperty.call(o, 'a'); Array.prototype.slice.call(o); Object.assign({}, o)",
        "o.map(Number).filter(Boolean); o instanceof Date; new Set(o); Math.PI * 2; x = Number.MAX_VALUE",
        "for (i = 0; i < 2; i++) globalThis.total = o[i]; typeof JSON.stringify; o.constructor.name",
        "class A extends Error { f(k) { this[k] = this } }; function B() { var self = this }; B.prototype.f = 1",
        "Object.getPrototypeOf(o) === Object.prototype; if (o.key === '__proto__') o = undefined",
        "const copy = new o.constructor(); function once() { return o.apply(this, arguments) }",
    ],
)
def test_everyday_code_needs_no_built_in_watched(ws, code):
    assert ws._state.pool.inspect("s", code).built_ins == []


@pytest.mark.parametrize(
    ("change", "look"),
    [
        ("counter = 1", "typeof counter"),
        ("Object.defineProperty(globalThis, 'fixed', { value: 1 })", "typeof fixed"),
        # Names that are put together as the script runs, where no reading of its source finds them.
        ("({})['to' + 'String'].count = 1", "typeof ({}).toString.count"),
        ("[]['constr' + 'uctor']['proto' + 'type'].last = 1", "typeof [].last"),
        ("[]['constr' + 'uctor']['proto' + 'type'].some = null", "typeof [].some"),
        ("Object.preventExtensions([]['m' + 'ap'])", "Object.isExtensible([].map)"),
        ("/(secret)/.test('a secret')", "RegExp.$1"),
    ],
)
def test_a_run_sees_nothing_of_an_earlier_one(ws, change, look):
    def seen():
        return ws.run_hook("transform", f"const f = () => ({{ seen: {look} }})", rows(1)).sent()[0]

    before = seen()
    assert ws.run_hook("transform", f"function f(o) {{ {change}; return o.record }}", rows(1)).errors.empty
    assert seen() == before


def test_options_that_a_script_keeps_still_give_their_own_page(ws):
    script = """
    let first
    function f(options) {
      const seen = first ? [first.preMapData[0].id, new Proxy(options, {}).preMapData[0].id] : []
      first ??= options
      return [{ data: { seen } }]
    }"""
    assert [each["seen"] for each in ws.run_hook("postMap", script, rows(3), page_size=1).sent()] == [
        [],
        [1, 2],
        [1, 3],
    ]
