"""Seeded properties of the parsers."""

import csv
import io
import json
from contextlib import suppress
from datetime import UTC, datetime

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from personagraph import PersonaGraphError
from personagraph.logs.exports import FORMATS
from personagraph.logs.times import to_time
from tests.logs.helpers import checked, read, saved

seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))

TIMES = st.datetimes(
    datetime.fromisoformat("1974-01-01"), datetime.fromisoformat("2069-01-01"), timezones=st.just(UTC)
).map(lambda time: time.replace(second=0, microsecond=0))
TEXTS = st.text('ab é🍣,;|"\n\t', min_size=1).map(str.strip).filter(bool)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
)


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
def test_a_files_dates_are_read_rightly_or_refused(times, style):
    rows = [{"user": "a", "text": "x", "time": time.strftime(style)} for time in times]
    try:
        found = [event.time for event in read(rows)]
    except PersonaGraphError:
        assert all(time.day <= 12 for time in times)
    else:
        assert found == times


@seeded
@given(st.lists(TEXTS, min_size=1, max_size=5), st.sampled_from(",;\t|"), st.sampled_from(["", "A title\n"]))
def test_a_written_table_reads_back(tmp_path, texts, delimiter, title):
    csv.writer(table := io.StringIO(), delimiter=delimiter).writerows(
        [("user", "text"), *(("007", t) for t in texts)]
    )
    assert [event.text for event in read(saved(tmp_path, "a.csv", title + table.getvalue()))] == texts


@seeded
@given(st.lists(VALUES, min_size=1, max_size=4), st.sampled_from([None, 2]), st.booleans())
def test_written_json_reads_back(tmp_path, values, indent, is_wrapped):
    records = [{"user": "a", "text": "x", "metadata": {"v": value}} for value in values]
    path = saved(tmp_path, "a.json", json.dumps({"data": records} if is_wrapped else records, indent=indent))
    assert [event.metadata["v"] for event in read(path)] == values


@seeded
@given(st.lists(st.tuples(st.sampled_from(["Ana", "Bo 🍣"]), TEXTS), min_size=1, max_size=5))
def test_a_written_chat_reads_back(tmp_path, turns):
    chat = "".join(f"13/01/2024, 10:00 - {name}: {text}\n" for name, text in turns)
    events = read(saved(tmp_path, "chat.txt", chat), speaker=turns[0][0])
    assert [(event.speaker, event.text) for event in events] == turns


@seeded
@given(st.sampled_from(FORMATS), st.data())
def test_no_record_of_an_export_vanishes_or_crashes(format, data):
    record = {names.split("|")[0]: data.draw(VALUES) for names in format.columns}
    events, checker = checked([record], format=format, user="ana", on_error="skip")
    assert len(events) + checker.skipped >= 1
