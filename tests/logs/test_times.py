from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from personagraph.logs.times import to_time

MIDNIGHT = datetime(2024, 3, 1, tzinfo=UTC)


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
