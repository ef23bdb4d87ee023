"""What became of each source record in the end, worked out for all of them at once from the run's events.

A record's copies, children and lookup results all count as the record. Each way that one of those ended is an
*ending*, and the record's outcome is the first of `OUTCOMES` among its endings.
"""

from collections import defaultdict, deque
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from celigo_nb.flows.plan.model import Group, PostSubmit, PreSavePage, Read, ResponseTransform, Route, Submit
from celigo_nb.flows.reasons import IN_FLIGHT
from celigo_nb.trace.record_path import ABSORBED, INTERMITTENT, classification, messages_of
from celigo_nb.trace.records import Selection
from celigo_nb.trace.storage.segment import EVENT
from celigo_nb.trace.trace import SENT, Trace

OUTCOMES = ("failed", "delivered", "dropped", "unknown", "ignored", "passed")
"""`unknown` is a record that could not be followed through a script."""

_Numbers = NDArray[Any]
_Verdict = dict[str, Any]


class RunOutcomes:
    """The endings of one run's records. A `record` is an id: that of a row, of a group, or of what a hook added."""

    def __init__(self, trace: Trace, retries: list[Trace] | None = None) -> None:
        self._trace, self._retries = trace, trace.retries if retries is None else retries
        segments = trace.segments
        events = [each.events() for each in segments] or [np.empty(0, EVENT)]
        self._slot, self._id, self._mark = (_column(events, name) for name in ("slot", "id", "mark"))
        self._has_input, self._has_output = (_column(events, name) >= 0 for name in ("input", "output"))
        self._previous = np.arange(len(self._id))
        """The event that each follows from, or itself if it is a record's first."""
        if segments:
            self._previous -= np.concatenate([each.distances_back() for each in segments])
        self._is_first = self._previous == np.arange(len(self._id))
        self._record = self._id[_ends(self._previous)]

    def by_source_record(self) -> pd.DataFrame:
        """A row for each record that was read or retried, in that order.

        It has the step number of its `source` (-1 in a retry), its `trace_key`, the `record` that it went on as, which
        for a row of a group is the group, and the columns of the ending that decided its outcome.
        """
        firsts = self._first_events()
        ids = self._id[firsts]
        deciding = self.endings.sort_values("outcome", kind="stable").drop_duplicates("record").set_index("record")
        table = deciding.reindex(self._went_on_as[ids]).reset_index(names="record")
        steps = np.array([number for number, step in enumerate(self._trace.plan.steps) for _ in step.stages])
        keys: dict[int, str] = {}
        for segment in self._trace.segments:
            keys |= segment.keys()
        table["source"] = -1 if self._trace.plan.retry else steps[self._slot[firsts]]
        table["trace_key"] = pd.Series([keys.get(each) for each in ids.tolist()], dtype=object)
        return table

    @cached_property
    def endings(self) -> pd.DataFrame:
        """A row for each: `record`, `outcome`, `slot`, `reason`, `branch`. A retry's replace the failure that it had.

        Every record has a `passed` ending, at the last stage that it reached, which counts only if it has no other.
        """
        verdicts = self._verdicts()
        retried, later = self._taken_up_by_retry(verdicts)
        stopped = [each for each in verdicts if id(each) not in retried]
        shown = np.array([stage.error_source is not None for _, stage in self._trace.slots])
        reached = np.flatnonzero(shown[self._slot] | self._is_first)
        last = reached[~pd.Index(self._record[reached]).duplicated(keep="last")]
        own = [self._of_verdicts(stopped), self._of_events(self._deliveries(verdicts), "delivered")]
        table = pd.concat([*own, *later, self._of_events(last, "passed")], ignore_index=True)
        return table[table["record"] >= 0]

    def records_at(self, selection: Selection) -> _Numbers:
        """Which record each one of a stage's whole input or output is, or went on as."""
        has_side = self._has_input if selection.side == "input" else self._has_output
        return np.asarray(self._went_on_as[self._record[(self._slot == selection.slot) & has_side]])

    def records_reaching(self, slots: list[int]) -> _Numbers:
        return np.asarray(self._went_on_as[self._record[np.isin(self._slot, slots) & (self._record >= 0)]])

    def records_of(self, verdicts: list[_Verdict]) -> _Numbers:
        events = self._events_of(verdicts) if verdicts else np.empty(0, np.intp)
        return np.asarray(self._record[events[events >= 0]])

    def arrivals(self) -> list[tuple[int, NDArray[np.bool_]]]:
        """Each stage at which the run was given records, and which ones of its input those are."""
        given = np.zeros(len(self._id), bool)
        given[self._first_events()] = True
        return [(slot, given[(self._slot == slot) & self._has_input]) for slot in np.unique(self._slot[given]).tolist()]

    @cached_property
    def _went_on_as(self) -> _Numbers:
        """By id: the record itself or, for a row of a group, the group."""
        groups = np.flatnonzero(self._at(Group, in_source=True) & ~self._has_input)
        rows = np.flatnonzero(self._at(Group, in_source=True) & (self._mark == ABSORBED))
        went_on_as = np.arange(self._id.max(initial=0) + 1)
        # A group's event comes straight after those of its rows.
        went_on_as[self._id[rows]] = self._id[groups[groups.searchsorted(rows)]]
        return went_on_as

    def _at(self, kind: Any, *, in_source: bool = False) -> NDArray[np.bool_]:
        """Which events are at a stage of this kind."""
        slots = self._trace.slots
        fits = [isinstance(stage, kind) and (step.kind == "source" or not in_source) for step, stage in slots]
        return np.array(fits).take(self._slot)

    def _first_events(self) -> _Numbers:
        """Those of the records that the run was given, and did not make."""
        if not self._trace.plan.retry:
            is_read = self._at(Read)
            if self._trace.status != "completed":
                # The first rows wait at the source's first stage, which need not be its read.
                cut = [each for each in self._trace.verdicts("dropped") if each["reason"] in IN_FLIGHT]
                places = [self._place(each["id"], each["slot"]) for each in cut]
                is_read |= np.isin(self._place(self._id, self._slot), places)
            return np.flatnonzero(is_read & self._is_first)
        made = self._at(Group | PreSavePage, in_source=True) & ~self._has_input
        firsts = np.flatnonzero(self._is_first & ~made & (self._id >= 0))
        return firsts[np.unique(self._id[firsts], return_index=True)[1]]

    def _verdicts(self) -> list[_Verdict]:
        """Less those of lookup results that were left out, which their record goes on without."""
        trace = self._trace
        results = {slot for step in trace.plan.steps for slot in step.result_slots}
        parts = trace.segment_index.parts_with("verdicts")
        every = (verdict for part in parts for verdict in trace.segments[part].details("verdicts"))
        return [each for each in every if each["outcome"] == "failed" or each["slot"] not in results]

    def _deliveries(self, verdicts: list[_Verdict]) -> _Numbers:
        """The events of records that a destination accepted, unless `postSubmit` then had them ignored."""
        accepted = self._at(Submit) & (self._mark == SENT) & self._has_output
        if len(reviews := np.flatnonzero(self._at(PostSubmit) & ~self._has_output)):
            ignored = [self._place(each["id"], each["slot"]) for each in verdicts if each["outcome"] == "ignored"]
            before = self._previous[reviews[np.isin(self._place(self._id[reviews], self._slot[reviews]), ignored)]]
            accepted[np.where(self._at(ResponseTransform)[before], self._previous[before], before)] = False
        return np.flatnonzero(accepted)

    def _place(self, ids: Any, slots: Any) -> Any:
        """One number for an id at a stage."""
        return np.int64(len(self._trace.slots)) * ids + slots

    def _events_of(self, verdicts: list[_Verdict]) -> _Numbers:
        """The event at which each stopped, or else its record's first. A verdict of no known record has -1."""
        ids, slots = (np.array([each[name] for each in verdicts], np.int64) for name in ("id", "slot"))
        stops = np.flatnonzero(~self._has_output & (self._mark != ABSORBED))
        events = _first_match(self._place(ids, slots), self._place(self._id[stops], self._slot[stops]), stops)
        if (lacking := events < 0).any():
            events[lacking] = _first_match(ids[lacking], self._id, np.arange(len(self._id)))
        return events

    def _of_verdicts(self, verdicts: list[_Verdict]) -> pd.DataFrame:
        events = self._events_of(verdicts)
        known = [each for each, event in zip(verdicts, events.tolist(), strict=True) if event >= 0]
        table = self._of_events(events[events >= 0], [each["outcome"] for each in known])
        table["slot"] = np.array([each["slot"] for each in known], np.int32)
        table["reason"] = pd.Series(["; ".join(messages_of(each)) for each in known], dtype=object)
        return table

    def _of_events(self, events: _Numbers, outcomes: str | list[str]) -> pd.DataFrame:
        table = pd.DataFrame({"record": self._record[events], "slot": self._slot[events]})
        table["outcome"] = pd.Series(outcomes, table.index, pd.CategoricalDtype(list(OUTCOMES), ordered=True))
        table["reason"] = pd.Series(np.full(len(events), None), dtype=object)
        table["branch"] = pd.Series(self._branches[events], dtype=object)
        return table

    @cached_property
    def _branches(self) -> NDArray[np.object_]:
        """For each event, the name of the last branch on the way to it."""
        names, chosen = np.full(len(self._id), None), np.zeros(len(self._id), bool)
        for _, stage in self._trace.slots:
            if isinstance(stage, Route):
                here = (self._slot == stage.slot) & (self._mark >= 0)
                names[here] = np.array([each.name for each in stage.branches], object)[self._mark[here]]
                chosen |= here
        return names[_ends(np.where(chosen, np.arange(len(names)), self._previous))] if chosen.any() else names

    def _taken_up_by_retry(self, verdicts: list[_Verdict]) -> tuple[set[int], list[pd.DataFrame]]:
        """The `id()` of each failure that the next automatic retry ran again, and the endings that came of those."""
        if not self._retries:
            return set(), []
        retry = RunOutcomes(self._retries[0], self._retries[1:])
        waiting = retry._by_arrival()
        families = {unit: (key, text) for unit, key, text in self._trace.details("families")}
        units: dict[tuple[str, int], list[_Verdict]] = defaultdict(list)
        for each in verdicts:
            if each["outcome"] == "failed":
                units[self._trace.slots[each["slot"]][0].name, each["unit"]].append(each)
        failures: dict[int, list[_Verdict]] = {}
        for (step, unit), own in units.items():
            last = own[-1]
            arrival = (step, *(families.get(unit, ()) if "child" in last else (last["key"], last.get("record", ""))))
            kinds = {classification(error) for each in own for error in each["errors"]}
            if kinds == {INTERMITTENT} and waiting.get(arrival):
                failures[waiting[arrival].popleft()] = own
        events = pd.Series(self._events_of([own[0] for own in failures.values()]), list(failures))
        later = retry.endings[retry.endings["record"].isin(events.index)]
        failed_at: _Numbers = events.loc[later["record"]].to_numpy()
        branches = np.where(later["branch"].isna(), self._branches[failed_at], later["branch"])
        later = later.assign(record=self._record[failed_at], branch=pd.Series(branches, later.index, object))
        return {id(each) for own in failures.values() for each in own}, [later]

    def _by_arrival(self) -> dict[tuple[str, ...], deque[int]]:
        """A retry's records, by the step that they went back into, their key and their JSON."""
        found: dict[tuple[str, ...], deque[int]] = defaultdict(deque)
        firsts, starts = self._first_events(), self._trace.segment_index.extents()["first_event"]
        parts = starts.searchsorted(firsts, "right") - 1
        for part in np.unique(parts).tolist():
            segment = self._trace.segments[part]
            keys, records = segment.keys(), segment.records()
            for slot, _, record, line, *_ in segment.events()[firsts[parts == part] - starts[part]].tolist():
                found[self._trace.slots[slot][0].name, keys[record], records[line].decode()].append(record)
        return found


def _column(tables: list[Any], name: str) -> _Numbers:
    return np.concatenate([each[name] for each in tables])


def _ends(pointers: _Numbers) -> _Numbers:
    """Where each chain of pointers ends, at one that points to itself. Every pass doubles the distance covered."""
    while not np.array_equal(further := pointers[pointers], pointers):
        pointers = further
    return pointers


def _first_match(wanted: _Numbers, keys: _Numbers, values: _Numbers) -> _Numbers:
    """For each of `wanted`, the value of the first key that equals it, or -1."""
    distinct, first = np.unique(keys, return_index=True)
    found: _Numbers = np.append(values[first], -1)[pd.Index(distinct).get_indexer(pd.Index(wanted))]
    return found
