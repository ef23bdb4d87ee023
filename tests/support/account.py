"""A stand-in for the platform's API on this machine, and what an account answers about its errors."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

from celigo_nb.flows.downloads import api_client
from celigo_nb.flows.downloads.regions import REGIONS

TOKEN = "0f1e2d3c4b5a-test-token"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        answers = self.server.answers.get(self.path, [(404, {}, None)])
        status, headers, body = answers.pop(0) if len(answers) > 1 else answers[0]
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            status, headers, body = 401, {}, {"errors": [{"message": self.headers["Authorization"]}]}
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(b"" if body is None else json.dumps(body).encode())

    def log_message(self, *_):
        """Keeps the test's output quiet."""


@contextmanager
def serving():
    """A server that gives its `answers` to GET, by path and in turn, and notes its `requests`."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answers, server.url = [], {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


def lead_every_region_to(server, monkeypatch):
    """Waits are noted, not made."""
    server.waits = []
    for region in REGIONS:
        monkeypatch.setitem(REGIONS, region, server.url)
    monkeypatch.setattr(api_client, "time", SimpleNamespace(sleep=server.waits.append))
    monkeypatch.setenv("CELIGO_API_TOKEN", f"{TOKEN}\n")
    monkeypatch.setenv("no_proxy", "*")


def error(number, message="No", source="pre_map_hook", **fields):
    """An error of the record with this id. `data` is its retry data."""
    own = {"errorId": f"e{number}", "traceKey": str(number), "retryDataKey": f"k{number}", "data": {"id": number}}
    return own | {"message": message, "source": source, "code": "c"} | fields


def flow_path(ws):
    return f"/v1/flows/{ws.documents()['flows'][0]['_id']}"


def step_id(ws, name):
    documents = ws.documents()
    return next((each["_id"] for each in documents["exports"] + documents["imports"] if each["name"] == name), name)


def account_with(ws, **errors_by_step):
    """By path, the answers of an account in which the workspace's flow has these errors."""
    flow = flow_path(ws)
    counts = [{"_expOrImpId": step_id(ws, name), "numError": len(each)} for name, each in errors_by_step.items()]
    answers = {f"{flow}/errors": {"flowErrors": counts}}
    for name, errors in errors_by_step.items():
        step = f"{flow}/{step_id(ws, name)}"
        answers[f"{step}/errors"] = {"errors": [{k: v for k, v in each.items() if k != "data"} for each in errors]}
        answers |= {
            f"{step}/{each['retryDataKey']}/data": {"data": each["data"]} for each in errors if each.get("data")
        }
    return answers
