"""Bad input is refused with its location and cause."""

import re

import pytest

from personagraph import InputError
from tests.logs.helpers import (
    CLEAN,
    read,
    saved,
    with_times,
)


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
    with pytest.raises(InputError, match=re.escape(message)):
        read(saved(tmp_path, name, text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            with_times("13/01/2024", "01/14/2024"),
            "line 3: field 'time': '01/14/2024' is not in the order dmy",
        ),
        (CLEAN.replace("4.5", '"1,234"'), "decimal comma or a thousands separator"),
        ("user,item,action\nana,1,haggle", "'haggle' is not one of"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, "a.csv", text))
