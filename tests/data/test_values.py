"""Python reads a path, writes a key and sorts as the engine and its views do."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from celigo_nb import JsMapper, Lookup, ScriptSnap
from celigo_nb.data.values import as_text, field_value
from celigo_nb.trace.probes import evaluate
from celigo_nb.workspace.routing.completion import Completer
from celigo_nb.workspace.routing.widget import Answers
from tests.support.flows import branched, define, ids, into, linear
from tests.support.fuzzing import seeded

KEYS = st.sampled_from(["a", "a", "b", "a.b", "0", "0", "1", "01", "-1", "\u0661", "length", "constructor"])
VALUES = st.recursive(
    st.sampled_from([None, 0, "text"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)
RECORDS = st.dictionaries(KEYS, VALUES) | st.lists(VALUES, max_size=3)
PATHS = st.lists(KEYS, min_size=1, max_size=3)
NUMBERS = [1001.0, 2.5, -0.0, 1e-7, 1e16, 1.2345678901234567e20, 1e21]
TEXTS = ["1001", "2.5", "0", "1e-7", "10000000000000000", "123456789012345670000", "1e+21"]


@seeded(15)
@given(st.lists(RECORDS, min_size=20, max_size=20), st.lists(PATHS, min_size=40, max_size=40))
def test_a_path_finds_what_it_finds_in_the_engine(ws, records, paths):
    state = define(ws, linear()).run("f", [])._state
    plan, rows = state.trace.plan, [json.dumps(record).encode() for record in records]
    found = evaluate(state.prober, plan, plan.steps[0], [["extract", *path] for path in paths], rows)
    for record, values in zip(records, found, strict=True):
        expected = [value if kind == "value" else ... for kind, value in values]
        assert [field_value(record, path, ...) for path in paths] == expected


@pytest.mark.parametrize(("path", "found"), [("a.length", 1), ("a[1]", 1), ("a.01", 0), ("a.b", 0), ("x.y", 1)])
def test_a_lookup_table_reads_its_key_as_a_rule_would(path, found):
    assert len(Lookup(pd.DataFrame({"n": [2]}), on={path: "n"})({"a": [{"b": 2}, 2], "x.y": 2})) == found


def test_the_lab_offers_only_values_that_a_rule_would_find():
    completer = Completer([b'[{"length": 7, "lines": [{"n": 5}]}]'])
    assert completer.complete("lines[0].n == ")[1] == [("5", "100%")]
    assert ("7", "100%") not in completer.complete("length == ")[1]


def test_a_number_is_the_same_key_everywhere(ws):
    records = [{"id": number} for number in NUMBERS]
    assert list(map(as_text, NUMBERS)) == TEXTS
    runs = [ws.run_hook("filter", "const filter = () => false", records), ScriptSnap("", mode="disabled").run(records)]
    assert [list(run.ignored["trace_key"]) for run in runs] == [TEXTS, TEXTS]
    assert list(JsMapper("").run(records).stage("inputData", "read").table("output")["trace_key"]) == TEXTS
    table = Lookup(pd.DataFrame(records), on="id")
    assert [len(table({"id": text})) for text in TEXTS] == [1] * len(TEXTS)


def test_a_written_file_has_numbers_as_the_engine_writes_them(ws):
    flow = linear(None, into("dst", file={"type": "csv", "fileName": "out.csv"}))
    run = define(ws, flow).run("f", [{"id": number} for number in NUMBERS])
    assert run.files["out.csv"].decode().split() == ["id", *TEXTS]


@pytest.mark.parametrize(("descending", "expected"), [(False, [5, 2, 4, 1, 6, 0, 3]), (True, [6, 1, 4, 2, 5, 0, 3])])
def test_the_explorer_the_lab_and_files_sort_alike(ws, tmp_path, descending, expected):
    records = [{"id": n, "v": v} for n, v in enumerate([None, "b", 10, None, "a", 9, ["a"]])]
    del records[3]["v"]
    run = define(ws, branched([{"name": "All", "pageProcessors": [into("dst")]}])).run("f", records)
    assert list(run.stage("r", "route").table("input", sort="v", descending=descending)["id"]) == expected

    answers, sort = Answers(ws.route(run)._state), {"column": "v", "descending": descending}
    pages = [answers.sample({"group": "all", "sort": sort, "offset": offset}) for offset in (0, 6)]
    assert [int(row.key) for page in pages for row in page.rows] == expected

    (tmp_path / "in.json").write_text(json.dumps(records))
    flow = linear({"file": {"sortByFields": [{"field": "v", "descending": descending}]}})
    assert ids(define(ws, flow).run("f", tmp_path / "in.json").sent()) == expected
