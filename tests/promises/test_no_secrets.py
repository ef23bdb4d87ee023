"""Planted secrets appear in no display, message, export or executed notebook.

The oracle is the list of what was planted: any stretch of one of them, in any output, is a leak. Public members are
found by reflection, so a new one fails here until it is called with arguments or listed as giving exact data.
"""

import json
import os
import random
import re
import string

import nbformat
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from nbclient import NotebookClient

from celigo_nb import CeligoError, Exercise, JsMapper, Records, Response, ScriptSnap, Workspace
from celigo_nb.commands.cli import main
from celigo_nb.display.records import StageRecords
from celigo_nb.redactor import redactor
from tests.support.flows import define, linear
from tests.support.random_flows import SCRIPT, find_some, random_flow, random_records

SEEDS = range(6 * int(os.environ.get("FUZZ_SCALE", "1")))
NAMES = ["password", "pwd", "privateKey", "access_token", "X-API-KEY", "Ocp-Apim-Subscription-Key", "clientSecret"]
STRETCH = 10

# Wraps each hook of the random flows, so that it logs, renames, copies and throws whatever secret it can reach.
CARELESS = """
const own = { apiKey: %s }
let remembered
const leaves = v => v !== null && typeof v === 'object' ? Object.values(v).flatMap(leaves) : [v]
function careless(hook, o) {
  const record = o.record ?? (o.data ?? o.preMapData ?? o.postResponseMapData)[0] ?? {}
  const found = leaves([record.login, o.settings, own]).filter(Boolean).map(String)
  remembered ??= found[0]
  console.table(found); console.dir(new Map(found.entries()))
  console.log(remembered, found.join(' '), JSON.stringify(JSON.stringify(found)), found.map(encodeURIComponent))
  if (record.n %% 9 === 0) throw new Error('x'.repeat(record.n * 5) + ' refused ' + found.join())
  if (record.login) Object.assign(record, { copy: found[0], [found[0]]: 1, long: 'x'.repeat(40) + found[0] })
  return hook(o)
}
"""


class Planted:
    def __init__(self, seed):
        self.pick, self._stretches = random.Random(seed), set()

    def secret(self):
        letters = string.ascii_letters + string.digits
        parts = ["".join(self.pick.choices(letters, k=self.pick.choice([12, 30, 300]))) for _ in range(2)]
        self._stretches |= {part[at : at + STRETCH].lower() for part in parts for at in range(len(part) - STRETCH + 1)}
        return self.pick.choice(["", ".", '"', " ", "&", "é\\"]).join(parts[: self.pick.randint(1, 2)])

    def login(self):
        name, secret = self.pick.choice(NAMES), self.secret()
        return self.pick.choice(
            [{name: secret}, {"a": [{name: {"v": secret}}]}, {"headers": [{"name": name, "value": secret}]}]
        )

    def check(self, output, where):
        for word in set(re.findall(rf"[a-z0-9]{{{STRETCH},}}", output.lower())):
            if leaked := self._stretches.intersection(word[at : at + STRETCH] for at in range(len(word))):
                at = output.lower().index(leaked.pop())
                pytest.fail(f"{where} shows a secret: {output[max(0, at - 200) : at + 60]}")

    def display(self, thing, where):
        formats, _ = DisplayFormatter().format(thing)
        self.check(json.dumps(formats, default=str) + str(thing), where)

    def attempt(self, call, where):
        """Displays what a call gives or raises."""
        try:
            self.display(result := call(), where)
        except CeligoError as error:
            self.check(f"{error} {error!r} {error._render_traceback_()}", where)
        else:
            return result

    def every_member(self, thing, arguments=None, exact=()):
        """`arguments` has each method's calls. `exact` names the members that give data, not a display."""
        self.display(thing, type(thing).__name__)
        results = []
        for name in (name for name in dir(thing) if not name.startswith("_") and name not in exact):
            if not callable(member := getattr(thing, name)):
                results.append(self.attempt(lambda member=member: member, name))
                continue
            assert name in arguments, f"Add {type(thing).__name__}.{name} to this suite."
            results += [self.attempt(lambda m=member, a=given: m(*a), name) for given in arguments[name]]
        return results


