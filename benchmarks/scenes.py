"""The data and the runs on which growth.py times each ability. A scene is one shape of data at one size."""

import io
import json
import time
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import cached_property, wraps
from itertools import count
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pandas as pd
import psutil
from IPython.core.interactiveshell import InteractiveShell

import celigo_nb
from celigo_nb import Response, RoutingLab, Run, Workspace, samples
from celigo_nb.commands.cli import main

SMALL = {"records": 1000, "columns": 50, "depth": 9, "lines": 500, "namesakes": 500, "flows": 10}
"""Each shape's smaller size. `lines` are those of one order, and `namesakes` are records that share a trace key."""
_USUAL = {"records": 100, "columns": 0, "depth": 0, "lines": 2, "namesakes": 1, "flows": 1}

KEY = 0
"""Of the order that is followed. It goes down the first branch, and through both imports there."""

SCRIPT = """
function transform({ record }) {
  if (record.id % 10 === 0) console.log('Order', record.id)
  record.cents = record.amount * 100
  return record
}
function preMap({ data }) {
  if (data.some(order => order.id % 200 === 90)) throw new Error('No customer')
  return data.map(each => (each.quantity === 4 ? { errors: ['Out of stock'] } : { data: each }))
}
const handleRequest = ({ body }) => ({ statusCode: 200, headers: {}, body })
const route = () => ({ _flowId: 'inbox', _exportId: 'messages' })
"""
FLOW = """
pageGenerators: [export: {name: shop, transform: tidy.transform, filter: amount < 90 and channel != "test"}]
routers:
  - id: channel
    routeRecordsTo: first_matching_branch
    routeRecordsUsing: input_filters
    branches:
      - name: Web
        inputFilter: channel == "web"
        pageProcessors:
          - import: {name: erp, hooks: {preMap: tidy.preMap}}
          - import:
              name: stock
              oneToMany: true
              pathToMany: lines
              filter: quantity > 0
              hooks: {preMap: tidy.preMap}
              mappings: {item: $.sku}
      - name: Store
        inputFilter: channel == "store"
        pageProcessors: [import: {name: till, mappings: {order: $.id, total: $.amuont}}]
"""
_CALLS = """
import api from 'integrator-api'
function preSavePage({ data, errors, _exportId }) {
  api.state.putForResource({ resourceType: 'exports', _id: _exportId, key: `from ${data[0].id}`, value: data[0] })
  return { data, errors }
}
"""
_ARCHIVE = """
pageGenerators: [export: {name: old, hooks: {preSavePage: calls.preSavePage}}]
pageProcessors: [import: {name: folder, file: {type: json, fileName: orders.json}}]
"""
_INBOUND = {
    "apis": [{"_id": "echo", "name": "echo", "script": {"_scriptId": "s", "function": "handleRequest"}}],
    "connections": [
        {"_id": "c", "name": "partner", "as2": {"contentBasedFlowRouter": {"_scriptId": "s", "function": "route"}}}
    ],
    "exports": [{"_id": "messages", "name": "messages", "file": {"type": "json"}}],
    "imports": [{"_id": "tray", "name": "tray"}],
    "flows": [
        {
            "_id": "inbox",
            "name": "inbox",
            "schedule": "? 0 * * * *",
            "pageGenerators": [{"_exportId": "messages"}],
            "pageProcessors": [{"type": "import", "_importId": "tray"}],
        }
    ],
    "scripts": [{"_id": "s", "name": "tidy", "content": SCRIPT}],
}


def cpu_seconds() -> float:
    """Of this process and its workers. A busy machine changes that far less than the time on the clock."""
    own = psutil.Process()
    seconds = time.process_time() + sum(own.cpu_times()[2:4])
    for child in own.children():
        with suppress(psutil.NoSuchProcess):
            seconds += sum(child.cpu_times()[:4])
    return seconds


