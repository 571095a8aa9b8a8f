from datetime import UTC, datetime

import pytest

from personagraph.text.periods import find_coming_period, find_period

WEDNESDAY = datetime(2023, 5, 10, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("yesterday", "2023-05-09", "2023-05-10"),
        ("this morning", "2023-05-10", "2023-05-11"),
        ("last week", "2023-05-01", "2023-05-08"),
        ("last weekend", "2023-05-06", "2023-05-08"),
        ("last Friday", "2023-05-05", "2023-05-06"),
        ("on Wednesday", "2023-05-03", "2023-05-04"),
        ("next month", "2023-06-01", "2023-07-01"),
        ("last year", "2022-01-01", "2023-01-01"),
        ("three days ago", "2023-05-07", "2023-05-08"),
        ("a couple of months ago", "2023-03-01", "2023-04-01"),
        ("in the last two weeks", "2023-04-26", "2023-05-11"),
        ("last spring", "2022-03-01", "2022-06-01"),
        ("last winter", "2022-12-01", "2023-03-01"),
        ("the summer of 2021", "2021-06-01", "2021-09-01"),
        ("in May 2022", "2022-05-01", "2022-06-01"),
        ("in October", "2022-10-01", "2022-11-01"),
        ("last May", "2022-05-01", "2022-06-01"),
        ("on 3 June, 2021", "2021-06-03", "2021-06-04"),
        ("Feb 1st", "2023-02-01", "2023-02-02"),
        ("2021-06-03", "2021-06-03", "2021-06-04"),
        ("in 2010", "2010-01-01", "2011-01-01"),
    ],
)
def test_a_phrase_gives_its_range(text, start, end):
    period = find_period(f"It happened {text}.", WEDNESDAY)
    assert (f"{period.start:%F}", f"{period.end:%F}") == (start, end)


@pytest.mark.parametrize(
    "text", ["I may go", "on 31 February", "the last day of term", "a marching band", "room 2023"]
)
def test_other_words_give_none(text):
    assert find_period(text, WEDNESDAY) is None


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("in May", "2023-06-01"),
        ("next May", "2024-06-01"),
        ("booked for March", "2024-04-01"),
        ("on 3 May", "2024-05-04"),
        ("in the autumn", "2023-12-01"),
        ("in two weeks", "2023-05-29"),
        ("on Friday", "2023-05-13"),
        ("next year", "2025-01-01"),
        ("tomorrow", "2023-05-12"),
        ("in June 2019", None),
        ("some day", None),
    ],
)
def test_a_coming_period_is_the_next_that_fits(text, end):
    period = find_coming_period(text, WEDNESDAY)
    assert (period and str(period.end.date())) == end
