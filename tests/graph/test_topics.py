"""Topics, titles, summaries, types and the profile, on the real models and made-up histories."""

from functools import partial

import numpy as np
import pytest

from personagraph import InputError, Settings, sample
from personagraph.models import embed
from personagraph.models.topics import BUILT_IN, examples_digest
from tests.helpers import Scripted, WordEmbedder, messages

pytestmark = pytest.mark.real_models

IDLE = ["ok thanks!", "haha yeah", "Good morning!", "Talk to you later, bye"]


def test_the_shipped_centres_are_those_of_the_lists():
    with BUILT_IN.open("rb") as file, np.load(file) as arrays:
        assert arrays["examples"] == examples_digest(), "Run benchmarks/fit_topics.py"


@pytest.mark.real_models("embedder")
def test_a_memory_has_the_topic_that_fits_or_none(user_with):
    user = user_with(
        "likes risotto; likes bebop jazz",
        "likes qwzx",
        "user takes insulin; user has_pet beagle",
        "user is_aged 40",
    )
    assert {p.target: p.topic for p in user.preferences()} == {
        "risotto": "food/italian food",
        "bebop jazz": "music/jazz and blues",
        "qwzx": None,
    }
    assert [fact.topic for fact in user.facts()] == ["health/medication", "pets/dogs", None]
    for topic in ("Health", "medication", "health/medication"):
        assert [fact.value for fact in user.facts(topic=topic)] == ["insulin"]


def test_another_embedders_topics_are_fitted_once_and_saved(open_graph, models, tmp_path):
    class Shortened(WordEmbedder):
        def embed(self, texts):
            self.seen += texts
            return embed(models["embedder"], texts)[:, :200]

    for is_first in (True, False):
        graph = open_graph(tmp_path / "users.db", embedder=(embedder := Shortened()))
        graph.ingest(messages("I love risotto."))
        assert [p.topic for p in graph.user("ana").preferences()] == ["food/italian food"]
        assert (len(embedder.seen) > 1000) == is_first
        graph.user("ana").forget(event=graph.user("ana").add("A secret."))


@pytest.mark.real_models("reader")
def test_an_embedder_that_knows_no_meaning_gives_no_topics(user_who_said):
    user = user_who_said("I love risotto.", *IDLE)
    assert {each.topic for each in (*user.preferences(), *user.communities())} == {None}


def test_small_talk_is_one_community_and_the_last_and_changes_no_other(graph):
    graph.add_documents(sample.CATALOGUE)
    graph.ingest(sample.EVENTS)
    ana = graph.user("ana")
    before = [(c.title, c.events) for c in ana.communities() if c.topic != "small talk"]
    added = {ana.add(text, time="2025-05-01").id for text in IDLE}
    *themes, last = ana.communities()
    assert [(c.title, c.events) for c in themes] == before
    assert (last.title, last.topic, added <= set(last.events)) == ("Small talk", "small talk", True)
    assert "Small talk" not in ana.context("What am I interested in?").text + ana.profile()


def test_a_history_of_small_talk_alone_has_no_interests(user_who_said):
    user = user_who_said(*IDLE)
    assert ([c.title for c in user.communities()], len(user.profile().splitlines())) == (["Small talk"], 1)


def test_a_community_is_named_for_its_topic_and_says_what_is_known_there(ana):
    food = next(c for c in ana.communities() if "ana-3" in c.events)
    assert (food.title, food.topic) == ("Food", "food")
    assert "Must avoid peanuts [ana-3]." in food.summary
    assert "Liked sushi until 9 Apr 2025 [ana-1]." in food.summary
    assert "[ana-" not in ana.context("What am I interested in?").text


def test_names_get_the_type_of_what_they_are(user_who_said):
    user = user_who_said("We saw Hugh Jackman on stage.", "Then we went for Osso Buco.", "I flew to Lisbon.")
    types = {entity.name: entity.type for entity in user.entities()}
    assert [types[name] for name in ("Hugh Jackman", "Osso Buco", "Lisbon")] == ["person", "food", "place"]


@pytest.mark.real_models("embedder")
def test_the_profile_has_sections_and_hides_the_topics_that_a_setting_names(user_who_said):
    said = partial(
        user_who_said,
        "user is_named Ana; user works_as nurse; user is_a Catholic # I am Catholic",
        "user has_sister Ida; Ida lives_in Oslo; Ida has_condition asthma",
        "user takes insulin; user plans trip to Japan; likes risotto; user lives_in Leeds",
        "user lives_in Porto",
        extractors=[Scripted()],
    )
    assert said().profile().splitlines()[1:] == [
        "About: is named Ana [m0]; lives in Porto [m3]; is: Catholic [m0].",
        "People and pets: sister Ida [m1] (lives in Oslo [m1], has asthma [m1]).",
        "Work: works as a nurse [m0].",
        "Health: takes insulin [m2].",
        "Interests (Food): likes risotto [m2].",
        "Plans: trip to Japan [m2].",
        "Recent changes: lived in Leeds until 4 Jan 2024 [m2].",
    ]
    profile = said(settings=Settings(hidden_topics=["health", "faith"])).profile()
    assert [word for word in ("insulin", "asthma", "Catholic", "nurse") if word in profile] == ["nurse"]


def test_a_hidden_topic_must_exist(open_graph):
    with pytest.raises(InputError, match="no topic 'helth'"):
        open_graph(settings=Settings(hidden_topics=["helth"]))


def test_a_profile_lists_an_item_with_the_taste_that_it_shows(ana):
    assert next(p.topic for p in ana.preferences() if p.target == "Signal from Tethys").startswith("science")
    assert "Interests (Science)" not in ana.profile()
