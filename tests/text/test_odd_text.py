"""Odd text costs time in proportion to its length, and stays inert."""

import time

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from personagraph import PersonaGraph, Settings
from personagraph.graph.constraints.offers import text_offer
from personagraph.text.money import find_budget
from personagraph.text.naming import Subject
from personagraph.text.passages import passages
from personagraph.text.redaction import redacted
from personagraph.text.terms import terms
from tests.helpers import WordEmbedder
from tests.logs.helpers import seeded

SYMBOLS = [*".!?(\"'-_/@#:<>&[`1aA \n", "🙂", "é", "東", "e\u0301", "I love ", "1 ", "a.", "sk-", "://"]
UNITS = st.lists(st.sampled_from(SYMBOLS), min_size=1, max_size=3).map("".join)
GROWTH = 8


def assert_linear(read, unit, length):
    """Quadratic work grows 64 times. Processor time is compared, with a wide margin, and never a clock."""

    def cost(size):
        start = time.process_time()
        read("a" + unit * (size // len(unit)) + "b")
        return time.process_time() - start

    cost(50)
    assert any(cost(GROWTH * length + n) < 3 * GROWTH * cost(length + n) + 0.05 for n in (0, 30))


@pytest.mark.parametrize(
    "read", [passages, redacted, terms, text_offer, find_budget, Subject("knee surgery").is_named_in]
)
@seeded
@given(UNITS)
@example(".")
@example("!?")
def test_text_handling_is_linear(read, unit):
    assert_linear(read, unit, 3000)


@settings(seeded, max_examples=8)
@given(UNITS)
@example(".")
@example("!?")
@example("(")
@example("🙂")
@example("word ")
def test_adding_and_asking_are_linear(models, unit):
    def add_and_ask(text):
        options = {"embedder": WordEmbedder(), "nlp": models["nlp"], "settings": Settings(redact=True)}
        with PersonaGraph(":memory:", **options) as graph:
            graph.user("ana").add(text)
            graph.user("ana").ask(text)

    assert_linear(add_and_ask, unit, 1500)


@pytest.mark.real_models("nlp", "reader")
def test_terminal_escapes_are_inert(user_who_said):
    text = "I love \x1b[31mred\x1b]0;title\x07 wine\x9b2J and \u202etea."
    user = user_who_said(text, {"kind": "like", "title": text, "speaker": text, "tags": [text]})
    answer = user.ask("What wine do I love?")
    shown = user.profile() + answer.text + answer.context.text + user.communities()[0].summary
    assert "wine" in shown
    assert set(shown).isdisjoint("\x1b\x07\x9b\u202e")
    assert user.events()[0].text == text
