import datetime as dt
import json
import tracemalloc

import pandas as pd
import pyarrow as pa
import pytest

from celigo_nb import CeligoError, DataError, profile
from celigo_nb.commands.cli import main
from celigo_nb.data.profiling import batches, survey, tally
from celigo_nb.display.profile.widget import ProfileWidget, spellings
from tests.support.flows import define, ids, linear

ROWS = [{"id": 1, "sku": "A", "lines": [{"qty": 2}]}, {"id": 2, "sku": "a", "lines": []}]


def asker(found):
    widget, replies = ProfileWidget(found, found._survey, found._traps, found._notes()), []
    widget.send = replies.append

    def ask(what, **question):
        widget._reply(None, {"ask": what, **question}, None)
        return replies[-1].get("answer") or pytest.fail(str(replies[-1]))

    return ask


def everything_shown(found):
    ask = asker(found)
    outline = ask("outline")
    answers = [outline, ask("details", rows=list(range(len(outline["paths"]))))]
    for at, trap in enumerate(outline["traps"]):
        answers += [found.examples(at), *(ask("example", trap=at, example=n) for n in range(len(trap["examples"])))]
    return json.dumps(answers) + repr(found) + found._repr_html_() + found.df.to_csv() + found.traps.to_csv()


def test_it_takes_whatever_a_source_takes(ws, tmp_path):
    (file := tmp_path / "rows.json").write_text(json.dumps(ROWS))
    sent = define(ws, linear()).run("f", ROWS).sent()
    frame = pd.DataFrame(ROWS)
    kinds = [frame, [frame[:1], frame[1:]], iter(ROWS), pa.Table.from_pylist(ROWS), file, str(file), sent]
    for data in [*kinds, lambda _: ROWS, {"page_of_records": [{"record": each} for each in ROWS]}]:
        assert repr(profile(data)) == repr(profile(ROWS)) == repr(sent.profile())
    assert sent.where("id > 1").profile().df.loc["id", "min"] == 2


@pytest.mark.parametrize(
    ("value", "least"),
    [(dt.date(2026, 3, 1), "2026-03-01"), (2**60, str(2**60)), (float("nan"), None), ((1,), None), ({1: 2}, None)],
)
def test_a_list_is_read_as_a_run_would_get_it(value, least):
    found = profile([{"x": value}])
    assert found.df.loc["x", "min"] == least
    assert repr(found) == repr(profile(iter([{"x": value}])))


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"id": 1}, "one dict"),
        ([1], "row 1: a record is a dict"),
        ([{}] * 600 + [{"x": b"a"}], "row 601"),
        ([{"x": float("inf")}], "infinity"),
        ([nested(300)], "nested more than"),
        ("missing.csv", "missing.csv"),
    ],
)
def test_bad_data_is_refused(data, words):
    with pytest.raises(DataError, match=words):
        profile(data)


def test_a_wrong_key_or_trap_is_refused():
    with pytest.raises(CeligoError, match='Did you mean "sku"'):
        profile(ROWS, key="skus")
    with pytest.raises(CeligoError, match="no trap 4"):
        profile(ROWS).examples(4)


def test_no_records_have_an_empty_profile():
    found = profile([])
    assert (repr(found), found.df.empty, found.traps.empty) == ("0 records, 0 paths, no traps", True, True)


def test_past_its_limits_a_figure_is_marked_as_an_estimate(monkeypatch):
    monkeypatch.setattr(survey, "MAX_KEYS", 5000)
    found = profile(
        [{"id": n % 29_000, "tag": "late" if n >= 25_000 else f"t{n}", "few": n % 3} for n in range(30_000)]
    )
    table = found.df
    assert list(table["estimated"]) == [True, True, False]
    assert list(table["distinct"]) == pytest.approx([29_000, 25_001, 3], rel=0.06)
    assert (table.loc["id", "max"], table.loc["tag", "top"][0]) == (28_999, ("late", 5000))
    assert "an estimate: at least" in found.traps["message"][0]
    detail = asker(found)("details", rows=[0])[0]
    assert detail["caption"] == "0 to 28999 (bars from a sample)"
    assert sum(bar["count"] for bar in detail["summary"]["bars"]) == 30_000


def test_memory_does_not_grow_with_records_values_or_keys(monkeypatch):
    for module, name in [
        (batches, "_MAX_RECORDS"),
        (survey, "MAX_KEYS"),
        (tally, "MAX_VALUES"),
        (tally, "_MAX_SAMPLE"),
    ]:
        monkeypatch.setattr(module, name, 500)

    def peak(count):
        tracemalloc.start()
        profile({"id": n, "text": f"{n:0200}", "stock": {f"sku{n}": n}} for n in range(count))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(2000) * 1.3 > peak(10_000)


