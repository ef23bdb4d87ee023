"""The lesson's worker in Chromium, on a `file:` page with no network, against the notebook's engine."""

import json
import random
import re
import subprocess
from pathlib import Path

import pytest
from msgspec import to_builtins
from ruamel.yaml import YAML

from celigo_nb import CeligoError, Exercise, Response, samples
from celigo_nb.course.catalog import COURSE
from celigo_nb.course.live import live_exercise, live_hook, live_kit
from celigo_nb.flows.hook_points import HOOK_POINTS, stub
from celigo_nb.workspace.debugging import debugger_answers
from celigo_nb.workspace.run import run_state
from tests.support.flows import rows

pytestmark = pytest.mark.usefixtures("current_ws")

ROOT = Path(__file__).parents[2]
ANSWERS = YAML(typ="safe").load(ROOT / "tests/course/answers.yaml")
POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; worker-src blob:"
MUTATIONS = [
    *[("===", "!=="), ("!==", "==="), ("&&", "||"), ("||", "&&"), (" + ", " - "), (" * ", " + "), ("0", "1")],
    *[("return", "void"), (".map(", ".filter("), ("null", "undefined"), ("data", "date"), ("'", "'x"), ("...", "")],
]
RUN = """async ([cell, code, key]) => {
  try {
    const run = await runner.run(JSON.parse(cell), code)
    return JSON.stringify(key === null ? run : await run.debug(key))
  } catch (error) {
    return JSON.stringify({ refused: error.message, line: error.line })
  }
}"""


@pytest.fixture(scope="module")
def lesson_page(chromium, tmp_path_factory):
    """Its time zone is far from UTC, and its language is not English."""
    command = ["npx", "esbuild", "labextension/src/lesson/worker/client.ts", "--bundle", "--global-name=client"]
    client = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    file = tmp_path_factory.mktemp("lesson") / "page.html"
    file.write_text(f'<meta http-equiv="Content-Security-Policy" content="{POLICY}"><script>{client}</script>')
    with chromium.new_context(offline=True, timezone_id="Pacific/Auckland", locale="sv-SE") as context:
        page = context.new_page()
        page.goto(file.as_uri())
        yield page


@pytest.fixture
def live(lesson_page):
    """From a cell, a function that runs code at it or, given a key, debugs that record."""

    def opened(cell):
        kit, text = (json.dumps(to_builtins(each)) for each in (live_kit([cell]), cell))
        lesson_page.evaluate("kit => { window.runner = new client.Runner(JSON.parse(kit)) }", kit)
        return lambda code, key=None: json.loads(lesson_page.evaluate(RUN, [text, code, key]))

    return opened


def squeezed(text):
    return re.sub(r"[\s:]", "", text)


def words(blocks):
    return squeezed("".join(cell["text"] for block in blocks for row in block["rows"] for cell in row))


def plain(tree):
    if "text" in tree:
        return tree["text"] if tree["kind"] == "string" else json.loads(tree["text"])
    members = {name: plain(each) for name, each in tree["members"]}
    return members if tree["kind"] == "object" else list(members.values())


def assert_marked_alike(exercise, run, code):
    result = run(code)
    try:
        marking = exercise.check(code)
    except CeligoError as error:
        assert result["line"] == error.line and result["refused"].split(": ", bool(error.line))[-1] in str(error), code
        return False
    shown, said = result["marking"], squeezed(repr(marking))
    assert (shown["passed"], shown["differing"]) == (marking.passed, marking.differing), code
    assert said.startswith(words(shown["verdict"])) and words(shown["advice"]) in said, code
    assert {each["code"] for each in result["findings"]} <= set(marking.run.findings["code"]), code
    return marking.passed


@pytest.mark.parametrize("exercise", COURSE.values(), ids=COURSE)
def test_right_and_wrong_answers_get_the_notebooks_verdicts_and_words(live, exercise):
    def function(body):
        return f"function {exercise.hook}(o) {{ const r = o.record; {body} }}"

    run, solution, known = live(live_exercise(exercise)), exercise.solution, ANSWERS[exercise.name]
    for code in [solution, function(known["right"][0])]:
        assert assert_marked_alike(exercise, run, code)
    broken = [function(""), function("return ("), function("console.log('at', 1); throw new Error('No.')")]
    for code in [exercise.start, function(known["wrong"][0]), *broken]:
        assert not assert_marked_alike(exercise, run, code)
    mutants = [solution.replace(old, new, 1) for old, new in MUTATIONS if old in solution]
    for code in random.Random(exercise.name).sample(mutants, min(3, len(mutants))):
        assert_marked_alike(exercise, run, code)


def test_code_that_cannot_load_is_refused_in_the_same_words(live):
    exercise = COURSE["tidy-email"]
    run = live(live_exercise(exercise))
    for code in ["", "const a = () => 1, b = () => 2", "\nimport d from 'daysj'", "function transform() {\n\n"]:
        assert not assert_marked_alike(exercise, run, code)


