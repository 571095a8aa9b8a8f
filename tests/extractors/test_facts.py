from datetime import UTC, datetime

import pytest

from tests.helpers import assistant, day, tastes, triples

pytestmark = pytest.mark.real_models("nlp", "reader")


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
        ("I'm majoring in Psychology.", {"user studies Psychology"}),
        ("I play clarinet.", {"user practises clarinet"}),
        ("I'm planning a trip to Japan next April.", {"user plans trip to Japan"}),
        ("I have type 2 diabetes.", {"user has_condition type 2 diabetes"}),
        ("Always answer in Spanish.", {"user instructs answer in Spanish"}),
        ("I'm pregnant.", {"user is_a pregnant"}),
        ("Call me Kate.", {"user is_named Kate"}),
        ("Hi, I'm Tom.", {"user is_named Tom"}),
        ("I live in Winnipeg.", {"user lives_in Winnipeg"}),
        ("My son is allergic to eggs.", {"user has_son son", "son avoids eggs"}),
        ("my gfs allergic to cats", {"user has_girlfriend girlfriend", "girlfriend avoids cats"}),
        ("my other half lives in Hull", {"user has_partner partner", "partner lives_in Hull"}),
        ("our little one is allergic to egg", {"user has_child child", "child avoids egg"}),
        ("the missus is a pharmacist", {"user has_wife wife", "wife works_as pharmacist"}),
        ("I have worked as a vet for a decade and still love it.", {"user works_as vet"}),
        ("I have studied at Leiden for three years now.", {"user studies_at Leiden"}),
        ("I worked at Siemens for nine years.", set()),
        ("sooo big news, moved to Porto last week!!", {"user lives_in Porto"}),
        ("I want to move to Paris.", {"user plans move to Paris"}),
        ("Its in my top 10 hot dogs", set()),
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
        ("I work at Acme.", "I got laid off."),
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


def test_a_past_action_is_dated_from_its_message_and_not_from_the_clock(user_who_said):
    (fact,) = user_who_said({"text": "We went camping last week.", "time": "2023-05-08"}).facts(
        relation="did"
    )
    assert (fact.relation, fact.value, fact.since) == (
        "did",
        "went camping",
        datetime(2023, 5, 1, tzinfo=UTC),
    )


@pytest.mark.parametrize(
    ("time", "date"),
    [("2025-03-14T19:30-07:00", "2025-03-13"), ("2025-03-14T01:30+09:00", "2025-03-13")],
)
def test_yesterday_is_read_in_the_messages_own_zone(open_graph, tmp_path, time, date):
    graph = open_graph(tmp_path / "users.db")
    graph.ingest([{"user": "ana", "text": "I went to the dentist yesterday.", "time": time}])
    for _ in range(2):
        assert [str(fact.since.date()) for fact in graph.user("ana").facts()] == [date]
        graph.rebuild()