def untimed(method: Callable[..., Any]) -> Callable[..., Any]:
    """What an ability needs is no part of its time."""

    @wraps(method)
    def prepare(scene: "Scene", *arguments: Any) -> Any:
        before, start = scene.preparing, cpu_seconds()
        result = method(scene, *arguments)
        scene.preparing = before + cpu_seconds() - start
        return result

    return prepare


def prepared(method: Callable[..., Any]) -> Any:
    return cached_property(untimed(method))


def _erp(order: dict[str, Any]) -> Any:
    return Response(422, errors=["The amount is too large."]) if order["amount"] > 70 else {"id": order["id"]}


class Scene:
    def __init__(self, shape: str, size: int, folder: Path) -> None:
        self.sizes, self.preparing = _USUAL | {shape: size}, 0.0
        self._folder, self._numbers = folder, count()

    def close(self) -> None:
        if "ws" in vars(self):
            self.ws.close()

    def path(self, suffix: str = "") -> Path:
        return self._folder / f"{next(self._numbers)}{suffix}"

    def _order(self, number: int) -> dict[str, Any]:
        lines = range(self.sizes["lines"] if number == KEY else 2)
        notes: Any = f"note {number}"
        for level in range(self.sizes["depth"]):
            notes = {"level": level, "inner": notes}
        return {
            "id": KEY if number < self.sizes["namesakes"] else number,
            "channel": ("web", "store", "web", "phone")[number % 4],
            "amount": number * 37 % 97,
            "lines": [{"sku": f"item {at}", "quantity": (at + 1) % 5} for at in lines],
            "notes": notes,
            **{f"field{at}": f"text {number % (at + 2)}" if at % 2 else number + at for at in self._columns},
        }

    @property
    def _columns(self) -> range:
        return range(self.sizes["columns"])

    @prepared
    def orders(self) -> list[dict[str, Any]]:
        return [self._order(number) for number in range(self.sizes["records"] + self.sizes["namesakes"] - 1)]

    @prepared
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.orders)

    @prepared
    def file(self) -> Path:
        (path := self.path(".json")).write_text(json.dumps(self.orders), encoding="utf-8")
        return path

    @prepared
    def csv(self) -> Path:
        self.frame.to_csv(path := self.path(".csv"), index=False)
        return path

    @prepared
    def misspelt(self) -> dict[str, str]:
        """A mapping with a wrong name for each column."""
        return {"total": "$.amuont"} | {f"to{at}": f"$.feild{at}" for at in self._columns}

    @prepared
    def ws(self) -> Workspace:
        ws = Workspace()
        ws.add(_INBOUND | {"lookupcaches": [{"_id": "k", "name": "known"}]})
        ws.define_script("calls", _CALLS)
        ws.define_flow("archive", _ARCHIVE)
        ws.define_flow("orders", FLOW)
        for number in range(1, self.sizes["flows"]):
            steps = f"pageGenerators: [export: {{name: from{number}, transform: tidy.transform}}]\n"
            steps += f"pageProcessors: [import: {{name: to{number}, filter: amount > 1, mappings: {{order: $.id}}}}]"
            ws.define_flow(f"flow{number}", steps)
        return ws

    def run_orders(self, data: Any = None) -> Run:
        return self.ws.run("orders", self.frame if data is None else data, {"erp": _erp})

    @untimed
    def new_run(self) -> Run:
        """One that nothing has been asked of, whose errors are the only open ones."""
        self.ws.forget_errors()
        return self.run_orders()

    @prepared
    def run(self) -> Run:
        return self.new_run()

    @prepared
    def changed_run(self) -> Run:
        """With another value in every column of numbers."""
        return self.run_orders(self.frame.assign(**dict.fromkeys(["amount", *self.frame.columns[5::2]], -1)))

    @prepared
    def archive_run(self) -> Run:
        return self.ws.run("archive", self.frame)

    @untimed
    def given(self, prepare: Callable[[], Any]) -> Any:
        return prepare()

    @prepared
    def records(self) -> Any:
        return self.run.output("shop")

    @prepared
    def profile(self) -> Any:
        return celigo_nb.profile([*self.orders, self.orders[1] | {"amount": "12"}])

    @prepared
    def coverage(self) -> Any:
        return self.run.coverage()

    @prepared
    def debug(self) -> Any:
        return self.run.debug(KEY, "erp", "preMap")

    @prepared
    def _lab(self) -> RoutingLab:
        return self.ws.route(self.run)

    @untimed
    def new_lab(self) -> RoutingLab:
        """With no edit, and with answers that its branches do not give."""
        lab = self._lab
        lab.start_again()
        amounts = {order["id"]: order["amount"] for order in self.orders[::2]}
        lab.expect({key: "Web" if amount < 50 else "Store" for key, amount in amounts.items() if amount < 90})
        repr(lab)
        return lab

    @prepared
    def download(self) -> Path:
        self.ws.save(path := self.path(".zip"))
        return path

    @prepared
    def case(self) -> Path:
        return self.run.pin(self.path(".json"))

    @prepared
    def capture(self) -> Path:
        """A test run in which the platform's transform changed nothing, so every record differs."""
        items = [{"record": order, "traceKey": str(order["id"])} for order in self.orders]
        (folder := self.path()).mkdir()
        stages = [{"name": "transform", "input": items, "output": items}]
        (folder / "shop.json").write_text(json.dumps({"stages": stages}), encoding="utf-8")
        return folder

    @prepared
    def account(self) -> dict[str, Any]:
        """The samples' account, already pulled, with an open error for each order."""
        answers = samples.account()
        step = next(path for path, answer in answers.items() if path.endswith("/errors") and "errors" in answer)
        like = answers[step]["errors"][0]
        keys = [str(order["id"]) for order in self.orders]
        answers[step] = {"errors": [like | {"errorId": key, "traceKey": key, "retryDataKey": key} for key in keys]}
        step = step.removesuffix("/errors")
        answers |= {f"{step}/{order['id']}/data": {"data": order} for order in self.orders}
        self.ws.pull("Shop", account=answers)
        return answers

    @untimed
    def place(self, step: str, stage: str, tab: str = "input") -> dict[str, Any]:
        """A table of the explorer, as a question names it."""
        slots = self.run._state.trace.slots
        slot = next(each.slot for owner, each in slots if (owner.name, each.name) == (step, stage))
        return {"slot": slot, "tab": tab, "offset": 0, "limit": 25}

    @prepared
    def row(self) -> dict[str, Any]:
        """The followed order's row at a hook."""
        place = self.place("erp", "preMap")
        return place | {"row": self.ask(self.explorer, "table", **place)["rows"][0]["row"]}

    @prepared
    def explorer(self) -> Any:
        return self.run._explorer

    def ask(self, widget: Any, name: str, /, **question: Any) -> Any:
        """Puts a question as the view does, again and again while the answer only tells of progress."""
        replies: list[dict[str, Any]] = []
        widget.send = replies.append
        while not replies or (name == "summaries" and "columns" not in replies[-1]["answer"]):
            widget._reply(None, {"ask": name, **question}, None)
            if "error" in replies[-1]:
                raise RuntimeError(replies[-1]["error"])
        return replies[-1]["answer"]

    @prepared
    def _shell(self) -> InteractiveShell:
        shell = InteractiveShell.instance()
        celigo_nb.load_ipython_extension(shell)
        return shell

    def magic(self, name: str, line: str = "", cell: str | None = None, **variables: Any) -> Any:
        shell = self._shell
        shell.user_ns.update(variables)
        with patch.object(celigo_nb, "current", lambda: self.ws), redirect_stdout(io.StringIO()):
            return shell.run_line_magic(name, line) if cell is None else shell.run_cell_magic(name, line, cell)

    def command(self, *arguments: object) -> None:
        with redirect_stdout(io.StringIO()):
            if main(list(map(str, arguments))) > 1:
                raise RuntimeError("The command refused its input.")