def test_an_answer_that_changes_built_ins_does_not_change_its_marking(live):
    exercise = COURSE["tidy-email"]
    meddling = "Array.prototype.join = () => ''; Object.prototype.toJSON = undefined; Map.groupBy = null; leak = 1\n"
    run = live(live_exercise(exercise))
    assert assert_marked_alike(exercise, run, meddling + exercise.solution)
    assert not assert_marked_alike(exercise, run, meddling + exercise.start)


@pytest.mark.parametrize("exercise", COURSE.values(), ids=COURSE)
def test_the_values_on_each_line_are_the_notebooks(live, exercise):
    marking = exercise.check(exercise.start)
    key = marking.differing[-1]
    expected = json.loads(json.dumps(to_builtins(debugger_answers(run_state(marking.run))["debug"]({"key": key}))))
    shown = live(live_exercise(exercise))(exercise.start, key)
    assert any(line["values"] for line in shown["lines"]) or not any(line["values"] for line in expected["lines"])
    assert without_job(shown) == without_job(expected | {"expression": ""})


def without_job(model):
    """Each run has its own job, with its own ids and time."""
    return re.sub(r"[0-9a-f]{24}|\d{4}-\d\d-\d\dT[\d:.]+Z", "", json.dumps(model, sort_keys=True))


@pytest.mark.parametrize("hook", [name for name, point in HOOK_POINTS.items() if point.called_for != "file"])
def test_every_hooks_stub_runs_and_can_be_debugged(live, current_ws, hook):
    run, expected = live(live_hook(hook, stub(hook), rows(3))), current_ws.run_hook(hook, stub(hook), rows(3))
    result = run(stub(hook))
    assert result["call"] and [fate["key"] for fate in result["fates"]][:3] == ["1", "2", "3"]
    assert [fate["key"] for fate in result["fates"] if fate["outcome"] == "failed"] == list(
        expected.errors["trace_key"]
    )
    key = next(fate["key"] for fate in result["fates"] if fate["called"])
    model = run(stub(hook), key)
    assert any(line["reached"] for line in model["lines"]) and model["remarks"] == expected.debug(key)._model.remarks


def test_a_run_shows_its_first_call_fates_logs_and_findings(live, current_ws):
    code = """function preMap({ data }) {
      console.warn('page of', data.length)
      return [{ data: { ...data[0], seen: true } }, {}, { errors: [{ code: 'NO', message: 'Not this.' }] }, data[3]]
    }"""
    result, expected = live(live_hook("preMap", code, rows(4)))(code), current_ws.run_hook("preMap", code, rows(4))
    assert next(iter(plain(result["call"]["options"]).items())) == ("data", rows(4))
    assert plain(result["call"]["returned"])[1] == {}
    assert [(fate["outcome"], fate["description"], fate["reason"]) for fate in result["fates"]] == [
        ("passed", "sent", ""),
        ("ignored", "ignored", expected.ignored["reason"][0]),
        ("failed", "failed with NO", "Not this."),
        ("ignored", "ignored", expected.ignored["reason"][1]),
    ]
    assert [plain(each) for each in result["fates"][0]["results"]] == list(expected.sent("step"))
    assert result["logs"] == [{"level": "WARN", "message": "page of 4", "location": "hook:2", "key": None}]
    assert result["findings"] == expected.findings.to_dict("records") != []


def test_files_options_templates_libraries_and_odd_names_work_as_in_the_notebook(live, current_ws, tmp_path):
    (file := tmp_path / "orders.csv").write_text("id,name\n1,Ann\n2,Zoë\n", encoding="utf-8")
    named = "const f = o => ({ data: o.data.map(r => ({ ...r, file: o.files[0].fileMeta.fileName })), errors: [] })"
    libraries = """import dayjs from 'dayjs'; import sjcl from 'sjcl'
      const f = o => ({ day: dayjs('2026-03-01').add(1, 'day').format(), hash: sjcl.hash.sha256.hash('a')[0] })"""
    odd = [{"id": 1, "__proto__": {"a.b": 1}, 'say "名前"': "\u2028</script>"}]
    mapped = {"data": rows(2), "mappings": {"code": "{{base64Encode record.id}}-{{hash 'md5' 'hex' 'a'}}"}}
    for hook, code, given in [
        ("preSavePage", named, {"data": file}),
        ("transform", libraries, {"data": rows(1)}),
        ("transform", "const a = o => o.record, b = 1, c = o => null", {"data": odd, "function": "a"}),
        ("postMap", stub("postMap"), mapped),
        ("preMap", stub("preMap"), {"options": {"data": rows(2), "settings": {}}}),
    ]:
        fates, expected = live(live_hook(hook, code, **given))(code)["fates"], current_ws.run_hook(hook, code, **given)
        assert [plain(each) for fate in fates for each in fate["results"]] == list(expected.sent()) != []