def test_an_object_keyed_by_id_has_one_path_and_a_wide_one_has_many():
    wide = {f"f{n}": n for n in range(60)}
    found = profile([{"stock": {f"sku{n}": {"left": n}}, "wide": wide} for n in range(100)])
    assert list(found.df.index[:5]) == ["stock", "stock[*]", "stock[*].left", "wide", "wide.f0"]
    assert "The keys of stock look like ids" in repr(found)
    assert [each.text for each in spellings(found._survey, ("stock", None, "left"))][:2] == [None, "'$.stock[*].left'"]


def test_paths_past_the_limit_are_said_to_be_left_out(monkeypatch):
    monkeypatch.setattr(survey, "MAX_FIELDS", 5)
    found = profile([{f"k{n}": 1} for n in range(9)])
    assert len(found.df) == 5
    assert "Some paths under $ are left out" in repr(found)


def pasted(ws, condition, extract):
    source = f"pageGenerators:\n- export:\n    name: src\n    filter: {condition}\n"
    ws.define_flow("f", source + f"pageProcessors: [import: {{name: dst, mappings: {{got: {extract}}}}}]")
    return ws


@pytest.mark.parametrize(
    "name",
    ["plain", "a.b", "a b", "it's", 'a"b', "a[0]", "__proto__", "名前", "in", "a`b", "7", "*", "Order #", "a: b"],
)
def test_a_copied_path_works_when_pasted(ws, name):
    records = [{"id": 1, "lines": [{name: {name: "found"}}]}, {"id": 2}, {"id": 3, "lines": [None, {}]}]
    condition, extract, code = (each.text for each in spellings(profile(records)._survey, ("lines", None, name, name)))
    hook = f"function transform({{ record }}) {{ return {{ got: {code} }} }}"
    assert [each["got"] for each in ws.run_hook("transform", hook, records).output()] == [["found"], [], [None, None]]
    run = pasted(ws, condition, extract or "$.id").run("f", records)
    assert ids(run.output("src")) == [1]
    assert list(run.sent()) == [{"got": "found" if extract else "1"}]
    assert extract or name == "*"


def test_a_copied_path_of_grouped_records_works_when_pasted(ws):
    records = [[{"id": 1, "sku": "A"}], [{"id": 2}]]
    condition, extract, _ = (each.text for each in spellings(profile(records)._survey, (None, "sku")))
    assert list(pasted(ws, condition, extract).run("f", records).sent()) == [{"got": "A"}]


def test_no_secret_shows():
    secret, number = "zq81-kk42-mm07-xw55", 918273645
    records = [
        {"id": secret, "copy": f" {secret}", "n": number, secret: 1, "auth": {"password": " z9"}, "pwd": number},
        {"id": secret, "copy": secret.upper(), "n": "x", "headers": [{"name": "Cookie", "value": "y8 "}]},
        {"id": 3, "accessToken": secret, "pwd": "w7"},
    ]
    shown = everything_shown(profile(records)).lower()
    assert [each for each in ("kk42", "918273645", "918,273,645", " z9", "y8 ", "w7") if each in shown] == []


def test_records_of_a_private_mock_are_withheld():
    class Private(list):
        from_private_mock = True

    found = profile(Private([{"name": "Ada "}]))
    assert "Ada" not in repr(found._repr_mimebundle_()) + repr(found.df) + repr(found.traps)
    with pytest.raises(CeligoError, match="Not shown"):
        found.examples(0)


def test_text_stays_text():
    assert "<img" not in profile([{"<img src=x>": "<img src=y> "}])._repr_html_()


def test_the_python_that_a_click_shows_gives_the_same():
    ask = asker(profile(ROWS))
    assert eval(ask("details", rows=[4])[0]["expression"])["max"] == 2
    assert eval(ask("example", trap=0, example=0)["expression"]) == ROWS[1]


def test_the_magic_and_the_command(bare_shell, tmp_path, capsys):
    (file := tmp_path / "rows.csv").write_text("id,zip\n1,02108\n2,02108\n")
    bare_shell.run_cell(f'%load_ext celigo_nb\n%celigo_profile "{file}" --key zip --to found').raise_error()
    assert list(bare_shell.user_ns["found"].traps["code"]) == ["repeated-key"]
    assert [main(["profile", str(file), *more]) for more in ([], ["--key", "zip"], ["--key", "no"])] == [0, 1, 2]
    assert "2 records, 2 paths, no traps" in capsys.readouterr().out


def test_a_trap_speaks_of_the_data_that_is_there():
    shown = repr(profile([{"id": 7, "gift": True, "n": 1}, {"id": 7, "gift": "true", "n": "none"}]))
    assert "7.50" not in shown and "7 in #2" in shown and shown.count("1 is no plain number") == 1


@pytest.mark.parametrize("given", [list, iter])
def test_it_says_that_long_whole_numbers_became_text(given):
    assert "beyond 2^53" in repr(profile(given([{"n": 2**53 + 1}])))
    assert "beyond 2^53" not in repr(profile(given([{"n": 5}])))
