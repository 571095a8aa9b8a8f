"""What ends what, and who is meant. The first tests are scripted, and the last ones read real wordings."""

import random
from datetime import UTC, datetime

import pytest

from tests.helpers import Scripted, assistant, day, messages, snapshot, triples

real = pytest.mark.real_models("nlp", "reader")
REX = "user has_pet Rex; Rex is_a dog"


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ("user studies law; user studies_at Yale; user is_a student", "user did graduated"),
        ("user studies law; user studies_at Yale", "~user studies_at Yale # I dropped out"),
        ("user works_as assistant manager", "user works_as manager # I was promoted"),
        ("user has_wife Anna", "user has_ex_wife Anna"),
        ("user works_at Acme; user works_as clerk", "user is_a retired"),
        ("user has_wife Anna; user is_a married", "user did got divorced"),
        ("user has_wife Anna", "~user has_person Anna"),
        ("user has_wife Anna", "~user has_partner partner"),
        ("user has_girlfriend Anna", "user has_wife Anna"),
        ("user has_pet Rex", "~user has_pet pet"),
        ("user has_pet beagle", "~user has_pet dog"),
        ("user owns Honda Civic", "~user owns car"),
        ("user takes sertraline 50mg", "~user takes sertraline"),
        ("user takes sertraline", "~user takes meds"),
        ("user plans trip to Japan", "user visited Japan"),
        ("user plans run the Berlin marathon", "user did ran a marathon"),
        ("user plans move to Oslo", "user lives_in Oslo"),
        ("user plans trip to Japan", "~user plans Japan trip"),
        ("user is_a pregnant", "user did gave birth"),
    ],
)
def test_a_change_ends_the_right_facts_with_its_date(user_with, before, change):
    user = user_with(f"{before}; user speaks Welsh", change)
    old = {f.relation: f.until for f in user.facts(history=True) if "m0" in f.evidence}
    assert old.pop("speaks") is None
    assert set(old.values()) == {day(1)}


@pytest.mark.parametrize(
    ("before", "other"),
    [
        ("user takes sertraline; user takes insulin", "~user takes meds"),
        ("user owns Honda Civic; user owns Volvo", "~user owns car"),
        ("user plans move to Oslo", "user visited Oslo"),
        ("user plans marathon in Oslo", "user lives_in Oslo"),
        ("user works_at Acme", "sister did retired; ~sister works_at Acme"),
        ("user has_wife Anna", "~user has_person Bo; ~Bo has_wife wife"),
        ("user has_wife Anna; user is_a married", "user has_ex_wife Sue; ~user has_girlfriend Jo"),
        ("user has_wife Anna", "user did separated the eggs"),
        (REX, "~user has_person Rex ?0.65 # Rex limped"),
        ("user has_brother Tom; Tom lives_in Cork", "Tom did passed his exam"),
        ("user has_friend Sam", "~user has_friend friend # A friend died"),
        ("user studies physics", "~user studies_at Leeds High # I left it"),
        ("user plans trip to Japan", "user did booked flights to Japan"),
        ("user plans move to Berlin", "user did visited Berlin"),
        ("user has_son Max; Max studies_at MIT", "user has_pet Max; Max is_a dog; ~user has_pet Max # died"),
    ],
)
def test_what_is_not_plainly_meant_does_not_end(user_with, before, other):
    assert triples(user_with(before, other).facts()) >= set(before.split("; "))


def test_what_is_first_heard_of_as_over_is_history(user_with):
    user = user_with("~user works_at Acme", "~user works_at Acme # again")
    assert (user.facts(), [(f.value, f.since, f.until) for f in user.facts(history=True)]) == (
        [],
        [("Acme", None, day(0))],
    )


def test_a_death_ends_their_own_facts_too_and_for_good(user_with):
    user = user_with(
        "user has_uncle Bo; Bo lives_in Oslo; Bo comes_from Cork",
        "~user has_person Bo # died",
        "user has_uncle Bo",
    )
    assert triples(user.facts()) == {"Bo comes_from Cork"}
    assert triples(user_with("user has_wife Bo; Bo lives_in Oslo", "~user has_person Bo").facts()) == {
        "Bo lives_in Oslo"
    }


def test_a_role_stands_for_whoever_held_it_then(user_with):
    user = user_with(
        "boss speaks Welsh", "user has_boss Ida", "user has_boss Max", "boss speaks Thai",
        REX, "~user has_pet dog # died", "user has_pet dog",
    )  # fmt: skip
    expected = {
        "Ida speaks Welsh",
        "Max speaks Thai",
        "user has_boss Max",
        "Rex is_a dog",
        "user has_pet dog",
    }
    assert triples(user.facts()) == expected


