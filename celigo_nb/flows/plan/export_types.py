"""Plans how much a source reads: by its export's `type`, and by the options of the run."""

from datetime import timedelta

from celigo_nb.errors import CeligoError, DocumentError, Place, suggest
from celigo_nb.flows.documents import model
from celigo_nb.flows.plan.model import Delta, Read, Step
from celigo_nb.flows.plan.run_options import Window, as_time, iso
from celigo_nb.flows.plan.scope import FlowScope

_MAX_TEST_RECORDS = 100


class _Delta(model.Model):
    start_date: str | None = None
    lag_offset: float | None = None
    date_format: str | None = None
    date_field: str | None = None


class _Once(model.Model):
    boolean_field: str | None = None


class _Test(model.Model):
    limit: int | None = None


def apply_export_type(scope: FlowScope, step: Step, document: model.Document, place: Place) -> None:
    kind = document.get("type")
    if kind == "delta":
        step.delta = _delta(scope, document, place.at("delta"))
    elif kind == "once":
        step.once_field = model.typed(_Once, document.get("once") or {}, place.at("once")).boolean_field
        if not step.once_field:
            scope.note(
                "not-simulated", feature="A once export with no once.booleanField", effect="every record is read"
            )
    elif kind == "test":
        limit = model.typed(_Test, document.get("test") or {}, place.at("test")).limit
        step.max_rows = 1 if limit is None else limit
        if not 1 <= step.max_rows <= _MAX_TEST_RECORDS:
            raise DocumentError(f"test.limit is from 1 to {_MAX_TEST_RECORDS}, not {limit}.", place.at("test", "limit"))
    if scope.run_options.test:
        page = next(stage.page_size for stage in step.stages if isinstance(stage, Read))
        step.max_rows = min(page, step.max_rows or page)


def _delta(scope: FlowScope, document: model.Document, place: Place) -> Delta:
    stored = model.typed(_Delta, document.get("delta") or {}, place)
    if stored.date_field and document.get("adaptorType") == "HTTPExport":
        advice = "Put {{lastExportDateTime}} in the request."
        raise DocumentError(f"Unsupported dateField in export.delta.dateField. {advice}", place.at("dateField"))
    start, end = scope.run_options.windows.get(document["_id"]) or _window(scope, document["_id"], stored, place)
    return Delta(start=iso(start), end=iso(end), format=stored.date_format or None)


def _window(scope: FlowScope, export_id: str, stored: _Delta, place: Place) -> Window:
    run_options = scope.run_options
    start = as_time(stored.start_date)
    if stored.start_date and not start:
        raise DocumentError(f'delta.startDate must be an ISO time, not "{stored.start_date}".', place.at("startDate"))
    if checkpoint := run_options.checkpoints.get(export_id):
        try:
            start = checkpoint - timedelta(milliseconds=stored.lag_offset or 0)
        except (OverflowError, ValueError):
            raise DocumentError("delta.lagOffset is out of range.", place.at("lagOffset")) from None
    end = run_options.until or scope.started
    return Window(run_options.since or start or end, end)


def choose_sources(scope: FlowScope) -> None:
    """Makes idle the sources that this run does not read. A test run reads one."""
    run_options = scope.run_options
    chosen = sources = [step for step in scope.steps if step.kind == "source"]
    if run_options.sources is not None:
        for name in run_options.sources:
            if not any(name in (step.name, step.id) for step in sources):
                raise CeligoError(f'The flow has no source "{name}". {suggest(name, [step.name for step in sources])}')
        chosen = [step for step in sources if step.name in run_options.sources or step.id in run_options.sources]
        if run_options.test and len(chosen) > 1:
            raise CeligoError("A test run reads one source, so name only one.")
    elif run_options.test:
        chosen = [min(sources, key=lambda step: (step.id not in scope.given, step.answer is None))]
    if (run_options.since or run_options.until) and not any(step.delta for step in chosen):
        raise CeligoError('A window needs a source with type "delta", and this run reads none.')
    for step in sources:
        if not any(step is each for each in chosen):
            step.idle, step.answer, step.mock_records = True, None, []
