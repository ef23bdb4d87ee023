"""A schedule as the platform stores or refuses it, and the times that it stands for."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import groupby, takewhile
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from celigo_nb.errors import DocumentError, Place, nearest

_FORMAT = 'Write "? minute hour dayOfMonth month dayOfWeek", as in "? 5 6 ? * *".'
_FIELD = re.compile(r"(?:[0-9*?/,#L-]|[A-Z]{3})+", re.IGNORECASE | re.ASCII)
MAX_LENGTH = 1000
_SHIFT_MINUTES = 5
_BUSY_MINUTES = (0, 15, 30, 45)
_LONGEST_CLOCK_CHANGE = timedelta(hours=3)
_LAST_YEAR = 9000


def stored_schedule(given: str, place: Place) -> str:
    """A schedule as the platform stores and runs it, moved off the busy minutes of the hour."""
    fields = given.split()
    if len(given) > MAX_LENGTH or len(fields) != 6 or not all(map(_FIELD.fullmatch, fields)):
        raise DocumentError(f"A schedule is cron with six fields. {_FORMAT}", place, "schedule_not_supported")
    if not re.fullmatch(r"\?|[0-5]?[0-9]", fields[0]):
        raise DocumentError(f"Runs must be a minute apart or more. {_FORMAT}", place, "schedule_not_supported")
    if set(fields[1:]) <= {"*", "?"}:
        raise DocumentError(f"A schedule of wildcards alone names no time. {_FORMAT}", place, "invalid_value")
    try:
        first = next(_cron(given, datetime(2000, 1, 1, tzinfo=UTC)), None)
    except (CronSimError, ValueError) as error:
        raise DocumentError(f"{error}. {_FORMAT}", place, "invalid_value") from None
    if first is None:
        raise DocumentError("This schedule names a day that never comes.", place, "invalid_value")
    return " ".join([fields[0], _shifted(fields[1]), *fields[2:]])


def _shifted(minutes: str) -> str:
    listed = minutes.split(",")
    if all(each.isdecimal() and int(each) in _BUSY_MINUTES for each in listed):
        return ",".join(str(int(each) + _SHIFT_MINUTES) for each in listed)
    if span := re.fullmatch(r"0+-(\d+)(/\d+)?", minutes):
        return f"{_SHIFT_MINUTES}-{min(int(span[1]) + _SHIFT_MINUTES, 59)}{span[2] or ''}"
    if (step := re.fullmatch(r"\*/(\d+)", minutes)) and int(step[1]) > _SHIFT_MINUTES:
        return f"{_SHIFT_MINUTES}-59/{step[1]}"
    return minutes


def _cron(schedule: str, after: datetime) -> CronSim:
    return CronSim(" ".join(schedule.replace("?", "*").split()[1:]), after)


def due_times(schedule: str, after: datetime) -> Iterator[datetime]:
    """The times after `after`, in UTC, at which a schedule is due. It is read in the zone of `after`."""
    # When the clocks go back, a local time before that of `after` comes again.
    local_times = _cron(schedule, after.replace(tzinfo=None) - _LONGEST_CLOCK_CHANGE)
    for _, day in groupby(takewhile(lambda time: time.year < _LAST_YEAR, local_times), datetime.date):
        instants = sorted({instant for time in day for instant in _instants(time, after.tzinfo)})
        yield from (instant for instant in instants if instant.timestamp() > after.timestamp())


def _instants(local: datetime, zone: tzinfo | None) -> Iterator[datetime]:
    """In UTC, when the zone's clocks show this time: twice if they repeat it, and never if they skip it."""
    for fold in (0, 1):
        instant = local.replace(tzinfo=zone, fold=fold).astimezone(UTC)
        if instant.astimezone(zone).replace(tzinfo=None) == local:
            yield instant


def schedule_words(schedule: str) -> str:
    words = _cron(schedule, datetime.now(UTC)).explain()
    return words[0].lower() + words[1:]


def zone_named(name: str | None, place: Place) -> ZoneInfo:
    """A flow's time zone. With no name it is UTC: the platform takes the account owner's, which no document holds."""
    try:
        return ZoneInfo(name or "UTC")
    except (KeyError, ValueError, OSError):
        match = nearest(name or "", available_timezones())
        advice = f'Did you mean "{match}"?' if match else 'Use an IANA name, such as "Europe/London".'
        raise DocumentError(f'There is no time zone "{name}". {advice}', place) from None