def test_a_name_that_is_left_is_taken_in_the_relation_that_it_had(user_with):
    user = user_with(
        "user works_at Acme Labs; user uses Vim",
        "~user lives_in Acme; user lives_in Initech",
        "~user uses Vim; user uses Emacs",
    )
    assert triples(user.facts()) == {"user works_at Initech", "user uses Emacs"}


def test_a_namesake_of_the_dead_lives(user_with):
    user = user_with("~user has_grandfather Leo # died", "user has_son Leo; Leo is_aged 2")
    assert triples(user.facts()) == {"user has_son Leo", "Leo is_aged 2"}


def test_a_second_brother_does_not_change_who_was_meant_before(user_with):
    user = user_with(
        "user has_brother Tom", "brother lives_in Cork", "Tom lives_in Rome", "user has_brother Bob"
    )
    assert triples(user.facts(relation="lives_in")) == {"Tom lives_in Rome"}


def test_a_role_with_two_holders_stands_for_neither(user_with):
    user = user_with("user has_sister Ida", "user has_sister Mia", "sister speaks Thai")
    assert triples(user.facts(subject="sister")) == {"sister speaks Thai"}


def test_a_role_a_name_and_a_pronoun_are_one_entity(user_with):
    user = user_with(
        "user has_cousin cousin",
        "user has_cousin Dara",
        assistant("# Nice"),
        "she works_at Acme",
        "Dara lives_in Cork",
    )
    found = user.about("my cousin")
    assert (found.entity.name, found.entity.type, "cousin" in found.entity.aliases) == (
        "Dara",
        "person",
        True,
    )
    assert triples(found.facts) == {"user has_cousin Dara", "Dara works_at Acme", "Dara lives_in Cork"}
    assert [event.id for event in found.events] == ["m0", "m1", "m3", "m4"]
    assert (user.about("Acme").entity.type, user.about("Cork").entity.type) == ("organization", "place")


@pytest.mark.parametrize(
    "before", ["user has_sister Ida; user has_aunt Mia", "user speaks Thai", "user has_son Leo"]
)
def test_a_pronoun_with_no_clear_antecedent_states_nothing(user_with, before):
    assert user_with(before, "she works_at Acme").facts(relation="works_at") == []


STATEMENTS = [
    *(
        f"user {x}"
        for x in ("has_boss Ida", "has_boss Max", "has_pet dog", "plans trip to Oslo", "visited Oslo")
    ),
    *(
        f"user {x}"
        for x in ("lives_in Norway", "lives_in Cork ?0.5", "did graduated", "studies law", "practises golf")
    ),
    *(REX, "~user has_person Rex # died", "boss lives_in Oslo", "she speaks Thai", "Rex has_condition gout"),
    *("likes links golf", "likes playing golf ?0.5", "~likes golf", "dislikes golf ?0.65"),
]


@pytest.mark.parametrize("seed", range(12))
def test_the_graph_is_the_same_however_it_came_about(open_graph, seed):
    draw = random.Random(seed)
    rows = messages(*(f"{text} # {n}" for n, text in enumerate(draw.choices(STATEMENTS, k=14))))
    extra = rows.pop(draw.randrange(len(rows)))
    at_once, one_by_one, shuffled = (open_graph(extractors=[Scripted()]) for _ in range(3))
    at_once.ingest(rows)
    for row in rows:
        one_by_one.ingest([row])
        one_by_one.user("ana").preferences()
    for row in draw.sample([*rows, extra], len(rows) + 1):
        shuffled.ingest([row])
    shuffled.user("ana").forget(event=extra["id"])
    first, *others = (repr(snapshot(graph.user("ana"))) for graph in (at_once, one_by_one, shuffled))
    assert others == [first, first]


@real
@pytest.mark.parametrize(
    ("change", "employers"),
    [
        ("I just started at Stripe.", ["Stripe"]),
        ("I got laid off", []),
        ("I left Google and joined Stripe", ["Stripe"]),
        ("I moved from Google to Stripe", ["Stripe"]),
    ],
)
def test_a_job_ends(user_who_said, change, employers):
    user = user_who_said("I work at Google.", change)
    assert [fact.value for fact in user.facts(relation="works_at")] == employers
    assert [fact.until for fact in user.facts(history=True, value="Google")] == [day(1)]
    assert user.facts(relation="lives_in") == []


