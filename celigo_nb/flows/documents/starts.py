"""What starts each source of a flow, and when it is next due."""

from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

import pandas as pd

from celigo_nb.errors import CeligoError, DocumentError
from celigo_nb.flows.documents.entries import sources_of
from celigo_nb.flows.documents.instances import resolved
from celigo_nb.flows.documents.model import Document, Flow, typed
from celigo_nb.flows.documents.refusals import check_flow
from celigo_nb.flows.documents.schedules import due_times, stored_schedule, zone_named
from celigo_nb.flows.documents.step_kinds import is_listener
from celigo_nb.flows.documents.store import Store, name_of, place_of

MAX_TIMES = 100_000


class Start(NamedTuple):
    source: str
    listens: bool
    schedule: str | None
    """As the platform stores it."""
    is_own: bool
    """Whether the schedule is the page generator's, not the flow's."""


def starts_of(flow: Document, store: Store) -> list[Start]:
    """What starts each source of a flow. An instance flow must have been `resolved` first."""
    place = place_of("flows", flow)
    check_flow(typed(Flow, flow, place), place)
    starts = []
    for entry in sources_of(flow):
        export = store.get("exports", entry.step_id) or {"_id": entry.step_id or "an unfinished source"}
        own = entry.fields.get("schedule") if entry.path else None
        given = None if is_listener(export) else own or flow.get("schedule")
        schedule = stored_schedule(given, place) if given else None
        starts.append(Start(name_of(export), is_listener(export), schedule, bool(own)))
    return starts


def due_frame(flow: Document, store: Store, after: datetime | None, count: int) -> pd.DataFrame:
    if type(count) is not int or not 1 <= count <= MAX_TIMES:
        raise CeligoError(f"count is a whole number from 1 to {MAX_TIMES:,}, not {count!r}.")
    if after is not None and (not isinstance(after, datetime) or not 1900 <= after.year <= 2200):
        raise CeligoError(f"after is a datetime from the years 1900 to 2200, not {after!r}.")
    place = place_of("flows", flow)
    if flow.get("isAbstract"):
        raise DocumentError("An abstract flow never runs. Ask for the schedule of one of its instances.", place)
    flow, store = resolved(flow, store)
    starts = starts_of(flow, store)
    zone = zone_named(flow.get("timezone"), place.at("timezone"))
    after = after or datetime.now(UTC)
    after = after.to_pydatetime(warn=False) if isinstance(after, pd.Timestamp) else after
    after = after.astimezone(zone) if after.tzinfo else after.replace(tzinfo=zone)
    rows = [
        (time, start.source, start.schedule)
        for start in starts
        if start.schedule and not flow.get("disabled")
        for time in islice(due_times(start.schedule, after), count)
    ]
    frame = pd.DataFrame(sorted(rows, key=lambda row: row[0]), columns=["time", "source", "schedule"])
    frame["time"] = pd.to_datetime(frame["time"], utc=True).dt.tz_convert(zone)
    return frame
