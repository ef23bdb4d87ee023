"""One JupyterLab server and one Chromium, shared by every browser test."""

import json
import os
import secrets
import subprocess
import sys
import time

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.chromium import ARGUMENTS, MISSING, find
from tests.browser.explorer_cells import ORDERS
from tests.browser.explorer_page import Notebook
from tests.browser.lab_page import LabPage

SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # A busy machine can take longer than the second after which a kernel's completions are dropped.
    "completer-extension/manager": {"providerTimeout": 60_000},
    "docmanager-extension/plugin": {"autosave": False},
    # Cells out of view must stay in the page for tests to find them.
    "notebook-extension/tracker": {"windowingMode": "none"},
}


@pytest.fixture(scope="package")
def lab_server(tmp_path_factory):
    """The server's own description of itself, with its `url`, `token` and `root_dir`."""
    home = tmp_path_factory.mktemp("jupyter")
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    private = {name: home / name for name in [*folders, "JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]}
    for plugin, values in SETTINGS.items():
        file = private["JUPYTERLAB_SETTINGS_DIR"] / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    command = [
        *[sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"],
        f"--ServerApp.root_dir={tmp_path_factory.mktemp('notebooks')}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
    ]
    environment = {**os.environ, **private, "JUPYTER_TOKEN": secrets.token_hex()}
    log = home / "server.log"
    with log.open("w") as output, subprocess.Popen(command, env=environment, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + 120
            # The server logs that it is running a moment before it writes this.
            description = private["JUPYTER_RUNTIME_DIR"] / f"jpserver-{server.pid}.json"
            while not (description.exists() and description.stat().st_size):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield json.loads(description.read_text())
        finally:
            server.terminate()


# Playwright's event loop runs until it is stopped, and would break later tests that start their own.
@pytest.fixture(scope="package")
def chromium():
    path = find() or pytest.fail(MISSING, pytrace=False)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=ARGUMENTS)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def _lab_page(lab_server, chromium):
    return LabPage(chromium.new_page(viewport={"width": 1280, "height": 1000}), lab_server)


@pytest.fixture
def lab(_lab_page):
    """JupyterLab in the light theme with nothing open. A test fails if the page throws."""
    yield _lab_page
    errors = _lab_page.reset()
    assert not errors


@pytest.fixture(scope="module")
def notebook(_lab_page):
    """A run of the order flow, which a module's tests share."""
    yield Notebook(_lab_page, *ORDERS)
    assert not _lab_page.reset()


@pytest.fixture
def explorer(notebook):
    return notebook.show("run")
