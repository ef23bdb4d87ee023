import pytest
from hypothesis import given
from hypothesis import strategies as st

from celigo_nb.flows.documents.field_keys import keys_of
from celigo_nb.flows.plan.paths import EVERY, Descent, Members, Slice, field_path, json_path, target_path
from tests.support.fuzzing import seeded

QUICK = seeded(150)
ANY_KEY = st.text("ab1 .#*[]$-é:,(?", max_size=5)
PLAIN_KEY = st.text("ab1 #-é", min_size=1, max_size=5)
SPELLINGS = st.one_of(
    st.tuples(ANY_KEY, st.sampled_from(["['{}']", '["{}"]', ".['{}']"])),
    st.tuples(PLAIN_KEY, st.just(".{}")),
    st.tuples(PLAIN_KEY.map(lambda key: f"k.{key}k"), st.sampled_from(["[{}]", ".[{}]"])),
    st.tuples(st.just(EVERY), st.sampled_from(["[*]", ".*", ".[*]"])),
)


@QUICK
@given(st.lists(SPELLINGS, max_size=5))
def test_every_spelling_of_a_key_reads_back(spelled):
    text, keys = "".join(form.format(key) for key, form in spelled), [key for key, _ in spelled]
    assert json_path(f"${text}") == list(field_path(text)) == keys


@QUICK
@given(st.text("ab0٣ .*[]$'\":,-?()", max_size=14))
def test_any_text_splits_alike_for_reading_and_writing(text):
    assert len(keys_of(text)) == len(field_path(text)) == len(target_path(text))
    assert json_path(f"${text}") is not None or "(" in text


@pytest.mark.parametrize(
    ("text", "segments"),
    [
        ("$", []),
        ("$..sku", [Descent(), "sku"]),
        ("$.a[-2:]", ["a", Slice(start=-2, stop=None, step=1)]),
        ("$.a[:4:2]", ["a", Slice(start=None, stop=4, step=2)]),
        ("$[0, 'b,c']", [Members(keys=["0", "b,c"])]),
        ("$.[Last, First]", ["Last, First"]),
        ("$id", ["$id"]),
        ("$.a[?(@.b)]", None),
        ("$.a[(@.length-1)]", None),
    ],
)
def test_json_path_selectors(text, segments):
    assert json_path(text) == segments


def test_only_a_bracketed_number_is_a_position_to_write():
    assert target_path("a[2].7['3'][*]") == ("a", 2, "7", "3", EVERY)
