"""What sets one run of a flow apart from another, besides its data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from celigo_nb.errors import CeligoError


class Window(NamedTuple):
    """The stretch of time that a delta export asks for, in UTC."""

    start: datetime
    end: datetime


@dataclass(frozen=True)
class RunOptions:
    test: bool = False
    now: datetime | None = None
    sources: Sequence[str] | None = None
    """The names or ids of those to read. None is all."""
    since: datetime | None = None
    until: datetime | None = None
    checkpoints: Mapping[str, Mapping[str, datetime]] | None = None
    """By flow id and then by export id. None for a run that does not go on from earlier ones."""
    windows: Mapping[str, Window] = field(default_factory=dict)
    """By export id: those of a run that is being repeated."""
    starts: Mapping[str, Any] = field(default_factory=dict)
    """By the name or id of a step or router: the data that enters there, while no source is read."""
    only: Sequence[str] | None = None
    """The trace keys of the records that go on from the read. None is all."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """By scope: what is laid over the documents' custom settings."""
    trial: bool = False
    """Nothing is bound to send it anywhere, so it opens and closes no error."""
    partial: bool = False
    """It is not the flow's whole work, so it moves no checkpoint, marks no record and starts no flow."""


DEFAULT_RUN_OPTIONS = RunOptions()


def checked_run_options(test: bool, now: Any, sources: Any, window: Any) -> RunOptions:
    """Checks the arguments of `Workspace.run`."""
    if window is not None and not (isinstance(window, tuple | list) and len(window) == len(Window._fields)):
        raise CeligoError(f"window is a pair (start, end), either of which can be None, not {window!r:.60}.")
    now, since, until = (
        None if value is None else _given_time(name, value)
        for name, value in zip(
            ("now", "The window's start", "The window's end"), (now, *(window or (None, None))), strict=True
        )
    )
    if since and since > (until or now or datetime.now(UTC)):
        raise CeligoError(f"The window starts at {iso(since)}, which is after its end.")
    names = [sources] if isinstance(sources, str) else sources
    if names is not None and not (isinstance(names, list | tuple | set) and names):
        raise CeligoError(f'sources names one source or more, as in ["shop"], not {sources!r:.60}.')
    return RunOptions(bool(test), now, names and [str(name) for name in names], since, until)


def _given_time(name: str, value: Any) -> datetime:
    if time := as_time(value):
        return time
    raise CeligoError(f'{name} must be a datetime or ISO text such as "2026-03-01T09:00Z", not {value!r:.60}.')


def as_time(value: Any) -> datetime | None:
    """In UTC, as a time with no zone is taken to be, and to the millisecond, as JavaScript's are."""
    try:
        time = datetime.fromisoformat(value.isoformat() if isinstance(value, datetime) else value)
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (TypeError, ValueError, OverflowError):
        return None
    return time.replace(microsecond=time.microsecond // 1000 * 1000)


def iso(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