def careless_run(ws, planted):
    pick = planted.pick
    flow, sources, imports, lookups = random_flow(pick)
    flow["settings"] = planted.login()
    hooks = re.findall(r"function (\w+)", SCRIPT)
    script = re.sub(r"function (\w+)", r"function _\1", SCRIPT) + CARELESS % json.dumps(planted.secret()[:12])
    define(ws, flow, script + "".join(f"const {name} = o => careless(_{name}, o)\n" for name in hooks))

    def records():
        made = [*random_records(pick)[:12], {"n": 18, "id": 1}, {"n": 31, "id": 2}]
        return [record | {"login": planted.login(), "token": planted.secret()} for record in made]

    def respond(record):
        issued = planted.secret()
        return Response(pick.choice([200, 200, 401]), {"refresh_token": issued}, pick.choice([[], [f"no {issued}"]]))

    data = {name: records() for name in sources}
    data |= dict.fromkeys(lookups, lambda record: [each | {"login": planted.login()} for each in find_some(record)])
    run = ws.run("f", data, dict.fromkeys(imports, respond), key=pick.choice([None, "token"]))
    read = run.stages.set_index(["step", "stage"]).loc[(sources[0], "read"), "input"]
    keys = [record["token"] for record in data[sources[0]][:read][-2:]]
    # A key that is typed in part is known for a secret by its start.
    return run, [1, 2, *keys, max(keys, key=len)[:16] + "x"]


def check_run(planted, run, other, keys, folder):
    steps = [(step,) for step in dict.fromkeys(run.stages["step"])]
    arguments = dict.fromkeys(["sent", "responses", "output"], steps) | {
        "stage": run.stages[["step", "stage"]].to_numpy().tolist(),
        **dict.fromkeys(["trace", "why", "rerun", "debug"], tuple((key,) for key in keys)),
        "compare": [(other,)],
        "diagnose": [()],
        "culprits": [()],
        "patterns": [("failed",), ("ignored",)],
        "pattern_records": [("failed",)],
        "coverage": [()],
        "pin": [(folder / "case.json",)],
    }
    for result in planted.every_member(run, arguments):
        if isinstance(result, pd.DataFrame):
            planted.display(result.tail(3), "a derived table")
        elif isinstance(result, StageRecords) and planted.pick.random() < 0.3:
            tabs = [(tab,) for tab in ("output", "errors", "ignored", "dropped", "logs")]
            planted.every_member(result, {"table": tabs})
        elif hasattr(result, "values") and hasattr(result, "error"):
            planted.every_member(result, {})
        elif isinstance(result, Records):
            calls = {
                "profile": [()],
                "page": [(0,)],
                "where": [("epochtime(token) > 5",), (f"token != {json.dumps(keys[-1])}",)],
            }
            calls |= {"explode": [("login",), ("login.headers",), ("login.a",)], "table": [()]}
            planted.attempt(lambda r=result: r.table(expand=["login"], sort="token"), "table")
            planted.every_member(result, calls, exact=["df", "texts", "index", "count"])


def asker(planted, widget):
    replies = []
    widget.send = replies.append
    planted.check(json.dumps({name: getattr(widget, name, None) for name in ("overview", "stale")}), "widget state")

    def ask(what, **question):
        widget._reply(None, {"ask": what, **question}, None)
        planted.check(json.dumps(replies[-1]), what)
        assert not re.match(r"\w+Error: ", replies[-1].get("error", "")), replies[-1]
        return replies[-1].get("answer")

    return ask


