"""`forget(about=...)` erases all that names the subject, and nothing else."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personagraph import PersonaGraph
from personagraph.text.naming import Subject
from tests.helpers import WordEmbedder, ids, messages
from tests.logs.helpers import seeded

# Each subject, with texts that name it and look-alikes that do not.
CASES = {
    "vitamin D": (
        ["vitamin D", "Vitamin-d", "vitamins C and D", "#VitaminD", "vitamin\xa0D's", "vitamin\nD"],
        ["vitamin C", "the vitamin I'd take", "vitamin C, says Mr D", "plan D", "vitamins"],
    ),
    "vitamin A": (["vitamin A", "vitamin a"], ["a vitamin", "vitamin B"]),
    "Tomas": (
        [
            "TOMAS",
            "Tomás",
            "Tomas's",
            "#TeamTomas",
            "#teamtomas",
            "@tomas_k",
            "a\tTomas",
            "To\u200bmas",
            "a%20Tomas",
            "Tom&aacute;s",
            "tomas92",
            "和Tomas去",
        ],
        ["Thomas", "tomato", "Tom", "stomas", "Tomasz"],
    ),
    "New York": (["new york", "New-York", "#NewYork", "#ilovenewyork"], ["a new job in York", "York. New"]),
    "Mary": (["mary", "Mary’s"], ["Marie", "Maryland", "marry"]),
    "The Who": (["The Who", "THE WHO"], ["who took the bus", "the who and the why"]),
    "C++": (["c++", "(C++)"], ["C", "C#"]),
    "type 2 diabetes": (["Type 2 diabetes", "diabetes, type 2"], ["type 1 diabetes", "2 types"]),
    "knee surgery": (
        ["knee surgeries", "surgery on my left knee"],
        ["knee", "eye surgery then a long run hurt the knee"],
    ),
    "my running": (["runs", "Running"], ["my rung", "runway"]),
    "東京": (["東京へ行く"], ["京都", "東の京"]),
    "🍣": (["🍣🍣"], ["🍕"]),
}
FRAMES = ["{}", "About {} again.", "({})", "Well\n{}\nthen", '"{}"!']
FIELDS = [
    lambda text: {"text": text},
    lambda text: {"title": text, "kind": "view"},
    lambda text: {"text": "Hello", "tags": [text]},
    lambda text: {"text": "Hello", "label": text},
    lambda text: {"text": "Hello", "metadata": {"a": [{"b": text}]}},
    lambda text: {"text": "Hello", "metadata": {text: True}},
]


@pytest.mark.parametrize("subject", CASES)
def test_each_wording_is_told_from_each_look_alike(subject):
    named, others = CASES[subject]
    assert [text for text in (*named, *others) if Subject(subject).is_named_in(text)] == named


@seeded
@given(st.data(), st.sampled_from(list(CASES)))
def test_in_any_field_of_any_history_exactly_those_that_name_it_go(data, subject):
    named, others = CASES[subject]
    texts = st.sampled_from([*named, *others])
    drawn = data.draw(
        st.lists(st.tuples(texts, st.sampled_from(FRAMES), st.sampled_from(FIELDS)), max_size=8)
    )
    with PersonaGraph(":memory:", embedder=WordEmbedder(), nlp="blank:en") as graph:
        graph.ingest(messages(*(field(frame.format(text)) for text, frame, field in drawn)))
        graph.user("ana").forget(about=subject)
        assert ids(graph.user("ana").events()) == [f"m{n}" for n, d in enumerate(drawn) if d[0] in others]


@pytest.mark.real_models("nlp", "reader")
def test_a_similar_thing_stays_with_the_real_models(user_who_said):
    user = user_who_said("I take vitamin D every morning.", "I take vitamin C for colds.")
    assert ids(user.forget(about="vitamin D")) == ["m0"]


@pytest.mark.parametrize("how", ["here", "here, with no event", "elsewhere", "the user, elsewhere"])
def test_an_open_session_forgets_too(open_graph, tmp_path, how):
    graph, other = open_graph(tmp_path / "a.db"), open_graph(tmp_path / "a.db")
    graph.ingest(messages("Sushi for lunch.", *["Tomas works nights."] * ("no event" not in how)))
    session = graph.user("ana").session()
    hit = session.search("Where does Tomas work?")[-1]
    assert "tomas" in repr(session.ask("And when?").trace[0]).lower()
    if "the user" in how:
        other.forget_user("ana")
    else:
        (other if "elsewhere" in how else graph).user("ana").forget(about="Tomas")
    assert list(session.trace) == []
    answer = session.ask("And when?")
    session.feedback(hit, helpful=False)
    assert "tomas" not in repr((answer.context.messages, answer.trace[:], graph.user("ana").events())).lower()


def test_another_users_forget_leaves_a_session_alone(graph):
    graph.ingest([*messages("Tomas works nights."), *messages("Tomas.", user="ben")])
    session = graph.user("ana").session()
    session.search("Where does Tomas work?")
    graph.user("ben").forget(about="Tomas")
    assert session.trace
