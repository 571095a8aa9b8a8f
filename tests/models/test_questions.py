import numpy as np
import pytest

from personagraph.models import embed
from personagraph.models.questions import Question, find_answer, needs_vector, parse_question


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What should I cook?", Question("advice")),
        ("Any film recommendations?", Question("advice")),
        ("What am I interested in?", Question("themes")),
        ("What do I talk about most?", Question("themes")),
        ("Does the laksa contain shrimp?", Question("general")),
        ("tram timetable", Question("keywords")),
        ("Give me the name of my dentist", Question("value", "is_named", False, "person", "my dentist")),
        ("What food do I like?", Question("list", "likes", focus="food")),
        (
            "where did my aunt's boss use to live",
            Question("change", "lives_in", True, "place", "my aunt's boss"),
        ),
        ("How many times did I buy oat milk?", Question("count", "bought", focus="oat milk")),
        ("Is Dara allergic to eggs?", Question("whether", "avoids", subject="Dara", focus="eggs")),
        ("", Question("keywords")),
    ],
)
def test_a_question_is_parsed(text, expected):
    assert parse_question(text)._replace(sureness=0) == expected


def test_the_end_of_a_long_question_is_read():
    question = parse_question(
        "The meeting ran late and nobody took notes. " * 500 + "Where does my cousin work?"
    )
    assert (question.relation, question.subject) == ("works_at", "my cousin")


def test_an_answer_is_found_and_a_near_miss_is_not():
    text = "Gave in and got the boiler serviced, it came to £95 with parts."
    found = find_answer("How much was the boiler service?", text)
    assert (found.probability > 0.5, text[slice(*found.span)]) == (True, "£95")
    assert find_answer("Who serviced the boiler?", text).probability < 0.5
    assert find_answer("Who serviced the boiler?", " ").probability == 0


def test_a_request_leads_to_what_it_needs(models):
    texts = ["Book me a hotel", "Stairs are hard for me.", "I finished a book on Rome.", "I reset my router."]
    request, *statements = embed(models["embedder"], texts)
    needs = needs_vector(request, models["embedder"].name, is_request=True)
    assert (np.argmax(statements @ request), np.argmax(statements @ needs)) == (1, 0)
    assert needs_vector(request, "another embedder", is_request=True) is None
