"""The advice for a line with the habits of Python works when it is followed."""

import re

import pytest

FLOW = "%%celigo_flow sync\npageGenerators: [export: {name: shop}]\npageProcessors: [import: {name: erp}]"


@pytest.mark.parametrize(
    ("line", "keys"),
    [
        ("%celigo_run sync orders[:2]", ["1", "2"]),
        ('%celigo_run sync df[df["sku"] == "s2"] --key sku', ["s2"]),
        ("%celigo_run sync shop=df.head(1) erp=lambda record: {'id': 7}", ["1"]),
        ("%celigo_run sync orders[:1] + orders[2:]", ["1", "3"]),
        ('%celigo_run sync [{"id": 9}]', ["9"]),
        ("%celigo_run sync orders.csv", ["5"]),
        ("%celigo_run sync shop=./orders.csv", ["5"]),
        ("%celigo_run sync orders key=sku", ["s1", "s2", "s3"]),
        ('%celigo_run sync orders, key="sku", test=True', ["s1", "s2", "s3"]),
        ("%celigo_run sync data=orders[:1]", ["1"]),
        ("%%celigo_hook filter df.tail(1) key=sku page_size=1", ["s3"]),
        ('%%celigo_hook filter orders[:1] --settings {"region": "EU"}', ["1"]),
    ],
)
def test_following_the_advice_runs(shell, tmp_path, monkeypatch, line, keys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "orders.csv").write_text("id\n5\n")
    shell.run_cell("import pandas\ndf = pandas.DataFrame(orders)\ndata = 'mine'").raise_error()
    shell.run_cell(FLOW).raise_error()
    body = "\nconst filter = () => true" * line.startswith("%%")
    *assignments, mended = re.findall(r"^    (.*)", str(shell.run_cell(line + body).error_in_exec), re.MULTILINE)
    shell.run_cell("\n".join(assignments)).raise_error()
    assert list(shell.run_cell(mended + body).result.outcomes["trace_key"]) == keys
    assert shell.user_ns["data"] == "mine"


def test_a_step_may_be_named_like_an_option(shell):
    shell.run_cell(FLOW.replace("shop", "key")).raise_error()
    assert len(shell.run_cell("%celigo_run sync key=orders").result.sent()) == 3
