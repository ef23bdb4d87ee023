"""The trace keys that a run brought to a success or an error at a step."""

from celigo_nb.plan.model import CollectResults, FindResults, Step, Submit
from celigo_nb.results.trace import SENT, Trace


def keys_decided(trace: Trace, step: Step) -> set[str]:
    slots = range(step.stages[0].slot, step.exit.slot + 1)
    submits = [stage.slot for stage in step.stages if isinstance(stage, Submit)]
    # A lookup whose results are filtered out has still succeeded.
    bounds = [stage.slot for stage in step.stages if isinstance(stage, FindResults | CollectResults)]
    of_results = range(bounds[0] + 1, bounds[-1]) if bounds else range(0)
    keys: dict[int, str] = {}
    undecided: set[int] = set()
    # Children share an id, so one that is ignored must not hide another's fate.
    decided: set[int] = set()
    for segment in trace.segments:
        tallies = [tally for slot, tally in segment.tallies.items() if slot in slots]
        if not tallies:
            continue
        events, known = segment.events(), segment.keys()
        here = events[(events["slot"] >= slots.start) & (events["slot"] < slots.stop)]
        keys |= {each: known[each] for each in here["id"].tolist() if each in known}
        for slot in submits:
            decided.update(here["id"][(here["slot"] == slot) & (here["mark"] == SENT) & (here["output"] >= 0)].tolist())
        if any(tally.ignored or tally.dropped or tally.unknown or tally.failed for tally in tallies):
            for verdict in segment.details("verdicts"):
                if verdict["slot"] in slots and verdict["outcome"] == "failed":
                    decided.add(verdict["id"])
                elif verdict["slot"] in slots and (
                    verdict["slot"] not in of_results or verdict["outcome"] == "dropped"
                ):
                    undecided.add(verdict["id"])
    return {key for each, key in keys.items() if each in decided or each not in undecided}
