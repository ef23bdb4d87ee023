"""However a notebook shows a secret or a private value, a lesson's HTML does not."""

import json
from html import escape, unescape
from pathlib import Path

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from celigo_nb.commands.lessons.fixed_cells import outputs_html, source_html
from celigo_nb.commands.lessons.hiding import Hider
from celigo_nb.commands.lessons.markup import Markup, real
from celigo_nb.redactor import redactor
from tests.support.fuzzing import seeded

MARK = "Zq7"
NOTEBOOK = Path("a.ipynb")
pieces = st.text("abXY19 é名<>&*_`'\"\\/.-", max_size=12)


@seeded(100)
@given(start=pieces, end=pieces, is_secret=st.booleans(), cut=st.integers(0, 20))
def test_a_planted_value_is_in_no_source_prose_or_output(start, end, is_secret, cut):
    redactor.__init__()
    value = f"a{start}{MARK}{end}longer"
    redactor.learn({"password": value} if is_secret else {})
    hider = Hider([] if is_secret else [{"customer": [value]}])
    markup = Markup(NOTEBOOK, {real(NOTEBOOK): "a"}, hider, lambda _: None)
    printed = f"{value} {[value]} {json.dumps(value)}"
    outputs = [
        *({"output_type": "stream", "name": "stdout", "text": text} for text in (printed[:cut], printed[cut:])),
        {"output_type": "error", "traceback": [f"\x1b[31m{value[:cut]}\x1b[0m{value[cut:]}"]},
        {"output_type": "display_data", "data": {"text/html": pd.DataFrame({"who": [value]}).to_html()}},
        {"output_type": "display_data", "data": {"text/html": f'<p title="{escape(value)}">'}},
    ]
    shown = [
        source_html(hider.code(f"who = {value!r}")),
        markup.markdown(f"# {value}\n\n`{value}`", hider.prose),
        *outputs_html(outputs, markup),
    ]
    assert len(shown) == 6 and [html for html in shown if MARK in unescape(html)] == []


def test_the_debug_view_masks_a_password_inside_a_string_and_names_the_record_in_hand(current_ws):
    code = f"const c = 'A=5;Pwd=a-{MARK}-1;'\nconst f = o => o.data.map(r => ({{ data: r.id > 1 ? r.a.b : r }}))"
    shown = repr(current_ws.run_hook("preMap", code, [{"id": 1}, {"id": 2}]).debug("1"))
    assert "Pwd=******" in shown and MARK not in shown
    assert shown.count('The record "2" was in hand') == 1
