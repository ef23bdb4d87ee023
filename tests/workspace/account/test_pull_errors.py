import traceback

import pytest

from celigo_nb import CeligoError, samples
from celigo_nb.display import notebook
from celigo_nb.flows.downloads import api_client
from tests.support.account import TOKEN, account_with, error, flow_path, lead_every_region_to, serving, step_id
from tests.support.flows import define, linear


@pytest.fixture
def api(ws, monkeypatch):
    """An account for a flow with the imports "a" and "b". `holds` gives it errors, and `path` is that of "a"."""

    def holds(**errors):
        server.answers = {path: [(200, {}, body)] for path, body in account_with(ws, **errors).items()}

    define(ws, linear(None, "a", "b"))
    with serving() as server:
        lead_every_region_to(server, monkeypatch)
        server.holds, server.path = holds, f"{flow_path(ws)}/{step_id(ws, 'a')}"
        yield server


def held(ws):
    return ws.open_errors()[["error_id", "step", "trace_key", "retry_data"]].to_numpy().tolist()


def test_pages_are_followed_past_an_empty_one_and_a_rate_limit(ws, api):
    api.holds(a=[error(1), error(2)])
    first, second = api.answers[f"{api.path}/errors"][0][2]["errors"]
    api.answers |= {
        f"{api.path}/errors": [(200, {}, {"errors": [first], "nextPageURL": "?p=2"})],
        f"{api.path}/errors?p=2": [(200, {}, {"errors": [], "nextPageURL": f"{api.url}/p3"})],
        "/p3": [(429, {"Retry-After": "2"}, None), (200, {}, {"errors": [first, second], "nextPageURL": None})],
    }
    assert "Pulled 2 of 2 open errors" in repr(ws.pull_errors("f"))
    assert held(ws) == [[1, "a", "1", {"id": 1}], [2, "a", "2", {"id": 2}]] and api.waits == [2]


@pytest.mark.parametrize("answer", [(204, {}, None), (200, {}, {"flowErrors": []})])
def test_a_flow_can_have_no_errors(ws, api, answer):
    api.answers[f"{flow_path(ws)}/errors"] = [answer]
    assert repr(ws.pull_errors("f")) == "Pulled 0 of 0 open errors of f" and held(ws) == []


def test_errors_without_a_record_are_kept_and_say_why(ws, api):
    api.holds(a=[{"errorId": 7}, {}, error(1, data=None), error(2, data=None), error(3, data="text"), error(4)])
    api.answers[f"{api.path}/k2/data"] = [(410, {}, None)]
    report = ws.pull_errors("f")
    reasons = [reason and reason.split()[-1] for reason in report.df["why_no_data"]]
    assert reasons == ["none.", "none.", "it.", "it.", "record.", None]
    assert "No retry data for 2 errors. The account did not give it: it was purged" in repr(report)
    assert list(ws.retry("f").reproduction["result"]) == ["not retried"] * 5 + ["not reproduced"]


def test_errors_that_share_a_record_fetch_and_send_it_once(ws, api):
    api.holds(a=[error(1, '"said \\"no\\""'), error(2), error(1, errorId="again", traceKey="")])
    assert list(ws.pull_errors("f").df["message"]) == ['said "no"', "No", "No"]
    assert api.requests.count(f"{api.path}/k1/data") == 1 and len(ws.retry("f").sent("a")) == 2


def test_the_steps_share_the_limit(ws, api):
    api.holds(a=[error(n) for n in range(1, 10)], b=[error(20)])
    report = ws.pull_errors("f", limit=4)
    assert "Pulled 4 of 10 open errors" in repr(report) and "raise limit=" in repr(report)
    assert sorted(report.df["step"]) == ["a", "a", "a", "b"] and sum("/data" in each for each in api.requests) == 4


def test_pulling_again_follows_the_account_and_repeats_nothing(ws, api):
    api.holds(a=[error(1), error(2), error(3)])
    ws.pull_errors("f")
    before = held(ws)
    ws.pull_errors("f")
    assert held(ws) == before
    assert "Also listed: 2 errors" in repr(ws.pull_errors("f", limit=1)) and held(ws) == before
    # The first is resolved, the second has failed again, and the third's record is purged.
    api.holds(a=[error(2, errorId="new"), error(3, data=None)])
    ws.pull_errors("f", limit=1)
    assert [row[2] for row in held(ws)] == ["1", "3", "2"]
    assert "Closed here, as in the account: 1 error" in repr(ws.pull_errors("f"))
    assert held(ws) == [[3, "a", "3", {"id": 3}], [4, "a", "2", {"id": 2}]]


