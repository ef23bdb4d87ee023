"""Writes the cell that runs a row's record again. It names the record, and holds none of it."""

from celigo_nb.display.explorer.expressions import key_expression, literal
from celigo_nb.errors import CeligoError
from celigo_nb.redactor import redactor
from celigo_nb.trace.arrivals import arrivals_of, visits_with_key
from celigo_nb.trace.trace import Trace


def rerun_cell(trace: Trace, run: str, key: str, record_id: int, slot: int, place: tuple[int, int] | None) -> str:
    """`run` is Python for the trace's run. `place` is the row's segment and position, if the row is a visit."""
    every, step = arrivals_of(trace, key), trace.slots[slot][0]
    here = [each for each in every if each.step is step]
    exact = [each for each in here if any((visit.part, visit.position) == place for visit in each.visits)]
    own = [each for each in here if any(visit.record_id == record_id for visit in each.visits)]
    arrival = (exact or own or here)[0]
    if arrival.text is None:
        # The source's hook made it, so it can first be given to the step that follows.
        arrival = next((each for each in every if each.visits[0].previous == arrival.visits[-1].number), arrival)
    arrival.check_runnable()
    arguments = [_key(trace, run, key), f"start={literal(arrival.step.name)}"]
    if len(alike := [each for each in every if each.step is arrival.step]) > 1:
        arguments.append(f"index={alike.index(arrival)}")
    lines = ["# Runs the record again, with the current scripts. No responder is called, so nothing is sent."]
    if answered := [each.name for each in trace.plan.steps if each.kind == "import" and each.answer == "binding"]:
        lines.append(f"# To send it, add responses={{{literal(answered[0])}: your_function}}.")
    lines.append("# To keep this cell for Run All, put your own variable for the run in place of celigo_runs[...].")
    return "\n".join([*lines, f"{run}.rerun({', '.join(arguments)})"])


def _key(trace: Trace, run: str, key: str) -> str:
    """The key itself or, where it may be private or secret, Python that reads it from the run."""
    if not trace.private_slots and redactor.value(key, trace.plan.key_field or "") == key:
        return literal(key)
    if expression := key_expression(trace, run, key, visits_with_key(trace, key)):
        return expression
    raise CeligoError("This record's trace key cannot be shown. Run it again from one of its earlier rows.")
