"""A random flow's errors, served as an account's, are accounted for at each retry, stay open and stay private.

The oracle is the run that raised them, and a text that is planted in each record.
"""

import json
import os
import random
from collections import defaultdict

import pytest
from IPython.core.formatters import DisplayFormatter

from celigo_nb import Response
from celigo_nb.workspace.cases.file import read_case
from celigo_nb.workspace.replaying import replay
from celigo_nb.workspace.workspace import workspace_state
from tests.support import random_flows
from tests.support.account import account_with, error
from tests.support.flows import assert_balanced, define
from tests.support.random_flows import find_some, random_flow, random_records

PLANTED = "Wilhelmina Quarrington"
# A retry's pages are not the run's, so these hooks do not go by a record's place on its page.
SCRIPT = random_flows.SCRIPT.replace(" + i)", ")")


def refuse(record):
    return Response(422, errors=[f"Refused {json.dumps(record)}"])


@pytest.mark.parametrize("seed", range(12 * int(os.environ.get("FUZZ_SCALE", "1"))))
def test_pulled_errors_are_accounted_for_and_private(ws, seed, tmp_path):
    pick = random.Random(seed)
    flow, sources, imports, lookups = random_flow(pick, plain=seed % 2 == 0)
    records = [each | {"name": PLANTED} for each in [*random_records(pick)[:30], {"n": 31}, {"n": 22}]]
    found, responses = dict.fromkeys(lookups, find_some), dict.fromkeys(imports, refuse)
    first = define(ws, flow, SCRIPT).run("f", dict.fromkeys(sources, records) | found, responses)
    errors, retry_keys = defaultdict(list), {}
    for number, row in enumerate(first.errors.itertuples()):
        if row.step in (*sources, *imports) and isinstance(row.retry_data, dict | list):
            record = retry_keys.setdefault((row.step, row.trace_key, repr(row.retry_data)), number)
            errors[row.step].append(
                error(record, row.message, row.source, code=row.code, data=row.retry_data, errorId=f"e{number}")
            )
    if not errors:
        return
    ws.forget_errors()
    pulled = ws.pull_errors("f", account=account_with(ws, **errors))
    run, again = ws.retry("f", data=found, responses=responses), ws.retry("f")
    assert_balanced(run)
    assert len(ws.open_errors()) == len(run.reproduction) == sum(map(len, errors.values()))
    assert run.stages.equals(again.stages) and list(run.reproduction["result"]) == list(again.reproduction["result"])
    failed = set(zip(run.errors["step"], run.errors["message"], strict=True))
    with_hook_errors = set(pulled.df.query("source != 'application'")["trace_key"])
    for row in run.reproduction.itertuples():
        assert row.result not in ("mended", "fails later", "not retried")
        assert row.result not in ("reproduced", "fails differently") or (row.step, row.message) in failed
        if seed % 2 == 0 and row.account_message.startswith("Refused") and row.trace_key not in with_hook_errors:
            assert row.result == "reproduced"
    key = run.reproduction["trace_key"][0]
    sent = [run.sent(name) for name in imports]
    views = [pulled, ws.open_errors(), run, run.reproduction, run.why(key), run.trace(key), run.compare(first), *sent]
    for view in [*views, run.findings, run.diagnose(), run._explorer.overview]:
        assert PLANTED not in json.dumps(DisplayFormatter().format(view)[0], default=str), type(view)
    case = read_case(run.pin(tmp_path / "case.json", allow_secrets=True))
    assert PLANTED not in repr(case.expected) and replay(case, workspace_state(ws)) == []
