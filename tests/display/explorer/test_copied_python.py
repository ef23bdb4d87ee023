"""The Python that the explorer offers gives the table that it shows, of the run that it shows."""

import pytest

from celigo_nb import CeligoError, Response
from tests.support.explorer import JsonAnswers
from tests.support.flows import define, linear, rows


def answers_of(run):
    return JsonAnswers(run)


def table(run, **question):
    return answers_of(run).table({"slot": 0, "tab": "input", "offset": 0, "limit": 10} | question)


def test_it_outlasts_the_variable_and_a_reset(bare_shell, ws):
    bare_shell.user_ns["run"] = define(ws, linear()).run("f", rows(2))
    python = table(bare_shell.user_ns["run"])["expression"]
    bare_shell.user_ns["run"] = ws.run("f", rows(5))
    assert bare_shell.ev(python).to_dict("list") == {"trace_key": ["1", "2"], "id": [1, 2]}
    bare_shell.reset(new_session=False)
    assert len(bare_shell.ev(python)) == 2
    with pytest.raises(CeligoError, match='This kernel has no run "earlier"'):
        bare_shell.ev('celigo_runs["earlier"]')


def test_a_records_own_trace_key_field_is_kept(ws):
    run = define(ws, linear()).run("f", [{"id": 1, "trace_key": "b"}, {"id": 2, "trace_key": "a"}])
    shown = table(run, sort={"column": "record.trace_key"})
    assert shown["columns"] == ["id", "record.trace_key"]
    assert eval(shown["expression"]).to_numpy().tolist() == [["2", 2, "a"], ["1", 1, "b"]]


@pytest.mark.parametrize("key", ['a"b\\', "it's", "two\nlines", "\u2028\xa0é😀"])
def test_odd_text_survives_pasting(bare_shell, ws, key):
    run = define(ws, linear()).run("f", [{"id": "other"}, {"id": key}])
    way = JsonAnswers(run).path({"key": key})
    for python in (way["expression"], way["expressionByRow"]):
        assert bare_shell.run_cell(python).result["record"][0] == {"id": key}
    assert list(bare_shell.run_cell(table(run, search=key)["expression"]).result["id"]) == [key]


def test_a_group_has_one_code_and_one_line_and_its_python_does_not_quote_it(ws):
    script = """function transform({ record }) {
      if (record.id === 1) throw new Error('Same words')
      if (record.id === 2) throw new Error('Same words')
      return record }"""

    def refuse(record):
        return Response(422, errors=[{"code": f"C{record['id'] % 2}", "message": "Same words"}])

    run = define(ws, linear({"transform": "s.transform"}), script).run("f", rows(5), {"dst": refuse})
    found = {}
    for group in answers_of(run).errors({})["groups"]:
        python = table(run, slot=group["slot"], tab="errors", group=group["group"])["expression"]
        assert "Same" not in python
        found[group["code"], group["location"]] = list(eval(python)["id"])
    assert found == {
        ("C1", None): [3, 5],
        ("C0", None): [4],
        ("script_error", "s:2"): [1],
        ("script_error", "s:3"): [2],
    }
    submit = run.stage("dst", "submit")
    assert list(submit.table("errors", message="Same words")["id"]) == [3, 4, 5]
    assert submit.table("errors", group=1).empty and submit.table("ignored", group=0).empty
    with pytest.raises(CeligoError, match="no error group 4: the run has 4"):
        submit.table("errors", group=4)


def test_a_record_is_followed_by_its_row_or_its_place_among_the_near_keys(ws):
    run = define(ws, linear({"filter": "id != 'order-2'"})).run("f", [{"id": "order-1"}, {"id": "order-2"}])
    following, place = JsonAnswers(run), {"slot": 1, "tab": "ignored"}
    by_row = place | {"row": table(run, **place)["rows"][0]["row"]}
    near = {"key": "order", "near": following.path({"key": "order"})["near"].index("order-2")}
    for question in (by_row, near):
        assert following.path(question) == following.path({"key": "order-2"})
        assert following.why(question) == {"text": str(run.why("order-2"))}
    assert "order-2" not in following.path(by_row)["expressionByRow"]
