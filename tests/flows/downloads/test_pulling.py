import subprocess
import sys
import traceback
from contextlib import ExitStack

import pytest

from celigo_nb import CeligoError
from celigo_nb.flows.downloads.regions import REGIONS
from tests.flows.downloads.shop import CONNECTION, HOME, SCRIPT, by_id, documents
from tests.support.account import TOKEN, lead_every_region_to, serving


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda: servers.enter_context(serving())


@pytest.fixture
def api(serve, monkeypatch):
    """An account that every region leads to."""
    server, held = serve(), documents()
    held["flows"] = [each | {"_integrationId": HOME} for each in held["flows"]]
    other = {"_id": "9" * 24, "_integrationId": "8" * 24}
    server.held = by_id(held)
    server.answers = {f"/v1/{family}/{key}": [(200, {}, each)] for (family, key), each in server.held.items()} | {
        "/v1/integrations": [(200, {}, held["integrations"])],
        "/v1/flows": [(200, {"Link": f'<{server.url}/v1/flows?after=1>; rel="next"'}, [held["flows"][0], other])],
        "/v1/flows?after=1": [(200, {"Link": '</v1/flows?after=2>; rel="next"'}, held["flows"][1:])],
        "/v1/flows?after=2": [(204, {}, None)],
    }
    lead_every_region_to(server, monkeypatch)
    return server


@pytest.mark.parametrize("integration", ["Shop", HOME])
def test_one_integration_comes_with_all_it_refers_to(ws, api, integration):
    report = ws.pull(integration)
    assert by_id(ws.documents()) == api.held
    assert report.flows[0].ready and not ws.changes()
    assert api.requests.count(f"/v1/scripts/{SCRIPT}") == 1


def test_the_region_chooses_the_host(ws, api, serve, monkeypatch):
    europe = serve()
    europe.answers["/v1/integrations"] = [(204, {}, None)]
    monkeypatch.setitem(REGIONS, "eu", europe.url)
    with pytest.raises(CeligoError, match='no integration "Shop"'):
        ws.pull("Shop", region="eu")
    with pytest.raises(CeligoError, match='no region "mars"'):
        ws.pull("Shop", region="mars")
    assert not api.requests


def test_a_rate_limit_and_a_redirect_at_home_are_followed(ws, api):
    api.answers["/moved"] = api.answers["/v1/integrations"]
    api.answers["/v1/integrations"] = [(429, {"Retry-After": "7"}, None), (307, {"Location": "/moved"}, None)]
    ws.pull("Shop")
    assert api.waits == [7] and ws.names("integrations") == ["Shop"]


@pytest.mark.parametrize(("status", "header", "form"), [(302, "Location", "{}"), (200, "Link", '<{}>; rel="next"')])
def test_the_token_goes_to_no_other_origin(ws, api, serve, status, header, form):
    other = serve()
    api.answers["/v1/flows"] = [(status, {header: form.format(f"{other.url}/v1/flows")}, [])]
    with pytest.raises(CeligoError, match="points away"):
        ws.pull("Shop")
    assert not other.requests


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((429, {"Retry-After": "3600"}, None), "3,600 seconds"),
        ((429, {"Retry-After": "soon"}, None), "rate limit"),
        ((302, {"Location": "/v1/flows"}, None), "redirected too many"),
        ((200, {"Link": '</v1/flows>; rel="next"'}, []), "never end"),
        ((200, {}, {"flows": []}), "other than a list"),
        ((200, {"Content-Encoding": "gzip"}, []), "Cannot read from"),
        ((500, {}, {"errors": [{"message": f"Bad {TOKEN}"}]}), r"status 500\. Bad \*+"),
    ],
)
def test_a_failed_pull_is_explained_and_changes_nothing(ws, api, answer, message):
    api.answers["/v1/flows"] = [answer]
    with pytest.raises(CeligoError, match=message) as failure:
        ws.pull("Shop")
    shown = traceback.TracebackException(failure.type, failure.value, failure.tb.tb_next, capture_locals=True)
    assert TOKEN not in "".join(shown.format())
    assert not by_id(ws.documents()) and sum(api.waits) < 60


@pytest.mark.parametrize(("token", "message"), [("stale-one", "401"), ("two\nlines", "Copy it again"), (" ", "Set")])
def test_a_bad_token_is_explained_and_not_shown(ws, api, monkeypatch, token, message):
    monkeypatch.setenv("CELIGO_API_TOKEN", token)
    with pytest.raises(CeligoError, match=message) as failure:
        ws.pull("Shop")
    assert "CELIGO_API_TOKEN" in str(failure.value) and not any(word in str(failure.value) for word in token.split())


def test_a_document_that_the_token_cannot_read_is_reported(ws, api):
    api.answers[f"/v1/connections/{CONNECTION}"] = [(403, {}, None)]
    report = ws.pull("Shop")
    assert f"{CONNECTION} failed with status 403" in repr(report) and report.flows[0].ready


def test_httpx_is_imported_only_to_pull():
    code = "import sys, celigo_nb.workspace.workspace; print('httpx' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_an_instance_brings_its_abstract_flow_and_no_other(ws, api):
    abstract_id, stranger = "7" * 24, "6" * 24
    base = documents()["flows"][0]
    abstract = base | {"_id": abstract_id, "name": "base", "isAbstract": True}
    if steps := abstract.pop("pageProcessors", None):
        abstract["routers"] = [{"id": "r", "branches": [{"pageProcessors": steps}]}]
    instance = {"_id": "5" * 24, "name": "eu", "_integrationId": HOME, "_abstractFlowId": abstract_id}
    instance["_runNextExportIds"] = [{"_flowId": stranger, "_exportId": stranger}]
    api.answers["/v1/flows"] = [(200, {}, [instance, instance | {"_id": "4" * 24, "name": "us"}])]
    api.answers[f"/v1/flows/{abstract_id}"] = [(200, {}, abstract)]
    report = ws.pull("Shop")
    assert (ws.names("flows"), report.flows[0].problem) == (["eu", "us", "base"], None)
    assert api.requests.count(f"/v1/flows/{abstract_id}") == 1 and stranger not in str(api.requests)