def check_explorer(planted, run, keys):
    ask = asker(planted, run._explorer)
    ask("errors"), ask("culprits"), ask("retryPreview")
    for key in map(str, keys):
        ask("path", key=key), ask("why", key=key)
    for stage in (stage for step in run._explorer.overview["steps"] for stage in step["stages"]):
        ask("clauses", slot=stage["slot"]), ask("changes", slot=stage["slot"])
        for tab in ("input", "output", "errors", "ignored", "logs"):
            place = {"slot": stage["slot"], "tab": tab}
            if tab == "errors" and stage["errors"]:
                ask("patterns", **place)
            if tab in ("output", "errors"):
                opening = planted.pick.choice([{"expand": ["login"]}, {"explode": "login.headers"}, {}])
                ask("table", **place, **opening, offset=0, limit=3), ask("summaries", **place, **opening)
            for row in ask("table", **place, offset=0, limit=3)["rows"][:1]:
                ask("record", **place, row=row["row"])
                if tab != "logs":
                    ask("path", **place, row=row["row"]), ask("why", **place, row=row["row"])
                    ask("rerun", **place, row=row["row"])
                if tab == "input" and stage["hasScript"]:
                    ask("opened", row={**place, "row": row["row"]}, culprit=True)
                ask("value", **place, row=row["row"], side="before", path=[], offset=0)


@pytest.mark.parametrize("seed", SEEDS[:2])
def test_nothing_of_a_careless_stand_in_shows_a_secret(ws, seed, tmp_path):
    planted = Planted(seed)

    def careless(page):
        if 3 in page["id"].to_numpy():
            raise ValueError(page.to_dict("records"))
        return page.assign(copy=page["token"], access_token=planted.secret())

    records = [{"id": number, "token": planted.secret()} for number in (1, 2, 3)]
    run = define(ws, linear({"pageSize": 2})).run("f", records, hooks={"dst.preMap": careless})
    check_run(planted, run, ws.run("f", records), [1, 3], tmp_path)
    check_explorer(planted, run, [1, 3])


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_of_a_run_shows_a_secret(ws, seed, tmp_path):
    planted = Planted(seed)
    run, keys = careless_run(ws, planted)
    other, _ = careless_run(ws, planted)
    assert "******" in repr(run.stage("source0", "read").output)
    check_run(planted, run, other, keys, tmp_path)
    check_explorer(planted, other, keys)
    planted.attempt(ws.open_errors, "open_errors")
    planted.attempt(lambda: ws.retry(other, resend=True), "retry")
    if lab := planted.attempt(lambda: ws.route(other, "r0" if len(other.routes) else None), "route"):
        changes = ["apply", "carry_over", "start_again", "rename", "set_branches", "set_mode"]
        arguments = {
            "records": [(branch,) for branch in lab.counts.index],
            "add": [({"token": planted.secret()},)],
            "check": [()],
            "expect": [("token",), ("copy",), ("id",)],
            "learn": [("token",), ("copy",), ("id",), ()],
            "set_condition": [(next(iter(lab.branches)), "epochtime(token) > 5")],
            "set_script": [("const branching = o => { throw o.record.token }",)],
        }
        planted.every_member(lab, arguments, exact=changes)
        ask = asker(planted, lab._widget)
        ask("examples"), ask("mark", row="0", branch="(unrouted)"), ask("learn")
        ask("complete", before="token == "), ask("complete", before="copy == ")
        for row in ask("sample", group="all", offset=0)["rows"]:
            ask("value", row=row["row"], path=[], offset=0)
        lab.set_branches({"a": f"token != {json.dumps(planted.secret())}"})
        planted.display(lab.check(), "check"), planted.display(lab.check().head(), "check's table")
        ask("add", row=0, example=ask("check")[0]["example"])


def download(planted):
    """Documents with a secret in each place that real ones have them."""
    header = {"name": "Ocp-Apim-Subscription-Key", "value": planted.secret()}
    rules = ["notequals", ["string", ["extract", "token"]], planted.secret()]
    code = f"""import api from 'integrator-api'
    const password = {json.dumps(planted.secret()[:12])}
    function preMap(o) {{
      api.state.putForResource({{ resourceType: 'imports', _id: o._importId, key: 'last', value: [o.data[0].token] }})
      if (o.data[0].id === 1) throw new Error(password + ' ' + o.settings.connection.pwd)
      return o.data.map(data => ({{ data }}))
    }}
    const handleRequest = o => ({{ statusCode: 200, headers: {{ 'set-cookie': 'a=b' }}, body: [o.body.token] }})"""
    export = {
        "_id": "e",
        "name": "src",
        "pageSize": 1,
        "filter": {"type": "expression", "expression": {"rules": rules}},
    }
    http = {"method": ["POST"], "relativeURI": ["/?k={{settings.flow.apiKey}}&r={{record.token}}"], "headers": [header]}
    hooks = {"preMap": {"_scriptId": "s", "function": "preMap"}}
    flow = {"pageGenerators": [{"_exportId": "e"}], "pageProcessors": [{"type": "import", "_importId": "i"}]}
    return {
        "connections": [{"_id": "c", "name": "c", "settings": {"pwd": planted.secret()}}],
        "scripts": [{"_id": "s", "name": "s", "content": code}],
        "apis": [{"_id": "a", "name": "a", "script": {"_scriptId": "s", "function": "handleRequest"}}],
        "exports": [export],
        "imports": [{"_id": "i", "name": "dst", "_connectionId": "c", "http": http, "hooks": hooks}],
        "flows": [{"_id": "f", "name": "f", "settings": {"apiKey": planted.secret()[:12]}, **flow}],
    }


