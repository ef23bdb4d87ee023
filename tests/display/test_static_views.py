import pytest

from tests.support.flows import define, into, linear, rows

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
