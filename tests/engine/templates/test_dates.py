from datetime import UTC, datetime, timedelta

import pytest

ROOT = {"at": "2028-10-28T22:15:30.250-04:00", "none": None}

DATES = {
    'dateFormat "Do MMM YY, h:mm a" at': "29th Oct 28, 2:15 am",
    'dateFormat "HH:mm Z" at "" "America/Chicago"': "21:15 -05:00",
    'dateFormat "HH:mm" "1/2/2028 12:00" "D/M/YYYY HH:mm" "Asia/Tokyo"': "21:00",
    'dateFormat "YYYY" at "Asia/Tokyo"': "Invalid date",
    'dateFormat "YYYY-MM-DD" 86400000': "1970-01-02",
    'dateFormat "YYYY-MM-DD" "1856398530250"': "Invalid date",
    'dateFormat "YYYY-MM-DD" "86400" "X"': "1970-01-02",
    'dateFormat "YYYY" none': "Invalid date",
    'dateAdd at "-1E3"': "2028-10-29T02:15:29.250Z",
    'dateAdd at 30 "s"': "2028-10-29T02:16:00.250Z",
    'dateAdd at 45 "min"': "2028-10-29T03:00:30.250Z",
    'dateAdd at 2 "days"': "2028-10-31T02:15:30.250Z",
    'dateAdd "2028-02-29T00:00Z" 1 "Y"': "2029-02-28T00:00:00.000Z",
    'dateAdd at "" "Asia/Tokyo"': "2028-10-29T11:15:30+09:00",
    'dateAdd at 2 "w" "America/New_York"': "2028-11-11T22:15:30-05:00",
    'dateAdd at 336 "h" "America/New_York"': "2028-11-11T21:15:30-05:00",
    'dateAdd "Tue Jan 04 2028 09:00:00 GMT+0100"': "2028-01-04T08:00:00.000Z",
}


@pytest.mark.parametrize(("call", "expected"), DATES.items())
def test_dates(render, call, expected):
    assert render("{{" + call + "}}", ROOT, timezone="Europe/Paris") == expected


@pytest.mark.parametrize(
    ("call", "detail"),
    [
        ('dateFormat "YYYY" at "" "CST"', "handlebars Helper {{dateFormat}} doesn't support timezone=CST"),
        ('dateAdd at 1 "m"', "handlebars Helper {{dateAdd}} doesn't support timezone=m"),
        ('timestamp "YYYY" "Mars/Base"', "doesn't support timezone=Mars/Base"),
        ("dateAdd gone 1", "needs a date"),
        ('dateAdd "soon" 1', "doesn't support date=soon"),
        ('dateAdd at "one"', "doesn't support offset=one"),
    ],
)
def test_failures(render, call, detail):
    assert render.fault("{{" + call + "}}", ROOT)[1].endswith(detail)


@pytest.mark.parametrize("source", ["{{timestamp}}", '{{dateFormat "YYYY-MM-DDTHH:mm:ss.SSSZ" gone "x"}}'])
def test_now(render, source):
    before = datetime.now(UTC) - timedelta(milliseconds=1)
    assert before <= datetime.fromisoformat(render(source)) <= datetime.now(UTC)


def test_timestamp_takes_the_flows_zone_unless_given_one(render):
    assert render('{{timestamp "Z"}}') == "+00:00"
    assert render('{{timestamp "Z"}} {{timestamp "Z" "Asia/Tokyo"}}', timezone="Asia/Dubai") == "+04:00 +09:00"
