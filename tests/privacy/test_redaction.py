"""The numbers and keys here are made up, or are published test values."""

import pytest

from personagraph import Event, Settings
from personagraph.text.redaction import redacted, redacted_record
from tests.helpers import Parrot, WordEmbedder


@pytest.mark.parametrize(
    ("secret", "mark"),
    [
        ("ana.k+x@mail.example.org", "[email]"),
        *(
            (number, "[phone]")
            for number in ("+44 7700 900123", "(555) 010-0199", "555-010-0199", "07700900123")
        ),
        *((number, "[card]") for number in ("4111 1111 1111 1111", "4111111111111111", "3782 822463 10005")),
        ("GB82 WEST 1234 5698 7654 32", "[account]"),
        ("account number 12345678", "account number [account]"),
        *((key, "[key]") for key in ("sk-proj-" + "a1" * 12, "AKIA" + "Q7" * 8, "ghp_" + "x9" * 18)),
        ("password: hunter2hunter", "password: [key]"),
        *(
            (number, "[phone]")
            for number in ("+44\xa07700\xa0900123", "555–010–0199", "030/12345678", "+49 (0)30 / 1234 5678")
        ),
        ("4111\u202f1111\u202f1111\u202f1111", "[card]"),
        ("GB82\xa0WEST\xa01234\xa05698\xa07654\xa032", "[account]"),
        ("postgres://u:pw@h/db", "postgres://u:[key]@h/db"),
        ("AWS_SECRET_ACCESS_KEY=wJalrXUtnFEMI/KMDENG", "AWS_SECRET_ACCESS_KEY=[key]"),
        ("DB_PASSWORD='swordfish'", "DB_PASSWORD='[key]'"),
    ],
)
def test_each_kind_is_replaced(secret, mark):
    assert redacted(f"Use {secret}, please.") == f"Use {mark}, please."


@pytest.mark.parametrize(
    "text",
    [
        "On 2024-01-13 10:30 and 13.01.2024 14:00, I paid 1 234 567 890.",
        "Pi is 3.14159265358, in 2019 2020 2021.",
        "Gate 14, @ana, and sk-learn-is-a-library-name.",
        "My password is long.",
        "From 01/02/2024 to 03/04/2025, in 2019–2020, 3/4 of https://example.org:8080/a.",
    ],
)
def test_other_text_stays(text):
    assert redacted(text) == text


def test_numbers_in_metadata():
    numbers = {
        "a": 4111111111111111,
        "b": [2125550123, 442079460958.0],
        "at": 1700000000,
        "ms": 1700000000000,
        "n": 7,
    }
    masked = redacted_record(Event(user="ana", metadata=numbers)).metadata
    assert masked == numbers | {"a": "[card]", "b": ["[phone]", "[phone]"]}


def test_nothing_is_stored_or_sent(open_graph, tmp_path):
    secret, llm, embedder = "kim@zorb.test", Parrot("Yes."), WordEmbedder()
    graph = open_graph(tmp_path / "a.db", settings=Settings(redact=True), llm=llm, embedder=embedder)
    graph.add_documents([{"id": "d", "text": secret}])
    graph.ingest(
        [
            {
                "user": "ana",
                "title": secret,
                "item": "9780306406157",
                "tags": [secret],
                "to": [secret],
                "phone": 5550100,
            }
        ]
    )
    user = graph.user("ana")
    assert user.add(f"Write to {secret}.").text == "Write to [email]."
    (
        user.ask(f"Who is {secret}?"),
        list(user.ask_stream(secret)),
        user.search_documents(secret),
        user.predict_label(secret, ["a"]),
    )
    assert (user.events()[0].item, user.events()[0].metadata) == (
        "9780306406157",
        {"to": ["[email]"], "phone": "[redacted]"},
    )
    user.rank([f"Mail {secret}"])
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert "zorb" not in repr((stored, llm.prompts, embedder.seen))
    assert all(file.stat().st_mode & 0o077 == 0 for file in tmp_path.iterdir())
