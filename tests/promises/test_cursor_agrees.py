"""On random flows, cut off at any key, completion finds the place that a YAML parser gives that key."""

import io
import json
import os
import random

import pytest
from ruamel.yaml import YAML, MappingNode, SequenceNode

from celigo_nb.flows.cells.cursor import find_cursor
from tests.support.random_flows import random_flow


def keys_in(node, above=()):
    """Where each key starts in the text, and the keys above it."""
    if isinstance(node, SequenceNode):
        for member in node.value:
            yield from keys_in(member, above)
    elif isinstance(node, MappingNode):
        for key, value in node.value:
            yield key.start_mark.index, above
            yield from keys_in(value, (*above, key.value))


@pytest.mark.parametrize("seed", range(4 * int(os.environ.get("FUZZ_SCALE", "1"))))
@pytest.mark.parametrize("style", ["block", "mixed", "braces", "json"])
def test_the_cursor_is_where_yaml_has_it(seed, style):
    pick, yaml, written = random.Random(seed), YAML(typ="safe", pure=True), io.StringIO()
    flow = json.dumps(random_flow(pick)[0], indent=pick.choice([None, 2]))
    yaml.default_flow_style = {"block": False, "braces": True}.get(style)
    yaml.width = 10_000
    yaml.dump(json.loads(flow), written)
    text = flow if style == "json" else written.getvalue()
    for start, above in pick.choices(list(keys_in(yaml.compose(text))), k=15):
        for after in (text[start + 1 :], ""):
            cursor = find_cursor(text[: start + 1], after)
            assert cursor.key is None
            assert tuple(each.under for each in cursor.node.outwards() if each.parent)[::-1] == above
