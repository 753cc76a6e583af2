"""Imported events ring when the recurring-ical-events library says that they should."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import recurring_ical_events

from handlers.files.apps.items import Clock, Why
from handlers.files.archive import BadFile
from tests.files.foretelling import by_kept, by_the_library
from tests.files.samples import CLOCK, ZONE, alarm, calendar, component, event, items, left_out, read, rings
from tests.support.needs import require_data

BERLIN = "TZID=Europe/Berlin"
WEEKLY = (f"DTSTART;{BERLIN}:20270302T100000", "RRULE:FREQ=WEEKLY;BYDAY=TU,TH;COUNT=30")
RULES = [
    "DAILY;INTERVAL=3",
    "DAILY;COUNT=500",
    "DAILY;BYMONTH=1,7",
    "DAILY;BYHOUR=8,20;UNTIL=20270601T120000Z",
    "HOURLY;INTERVAL=30",
    "WEEKLY;BYDAY=MO,TU,WE,TH,FR;UNTIL=20271029T073000Z",
    "WEEKLY;INTERVAL=2;BYDAY=SA,SU;WKST=SU",
    "WEEKLY;INTERVAL=2;BYDAY=SA,SU;WKST=MO",
    "MONTHLY",
    "MONTHLY;INTERVAL=2;BYMONTHDAY=1,-1",
    "MONTHLY;BYDAY=-1SU",
    "MONTHLY;BYDAY=1MO,3MO",
    "MONTHLY;BYDAY=5FR",
    "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
    "MONTHLY;BYDAY=FR;BYMONTHDAY=13",
    "YEARLY",
    "YEARLY;BYMONTH=2;BYMONTHDAY=29",
    "YEARLY;BYMONTH=11;BYDAY=4TH",
    "YEARLY;BYWEEKNO=20;BYDAY=MO",
    "YEARLY;BYYEARDAY=100,200",
]
STARTS = [f"DTSTART;{BERLIN}:20260531T093000", "DTSTART:20270331T183000", "DTSTART;TZID=America/Denver:20270315T070000"]


def own_zone(name, offset):
    rule = component("STANDARD", "DTSTART:16010101T000000", f"TZOFFSETFROM:{offset}", f"TZOFFSETTO:{offset}")
    return component("VTIMEZONE", f"TZID:{name}", rule)


def changed(title, was, now, *lines, onward=False):
    which = f"RECURRENCE-ID;{'RANGE=THISANDFUTURE;' * onward}{BERLIN}:{was}"
    return event(title, which, f"DTSTART;{BERLIN}:{now}", *lines, uid="Choir")


SERIES = {
    "exceptions": [event("Choir", *WEEKLY, f"EXDATE;{BERLIN}:20270316T100000", "EXDATE:20270401T080000Z")],
    "extra days": [event("Choir", *WEEKLY, f"RDATE;{BERLIN}:20270320T150000,20270327T150000")],
    "moved": [event("Choir", *WEEKLY), changed("Choir", "20270316T100000", "20270317T180000")],
    "renamed": [event("Choir", *WEEKLY), changed("Concert", "20270316T100000", "20270316T100000")],
    "one cancelled": [event("Choir", *WEEKLY), changed("Choir", *["20270316T100000"] * 2, "STATUS:CANCELLED")],
    "moved, then deleted": [
        event("Choir", *WEEKLY, f"EXDATE;{BERLIN}:20270316T100000"),
        changed("Choir", "20270316T100000", "20270317T180000"),
    ],
    "all following": [
        event("Choir", *WEEKLY, f"EXDATE;{BERLIN}:20270504T100000"),
        changed("New choir", "20270406T100000", "20270407T190000", onward=True),
        changed("New choir", "20270415T100000", "20270417T080000"),
    ],
    "alarms": [event("Choir", *WEEKLY, "DURATION:PT2H", alarm(":-PT10M"), alarm(";RELATED=END:-PT5M"))],
    "all day": [
        event("Fair", "DTSTART;VALUE=DATE:20270501", "DTEND;VALUE=DATE:20270503"),
        event("Birthday", "DTSTART;VALUE=DATE:19520704", "RRULE:FREQ=YEARLY", alarm(":-PT7H")),
        event("Bins", "DTSTART;VALUE=DATE:20270301", "RRULE:FREQ=WEEKLY;UNTIL=20270426", alarm(":PT8H")),
    ],
    "Windows zone": [event("Call", "DTSTART;TZID=Pacific Standard Time:20270301T090000", "RRULE:FREQ=WEEKLY")],
    "end and length": [event("Tea", "DTSTART:20270401T090000Z", "DTEND:20270401T100000Z", "DURATION:PT0S")],
}


def assert_they_agree(text):
    expected = by_the_library(text.encode(), CLOCK)
    assert expected and by_kept(text.encode(), CLOCK) == expected


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_agrees_for_a_year(rule):
    assert_they_agree(calendar(*(event(f"No {n}", start, f"RRULE:FREQ={rule}") for n, start in enumerate(STARTS))))


@pytest.mark.parametrize("name", SERIES)
def test_a_series_agrees_for_a_year(name):
    assert_they_agree(calendar(*SERIES[name]))


def test_googles_own_export_agrees_for_a_year():
    assert_they_agree(require_data("data/imports/google-calendar.ics").read_text("utf-8"))


def test_the_librarys_own_calendars_agree_for_a_year():
    """Each from three weeks before its middle event."""
    paths = sorted((Path(recurring_ical_events.__file__).parent / "test" / "calendars").glob("*.ics"))
    if not paths:
        pytest.skip("needs the library's test calendars")
    agreeing, differing = 0, []
    for path in (each for each in paths if not re.search("fuzz|crash|security", each.name)):
        data = path.read_bytes()
        if not (days := sorted(re.findall(rb"(?s)BEGIN:VEVENT.*?\nDTSTART[^\n]*:(\d{8})", data))):
            continue
        middle = datetime.strptime(days[len(days) // 2].decode(), "%Y%m%d").replace(tzinfo=UTC)
        clock = Clock(middle - timedelta(days=20), ZONE)
        try:
            expected = by_the_library(data, clock)
        except ValueError:  # it refuses some of its own
            continue
        if by_kept(data, clock) == expected:
            agreeing += 1
        else:
            differing.append(path.stem)
    # There an event starts on a day and ends at a time. Kept takes it for all day, the library for midnight in UTC.
    assert agreeing > 90 and [name for name in differing if "mixed_datetime_and_date" not in name] == []


def test_what_is_over_or_done_is_left_out_and_an_open_to_do_is_overdue():
    found = read(
        "a.ics",
        calendar(
            "X-WR-TIMEZONE:Nowhere",
            event("Gone", "DTSTART:20270301T090000Z"),
            event("Ended", "DTSTART:20260301T090000Z", "RRULE:FREQ=DAILY;COUNT=5"),
            event("Off", "DTSTART:20270401T090000Z", "STATUS:CANCELLED"),
            event("Paid", "DUE:20270401T090000Z", "STATUS:COMPLETED", kind="VTODO"),
            event("Late", "DUE:20270301T090000Z", kind="VTODO"),
            event("Damaged", "DTSTART:next week"),
            event("Damaged too", "DUE:next week", kind="VTODO"),
        ),
    )
    assert left_out(found) == [Why.CANCELLED, Why.FINISHED, Why.PAST, Why.PAST, Why.UNREADABLE, Why.UNREADABLE]
    (late,) = items(found).values()
    assert not late.times.triggers and late.times.was_due == datetime(2027, 3, 1, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("kind", "lines", "expected"),
    [
        ("VEVENT", ["DTSTART:20270310T150000", alarm(":-P1D")], ["03-10 15:00"]),
        ("VEVENT", ["DTSTART:20270312T150000", alarm(":soon"), alarm(":-PT1H")], ["03-12 14:00"]),
        ("VEVENT", ["DTSTART:20270312T150000", "DTEND:late"], ["03-12 15:00"]),
        ("VEVENT", ["DTSTART:20270312T150000", alarm(";VALUE=DATE-TIME:19760401T005545Z")], ["03-12 15:00"]),
        ("VEVENT", ["DTSTART:20270312T000000Z", "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"], ["03-12 09:00"]),
        ("VTODO", ["DTSTART:20270311T080000", "DUE:20270312T150000"], ["03-12 15:00"]),
        ("VTODO", [alarm(";VALUE=DATE-TIME:20270312T010000Z")], ["03-12 09:00"]),
        ("VTODO", ["DUE;VALUE=DATE:20270310"], ["03-10 18:00"]),
    ],
    ids=["alarm gone by", "bad alarm", "bad end", "Apple's no alarm", "Outlook's day", "due", "only alarm", "today"],
)
def test_when_one_rings(kind, lines, expected):
    (item,) = read("a.ics", calendar(event("It", *lines, kind=kind)))
    assert rings(item.times) == expected


@pytest.mark.parametrize("name", ["Customized Time Zone", "(UTC) Here, and there"])
def test_one_files_zone_is_not_used_for_the_next_file(name):
    for offset, expected in [("+0100", "03-12 16:00"), ("-0300", "03-12 20:00")]:
        text = calendar(
            own_zone(name.replace(",", "\\,"), offset), event("It", f'DTSTART;TZID="{name}":20270312T090000')
        )
        assert rings(items(read("a.ics", text))["It"].times) == [expected]


@pytest.mark.parametrize(
    ("lines", "flaw"),
    [
        (["DTSTART;TZID=Office:20270312T090000"], Why.ZONE_UNREAD),
        (["DTSTART:20270312T090000", "RRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"], Why.REPEAT_UNREAD),
        (["DTSTART:20270312T090000", "RRULE:RSCALE=HEBREW;FREQ=YEARLY"], Why.REPEAT_UNREAD),
        (["DTSTART:20270312T090000", "RRULE:FREQ=SECONDLY"], Why.REPEAT_UNREAD),
    ],
)
def test_what_cannot_be_followed_rings_once_and_is_marked(lines, flaw):
    (item,) = read("a.ics", calendar(event("It", *lines)))
    assert (rings(item.times), item.times.flaw) == (["03-12 09:00"], flaw)


@pytest.mark.parametrize("line_end", ["\n", "\r", "  \r\n"])
def test_a_calendar_reads_the_same_from_an_editor(line_end):
    text = calendar(*SERIES["moved"])
    assert read("a.ics", "\ufeff" + text.replace("\r\n", line_end)) == read("a.ics", text)


def test_a_calendar_that_was_cut_off_is_refused():
    with pytest.raises(BadFile) as bad:
        read("a.ics", calendar(event("It", "DTSTART:20270312T090000"))[:-20])
    assert bad.value.key == "import_not_calendar"
