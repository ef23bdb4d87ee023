import json

import pytest

from celigo_nb.workspace.routing.completion import Completer

RECORDS = [
    {"via": via, "Order #": 7, "ship": {"city": "Oslo"}, "lines": [{"sku": "A"}]} for via in ("till", "web", "web")
]
COMPLETER = Completer([json.dumps(record).encode() for record in RECORDS])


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
    replaced, offered = COMPLETER.complete(before)
    assert (replaced, [text for text, _ in offered]) == (typed, options)
