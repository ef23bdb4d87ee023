"""A record's way as a tree, which forks where a stage makes copies, children or results of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from celigo_nb.flows.plan.model import FanOut, FindResults, Group, PreSaveResults, TraceKey
from celigo_nb.trace.way import Stop

ForkKind = Literal["record", "group", "copy", "child", "result", "retry"]


@dataclass
class Strand:
    parts: "list[Stop | Fork]"
    bookkeeping: list[Stop] = field(default_factory=list)
    """The stops that no timeline shows, such as leaving a step."""

    def stops(self) -> Iterator[Stop]:
        """In reading order: each strand of a fork to its end, then the next."""
        for part in self.parts:
            if isinstance(part, Stop):
                yield part
            else:
                for strand in part.strands:
                    yield from strand.stops()

    def all_stops(self) -> Iterator[Stop]:
        """With the bookkeeping, and in no order."""
        yield from self.bookkeeping
        for part in self.parts:
            if isinstance(part, Stop):
                yield part
            else:
                for strand in part.strands:
                    yield from strand.all_stops()


class Fork(NamedTuple):
    kind: ForkKind
    strands: list[Strand]

    @property
    def rejoins(self) -> bool:
        """Whether the strands stand in for a record that goes on after them."""
        return self.kind in ("child", "result")


def way_from(stops: Iterable[Stop]) -> Strand:
    # A source's group is a new record, which all of its rows lead to.
    beginnings: dict[ForkKind, list[Strand]] = {"record": [], "group": []}
    for first, strand in strands_by_record(stops):
        is_group = isinstance(first.stage, Group) and first.before is None
        beginnings["group" if is_group else "record"].append(strand)
    if all(len(strands) <= 1 for strands in beginnings.values()):
        joined = [*beginnings["record"], *beginnings["group"]]
        return Strand([x for each in joined for x in each.parts], [x for each in joined for x in each.bookkeeping])
    return Strand([Fork(kind, strands) for kind, strands in beginnings.items() if strands])


def strands_by_record(stops: Iterable[Stop]) -> list[tuple[Stop, Strand]]:
    """For each record that entered the run: its first event, and all that came of it."""
    by_number = {stop.number: stop for stop in stops}
    following: dict[int, list[Stop]] = defaultdict(list)
    for stop in by_number.values():
        # A retried record can fork before it has any event, so each record starts at a negative number of its own.
        following[stop.previous if stop.previous in by_number else ~stop.record_id].append(stop)

    def strand_from(start: int) -> Strand:
        strand, waiting = Strand([]), [start]
        while waiting:
            number = waiting.pop()
            if stop := by_number.get(number):
                (strand.parts if stop.is_shown else strand.bookkeeping).append(stop)
            for _, alike in groupby(following[number], lambda each: each.stage.slot):
                siblings = list(alike)
                if kind := _fork_kind(siblings):
                    followed = [each for each in siblings if following[each.number] or not _gets_own_key(each)]
                    strand.parts.append(Fork(kind, [strand_from(each.number) for each in followed]))
                else:
                    waiting += [each.number for each in siblings]
        return strand

    return [(following[start][0], strand_from(start)) for start in list(following) if start < 0]


def _fork_kind(siblings: list[Stop]) -> ForkKind | None:
    """What the stops are that follow from one stop at one stage; None if it is the record itself, going on."""
    first = siblings[0]
    if len(siblings) == 1 and first.after is None:
        return None
    if isinstance(first.stage, FanOut):
        return "child"
    if isinstance(first.stage, FindResults | PreSaveResults):
        return "result"
    return "copy" if len(siblings) > 1 else None


def _gets_own_key(stop: Stop) -> bool:
    """Such a child leads nowhere when one of its siblings is being followed."""
    is_child = isinstance(stop.stage, FanOut) and stop.after is not None
    return is_child and any(isinstance(stage, TraceKey) for stage in stop.step.stages)
