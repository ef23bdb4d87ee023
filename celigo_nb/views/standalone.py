"""A run for outside a notebook: as a page of its own, and as JSON."""

from html import escape
from typing import Any

from celigo_nb.masking import masked, masked_field, masked_text, secrets_in
from celigo_nb.results import tables
from celigo_nb.results.findings import findings_of
from celigo_nb.results.trace import Trace
from celigo_nb.views.blocks import printable
from celigo_nb.views.records import WITHHELD
from celigo_nb.views.run import run_view

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
</head>
<body style="margin:24px;font:14px/1.4 system-ui,sans-serif;color:#212121;background:#fff">
{view}
</body>
</html>
"""


def run_page(trace: Trace) -> str:
    return _PAGE.format(title=escape(printable(f"{trace.plan.flow}: {trace.status}")), view=run_view(trace).html())


def run_json(trace: Trace) -> dict[str, Any]:
    private = trace.private_stages
    settings = set(secrets_in([step.variables for step in trace.plan.steps]))
    return {
        "flow": trace.plan.flow,
        "status": trace.status,
        "counts": trace.counts(),
        "errors": [
            _withheld(row) if (row.step, row.stage) in private else _masked(row, settings, trace.plan.key_field or "")
            for row in tables.error_rows(trace)
        ],
        "findings": [each._asdict() | {"message": masked_text(each.message)} for each in findings_of(trace)],
    }


def _withheld(row: tables.ErrorRow) -> dict[str, Any]:
    return row._asdict() | {"source": None, "code": None, "message": WITHHELD, "trace_key": None, "retry_data": None}


def _masked(row: tables.ErrorRow, settings: set[str], key_field: str) -> dict[str, Any]:
    secrets = {*secrets_in(row.retry_data), *settings}
    key = masked_field(key_field, row.trace_key)
    return row._asdict() | {
        "code": masked_text(row.code, secrets),
        "message": masked_text(row.message, secrets),
        "trace_key": key and masked_text(key, secrets),
        "retry_data": _without(masked(row.retry_data), secrets),
    }


def _without(value: Any, secrets: set[str]) -> Any:
    """A secret may also have been copied to a field with a harmless name."""
    if isinstance(value, dict):
        return {name: _without(each, secrets) for name, each in value.items()}
    if isinstance(value, list):
        return [_without(each, secrets) for each in value]
    return masked_text(value, secrets) if isinstance(value, str) else value
