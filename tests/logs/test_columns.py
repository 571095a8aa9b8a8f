"""Mapping columns to fields."""

import pytest

from personagraph import Event, InputError
from tests.logs.helpers import (
    RECORDS,
    read,
)


@pytest.mark.parametrize(
    ("row", "fields"),
    [
        ({"query": "jazz"}, {"kind": "search", "text": "jazz"}),
        ({"user": "ana", "text": "Hi", "messages": 3}, {"text": "Hi", "metadata": {"messages": 3}}),
        ({"productId": 7}, {"kind": "view", "item": "7"}),
        ({"sku": 7, "event_type": "Bought"}, {"kind": "purchase", "item": "7"}),
        ({"item": "Up", "type": "film"}, {"item": "Up", "metadata": {"type": "film"}}),
        ({"content": "Hi", "sender": "Bot"}, {"text": "Hi", "speaker": "Bot", "role": "assistant"}),
    ],
)
def test_kinds_and_roles_are_inferred(row, fields):
    assert read([row], user="ana") == [Event(user="ana", **fields)]


def test_a_mapped_column_must_exist():
    with pytest.raises(InputError, match="has no column 'when'"):
        read(RECORDS, columns={"time": "when"})


def test_columns_and_user_fill_in_for_other_names():
    (event,) = read([{"Body": "hi", "text": "other"}], user="ana", columns={"text": "body"})
    assert event == Event(user="ana", text="hi", metadata={"text": "other"})