def test_a_request_with_no_recorded_answer_says_so_and_is_marked_by_its_fields(live):
    def respond(record):
        return Response(422, errors=[{"code": "CLOSED", "message": "Closed."}]) if record["id"] == 1 else {}

    solution = "const f = o => o.data.map(r => ({ data: { id: r.id, twice: r.id * 2 } }))"
    exercise = Exercise("twice", hook="preMap", solution=solution, data=rows(2), responses=respond)
    run, wrong = live(live_exercise(exercise)), solution.replace("* 2", "* 3")
    assert assert_marked_alike(
        exercise, run, "const f = o => o.data.map(r => ({ data: { twice: r.id * 2, id: r.id } }))"
    )
    assert run(wrong)["marking"]["differing"] == exercise.check(wrong).differing
    assert words(run(wrong)["marking"]["verdict"]).endswith(
        squeezed("It was sent, as it should be, but these fields differ: Field Expected Yours twice 2 3")
    )
    assert [fate["outcome"] for fate in run(solution)["fates"]] == ["failed", "passed"]
    for result in [run(wrong), live(live_hook("preMap", solution, rows(2), responses=respond))(wrong)]:
        assert [(fate["outcome"], fate["description"]) for fate in result["fates"]] == [
            ("unanswered", "no recorded answer")
        ] * 2
        assert "no recorded answer to what was sent for 2 records" in result["remarks"][0]


def test_a_request_never_borrows_the_answer_to_another(live):
    def respond(record):
        return {} if record["n"] > 0 else Response(422, errors=[{"code": "zero", "message": "Zero."}])

    solution, data = "const f = o => o.data.map(r => r.n ? { data: r } : {})", [{"id": 1, "n": 0}, {"id": 2, "n": 5}]
    exercise = Exercise("n", hook="preMap", solution=solution, data=data, responses=respond)
    wrong = "const f = o => o.data.map(r => ({ data: { ...r, n: r.n || 1 } }))"
    run = live(live_exercise(exercise))
    assert not assert_marked_alike(exercise, run, wrong)
    assert words(run(wrong)["marking"]["verdict"]).endswith("Yourssent")


def evaluated_in_both(live, workspace, expression):
    code = f"const transform = () => ({{ value: {expression} }})"
    (fate,) = live(live_hook("transform", code, rows(1)))(code)["fates"]
    return plain(fate["results"][0])["value"], workspace.run_hook("transform", code, rows(1)).sent()[0]["value"]


def test_a_script_finds_no_global_that_the_notebook_lacks(live, current_ws):
    names = """(() => {
      const names = []
      for (let o = globalThis; o; o = Object.getPrototypeOf(o)) names.push(...Object.getOwnPropertyNames(o))
      return names.filter(name => ['object', 'function'].includes(typeof globalThis[name]))
    })()"""
    in_lesson, in_notebook = evaluated_in_both(live, current_ws, names)
    assert set(in_lesson) == set(in_notebook) - {"__timer_manager"} and "fetch" not in in_lesson


def test_dates_are_in_utc_wherever_the_learner_is(live, current_ws):
    texts = ["2026-03-01", "2026-03-01T23:30", "2026-03-01 23:30:00", "March 1, 2026", "3/1/2026 11:30 PM", "never"]
    texts += ["2026-03-01T23:30:00+02:00", "2026-03-01T23:30:00.5Z", "Sun, 01 Mar 2026 23:30:00 GMT", "2026-3-1"]
    expression = f"""[...{json.dumps(texts)}.map(text => new Date(text)), new Date(2026, 2, 1, 23)].map(date => [
      `${{date}}`, date.getHours(), date.getDay(), date.getTimezoneOffset(), date.toLocaleDateString('en-GB'),
      +date && new Intl.DateTimeFormat('en-GB', {{ hour: 'numeric' }}).format(date), date.setHours(0),
      date instanceof Date
    ])"""
    in_lesson, in_notebook = evaluated_in_both(live, current_ws, expression)
    assert in_lesson == in_notebook


def test_numbers_and_texts_follow_us_english_wherever_the_learner_is(live, current_ws):
    expression = """[(1234.5).toLocaleString(), new Intl.NumberFormat().format(1234.5), 'ä'.localeCompare('z'),
      new Date(0).toLocaleDateString(), (1234.5).toLocaleString('de')]"""
    in_lesson, in_notebook = evaluated_in_both(live, current_ws, expression)
    assert in_lesson == in_notebook == ["1,234.5", "1,234.5", -1, "1/1/1970", "1.234,5"]


def test_an_endless_loop_meets_the_time_limit_and_the_next_run_is_fresh(live):
    cell = live_hook("filter", stub("filter"), samples.orders(3))
    cell.time_limit = 0.3
    assert "time limit" in live(cell)("function filter() { for (;;); }")["refused"]
    cell.time_limit = 10
    assert len(live(cell)(stub("filter"))["fates"]) == 3


def test_integrator_api_says_that_it_needs_a_notebook(live):
    code = "import { exports } from 'integrator-api'\nconst filter = () => exports.run({})"
    assert "needs a notebook" in live(live_hook("filter", stub("filter"), rows(1)))(code)["fates"][0]["reason"]