@pytest.mark.parametrize("seed", SEEDS[:2])
def test_nothing_of_a_workspace_shows_a_secret(ws, seed, tmp_path):
    planted = Planted(seed)
    ws.add(download(planted))
    records = [{"id": n, "token": planted.secret()} for n in (1, 2)]
    run = ws.run("f", records)
    assert run.counts.loc["dst"].tolist()[:3] == [1, 0, 1], run
    settings = {"flow": {"apiKey": planted.secret()[:12]}, "connection": {"pwd": planted.secret()}}
    check_run(planted, ws.run("f", records, start="dst", only=[1, 2], settings=settings), run, [1, 2], tmp_path)
    ws.fill_cache("logins", {"api_key": planted.secret(), "eu": planted.login()})
    broken = f"const token = '{planted.secret()[:12]}' oops"
    check_run(planted, run, run, [1, 2], tmp_path)
    given, made = ([{"record": {"id": 2, **planted.login()}, "traceKey": "2"}] for _ in range(2))
    (tmp_path / "dst.json").write_text(json.dumps({"stages": [{"name": "mapping", "input": given, "output": made}]}))
    planted.every_member(ws.verify("f", tmp_path / "dst.json"))
    options = {"data": [{"id": 1}], "settings": {"flow": planted.login()}}
    careless = "function f(o) { throw JSON.stringify(Object.values(o.settings.flow)) }"
    planted.display(ws.run_hook("preMap", careless, options=options), "options")
    arguments = {
        **dict.fromkeys(["changes", "lint", "open_errors", "state"], ((),)),
        **dict.fromkeys(["describe", "schedule", "retry", "resolve"], (("f",),)),
        **dict.fromkeys(["add_from", "load", "save"], ((tmp_path / "saved",),)),
        "add": [({"imports": [{"name": "x", "hooks": planted.login()}]},)],
        "cache": [("logins",)],
        "define_flow": [("g", f"settings: {{pwd: {planted.secret()[:12]}, oops\n")],
        "define_script": [("t", broken)],
        "fill_cache": [("logins", [planted.login()])],
        "names": [("flows",)],
        "restore": [(1,)],
        "route": [(run,)],
        "run": [("f", records), ("f", [planted.login() | {"bad": b""}])],
        "run_hook": [("preMap", "const f = o => o.data.map(r => ({ data: { pw: r.token } }))", records)],
        "run_mapping": [("pw: $.token", records), ("pw: '{{#if record.token}}'", records)],
        "run_template": [("{{record.token}}", records), (f"password={planted.secret()} {{{{#if", records)],
        "used_by": [("s",)],
        "verify": [("f", tmp_path / "dst.json")],
    }
    silent = ["close", "forget_errors", "forget_state", "reset"]
    planted.every_member(
        ws, arguments, exact=["cell", "documents", "request", "deliver", "pull", "pull_errors", *silent]
    )
    planted.display(ws.request("a", "POST", body=records[0]), "request")
    planted.display(Response(200, planted.login()), "Response")


