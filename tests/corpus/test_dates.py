from datetime import UTC, datetime
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parakh.corpus.dates import parse_time
from parakh.corpus.languages import known_languages


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("2024-03-15", "2024-03-15"),
        ("20240315", "2024-03-15"),
        (" 2024-03-15T10:00:00Z\n", "2024-03-15T10:00:00+00:00"),
        ("2024-03-15T10:00:00.250+0530", "2024-03-15T10:00:00.250000+05:30"),
        ("2020-06-22T12:26:08+5:30", "2020-06-22T12:26:08+05:30"),
        ("2020-06-22T12:26:08-8:00", "2020-06-22T12:26:08-08:00"),
        ("2021-08-04 06:49", "2021-08-04T06:49:00"),
        ("2021-08-04 06:49 PM", "2021-08-04T18:49:00"),
        ("2022-6-9", "2022-06-09"),
        ("2024/3/15 10:00:00", "2024-03-15T10:00:00"),
        ("01:38:07 PM IST Nov 20, 2019", "2019-11-20T13:38:07+05:30"),
        ("20th March 2025", "2025-03-20"),
        ("15 March 2024 10:00 IST", "2024-03-15T10:00:00+05:30"),
        ("March 15, 2024, 12:05 a.m.", "2024-03-15T00:05:00"),
        ("15-Mar-2024 5.30pm", "2024-03-15T17:30:00"),
        ("Fri, 15 Mar 2024 10:00:00 GMT", "2024-03-15T10:00:00+00:00"),
        ("Fri, 15 Mar 24 10:00 EST", "2024-03-15T10:00:00-05:00"),
        ("Fri, 15 Mar 2024 10:00:00 -0700", "2024-03-15T10:00:00-07:00"),
        ("Tue Mar 11 23: 59: 22 +0000 2014", "2014-03-11T23:59:22+00:00"),
        ("Wed Oct 10 20:19:24 +0000 2018", "2018-10-10T20:19:24+00:00"),
        ("Fri Mar 15 2024 10:00:00 GMT+0530 (India Standard Time)", "2024-03-15T10:00:00+05:30"),
        ("15 March 2024 10:00 BST", "2024-03-15T10:00:00"),
        ("10:00 - 15/03/2024", "2024-03-15T10:00:00"),
        ("03/15/2024", "2024-03-15"),
        ("05.05.2024", "2024-05-05"),
        ("२०२४-०३-१५", "2024-03-15"),
        ("प्रकाशित: १५ मार्च २०२४", "2024-03-15"),
        ("मंगलवार, 6 फ़रवरी 2024, शाम 5:30", "2024-02-06T17:30:00"),
        ("१ ऑक्टोबर २०२३ रात्री १:१५", "2023-10-01T01:15:00"),
        ("૧૫ ઓગસ્ટ ૨૦૨૩", "2023-08-15"),
        ("15 ઑગસ્ટ, 2023", "2023-08-15"),
        ("జులై ౪, ౨౦౨౨ రాత్రి 9:10", "2022-07-04T21:10:00"),
    ],
)
def test_spellings(written, read):
    assert parse_time(written) == read


@pytest.mark.parametrize(
    "written",
    [
        *("", "yesterday", "2 hours ago", "10:00", "© 2021", "March 2024", "15 March", "2024-03", "2024-W11"),
        *("01/02/2024", "15/03/24", "1710496800", "2024-02-30", "2024-03-15T25:00", "0001-01-01 00:00:00Z"),
        "Published 1 March 2024, updated 3 March 2024",
    ],
)
def test_nothing_is_guessed(written):
    assert parse_time(written) is None


def test_the_caller_settles_the_order_of_day_and_month():
    assert parse_time("01/02/2024", day_first=True) == "2024-02-01"
    assert parse_time("01/02/2024", day_first=False) == "2024-01-02"
    assert parse_time("15/03/2024", day_first=False) is None
    assert parse_time("2024/01/02", day_first=True) == "2024-01-02"


def test_no_month_name_means_another_month_in_another_language():
    for language in known_languages().values():
        for number, names in enumerate(language.calendar.months, start=1):
            assert {parse_time(f"9 {name} 2024") for name in names} == {f"2024-{number:02}-09"}


@given(st.integers(0, 4_000_000_000))
def test_feed_dates_round_trip(seconds):
    moment = datetime.fromtimestamp(seconds, UTC)
    assert parse_time(format_datetime(moment)) == moment.isoformat()


@given(st.text("0123459१-/:.+ TZpmMar", max_size=30))
def test_any_text_gives_iso_or_nothing(text):
    read = parse_time(text)
    assert read is None or parse_time(read) == read
