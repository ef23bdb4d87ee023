import pandas as pd
import pytest

from celigo_nb import CeligoError, DataError, DocumentError, JsMapper, ScriptError
from tests.support.flows import assert_balanced, codes, define, ids, into, linear, rows
from tests.support.timing import SHORT_LIMIT


def run(statement, *data, **settings):
    result = JsMapper(statement, **settings).run(*data)
    assert_balanced(result)
    return result


def message(result):
    assert result.status == "failed"
    return result.errors["message"].iloc[0]


def test_row_by_row_gives_each_row_in_an_array_and_keeps_its_way():
    result = run("return inputData[0].id == 2 ? [] : [{n: inputData.length}, {of: inputData[0].id}]", rows(3))
    assert list(result.output()) == [{"n": 1}, {"of": 1}, {"n": 1}, {"of": 3}]
    assert result.dropped[["trace_key", "reason"]].values.tolist() == [["2", "the statement returned no row for it"]]
    assert list(result.trace(3)["record"])[-2:] == [{"n": 1}, {"of": 3}]


def test_bulk_follows_rows_by_identity_then_by_key():
    statement = "const [a, b] = inputData.reverse(); a.id = 9; return [a, {ID: b.id}]"
    result = run(statement, rows(3), mode="bulk")
    assert [result.trace(key)["record"].iloc[-1] for key in (3, 2)] == [{**rows(3)[2], "id": 9}, {"ID": 2}]
    assert list(result.dropped["trace_key"]) == ["1"]


def test_rows_that_may_be_in_a_total_are_not_called_dropped():
    result = run("return [{total: inputData.length}]", rows(3), mode="bulk")
    assert (list(result.output()), len(result.dropped)) == ([{"total": 3}], 0)
    assert result.trace(1)["outcome"].iloc[-1] == "unknown"
    assert "3 records could not be followed" in repr(result)


@pytest.mark.parametrize(
    ("data", "mode", "seen"), [(None, "row_by_row", [None]), ([], "bulk", [[]]), ([], "Row by row", [])]
)
def test_no_input_is_null_and_an_empty_one_is_empty(data, mode, seen):
    assert [row["seen"] for row in run("return [{seen: inputData}]", data, mode=mode).output()] == seen


def test_further_inputs_are_whole_and_fresh_for_each_row():
    statement = (
        "leak = typeof leak; return [{two: inputData2.pop().id, three: inputData3, four: inputData4.length, leak}]"
    )
    result = run(statement, rows(2), pd.DataFrame(rows(5)), None, rows(1))
    assert list(result.output()) == [{"two": 5, "three": None, "four": 1, "leak": "undefined"}] * 2


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("return {ID: 1}", "must be an array of objects, not an object"),
        ("return [{}, 5]", "Row 2 of the result must be an object, not a number"),
        ("return [[{}]]", "not an array"),
        ("const a = {}; a.a = a; return [a]", "circular"),
    ],
)
def test_a_result_that_is_no_array_of_objects_fails_with_no_output(statement, said):
    result = run(statement, rows(1))
    assert said in message(result) and len(result.output()) == 0


def test_a_failed_row_ends_the_step_and_every_row_is_accounted_for():
    result = run("\nif (inputData[0].id == 2) inputData[0].no.such\nreturn inputData", rows(4), name="clean")
    assert (result.status, ids(result.output())) == ("failed", [1])
    assert result.errors[["trace_key", "location"]].values.tolist() == [["2", "clean:2"]]
    assert list(result.dropped["trace_key"]) == ["3", "4"]


@pytest.mark.parametrize("declaration", ["let ", "const ", "var ", "", "'use strict'; let "])
def test_output_data_is_the_output_of_a_failure_only(declaration):
    statement = f"{declaration}outputData = [{{ID: 7}}];\nif (inputData.length > 1) throw 'broken';\nreturn [];"
    failed = run(statement, rows(2), mode="bulk")
    assert (message(failed), list(failed.output()), len(failed.errors)) == ("broken", [{"ID": 7}], 2)
    assert list(run(statement, rows(1)).output()) == []


def test_a_failure_before_output_data_is_declared_or_with_no_input_is_still_reported():
    result = run("throw new Error('early'); let outputData = [{}]; return []")
    assert (message(result), len(result.output())) == ("Error: early", 0)


