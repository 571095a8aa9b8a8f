"""With no LLM, a question about the history gets its answer first, and then the evidence."""

import pytest

from tests.helpers import assistant, ids, office_talk

pytestmark = pytest.mark.real_models

NOT_KNOWN = "I do not know."


def first_line(user, question, **options):
    return user.ask(question, **options).text.splitlines()[1]


def friend(text):
    return {"text": text, "role": "other", "speaker": "Emily"}


def test_the_home_is_the_users_own_and_the_latest(user_who_said):
    user = user_who_said(
        "I live in Leeds.",
        "I live with Raj.",
        "My sister lives in Toronto.",
        {"text": "We moved to Denver.", "time": "2025-06-12"},
    )
    answer = user.ask("Where do I live?")
    assert answer.text.splitlines()[1:] == [
        "Denver, since June 2025 [1]. Before that, Leeds [2].",
        "- 12 Jun 2025: “We moved to Denver.” [1]",
        "- 1 Jan 2024: “I live in Leeds.” (outdated: lived in Leeds until 12 Jun 2025) [2]",
    ]
    assert ids(answer.citations) == ["m3", "m0"]
    assert first_line(user, "Where did I use to live?") == "Leeds, until June 2025 [1]."
    assert first_line(user, "Where does my sister live?") == "Toronto [1]."
    assert first_line(user, "Who do I live with?") == "Raj [1]."
    assert first_line(user, "Where do I live?", as_of="2025-01-01") == "Leeds [1]."
    assert first_line(user, "Do I still live in Leeds?").startswith("No")
    assert "12 June 2025" in first_line(user, "When did I move to Denver?")


def test_a_friends_words_are_about_the_friend(user_who_said):
    user = user_who_said(friend("Hi, I'm Emily. I work at Pfizer."), "Hello! My name is Noor.")
    assert first_line(user, "What is my name?") == "Noor [1]."
    assert first_line(user, "Where does Emily work?") == "Pfizer [1]."
    assert first_line(user, "Where do I work?").startswith(NOT_KNOWN)


def test_a_list_is_whole_and_each_member_is_cited(user_who_said):
    user = user_who_said(
        "I do pottery on Tuesdays.",
        "I went to Japan last year.",
        "I play the cello.",
        "My brother has been to Peru.",
        "We visited Lisbon in the spring.",
        "I go bouldering every week.",
        "I have been to Kenya twice.",
        *office_talk(20),
    )
    assert first_line(user, "What hobbies do I have?") == "Pottery [1], cello [2] and bouldering [3]."
    assert first_line(user, "Which countries have I been to?") == "Japan [1], Portugal [2] and Kenya [3]."


@pytest.mark.parametrize("count", [1, 3, 60])
def test_purchases_are_counted(user_who_said, count):
    beans = [{"kind": "purchase", "title": "Espresso beans"}] * count
    others = [{"kind": "purchase", "title": "Baked beans"}, {"kind": "view", "title": "Espresso beans"}]
    answer = user_who_said(*beans, *others).ask("How many times did I buy espresso beans?")
    assert answer.text.splitlines()[1].split()[0] == str(count)
    assert {hit.kind for hit in answer.citations} == {"purchase"}


def test_people_are_counted(user_who_said):
    user = user_who_said(
        "My son Archie is seven.", "My daughter Ruby loves karate.", "My sister Bec came by."
    )
    assert first_line(user, "How many children do I have?").startswith("2: ")


@pytest.mark.parametrize("when", ["yesterday", "on 9 April 2025"])
def test_the_right_day_comes_first(user_who_said, when):
    meals = enumerate(["soup", "a burrito", "ramen", "falafel"], 7)
    user = user_who_said(
        *({"text": f"I had {meal} for lunch.", "time": f"2025-04-{n:02}T13:00"} for n, meal in meals)
    )
    question = f"What did I have for lunch {when}?"
    assert first_line(user, question, as_of="2025-04-10T20:00") == "Ramen [1]."
    assert user.search(question, as_of="2025-04-10T20:00")[0].id == "m2"


