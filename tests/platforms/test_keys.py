"""Scripts that run outside V8 need their trace keys from Python. These must be the ones that a flow gives."""

import pytest

from celigo_nb import ScriptSnap
from celigo_nb.data.keys import ID_FIELDS

EACH_FIELD_FIRST = [{name: name for name in reversed(ID_FIELDS[at:])} for at in range(len(ID_FIELDS))]
ODD_VALUES = [{"id": value, "_id": "next"} for value in (None, "", 0, 2.0, 2.5, False, {"é": [1]}, "ab" * 200)]
OTHERS = [[{"id": "first row"}, {"id": "second row"}], {"no": "chosen", "id": 1}, {"name": "no key"}]


@pytest.mark.parametrize("key", [None, "no"])
def test_a_record_has_the_key_that_it_has_in_a_flow(ws, key):
    records = [*EACH_FIELD_FIRST, *ODD_VALUES, *OTHERS]
    in_flow = ws.run_hook("filter", "const filter = () => false", records, key=key).ignored["trace_key"]
    in_snap = ScriptSnap("", mode="disabled").run(records, key=key).ignored["trace_key"]
    assert len(in_flow) == len(records) and list(in_snap) == list(in_flow)
