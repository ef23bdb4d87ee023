"""The README's example and each kind of widget, in the front ends other than JupyterLab."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

import httpx
import nbformat
import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.explorer_page import ExplorerPage
from tests.browser.lab_page import KERNEL, PATIENCE_MS
from tests.support import readme

SHOWN = ["run", "run.sent()", "celigo_nb.profile(orders_df)", "lab"]
LAB = "lab = ws.route(run, 'erp')\nlab.set_branches({'Web': 'channel == \"web\"', 'Rest': None})"

MARIMO = """import marimo
app = marimo.App(width="full")

@app.cell
def _():
    import marimo as mo
    import celigo_nb
    from celigo_nb import samples
    orders_df = samples.orders()
    ws = celigo_nb.Workspace()
    ws.define_flow("order_sync", {flow!r})
    run = ws.run("order_sync", orders_df)
    {lab}
    again = mo.ui.button(label="Show again")
    mo.vstack([run.why(1008), again])
"""
MARIMO_CELL = """
@app.cell
def _():
    again
    {}
"""


@pytest.fixture
def page(lab):
    page = lab.page.context.browser.new_page(viewport={"width": 1280, "height": 1000})
    page.set_default_timeout(PATIENCE_MS)
    yield page
    page.close()


@pytest.fixture
def address(lab, lab_server):
    """Gives the address of the example's notebook under a path. JupyterLab's server has the others as extensions."""
    sources = [*readme.CELLS, f"import celigo_nb\nws = celigo_nb.current()\n{LAB}", *SHOWN]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(each) for each in sources], metadata=KERNEL)
    nbformat.write(notebook, lab.folder / "readme.ipynb")
    return lambda path: f"{lab_server['url']}{path}/readme.ipynb?token={lab_server['token']}"


@pytest.fixture
def marimo_address(tmp_path):
    flow = readme.CELLS[1].partition("\n")[2]
    source = MARIMO.format(flow=flow, lab=LAB.replace("\n", "\n    ")) + "".join(map(MARIMO_CELL.format, SHOWN))
    (tmp_path / "orders.py").write_text(source)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "marimo", "run", "orders.py", "--headless", f"--port={port}"]
    private = dict.fromkeys(["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"], str(tmp_path))
    with psutil.Popen(command, cwd=tmp_path, env=os.environ | private, stdin=subprocess.DEVNULL) as server:
        try:
            url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 120
            while not answers(f"{url}/health"):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            yield url
        finally:
            server.kill()


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).is_success
    return False


def use_the_widgets(page):
    """Each step needs an answer from the kernel."""
    expect(page.get_by_text(readme.ANSWER.partition(": ")[2]).first).to_be_visible()
    run, records, profile, lab = (ExplorerPage(page.locator(".cx").nth(at)) for at in range(-len(SHOWN), 0))
    expect(lab.root.locator(".cx-count")).to_have_count(4)
    run.open("shop", "filter", "Ignored")
    expect(run.keys.first).to_have_text("1008")
    records.search.fill("1001")
    expect(records.keys).to_have_text(["1001"])
    profile.search.fill("quant")
    expect(profile.root.locator(".cx-path-name")).to_have_text(["lines", "[*]", "quantity"])
    lab.root.get_by_role("textbox", name="Condition").first.fill("id == 1001")
    expect(lab.root.locator(".cx-count").first).to_have_text("1")
    return run


def test_notebook_7(page, address):
    page.goto(address("notebooks"))
    expect(page.locator(".jp-Notebook-ExecutionIndicator")).to_have_attribute("data-status", "idle")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_role("menu").get_by_text("Run All Cells", exact=True).click()
    use_the_widgets(page)


def test_voila(page, address):
    page.goto(address("voila/render"))
    use_the_widgets(page)


def test_marimo(page, marimo_address):
    page.goto(marimo_address)
    run = use_the_widgets(page)
    page.get_by_role("button", name="Show again").click()
    expect(run.tab("Ignored").and_(page.locator("[aria-selected=true]"))).to_have_count(0)
    use_the_widgets(page)