def test_output_data_that_does_not_fit_is_named():
    assert "outputData cannot be the output" in message(run("outputData = 5; throw 'x'", rows(1)))


def test_a_strict_statement_stays_strict():
    assert "undeclared is not defined" in message(run("'use strict'\nundeclared = 1\nreturn []"))


def test_log_levels_and_how_values_are_printed():
    result = run(
        "log.trace('t'); log.debug(1.5); log.info([{}]); log.warn(null); log.info({}); log.info(true); return []"
    )
    assert result.logs[["level", "message"]].values.tolist() == [
        ["TRACE", "t"],
        ["DEBUG", "1.5"],
        ["INFO", "System.Object[]"],
        ["WARN", ""],
        ["INFO", "System.Dynamic.ExpandoObject"],
        ["INFO", "True"],
    ]


def test_log_error_aborts_even_when_caught():
    result = run("let outputData = [{a: 1}]\ntry { log.error('stop') } catch (e) { outputData = [] }\nreturn [{b: 2}]")
    assert (message(result), list(result.output())) == ("stop", [{"a": 1}])
    assert result.errors["location"].iloc[0] == "JS Mapper:2"


SCHEMA = {"ID": "integer", "Login": "string", "Lines": [{"At": "datetime", "Price": "double"}]}


def test_rows_take_the_schemas_names_and_any_column_can_be_null():
    result = run("return [{login: 'a', ID: 1, Lines: [{At: new Date(0), Price: null}]}]", schema=SCHEMA)
    assert list(result.output()) == [
        {"ID": 1, "Login": "a", "Lines": [{"At": "1970-01-01T00:00:00.000Z", "Price": None}]}
    ]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("ID: 1.5, Login: '', Lines: []", 'has 1.5 in "ID", where the schema has integer'),
        ("ID: 1, Lines: []", 'lacks the schema\'s column "Login"'),
        ("ID: 1, Login: '', Lines: [], extra: 1", '"extra", which is no column'),
        ("ID: 1, Login: '', Lines: [{At: 'soon', Price: 1}]", 'in "Lines[0].At"'),
    ],
)
def test_a_row_that_does_not_fit_the_schema_is_named(row, said):
    assert said in message(run(f"return [{{{row}}}]", schema=SCHEMA))


def test_settings_that_are_wrong_are_refused():
    with pytest.raises(DocumentError, match=r'at "ID".*Did you mean "integer"'):
        JsMapper("", schema={"ID": "intger"})
    with pytest.raises(CeligoError, match='Did you mean "bulk"'):
        JsMapper("", mode="bluk")
    with pytest.raises(CeligoError, match='no column "id"'):
        JsMapper("", schema={"ID": "integer"}, checkpoint="id")
    with pytest.raises(DataError, match='No record has the key field "sk"'):
        JsMapper("return []").run(rows(1), key="sk")


NEXT_TWO = "return inputData.filter(r => r.id > (DataCheckpoint ?? 0)).slice(0, 2).map(r => ({...r, run: TaskRunID}))"


def test_the_checkpoint_moves_with_each_run_until_it_is_reset():
    mapper = JsMapper(NEXT_TWO, mode="bulk", checkpoint="id")
    assert [ids(mapper.run(rows(3)).output()) for _ in range(3)] == [[1, 2], [3], []]
    assert mapper.checkpoint == 3
    mapper.reset()
    assert [(row["id"], row["run"]) for row in mapper.run(rows(3)).output()] == [(1, 1), (2, 1)]


def test_mappers_of_one_name_share_a_checkpoint_which_the_workspace_forgets(current_ws):
    def again():
        return JsMapper(NEXT_TWO, mode="bulk", checkpoint="id", name="m").run(rows(5)).output()

    assert [(row["id"], row["run"]) for row in [*again(), *again()]] == [(1, 1), (2, 1), (3, 2), (4, 2)]
    current_ws.reset()
    assert ids(again()) == [1, 2]


def test_a_failed_run_or_a_missing_column_leaves_the_checkpoint():
    failing = JsMapper("outputData = inputData; throw 1", checkpoint="id")
    assert (len(failing.run(rows(1)).output()), failing.checkpoint) == (1, None)
    assert sorted(codes(run("return [{ID: 1}]", checkpoint="id"))) == ["checkpoint-column-missing"]


