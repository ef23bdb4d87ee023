"""A run for outside a notebook: as a page of its own, and as JSON."""

from html import escape
from typing import Any

from celigo_nb.display.blocks import printable
from celigo_nb.display.records import WITHHELD
from celigo_nb.display.run import run_view
from celigo_nb.redactor import redactor
from celigo_nb.trace import tables
from celigo_nb.trace.findings import findings_of
from celigo_nb.trace.trace import Trace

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
    errors = [_withheld(row) if (row.step, row.stage) in private else row._asdict() for row in tables.error_rows(trace)]
    return {
        "flow": trace.plan.flow,
        "status": trace.status,
        "counts": trace.counts(),
        "errors": redactor.value(errors),
        "findings": redactor.value([each._asdict() for each in findings_of(trace)]),
    }


def _withheld(row: tables.ErrorRow) -> dict[str, Any]:
    return row._asdict() | {"source": None, "code": None, "message": WITHHELD, "trace_key": None, "retry_data": None}