@real
@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("I have a son and a daughter. He is allergic to nuts.", {"son"}),
        ("My sister's husband is allergic to nuts.", {"sister's husband"}),
        ("My business partner Kim is allergic to nuts.", {"Kim"}),
    ],
)
def test_a_fact_goes_to_the_right_person(user_who_said, text, subjects):
    user = user_who_said("My husband Joe snores.", text)
    assert {fact.subject for fact in user.facts(relation="avoids")} == subjects
    assert user.facts(relation="has_partner") == []


@real
def test_a_change_of_phone_is_no_move(user_who_said):
    user = user_who_said("I live in Lisbon.", "I moved from Android to iPhone.")
    assert [fact.value for fact in user.facts(relation="lives_in")] == ["Lisbon"]


@real
@pytest.mark.parametrize(
    ("before", "change", "name", "date"),
    [
        ("My wife Anna is a great cook.", "Anna and I got divorced.", "Anna", "2024-03-14"),
        ("My dog Rex loves the beach.", "Rex died last week.", "Rex", "2024-03-04"),
        ("My husband Raj snores.", "Raj is not my husband any more.", "Raj", "2024-03-14"),
    ],
)
def test_a_parting_ends_the_fact_with_its_date(user_who_said, before, change, name, date):
    user = user_who_said(before, {"text": change, "time": "2024-03-14"})
    assert [str(fact.until)[:10] for fact in user.facts(history=True, subject="user", value=name)] == [date]


@real
def test_a_move_this_month_follows_what_was_said_earlier_in_it(user_who_said):
    user = user_who_said(
        {"text": "I live in Leeds.", "time": "2024-01-10"},
        {"text": "I moved to Porto in January.", "time": "2024-03-01"},
    )
    assert triples(user.facts(relation="lives_in")) == {"user lives_in Porto"}


@real
def test_a_plan_ends_when_its_date_has_passed(user_who_said):
    user = user_who_said("I'm planning a trip to Japan next April.")
    assert [fact.value for fact in user.facts(as_of="2024-04-20")] == ["trip to Japan"]
    user.add("Hello again.", time="2024-05-02")
    assert [(f.value, f.until) for f in user.facts(history=True)] == [
        ("trip to Japan", datetime(2024, 5, 1, tzinfo=UTC))
    ]
    assert user.facts() == []


@real
def test_a_title_with_a_surname_is_the_one_person_of_that_name(user_who_said):
    texts = ["I met Amara Okafor.", "Dr. Okafor changed my prescription."]
    assert [e.evidence for e in user_who_said(*texts).entities() if "Okafor" in e.name] == [("m0", "m1")]
    assert len([e for e in user_who_said(*texts, "I met Ben Okafor.").entities() if "Okafor" in e.name]) == 3


@real
def test_a_pronoun_in_the_next_sentence_or_turn_is_resolved(user_who_said):
    user = user_who_said(
        "My cousin Dara called. She lives in Cork.", assistant("Nice!"), "She works at Intel."
    )
    assert triples(user.about("cousin").facts) == {
        "user has_cousin Dara",
        "Dara lives_in Cork",
        "Dara works_at Intel",
    }


def test_a_friend_who_is_greeted_does_not_name_the_user(user_with):
    names = ("John # Hey John!", "Timo # Call me Timo")
    user = user_with(*({"text": f"user is_named {name}", "speaker": "Tim"} for name in names))
    assert [fact.value for fact in user.facts(history=True)] == ["Timo"]


def test_a_hobby_ends_with_its_like(user_with):
    user = user_with("user practises rowing; likes rowing; user practises chess", "~likes rowing; ~likes tea")
    assert [(fact.value, bool(fact.until)) for fact in user.facts(history=True)] == [
        ("chess", False),
        ("rowing", True),
    ]


def test_a_hobby_outlasts_a_narrower_like(user_with):
    user = user_with("user practises football", "~likes watching football")
    assert [fact.value for fact in user.facts()] == ["football"]


@pytest.mark.parametrize(
    ("said", "stays"),
    [
        ("Rex passed his obedience class", True),
        ("Rex passed the agility test", True),
        ("Rex passed out on the sofa", True),
        ("Rex passed a week ago", False),
        ("Rex passed.", False),
    ],
)
def test_passing_a_test_is_no_death(user_with, said, stays):
    user = user_with(REX, f"~user has_person Rex ?0.6 # {said}")
    assert bool(user.facts(relation="has_pet")) == stays


def test_a_taste_is_named_by_its_activity_and_not_by_a_bare_verb(user_with):
    user = user_with("user practises run ?0.5; likes run ?0.5", "likes running")
    assert [p.target for p in user.preferences()] == ["running"]