@pytest.mark.parametrize(("token", "seen"), [(None, [None, None]), ("primary", [0, "Primary"]), ((7, "B"), [7, "B"])])
def test_the_endpoint_token(token, seen):
    assert JsMapper("return [{t: [EndpointTokenID, EndpointTokenName]}]").run(token=token).output()[0]["t"] == seen


def test_a_return_cut_off_by_a_newline_gives_nothing_and_a_finding():
    result = run("const a = 1\nreturn // rows\n[{ID: a}];", rows(1))
    assert (result.status, len(result.output()), sorted(codes(result))) == ("completed", 0, ["return-before-newline"])
    assert "line 2" in result.findings["message"].iloc[0]
    assert sorted(codes(run("inputData.forEach(r => { if (!r) return\nlog.info('x') })\nreturn []", rows(1)))) == []
    assert sorted(codes(run("inputData.map(r => r)", rows(1)))) == ["mapper-returned-nothing"]


def test_a_syntax_error_is_named_with_its_line():
    with pytest.raises(ScriptError, match=r"line 2: SyntaxError[\s\S]*throw ''no''"):
        run("let a\nthrow ''no'';")


def test_a_row_that_hangs_fails_alone_and_keeps_what_came_before():
    result = run(
        "log.info('at ' + inputData[0].id); while (inputData[0].id == 3); return inputData",
        rows(4),
        time_limit=SHORT_LIMIT,
    )
    assert ("time limit" in message(result), ids(result.output())) == (True, [1, 2])
    assert (list(result.errors["trace_key"]), result.logs["message"].iloc[-1]) == (["3"], "at 3")


def test_a_row_that_crashes_the_engine_is_found():
    result = run("if (inputData[0].id == 2) 'x'.repeat(2e8).split(''); return inputData", rows(3))
    assert (ids(result.output()), list(result.errors["trace_key"])) == ([1], ["2"])


def test_long_and_odd_text_crosses_whole():
    records = [{"id": number, "text": "é😀\t\n\ud800" * 40_000} for number in range(9)]
    assert run("return inputData", records).output() == records


def test_keys_are_those_that_a_flow_gives(ws):
    records = [
        {"id": 1.0},
        {"ID": "a", "identifier": 2},
        {"id": "", "_id": True},
        {"x": 1},
        [{"id": 5}],
        {"id": "k" * 300},
    ]
    define(ws, linear({"filter": "x == 99"}, into("erp")))
    in_flow = ws.run("f", records).ignored
    assert list(run("return []", records).dropped["trace_key"]) == list(in_flow["trace_key"])


def test_outputs_feed_other_runs_and_runs_compare(ws):
    first = run("return inputData.map(r => ({id: r.id, n: 1}))", rows(2))
    define(ws, linear({}, into("erp")))
    second = run("return inputData.map(r => ({id: r.id, n: r.id}))", ws.run("f", first.output()).output())
    assert first.compare(second).df[["trace_key", "field", "before", "after"]].values.tolist() == [["2", "n", 1, 2]]
    assert "Written to the output" in repr(second.why(2))
    with pytest.raises(CeligoError, match="no flow to route"):
        ws.route(second)


def test_a_saved_mock_stays_out_of_sight_through_other_runs(ws):
    export = {"_id": "a" * 24, "name": "saved", "mockOutput": {"page_of_records": [{"record": {"note": "hush"}}]}}
    ws.add({"exports": [export]})
    ws.define_flow("mocked", "pageGenerators: [export: saved]\npageProcessors: [import: {name: erp}]")
    mapped = run("return inputData", ws.run("mocked").output())
    again = define(ws, linear()).run("f", mapped.output())
    assert again.sent() == [{"note": "hush"}]
    assert "hush" not in repr(mapped) + repr(again)


@pytest.mark.parametrize("given", [None, "batch 7", {"rate": 2}])
def test_the_local_variable_is_what_the_run_was_given(given):
    run = JsMapper("return [{seen: localVariable}]").run([{"id": 1}], local_variable=given)
    assert list(run.output()) == [{"seen": given}]


def test_a_local_variable_that_is_no_json_is_refused():
    with pytest.raises(DataError, match="local_variable: JSON has no way"):
        JsMapper("return []").run(local_variable=object())
