"""Tables as databases, shops, help desks and spreadsheets write them."""

from datetime import date, time

import pytest

from personagraph import InputError
from tests.logs.helpers import at, checked, read, saved


def one(**cells):
    (event,) = read([{"user": "ana", "item": "lamp", **cells}])
    return event


@pytest.mark.parametrize(
    "cells",
    [
        *(
            {"time": each}
            for each in ("202501061840", 202501061840, 202501061840.0, 20250106184000, "20250106184000000")
        ),
        {"date": "2025-01-06", "time": "18:40"},
        {"Time": "6:40:00 PM", "Date": "6 Jan 2025"},
        {"date": "06.01.2025", "time": "18.40"},
        {"date": "20250106", "time": "18:40"},
        {"date": date(2025, 1, 6), "time": time(18, 40)},
        {"date": "2025-01-06T00:00:00", "time": "18:40:00"},
        {"time": "6.1.2025 klo 18.40"},
        {"time": "2025/1/6 下午6:40"},
    ],
)
def test_times(cells):
    assert (one(**cells).time, one(**cells).metadata) == (at("2025-01-06 18:40"), {})


@pytest.mark.parametrize(
    ("rating", "value", "top"),
    [("4/5", 4, 5), ("7,5 / 10", 7.5, 10), ("4.0 out of 5 stars", 4, 5), ("★★★☆☆", 3, 5)],
)
def test_a_rating_with_its_scale(rating, value, top):
    assert one(rating=rating) == one(rating=value, scale=top)


def test_a_help_desks_roles():
    assert [one(role=role).role for role in ("Customer", "agent")] == ["user", "assistant"]


@pytest.mark.parametrize("column", ["kind", "event_type", "type"])
def test_a_shops_kinds(column):
    words = {"return": "return", "Refund": "return", "wishlist": "wishlist", "review": "note"}
    assert {word: one(**{column: word}).kind for word in words} == words
    assert one(**{column: "review"}, rating=4).kind == "rating"


def test_a_return_undoes_a_purchase_and_a_wishlist_is_a_weak_like(graph):
    actions = [("lamp", "purchase"), ("lamp", "refund"), ("rug", "wishlist"), ("desk", "purchase")]
    graph.ingest(({"item": item, "kind": kind} for item, kind in actions), user="ana")
    found = [(p.target, p.polarity) for p in graph.user("ana").preferences()]
    assert found == [("desk", "like"), ("lamp", "dislike"), ("rug", "like")]


def test_any_other_kind_can_be_mapped():
    rows = [{"user": "ana", "item": "gig", "kind": "RSVP'd"}]
    with pytest.raises(InputError, match="kinds="):
        read(rows)
    assert read(rows, kinds={"rsvp'd": "click"})[0].kind == "click"
    with pytest.raises(InputError, match="'tap' is not a kind"):
        read(rows, kinds={"rsvp'd": "tap"})


@pytest.mark.parametrize("null", ["NULL", "\\N"])
def test_a_databases_null_is_missing(tmp_path, null):
    header = "user,id,time,text,item,rating,session\n"
    with_nulls = read(saved(tmp_path, "a.csv", f"{header}ana,{null},{null},{null},lamp,{null},{null}\n"))
    assert with_nulls == read(saved(tmp_path, "b.csv", f"{header}ana,,,,lamp,,\n"))
    with pytest.raises(InputError, match="field 'user': missing"):
        one(user=null)
    assert read([{"user": "ana", "text": "NULL"}])[0].text == "NULL"


@pytest.mark.parametrize("field", ["user", "id", "item", "session"])
@pytest.mark.parametrize("value", ["1.23457E+17", "1,23457E+17", 1.23456789012345e17])
def test_a_rounded_id_is_refused(field, value):
    with pytest.raises(InputError, match=f"field '{field}'.*rounded by a spreadsheet"):
        one(**{field: value})
    assert getattr(one(**{field: 123456789012345678}), field) == "123456789012345678"


@pytest.mark.parametrize("column", ["content", "text"])
def test_content_in_parts_gives_its_text(column):
    image = {"type": "image_url", "image_url": {"url": "data:..."}}
    rows = [
        {column: [{"type": "text", "text": "Look"}, image, {"type": "text", "text": "here"}]},
        {column: [image]},
    ]
    events, checker = checked(rows, user="ana")
    assert ([(e.text, e.metadata) for e in events], checker.skipped) == ([("Look\nhere", {})], 1)


def test_too_many_tags_are_refused():
    assert len(one(tags=list(range(1000))).tags) == 1000
    with pytest.raises(InputError, match="over 1,000 tags"):
        one(tags=list(range(10_000)))
