"""Files, frames and objects give the same events."""

import json
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest

from personagraph import Event, InputError
from tests.logs.helpers import (
    read,
    saved,
)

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


def test_an_event_with_a_value_is_a_rating():
    assert read([Event(user="ana", item="x", value=3)])[0].kind == "rating"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("gone.csv", "gone.csv: no such file"),
        ({"user": "a"}, "Cannot import a dict"),
        (["hi"], "record 1: a str"),
    ],
)
def test_a_bad_source_is_named(source, message):
    with pytest.raises(InputError, match=message):
        read(source)
