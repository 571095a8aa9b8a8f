from datetime import UTC, datetime

import pytest

from tests.helpers import assistant, day, tastes


def triples(facts):
    return {f"{fact.subject} {fact.relation} {fact.value}" for fact in facts}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I live in Leeds.", {"user lives_in Leeds"}),
        ("I'm from New Zealand.", {"user comes_from New Zealand"}),
        ("I grew up in Cork.", {"user grew_up_in Cork"}),
        ("I work as a nurse at Mercy Hospital.", {"user works_as nurse", "user works_at Mercy Hospital"}),
        ("I'm a software engineer.", {"user works_as software engineer"}),
        ("My name is Ana and I am 34 years old.", {"user is_named Ana", "user is_aged 34"}),
        ("My brother Tomas turns forty soon.", {"user has_brother Tomas"}),
        ("My sister lives in Oslo.", {"user has_sister sister", "sister lives_in Oslo"}),
        ("Tomas got a job at the observatory.", {"Tomas works_at observatory"}),
        ("My dog is called Biscuit.", {"user has_pet Biscuit", "Biscuit is_a dog"}),
        ("We adopted a kitten.", {"user has_pet cat"}),
        ("I named my bike Comet.", {"user owns Comet", "Comet is_a bike"}),
        ("I own a piano.", {"user owns piano"}),
        ("I want to move to Paris.", set()),
        ("If I lived in Rome I'd walk everywhere.", set()),
        ("Should I get a dog?", set()),
        ("I don't have a car.", set()),
        ("I'm no writer.", set()),
        ("I live in fear of deadlines.", set()),
    ],
)
def test_a_statement_gives_its_facts(user_who_said, text, expected):
    assert triples(user_who_said(text).facts()) == expected


def test_a_move_ends_the_old_home_and_nothing_else(user_who_said):
    user = user_who_said("I live in Leeds.", "I like jazz. I work at Acme.", "I moved to Porto.")
    assert triples(user.facts()) == {"user lives_in Porto", "user works_at Acme"}
    assert [(f.since, f.until, f.evidence) for f in user.facts(history=True) if f.value == "Leeds"] == [
        (day(0), day(2), ("m0",))
    ]
    assert "user lives_in Leeds" in triples(user.facts(as_of=day(1)))
    assert tastes(user.preferences()) == {("like", "jazz")}


def test_a_move_long_ago_does_not_end_the_present_home(user_who_said):
    assert triples(user_who_said("I live in Porto.", "I moved to Leeds in 2010.").facts()) == {
        "user lives_in Porto"
    }


def test_a_second_pet_does_not_replace_the_first(user_who_said):
    assert triples(user_who_said("I have a dog.", "I have a cat.").facts()) == {
        "user has_pet dog",
        "user has_pet cat",
    }


@pytest.mark.parametrize(
    "texts",
    [
        ("I work at Acme.", "I quit my job."),
        ("I work at Acme.", "I left Acme."),
        ("I have a car.", "I sold my car."),
        ("I live in Leeds.", "I no longer live in Leeds."),
    ],
)
def test_a_fact_can_end(user_who_said, texts):
    user = user_who_said(*texts)
    assert (user.facts(), [fact.until for fact in user.facts(history=True)]) == ([], [day(1)])


def test_the_only_brother_is_known_by_his_name(user_who_said):
    user = user_who_said("My brother lives in Oslo.", "My brother Tomas called.", "Tomas moved to Bergen.")
    assert triples(user.facts()) == {"user has_brother Tomas", "Tomas lives_in Bergen"}


def test_others_state_facts_only_about_themselves(user_who_said):
    user = user_who_said(
        assistant("I live in Paris."), {"text": "I live in Rome.", "role": "other", "speaker": "Bo"}
    )
    assert triples(user.facts()) == {"Bo lives_in Rome"}


def test_a_deed_is_dated_from_its_message_and_not_from_the_clock(user_who_said):
    (fact,) = user_who_said({"text": "We went camping last week.", "time": "2023-05-08"}).facts()
    assert (fact.relation, fact.value, fact.since) == (
        "did",
        "went camping",
        datetime(2023, 5, 1, tzinfo=UTC),
    )
