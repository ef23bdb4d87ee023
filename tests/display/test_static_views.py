import subprocess
import sys
from typing import get_args

import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import clean_html

from celigo_nb import Response
from celigo_nb.display.answering import sendable
from celigo_nb.display.blocks import BlockKind, Cell, View
from celigo_nb.redactor import redactor
from tests.support.explorer import JsonAnswers, overview_of
from tests.support.flows import define, into, linear, rows
from tests.support.views import every_block

MARKUP = "<img src=x onerror=alert(1)>"
SECRET = "cookie=s3cret"


def test_users_text_stays_text(ws):
    script = f"function f(o) {{ console.log(o.record.id); if (o.record.bad) throw '{MARKUP}\\x1b[2J'; return true }}"
    define(ws, linear({"filter": "s.f"}, MARKUP), script)
    run = ws.run("f", [{"id": MARKUP, MARKUP: "\ud800"}, {"id": MARKUP, "bad": True}])
    for shown in (run, run.sent()):
        assert "<img" not in shown._repr_html_()
        assert "&lt;img" in shown._repr_html_()
        assert "\x1b" not in repr(shown).encode().decode()


def test_a_run_shows_counts_errors_findings_and_first_records(ws):
    script = "const preMap = o => o.data.map(r => [0, r, { errors: ['too late'] }][r.id] ?? { data: r })"
    run = define(ws, linear(None, into("dst", hooks={"preMap": "s.preMap"})), script).run("f", rows(5000))
    for shown in (repr(run), run._repr_html_()):
        assert all(
            words in shown for words in ("4,998 sent", "bare-record-returned", "too late", "3 of 4,998", "placeholder")
        )
        assert len(shown) < 20_000


@pytest.mark.parametrize("mocked", ["exports", "imports"])
def test_a_saved_mock_stays_out_of_displays_until_asked_for(ws, mocked):
    script = "function f(o) { console.log(o.record); if (o.record.n) throw JSON.stringify(o.record); return true }"
    define(ws, linear(None, into("dst", {"responseMapping": {"token": "id"}}), into("next", filter="s.f")), script)
    document = ws.documents()[mocked][0]
    document["mockOutput"] = {"page_of_records": [{"record": {"id": SECRET, "n": n}} for n in (0, 1)]}
    document["mockResponse"] = [{"id": SECRET}]
    ws.add({mocked: [document]})
    run = ws.run("f", None if mocked == "exports" else [{"n": 0}, {"n": 1}])
    for shown in (run, run.sent("next"), run.output("dst")):
        assert SECRET not in repr(shown) + shown._repr_html_()
    assert SECRET in run.sent("next").df.to_string()


def test_a_mock_typed_in_the_cell_is_shown(ws):
    run = define(ws, linear({"mockOutput": {"page_of_records": [{"record": {"id": "typed"}}]}})).run("f")
    assert "typed" in repr(run)


def test_a_single_hook_shows_its_options_and_result(ws):
    shown = repr(ws.run_hook("preMap", "const f = o => o.data.map(r => ({ data: { twice: r.id * 2 } }))", rows(5)))
    assert all(words in shown for words in ('{"id": 1}', '{"data": {"twice": 2}}', "2 more", "testMode: false"))


def test_an_export_that_sanitises_keeps_every_tag():
    view = every_block()
    assert {block.kind for block in view.blocks} == set(get_args(BlockKind))
    whole, exported = (BeautifulSoup(html, "html.parser") for html in (view.html(), clean_html(view.html())))
    assert [tag.name for tag in exported.find_all()] == [tag.name for tag in whole.find_all()]
    assert exported.get_text().split() == whole.get_text().split()
    assert [cell.text for cell in exported.select("tr:first-child strong")] == ["Name", "Count"]


def test_a_view_masks_a_secret_that_was_learned_after_it_was_built():
    view = View()
    view.line(Cell("It is hunter2-9x.", "good"))
    redactor.learn({"password": "hunter2-9x", "pwd": "good"})
    assert view.text() == "It is ******." and "It is ******.</strong>" in view.html()


def test_the_total_sent_says_how_many_were_accepted(ws):
    define(ws, linear(None, into("first"), into("second")))
    run = ws.run("f", rows(5), {"first": lambda record: Response(422 if record["id"] < 3 else 200)})
    assert overview_of(run)["totals"][:2] == ["5 read", "8 sent (6 accepted, 2 not)"]
    assert "5 read · 8 sent (6 accepted, 2 not) · 0 ignored · 2 failed" in repr(run)
    assert overview_of(ws.run("f", rows(5)))["totals"][1] == "10 sent"


def test_the_static_view_and_the_explorer_list_the_same_kinds_of_error(ws):
    records = [{"id": n, "token": f"s3cr3t-{n}-abcdef"} for n in range(4)]
    run = define(ws, linear()).run("f", records, {"dst": lambda each: Response(401, errors=[f"No {each['token']}"])})
    found = sendable(JsonAnswers(run).errors({}))
    assert (found["groupCount"], [(each["message"], each["records"]) for each in found["groups"]]) == (
        1,
        [("No ******", 4)],
    )
    (line,) = [line for line in repr(run).splitlines() if "No ******" in line]
    assert line.split()[0] == "4"


def test_jinja_is_imported_only_for_html():
    program = "import sys, celigo_nb.commands.magics, celigo_nb.display.run; sys.exit('jinja2' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
