"""A kernel with the old IPython, ipykernel, ipywidgets and pandas that Colab pins."""

import os
import sys
import tomllib
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel
from packaging.requirements import Requirement

from celigo_nb.display.notebook import MARKER
from tests.support import readme

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
PINNED = Path(sys.prefix, "pinned")
PATIENCE = 120


class Kernel:
    def __init__(self, client):
        self.client = client

    def run(self, code):
        """The contents of the messages that a cell gives, by their type."""
        found = {}

        def keep(message):
            found.setdefault(message["msg_type"], []).append(message["content"])

        self.client.execute_interactive(code, output_hook=keep, allow_stdin=True, timeout=PATIENCE)
        return found

    def shown(self, code):
        found = self.run(code)
        assert "error" not in found and "stream" not in found
        return [*found.get("display_data", []), *found.get("execute_result", [])][-1]

    def completed(self, code):
        reply = self.client.complete(code, reply=True, timeout=PATIENCE)["content"]
        return [code[: reply["cursor_start"]] + each for each in reply["matches"]]

    def ask(self, comm_id, data):
        self.client.shell_channel.send(self.client.session.msg("comm_msg", {"comm_id": comm_id, "data": data}))
        while (message := self.client.get_iopub_msg(timeout=PATIENCE))["msg_type"] != "comm_msg":
            pass
        return message["content"]["data"]


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    assert PINNED.is_dir(), "Run `make pinned` first."
    home = tmp_path_factory.mktemp("pinned")
    manager, client = start_new_kernel(PATIENCE, env=os.environ | {"PYTHONPATH": str(PINNED), "IPYTHONDIR": str(home)})
    try:
        kernel = Kernel(client)
        for cell in readme.CELLS:
            assert "error" not in kernel.run(cell)
        yield kernel
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_installing_replaces_no_pin():
    lines = Path(__file__).with_name("pinned.txt").read_text().splitlines()
    pins = {each.name: str(each.specifier)[2:] for each in (Requirement(line) for line in lines if "==" in line)}
    ours = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    admitted = {each.name: pins[each.name] in each.specifier for each in ours if each.name in pins}
    assert admitted == dict.fromkeys(["ipython", "ipywidgets", "numpy", "pandas", "psutil", "pyarrow"], True)


def test_the_readme_runs_on_the_old_versions(kernel):
    code = "import IPython, ipykernel, ipywidgets\n[each.__version__ for each in (IPython, ipykernel, ipywidgets)]"
    assert kernel.shown(code)["data"]["text/plain"] == "['7.34.0', '6.17.1', '7.7.1']"
    assert readme.ANSWER in kernel.shown(readme.CELLS[-1])["data"]["text/plain"]


@pytest.mark.parametrize(
    ("typed", "added"),
    [
        ("%celigo_run ord", "er_sync"),
        ("%celigo_run order_sync shop=orders_", "df"),
        ("%%celigo_flow f\npageGen", "erators"),
        ("%%celigo_flow order_sync\npageGenerators:\n- export:\n    name: shop\n    filter: stat", "us"),
        ("%%celigo_hook filter orders_df\nfunction filter(options) { options.rec", "ord"),
        ("orders_", "df"),
    ],
)
def test_completion(kernel, typed, added):
    assert [each.rstrip(": ") for each in kernel.completed(typed)] == [typed + added]


def test_an_arrow_table_is_read(kernel):
    code = """import celigo_nb, pyarrow as pa
tags = pa.array([[[("a", 1)]]], pa.list_(pa.map_(pa.string(), pa.int8())))
list(celigo_nb.current().run_hook("transform", "const f = o => o.record", pa.table({"tags": tags})).sent())"""
    assert kernel.shown(code)["data"]["text/plain"] == "[{'tags': [{'a': 1}]}]"


def test_an_error_has_no_traceback(kernel):
    (error,) = kernel.run("%celigo_run order_sink orders_df")["error"]
    assert len(error["traceback"]) == 1 and 'Did you mean "order_sync"?' in error["traceback"][0]


@pytest.mark.parametrize(
    "code",
    [
        "run",
        "run.sent()",
        "%celigo_profile orders_df",
        "%celigo_route run erp",
        "%%celigo_hook filter orders_df\nfunction filter({ record }) { return record.id > 1100 }",
    ],
)
def test_a_result_has_a_static_view_and_a_widget(kernel, code):
    data = kernel.shown(code)["data"]
    widgets = kernel.client.comm_info("jupyter.widget", reply=True, timeout=PATIENCE)["content"]["comms"]
    assert data["text/html"] and data[MARKER]["model_id"] in widgets


def test_a_widget_answers(kernel):
    widget = kernel.shown("run")["data"][MARKER]["model_id"]
    reply = kernel.ask(widget, {"method": "custom", "content": {"id": 7, "ask": "culprits"}})
    assert reply["content"] == {"id": 7, "answer": {"groups": []}}


def test_a_cell_is_checked(kernel):
    (channel,) = kernel.client.comm_info("celigo_nb.mistakes", reply=True, timeout=PATIENCE)["content"]["comms"]
    (mistake,) = kernel.ask(channel, {"source": "%%celigo_flow f\npageGenerator: []"})["mistakes"]
    assert "pageGenerators" in mistake["message"]


def test_colab_is_told_what_draws_a_widget(kernel):
    stand_in = """import sys
from unittest import mock
colab = mock.Mock(**{'_widgets._installed_url': 'manager.js'})
with mock.patch.dict(sys.modules, {'google.colab': colab, 'google.colab.output': colab}):
    display(run.sent())"""
    assert "manager.js" in str(kernel.shown(stand_in)["metadata"])