def test_other_platforms_and_exercises_show_no_secret(current_ws, tmp_path):
    planted = Planted(0)
    records = [{"id": n, "token": planted.secret()} for n in (1, 2)]
    mapper = JsMapper("return [{ pw: inputData[0].token }]", checkpoint="pw")
    code = """var hook = new com.snaplogic.scripting.language.ScriptHook({ execute: function () {
      while (input.hasNext()) { var doc = input.next(); log.info(doc.token); throw new Error(doc.token) } } })"""
    for run in (mapper.run(records), ScriptSnap(code).run(records)):
        assert "******" in repr(run)
        check_run(planted, run, run, [1], tmp_path)
    exercise = Exercise("e", hook="transform", solution="const f = o => o.record", data=records)
    planted.display(exercise.check("const f = o => (console.log(o.record.token), { pw: o.record.token })"), "marking")


BAD_FILES = {
    "cut.json": '[{"id": 1, "pad": "%s", "token": "SECRET" oops' % ("x" * 70),
    "far.json": '[{"token": "SECRETSECRETSECRETSECRETSECRETSECRETSECRETSECRET",, "id": 1}]',
    "bare.json": '[{"token": SECRET}]',
    "lines.jsonl": '{"id": 1}\n{"id": 2, "password":\n"SECRET" 1}\n',
    "ragged.csv": "id,token\n1,SECRET,x,y\n",
    "open.csv": 'id,token\n1,"SECRET\n',
    "bad.xml": "<a><b><password>SECRET</b></a>",
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_an_error_about_a_bad_file_quotes_no_secret(ws, name, tmp_path):
    planted = Planted(name)
    (tmp_path / name).write_text(BAD_FILES[name].replace("SECRET", planted.secret()[:12]))
    planted.attempt(lambda: define(ws, linear()).run("f", tmp_path / name), name)
    planted.attempt(lambda: Workspace.load(tmp_path / name), name)


def test_the_command_line_and_a_case_hold_no_secret(ws, tmp_path, capsys):
    planted = Planted(0)
    ws.add(download(planted))
    saved, data, page, case = (str(tmp_path / name) for name in ("saved", "data.json", "run.html", "case.json"))
    ws.save(saved)
    ws.run("f", [{"id": 1, "token": ""}, {"id": 2, "token": ""}]).pin(case)
    ws.define_script("s", "function preMap(o) { throw o.settings.flow.apiKey }")
    ws.save(tmp_path / "edited")
    (tmp_path / "data.json").write_text(json.dumps([{"id": n, "token": planted.secret()} for n in (1, 2)]))
    commands = [["run", saved, "f", data, "--key", "token", option] for option in ("--json", f"--html={page}")]
    for command in [*commands, ["describe", saved], ["lint", saved], ["test", case, str(tmp_path / "edited")]]:
        # Each command is a process of its own, which has learned nothing yet.
        redactor.__init__()
        assert main(command) in (0, 1)
        planted.check("".join(capsys.readouterr()), command[0])
    for name in ("run.html", "case.json"):
        planted.check((tmp_path / name).read_text(), name)


def test_an_executed_notebook_holds_no_secret(ws, tmp_path):
    planted = Planted(0)
    ws.add(download(planted))
    ws.save(tmp_path / "shop.zip")
    (tmp_path / "data.json").write_text(json.dumps([{"id": n, "token": planted.secret()} for n in (1, 2)]))
    cells = [
        "%load_ext celigo_nb\nimport celigo_nb\nws, data = celigo_nb.current(), 'data.json'",
        "%celigo_load shop.zip",
        "run = %celigo_run f data --key token\nrun",
        "display(run.errors, run.errors.message, run.logs, run.findings, run.sent(), ws.open_errors(), ws.state())",
        "key = run.errors.trace_key[0]\nprint(run.why(key))\nrun.trace(key)",
        "run.why(key + 'x')",
        "%celigo_route run",
        "%%celigo_hook preMap data\nconst f = o => o.data.map(r => ({ data: { pw: r.token } }))",
        "ws.describe('f')",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in cells])
    # As a user's own client does; a batch run makes no widget.
    client = NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": tmp_path}})
    client.on_notebook_start = lambda **_: setattr(client.kc, "allow_stdin", True)
    client.execute()
    errors = [output.ename for cell in notebook.cells for output in cell.outputs if output.output_type == "error"]
    assert errors == ["CeligoError"] and "widgets" in notebook.metadata
    planted.check(nbformat.writes(notebook), "the notebook")