@pytest.mark.parametrize(
    ("path", "answer", "message"),
    [
        (
            "k3/data",
            (500, {}, {"errors": [{"message": TOKEN}]}),
            r"status 500\. \*+ The workspace's open errors are as",
        ),
        ("k3/data", (429, {"Retry-After": "900"}, None), "rate limit"),
        ("errors", (200, {}, {"errors": "none"}), "other than a list"),
        ("errors", (200, {}, {"errors": [], "nextPageURL": "errors"}), "never end"),
    ],
)
def test_a_failure_midway_loses_nothing(ws, api, path, answer, message):
    api.holds(a=[error(1)])
    ws.pull_errors("f")
    api.holds(a=[error(2), error(3)])
    api.answers[f"{api.path}/{path}"] = [answer]
    with pytest.raises(CeligoError, match=message) as failure:
        ws.pull_errors("f")
    shown = traceback.TracebackException(failure.type, failure.value, failure.tb.tb_next, capture_locals=True)
    assert TOKEN not in "".join(shown.format()) and held(ws) == [[1, "a", "1", {"id": 1}]]


def test_a_step_that_cannot_be_read_keeps_its_errors(ws, api):
    api.holds(a=[error(1)], b=[error(2)])
    ws.pull_errors("f")
    api.answers[f"{api.path}/errors"] = [(403, {}, None)]
    shown = repr(ws.pull_errors("f"))
    assert "1 of 2 open errors" in shown and "status 403" in shown and len(held(ws)) == 2


def test_a_next_page_on_another_origin_is_not_contacted(ws, api):
    api.holds(a=[error(1)])
    with serving() as other:
        api.answers[f"{api.path}/errors"] = [(200, {}, {"errors": [], "nextPageURL": f"{other.url}/more"})]
        with pytest.raises(CeligoError, match="points away"):
            ws.pull_errors("f")
    assert not other.requests


def test_an_interrupt_keeps_what_was_read(ws, api, monkeypatch, capsys):
    def interrupt(_):
        raise KeyboardInterrupt

    api.holds(a=[error(1), error(2), error(3)])
    api.answers[f"{api.path}/k3/data"] = [(429, {}, None)]
    monkeypatch.setattr(api_client.time, "sleep", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ws.pull_errors("f")
    assert "2 of 3 open errors" in capsys.readouterr().out and len(held(ws)) == 2


def test_a_notebook_shows_progress(ws, api, monkeypatch):
    shown = []
    monkeypatch.setattr(notebook, "in_notebook", lambda: True)
    monkeypatch.setattr(notebook, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(notebook, "_new_output", shown.append)
    api.holds(a=[error(1), error(2)])
    ws.pull_errors("f")
    assert shown[0]["text/plain"].startswith("Pulling the errors of f: 1 of 2 records read")


def test_the_token_is_not_kept_even_if_the_account_repeats_it(ws, api, tmp_path):
    api.holds(a=[error(1, f"Bad {TOKEN}", data={"id": 1, "note": TOKEN})])
    report = ws.pull_errors("f")
    assert TOKEN not in report.df.to_json() + ws.retry("f").pin(tmp_path / "c.json", allow_secrets=True).read_text()


@pytest.mark.parametrize(
    ("flow", "options", "message"),
    [
        ("f", {"limit": 0}, "limit is the most"),
        ("f", {"region": "mars"}, "no region"),
        ("f", {"account": "mine"}, "samples.account"),
        ("g", {}, 'no flow "g"'),
        (None, {}, "name or id"),
        ("f", {}, 'status 404. Is "f" a flow of this account'),
    ],
)
def test_bad_arguments_are_explained(ws, api, flow, options, message):
    with pytest.raises(CeligoError, match=message):
        ws.pull_errors(flow, **options)


def test_the_magic_pulls_the_sample_account_with_no_token(bare_shell, monkeypatch):
    monkeypatch.delenv("CELIGO_API_TOKEN", raising=False)
    bare_shell.run_line_magic("load_ext", "celigo_nb")
    bare_shell.user_ns["shop"] = samples.account()
    with pytest.raises(CeligoError, match="Pull or load the integration"):
        bare_shell.run_line_magic("celigo_pull", '"Order sync" --errors --account shop')
    with pytest.raises(CeligoError, match="goes with --errors"):
        bare_shell.run_line_magic("celigo_pull", "Shop --limit 4")
    bare_shell.run_line_magic("celigo_pull", "Shop --account shop")
    report = bare_shell.run_line_magic("celigo_pull", '"Order sync" --errors --limit 4 --account shop')
    assert (report.read, report.total) == (4, 15)
