import json
import re
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from personagraph import Event, PersonaGraphError
from tests.logs.helpers import read, saved

EVENTS = [
    Event(
        user="007",
        id="a",
        time=datetime(2024, 3, 1, 9, tzinfo=UTC),
        text='Café, "two"\nlines',
        tags=("x", "y"),
    ),
    Event(user="NA", id="b", kind="rating", item="42", value=4.5, scale=(1, 5), metadata={"shop": "north"}),
]
CSV = """user,id,time,text,tags,item,value,scale,shop
007,a,2024-03-01T09:00Z,"Café, ""two""
lines",x|y,,,,
NA,b,,,,42,4.5,1-5,north
"""
ROWS = [
    {"user": "007", "id": "a", "time": 1709283600, "text": 'Café, "two"\nlines', "tags": ["x", "y"]},
    {"user": "NA", "id": "b", "item": 42, "value": 4.5, "scale": [1, 5], "shop": "north"},
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [("log.csv", CSV), ("log.jsonl", "\n\n".join(map(json.dumps, ROWS)))],
    ids=["csv", "jsonl"],
)
def test_files_give_the_same_events(tmp_path, name, text, encoding):
    assert read(saved(tmp_path, name, text, encoding)) == EVENTS


@pytest.mark.parametrize(
    "source",
    [ROWS, EVENTS, pd.DataFrame(ROWS), pl.DataFrame(ROWS), pd.DataFrame(ROWS).set_index("user")],
    ids=["dicts", "events", "frame", "polars", "indexed"],
)
def test_objects_give_the_same_events(source):
    assert read(source) == EVENTS


def test_pandas_and_numpy_values_become_plain():
    frame = pd.DataFrame(
        {"user": [1, 2], "text": "hi", "time": pd.to_datetime(["2024-03-01", None]), "n": np.int64(3)}
    )
    first, second = read(frame)
    assert (first.user, type(first.time), first.metadata, second.time) == ("1", datetime, {"n": 3}, None)


def test_csv_may_have_other_delimiters_blank_rows_and_loose_headers(tmp_path):
    path = saved(tmp_path, "log.txt", "\r\n User ;TEXT\r\nana;one, two\r\n;\r\n")
    assert read(path) == [Event(user="ana", text="one, two")]


def test_columns_and_user_fill_in_for_other_names():
    (event,) = read([{"Body": "hi", "text": "other"}], user="ana", columns={"text": "body"})
    assert event == Event(user="ana", text="hi", metadata={"text": "other"})


def test_an_event_with_a_value_is_a_rating():
    assert read([Event(user="ana", item="x", value=3)])[0].kind == "rating"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", 'user,text\nana,"two\nlines"\n,hello\n', "a.csv, line 4, field 'user': missing"),
        ("a.csv", "who,text\nana,hi\n", "missing (found text, who)"),
        ("a.csv", "user,text,time\nana,hi,yesterday\n", "a.csv, line 2, field 'time': 'yesterday' is not"),
        ("a.csv", "user,text\nana,one, two\n", "line 2: 3 cells under 2 columns"),
        ("a.csv", 'user,text\nana,"open\nben,hi\n', "line 2: broken CSV"),
        ("a.csv", "user,text,text\n", "two columns are named 'text'"),
        ("a.jsonl", '{"user": "a", "text": "x"}\n{"user": "a",\n', "a.jsonl, line 2: not valid JSON"),
        ("a.jsonl", "[1]\n", "line 1: a JSON list"),
        ("a.jsonl", "[" * 100_000, "line 1: the JSON is nested too deeply"),
        ("a.jsonl", '{"user": "a"}', "needs a text, title or item"),
        ("a.jsonl", '{"user": "a", "text": {"x": 1}}', "field 'text': {'x': 1} is not text"),
        ("a.jsonl", '{"user": "a", "text": "\\ud83d"}', "not valid Unicode"),
        (
            "a.jsonl",
            '{"user": "a", "text": "x", "kind": "poke"}',
            "field 'kind': 'poke' is not one of message",
        ),
        ("a.jsonl", '{"user": "a", "item": "x", "kind": "rating"}', "A rating needs a value"),
        ("a.jsonl", '{"user": "a", "item": "x", "value": "inf"}', "field 'value': 'inf' is not a number"),
        ("a.jsonl", '{"user": "a", "item": "x", "value": 7, "scale": 5}', "7 is outside its scale, 0 to 5"),
        ("a.jsonl", '{"user": "a", "item": "x", "value": 3, "scale": [5, 1]}', "field 'scale'"),
        ("a.xyz", "", "a.xyz: holds no events in a known format"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_names_its_place_and_cause(tmp_path, name, text, message):
    with pytest.raises(PersonaGraphError, match=re.escape(message)):
        read(saved(tmp_path, name, text))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("gone.csv", "gone.csv: no such file"),
        ({"user": "a"}, "Cannot import a dict"),
        (["hi"], "record 1: a str"),
    ],
)
def test_a_bad_source_is_named(source, message):
    with pytest.raises(PersonaGraphError, match=message):
        read(source)
