"""Finds the fields that a flow cell misspells, going by the records of the flow's last run."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from celigo_nb.commands.magics.editor.samples import selections_at
from celigo_nb.data.encode import dump_json
from celigo_nb.errors import Place
from celigo_nb.flows.cells.shorthand import FlowCell
from celigo_nb.flows.plan.model import FieldRead, Plan, Step
from celigo_nb.trace.path_advice import field_name, path_in_record
from celigo_nb.trace.probes import try_reads
from celigo_nb.trace.records import RecordSequence
from celigo_nb.workspace.run_state import RunState

_MAX_RECORDS = 200


def misspelt_fields(plan: Plan, cell: FlowCell, run: RunState) -> Iterator[tuple[int, str]]:
    """Each one's line and message. Only a near miss counts, as the cell may by now add fields that the run lacked."""
    for step, stage in plan.slots():
        reads = [replace(each, optional=True) for each in stage.reads if path_in_record(each) and not each.unmapped]
        place = next(selections_at(run.trace, [(step.name, stage.name)]), None)
        if not (reads and place and (records := RecordSequence(run.trace, place[1]))):
            continue
        rows = [dump_json(each) for each in records[:_MAX_RECORDS]]
        lacking = "no record" if len(records) == len(rows) else f"none of the first {len(rows)} records"
        for read, fix in try_reads(run.prober, plan, step, reads, rows):
            if line := _line_of(read, step, cell):
                yield line, f'In the last run, {lacking} had "{field_name(read)}" here. {fix}'


def _line_of(read: FieldRead, step: Step, cell: FlowCell) -> int | None:
    """The first line of the step that has the path's names in a value. None for a step that is written elsewhere."""
    start = 1 if step.kind == "router" else cell.line_at(Place(step.id, step.name))
    if start is None:
        return None
    names = r"\W.*?".join(re.escape(key) for key in path_in_record(read) or () if key)
    written = re.compile(rf"(?!\s*#).*?(?<!\w){names}(?![\w:])")
    lines = enumerate(cell.yaml.text.split("\n"), 1)
    return next((number for number, text in lines if number >= start and written.match(text)), None)
