"""Single timestamps, and the date order of a whole file."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personagraph import InputError
from personagraph.logs.timestamps import to_time
from tests.logs.helpers import (
    at,
    read,
    saved,
    seeded,
    with_times,
)

MIDNIGHT = datetime(2024, 3, 1, tzinfo=UTC)

TIMES = st.datetimes(
    datetime.fromisoformat("1974-01-01"), datetime.fromisoformat("2069-01-01"), timezones=st.just(UTC)
).map(lambda time: time.replace(second=0, microsecond=0))


@pytest.mark.parametrize(
    "value",
    [
        *["2024-03-01", "20240301", " 2024-03-01 00:00:00 ", "2024-03-01t00:00z", "2024-03-01 00:00:00 UTC"],
        *[
            "2024-03-01T02:00:00+02:00",
            "1.3.2024",
            "2024/03/01 12:00 AM",
            "March 1, 2024",
            "Fri, 01 Mar 2024 01:00:00 +0100",
            "29/02/2024 23:00 -01:00",
            "Fri Mar 01 2024 02:00:00 GMT+0200 (EET)",
            "1709251200",
            1709251200,
            1709251200.0,
            1709251200 * 10**3,
            1709251200 * 10**6,
        ],
        *[
            date(2024, 3, 1),
            MIDNIGHT.replace(tzinfo=None),
            MIDNIGHT.astimezone(timezone(timedelta(hours=-5))),
        ],
    ],
)
def test_every_spelling_gives_utc(value):
    assert (to_time(value), to_time(value).tzinfo) == (MIDNIGHT, UTC)


@pytest.mark.parametrize(
    "value",
    [
        "March 2024",
        "1 Mar 2024 9:00 IST",
        "31/02/2024",
        "2024-13-01",
        "2024",
        "45352.5",
        "soon",
        True,
        1e30,
        float("inf"),
        [1],
    ],
)
def test_what_is_unclear_is_refused(value):
    with pytest.raises(ValueError, match="not a readable time"):
        to_time(value)


def test_dates_that_could_be_either_need_the_option(tmp_path):
    path = saved(tmp_path, "a.csv", with_times("02/01/2024", "03/01/2024"))
    with pytest.raises(InputError, match=r"line 2, field 'time': '02/01/2024'.*--date-order"):
        read(path, on_error="skip")
    assert read(path, date_order="mdy")[1].time == at("2024-03-01")


@seeded
@given(
    TIMES,
    st.sampled_from(
        [
            ("%d/%m/%Y %H:%M", "dmy"),
            ("%m-%d-%y, %I:%M %p", "mdy"),
            ("%Y.%m.%d %H.%M", None),
            ("%b %d, %Y %H:%M", None),
        ]
    ),
)
def test_a_written_time_reads_back(time, style):
    assert to_time(time.strftime(style[0]), style[1]) == time


@seeded
@given(st.text("0123456789/-.:, +TZapmJan"))
def test_any_text_is_a_time_in_utc_or_a_value_error(text):
    with suppress(ValueError):
        assert to_time(text).tzinfo is UTC


@seeded
@given(st.lists(TIMES, min_size=1, max_size=6), st.sampled_from(["%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"]))
def test_a_files_dates_are_read_correctly_or_refused(times, style):
    rows = [{"user": "a", "text": "x", "time": time.strftime(style)} for time in times]
    try:
        found = [event.time for event in read(rows)]
    except InputError:
        assert all(time.day <= 12 for time in times)
    else:
        assert found == times
