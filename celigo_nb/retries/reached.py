"""The trace keys that a run brought to a success or an error at a step."""

import numpy as np

from celigo_nb.plan.model import Step, Submit
from celigo_nb.results.key_hashes import Hashes
from celigo_nb.results.trace import SENT, Trace


def keys_decided(trace: Trace, step: Step) -> Hashes:
    """In order, for `are_among`."""
    slots = range(step.stages[0].slot, step.exit.slot + 1)
    submits = [stage.slot for stage in step.stages if isinstance(stage, Submit)]
    # A lookup whose results are filtered out has still succeeded.
    of_results = step.result_slots
    count = int(trace.outline.extents()["highest_id"].max(initial=-1)) + 1
    keys = np.zeros(count, np.int64)
    # Children share an id, so one that is ignored must not hide another's fate.
    reached, decided, undecided = np.zeros((3, count), bool)
    with_verdicts = set(trace.outline.parts_at(slots, "ignored", "dropped", "unknown", "failed"))
    for part in trace.outline.parts_at(slots):
        segment = trace.segments[part]
        events = segment.events()
        ids = np.unique(events["id"][(events["slot"] >= slots.start) & (events["slot"] < slots.stop)])
        hashes = segment.key_hashes(ids)
        known = hashes != hash(None)
        keys[ids[known]], reached[ids[known]] = hashes[known], True
        for slot in submits:
            decided[events["id"][(events["slot"] == slot) & (events["mark"] == SENT) & (events["output"] >= 0)]] = True
        for verdict in segment.details("verdicts") if part in with_verdicts else []:
            if verdict["slot"] in slots and verdict["outcome"] == "failed":
                decided[verdict["id"]] = True
            elif verdict["slot"] in slots and (verdict["slot"] not in of_results or verdict["outcome"] == "dropped"):
                undecided[verdict["id"]] = True
    return np.sort(keys[reached & (decided | ~undecided)])