@pytest.mark.parametrize(
    "question",
    ["What car do I drive?", "What is my cat called?", "Where does my brother work?", "How old am I?"],
)
def test_what_was_never_said_is_not_known(user_who_said, question):
    user = user_who_said(
        "The drive to work took an hour.",
        "My sister drives a Volvo.",
        "My dog is called Biscuit.",
        "I work at Initech.",
        assistant("A Honda Civic is a reliable car."),
    )
    answer = user.ask(question)
    assert (answer.text.splitlines()[1].startswith(NOT_KNOWN), answer.citations) == (True, [])


def test_a_detail_that_is_no_fact_is_read_from_its_message(user_who_said):
    user = user_who_said(
        "The spare key is in the green watering can.", "I lost my car key again.", *office_talk(20)
    )
    assert "watering can" in first_line(user, "Where did I put the spare key?")


def test_pasted_words_answer_nothing(user_who_said):
    user = user_who_said("Translate this: I live in Oslo and I work at Equinor.")
    assert user.ask("Where do I live?").citations == []


def test_roles_are_followed_for_two_hops(user_who_said):
    user = user_who_said(
        "My daughter Kirsty is a midwife.",
        "Kirsty's husband Tomasz is coming to help with the shed.",
        "Tomasz works as a firefighter.",
        "My dentist is Dr Okafor.",
        *office_talk(20),
    )
    assert first_line(user, "What does my daughter's husband do for a living?") == "Firefighter [1]."
    assert "Okafor" in first_line(user, "Give me the name of my dentist")
    assert "midwife" in first_line(user, "Who is Kirsty?")


def test_an_answer_keeps_to_a_filter(user_who_said):
    user = user_who_said(
        {"text": "My brother Tomas lives in Porto.", "session": "a"}, {"text": "I love tea.", "session": "b"}
    )
    for question in ("Where does my brother live?", "What is my brother called?", "Who is my brother?"):
        assert first_line(user, question, filters={"session": "b"}).startswith(NOT_KNOWN)
        assert "Porto" in (text := first_line(user, question, filters={"session": "a"})) or "Tomas" in text


def test_a_constraint_outlasts_a_filter_but_its_event_is_not_quoted(user_who_said):
    user = user_who_said(
        {"text": "Found out in Goa that I'm allergic to peanuts.", "session": "a"},
        {"text": "Hi.", "session": "b"},
    )
    answer = user.ask("What am I allergic to?", filters={"session": "b"})
    assert (answer.text.splitlines()[1:], answer.citations) == (["Peanuts."], [])


def test_what_has_ended_is_not_the_answer_even_with_no_dates(graph):
    texts = ["I work at Initech.", "I left Initech and now work at Hooli."]
    graph.ingest([{"user": "ana", "text": text} for text in texts])
    assert first_line(graph.user("ana"), "Where do I work?") == "Hooli [1]."


@pytest.mark.parametrize(
    ("question", "expected", "evidence"),
    [
        ("Do I like sushi?", "No: dislikes sushi [1].", "can't stand sushi"),
        ("What is my dog called?", "Biscuit [1].", "called Biscuit"),
        ("Who is Tomas?", "Has a brother, Tomas [1]", "brother Tomas"),
        ("When did I move?", "The week of 7 July 2025", "moved to Porto"),
    ],
)
def test_the_cited_event_shows_the_answer(ana, question, expected, evidence):
    answer = ana.ask(question)
    assert answer.text.splitlines()[1].startswith(expected)
    assert evidence in answer.citations[0].text


def test_a_question_in_another_language_gets_a_quote(user_who_said):
    answer = user_who_said("Ich wohne jetzt in Graz.", *office_talk(5)).ask("Wo wohne ich?")
    assert "Graz" in answer.text


def test_a_user_who_gave_no_name_has_the_one_that_they_sign_with(user_who_said):
    user = user_who_said(friend("Hi, I'm Emily!"), {"text": "Hey, how are you?", "speaker": "Noor"})
    assert first_line(user, "What is my name?") == "Noor [1]."


def test_a_pronoun_for_nobody_is_not_the_user(user_who_said):
    assert user_who_said("I live in Leeds.").ask("Where does she live?").citations == []
