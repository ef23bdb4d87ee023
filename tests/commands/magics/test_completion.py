"""Completion as a front end gets it from a kernel, with jedi on."""

import pytest
from jupyter_client.manager import run_kernel

from celigo_nb import samples

SETUP = [
    "%load_ext celigo_nb\n%reload_ext celigo_nb\n%config Completer.use_jedi = True\norders_df = []",
    "%%celigo_script orders\nfunction f() {}",
    "%%celigo_flow order_sync\npageGenerators: [{export: {name: shop}}]\npageProcessors: [{import: {name: erp}}]",
    "%%celigo_flow 'my flow'\npageGenerators: [{export: {name: web shop}}]\npageProcessors: [{import: erp}]",
    "%%celigo_flow ns\n" + samples.netsuite_flow(),
    "first_run = %celigo_run order_sync orders_df",
]


@pytest.fixture(scope="module")
def kernel():
    with run_kernel() as client:
        for cell in SETUP:
            assert client.execute(cell, reply=True, timeout=120)["content"]["status"] == "ok"
        yield client


@pytest.mark.parametrize(
    ("before", "typed", "offered"),
    [
        ("%celigo_route ", "", {"first_run"}),
        ("%celigo_route first_run ", "", {"erp"}),
        ("%celigo_run ", "", {"order_sync", '"my flow"', "ns"}),
        ("a = 1\nruns[0] = %celigo_run ", "or", {"order_sync"}),
        ("%celigo_run order_sync --from ", "", {"shop", "erp"}),
        ("%celigo_run ", "my", {'"my flow"'}),
        ("%celigo_run ", '"my f', {'"my flow"'}),
        ("%celigo_run ", "'my f", {"'my flow'"}),
        ("%celigo_run ", '"or', {'"order_sync"'}),
        ("%celigo_run order_sync ", "", {"first_run", "shop=", "erp=", "orders_df"}),
        ('%celigo_run "my flow" ', '"web s', {'"web shop"='}),
        ('%celigo_run "my flow" "web shop"=', "or", {"orders_df"}),
        ("%celigo_run order_sync shop=", "", {"first_run", "orders_df"}),
        ("%celigo_run ns ", "orders.i", {"orders.internalIdLookup="}),
        ("%celigo_run order_sync ", "erp.", {"erp.preMap=", "erp.postMap=", "erp.postResponseMap="}),
        ('%celigo_run "my flow" ', '"web shop.', {'"web shop.preSavePage"='}),
        ("%celigo_run order_sync erp.preMap=", "or", {"orders_df"}),
        ("%celigo_run ns ", "it", {"items="}),
        ("%celigo_run unknown ", "or", {"orders_df"}),
        ("%celigo_run order_sync ", "--", {"--key", "--test", "--from", "--only", "--settings", "--now", "--sources"}),
        ("%celigo_pull ", "or", {"order_sync"}),
        ("%celigo_pull order_sync ", "--e", {"--errors"}),
        ("%%celigo_flow ", "or", {"order_sync"}),
        ("%%celigo_script ", "or", {"orders"}),
        ("%celigo_stub ", "postS", {"postSubmit"}),
        ("%%celigo_hook ", "pre", {"preMap", "preParse", "preSavePage"}),
        ("%%celigo_hook preMap ", "or", {"orders_df"}),
        ("%%celigo_hook preMap orders_df ", "--page-", {"--page-size"}),
        ("%%celigo_hook preMap orders_df --settings ", "or", {"orders_df"}),
        ("%%celigo_hook preMap orders_df --responses=", "or", {"orders_df"}),
        ("%%celigo_hook --key id preMap ", "or", {"orders_df"}),
        ("%%js_mapper m orders_df ", "or", {"orders_df"}),
        ("%%script_snap s --validate ", "or", {"orders_df"}),
        ("%%script_snap s --language ", "py", {"python"}),
        ("len(", "orders_", {"orders_df"}),
    ],
)
def test_what_the_line_becomes(kernel, before, typed, offered):
    reply = kernel.complete(before + typed, reply=True, timeout=120)["content"]
    kept = (before + typed)[: reply["cursor_start"]]
    assert {kept + match for match in reply["matches"]} == {before + each for each in offered}
