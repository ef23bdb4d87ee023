from celigo_nb.data.columns import Container, columns_of, joined
from celigo_nb.data.path_texts import as_condition, as_extract, as_javascript, path_label

RECORDS = [
    {"a": 1, "lines": [{"sku": "x"}, {"sku": "y"}]},
    {"a": True, "lines": {"sku": "z"}},
    {"lines": [{}, {"sku": "x"}]},
    {"a": 1.0},
    {"a": "1"},
    {"a": None},
]


def entries(column):
    values = [repr(column.values[code]) for code in column.codes]
    return list(zip(column.records.tolist(), column.parents.tolist(), values, strict=True))


def test_a_column_keeps_json_types_apart():
    column = columns_of(RECORDS)["a",]
    assert repr(column.values) == "[1, True, '1', None]"
    assert column.by_record(6).tolist() == [0, 1, -1, 0, 2, 3]


def test_elements_know_their_record_and_their_parent():
    columns = columns_of(RECORDS)
    assert entries(columns["lines", None, "sku"]) == [(0, 0, "'x'"), (0, 1, "'y'"), (2, 3, "'x'")]
    assert columns["lines",].values == [Container("array", 2), Container("object", 1)]


def test_joined_batches_equal_one_batch():
    whole, parts = columns_of(RECORDS), joined(columns_of(RECORDS[at : at + 2]) for at in (0, 2, 4, 6))
    assert {path: entries(each) for path, each in parts.items()} == {
        path: entries(each) for path, each in whole.items()
    }


def test_only_some_paths_are_taken():
    assert list(columns_of(RECORDS, depth=1)) == [(), ("a",), ("lines",)]
    assert list(columns_of(RECORDS, only=[("lines", "sku")])) == [(), ("lines",), ("lines", "sku")]
    assert ("lines", None) not in columns_of(RECORDS, arrays=False)


def test_a_path_is_written_for_each_reader():
    assert [write(("lines", None, "a.b")) for write in (path_label, as_condition, as_extract, as_javascript)] == [
        "lines[*]['a.b']",
        "lines[0].`a.b`",
        "$.lines[*]['a.b']",
        'Object.values(record.lines ?? []).map(each => each?.["a.b"])',
    ]
