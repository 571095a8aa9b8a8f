import pytest

from personagraph import PersonaGraphError
from tests.helpers import day, messages, tastes

pytestmark = pytest.mark.real_models("nlp", "reader")


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "reversed"])
def test_a_contradiction_closes_the_old_interval(graph, order):
    for row in messages("I love sushi.", "I can't stand sushi any more.")[::order]:
        graph.ingest([row])
    user = graph.user("ana")
    assert tastes(user.preferences()) == {("dislike", "sushi")}
    assert {(p.polarity, p.since, p.until) for p in user.preferences(history=True)} == {
        ("like", day(0), day(1)),
        ("dislike", day(1), None),
    }
    assert tastes(user.preferences(as_of=day(0.5))) == {("like", "sushi")}


def test_repeats_strengthen(user_who_said):
    (once,), (thrice,) = (
        user_who_said("I love tea.").preferences(),
        user_who_said(*["I love tea."] * 3).preferences(),
    )
    assert thrice.strength > once.strength
    assert thrice.evidence == ("m2", "m1", "m0")


def test_preferences_decay_by_event_time_and_constraints_do_not(user_who_said):
    user = user_who_said("I love tea. I'm allergic to peanuts.")
    allergy, tea = (p.strength for p in user.preferences())
    assert (allergy, tea) == (1, pytest.approx(0.85, abs=0.02))
    assert [p.strength for p in user.preferences(as_of=day(365))] == [1, tea / 2]


@pytest.mark.parametrize(
    "texts",
    [
        ("I drink green tea every day.", "I've stopped drinking green tea."),
        ("I love running.", "I gave up running."),
        ("I hate broccoli.", "I don't hate broccoli."),
        ("I'm vegetarian.", "I'm no longer vegetarian."),
        ("I'm allergic to eggs.", "I'm not allergic to eggs any more."),
    ],
)
def test_a_withdrawal_ends_a_preference_without_stating_its_opposite(user_who_said, texts):
    user = user_who_said(*texts)
    assert (user.preferences(), [p.until for p in user.preferences(history=True)]) == ([], [day(1)])


def test_a_new_favourite_does_not_make_the_old_one_a_dislike(user_who_said):
    user = user_who_said("My favourite band is Blur.", "My favourite band is now Pulp.")
    assert [(p.target, p.polarity) for p in user.preferences()] == [("Pulp", "like"), ("Blur", "like")]
    assert [(f.relation, f.value) for f in user.facts()] == [("favourite_band", "Pulp")]


@pytest.mark.parametrize(
    ("later", "held"),
    [
        ("I love peanuts.", "dislike"),
        ("I don't hate peanuts.", "dislike"),
        ({"item": "peanuts", "value": 5}, "dislike"),
    ],
)
def test_nothing_but_a_retraction_lifts_an_allergy(user_who_said, later, held):
    (preference,) = user_who_said("I'm allergic to peanuts.", later).preferences()
    assert (preference.polarity, preference.constraint) == (held, True)


@pytest.mark.parametrize("weaker", ["I'd like some fish.", {"kind": "purchase", "item": "fish"}])
def test_weak_evidence_does_not_overturn_a_statement(user_who_said, weaker):
    assert tastes(user_who_said("I hate fish.", weaker).preferences()) == {("dislike", "fish")}


def test_a_new_diet_replaces_the_old_one(user_who_said):
    assert tastes(user_who_said("I'm vegan.", "I'm vegetarian now.").preferences()) == {
        ("like", "vegetarian")
    }


def test_a_correction_outranks_inference_and_survives_a_rebuild(graph):
    graph.ingest(messages("I love olives.", "I love jazz."))
    user = graph.user("ana")
    user.correct("Olives", "dislike")
    user.correct("jazz", None)
    user.add("I really love olives and jazz.")
    graph.rebuild()
    assert [(p.target, p.polarity, p.source, p.strength) for p in user.preferences()] == [
        ("Olives", "dislike", "corrected", 1)
    ]
    user.correct("olive", "like")
    assert tastes(user.preferences()) == {("like", "olive")}


def test_a_correction_does_not_hide_a_later_allergy(user_who_said):
    user = user_who_said()
    user.correct("shrimp", "like")
    user.add("I'm allergic to shrimp.")
    assert [(p.polarity, p.constraint) for p in user.preferences()] == [("dislike", True)]


def test_a_bad_correction_is_named(graph):
    with pytest.raises(PersonaGraphError, match="polarity is"):
        graph.user("ana").correct("tea", "love")
    with pytest.raises(PersonaGraphError, match="field 'label'"):
        graph.ingest(messages({"text": "tea", "kind": "correction", "label": "love"}))


def test_the_profile_has_every_section_and_cites_events(ana):
    lines = dict(line.split(": ", 1) for line in ana.profile().splitlines())
    assert list(lines)[:4] == ["ana", "About", "People and pets", "Work"]
    assert "Indian food [ana-34]" in lines["Interests (Food)"]
    assert lines["Must avoid"] == "peanuts [ana-3]."
    assert "lives in Porto [ana-51]" in lines["About"]
    assert "lived in Leeds until 7 Jul 2025 [ana-6]" in lines["Recent changes"]
    assert "liked sushi until 9 Apr 2025 [ana-1]" in lines["Recent changes"]
