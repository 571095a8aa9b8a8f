"""However a table was saved, it gives the same events."""

import csv
import io
import json
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from personagraph import Event
from tests.logs.helpers import (
    CLEAN,
    EVENTS,
    JSON_VALUES,
    RECORDS,
    TEXTS,
    read,
    saved,
    seeded,
    with_times,
)

LINES = "\n".join(map(json.dumps, RECORDS))

FILES = {
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": "sep=;\n" + CLEAN.replace(",", ";").replace("4.5", "4,5"),
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "title.csv": "Reviews, by month,,\n\nExported:,today\n" + CLEAN,
    "blank.csv": CLEAN.replace("\n", "\n,,,\n\n"),
    "spaces.csv": CLEAN.replace(",", " , "),
    "names.csv": CLEAN.replace("user,time,text,value", "reviewerID,Created At,REVIEW_TEXT,overall"),
    "joined.csv": CLEAN.replace("NA,", "user,time,text,value\nNA,"),
    "day-first.csv": with_times("02/01/2024 06:00", "13/01/2024 18:00"),
    "month-first.csv": with_times("1/2/24 6:00 AM", "1/13/24 6:00 PM"),
    "dots.csv": with_times("2.1.2024 06:00", "13.01.2024 18:00:00"),
    "words.csv": with_times("2 January 2024 6am", '"Jan 13, 2024 18:00"'),
    "seconds.csv": with_times("1704175200", "1705168800"),
    "milliseconds.csv": with_times("1704175200000", "1705168800000"),
    "microseconds.csv": with_times("1704175200000000", "1705168800000000"),
    "excel-days.csv": with_times("45293.25", "45304.75"),
    "lines.json": LINES,
    "list.json": json.dumps(RECORDS),
    "indented.jsonl": json.dumps(RECORDS, indent=2),
    "objects.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped.json": json.dumps({"version": 2, "meta": {"events": [1]}, "events": RECORDS}),
    "unnamed": LINES,
}


@pytest.mark.parametrize("name", FILES)
def test_a_table_gives_the_same_events_however_it_was_saved(tmp_path, name):
    assert read(saved(tmp_path, name, FILES[name])) == EVENTS


def test_workbooks_and_parquet_give_the_same_events(tmp_path):
    frame = pd.DataFrame(RECORDS).assign(time=[event.time.replace(tzinfo=None) for event in EVENTS])
    frame.to_parquet(tmp_path / "a.parquet")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["Made up"]}).to_excel(book, sheet_name="Notes", index=False)
        frame.to_excel(book, sheet_name="Log", index=False, startrow=2)
    assert read(tmp_path / "a.parquet") == read(tmp_path / "a.xlsx") == EVENTS


def test_csv_may_have_other_delimiters_blank_rows_and_loose_headers(tmp_path):
    path = saved(tmp_path, "log.txt", "\r\n User ;TEXT\r\nana;one, two\r\n;\r\n")
    assert read(path) == [Event(user="ana", text="one, two")]


def test_pandas_and_numpy_values_become_plain():
    frame = pd.DataFrame(
        {"user": [1, 2], "text": "hi", "time": pd.to_datetime(["2024-03-01", None]), "n": np.int64(3)}
    )
    first, second = read(frame)
    assert (first.user, type(first.time), first.metadata, second.time) == ("1", datetime, {"n": 3}, None)


@seeded
@given(st.lists(TEXTS, min_size=1, max_size=5), st.sampled_from(",;\t|"), st.sampled_from(["", "A title\n"]))
def test_a_written_table_reads_back(tmp_path, texts, delimiter, title):
    csv.writer(table := io.StringIO(), delimiter=delimiter).writerows(
        [("user", "text"), *(("007", t) for t in texts)]
    )
    assert [event.text for event in read(saved(tmp_path, "a.csv", title + table.getvalue()))] == texts


@seeded
@given(st.lists(JSON_VALUES, min_size=1, max_size=4), st.sampled_from([None, 2]), st.booleans())
def test_written_json_reads_back(tmp_path, values, indent, is_wrapped):
    records = [{"user": "a", "text": "x", "metadata": {"v": value}} for value in values]
    path = saved(tmp_path, "a.json", json.dumps({"data": records} if is_wrapped else records, indent=indent))
    assert [event.metadata["v"] for event in read(path)] == values
