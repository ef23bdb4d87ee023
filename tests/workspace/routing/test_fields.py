import json

import pytest

from celigo_nb.workspace.routing.fields import Fields

RECORDS = [
    {"via": via, "Order #": 7, "ship": {"city": "Oslo"}, "lines": [{"sku": "A"}]} for via in ("till", "web", "web")
]
FIELDS = Fields([json.dumps(record).encode() for record in RECORDS])


@pytest.mark.parametrize(
    ("before", "typed", "options"),
    [
        ("a > 1 and cit", "cit", ["ship.city"]),
        ("`Ord", "`Ord", ["`Order #`"]),
        ("not lines", "lines", ["lines[0].sku", "lines.length"]),
        ("via == ", "", ['"web"', '"till"']),
        ('via in ["web", "T', '"T', ['"till"']),
        ("`Order #` >= ", "", ["7"]),
        ('via == "web"', "", []),
        ('note == "this and shi', "", []),
    ],
)
def test_completion(before, typed, options):
    replaced, offered = FIELDS.complete(before)
    assert (replaced, [text for text, _ in offered]) == (typed, options)
