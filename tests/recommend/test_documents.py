import pytest

from personagraph import PersonaGraphError
from tests.helpers import ids, messages, office_talk

JAGUARS = [
    {
        "id": "car",
        "title": "Jaguar XF review",
        "text": "A saloon with a turbocharged engine and sharp steering.",
    },
    {"id": "cat", "title": "The jaguar", "text": "A big cat that hunts in the rainforests of South America."},
    {"id": "soup", "title": "Leek soup", "text": "A recipe for cold days."},
]
RECIPES = [
    {"id": "satay", "title": "Satay noodles", "text": "A dinner of noodles in peanut sauce."},
    {"id": "stew", "title": "Beef stew", "text": "A slow dinner for Sundays."},
    {"id": "risotto", "title": "Mushroom risotto", "text": "A creamy dinner for two."},
    {"id": "dal", "title": "Lentil dal", "text": "A simple supper, and peanut-free."},
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "guides").mkdir()
    filler = "\n\n".join(turn["text"] for turn in office_talk(500))
    long = f"# Office handbook\n\n{filler}\n\nThe spare key is kept by Ingrid in the Lisbon boathouse.\n"
    (tmp_path / "guides/handbook.md").write_text(long)
    (tmp_path / "bees.md").write_text(
        "---\ntitle: 1984\ntags: [garden, insects]\nby: Kim\n---\nBees swarm in May."
    )
    (tmp_path / "night_trains.txt").write_text("Sleepers leave at ten.")
    (tmp_path / ".hidden.md").write_text("Not a page.")
    return tmp_path


@pytest.mark.real_models
def test_a_folder_gives_a_document_a_file_and_a_long_one_is_found_by_its_passage(graph, folder):
    assert graph.add_documents(folder).added == 3
    user = graph.user("ana")
    hit = user.search_documents("Who has the spare key?")[0]
    assert (hit.source, hit.id) == ("document", "guides/handbook.md")
    assert hit.text.startswith("Office handbook\n")
    assert "Ingrid" in hit.text
    assert len(hit.text) < 1000
    assert user.search_documents("insects")[0].text == "1984\nBees swarm in May."
    assert user.search_documents("night trains")[0].why == "has this title"
    user.add(kind="view", item="guides/handbook.md")
    assert {"Lisbon", "guides"} <= {entity.name for entity in user.entities()}


def test_an_unreadable_page_is_refused_or_skipped(graph, tmp_path):
    (tmp_path / "good.md").write_text("Fine.")
    (tmp_path / "bad.md").write_text("---\ntitle: a: b\n---\nText.")
    with pytest.raises(PersonaGraphError, match=r"bad\.md: its front matter"):
        graph.add_documents(tmp_path)
    report = graph.add_documents(tmp_path, on_error="skip")
    assert (report.added, report.skipped) == (1, 1)


def test_documents_are_updated_and_removed(graph):
    graph.add_documents(JAGUARS)
    user = graph.user("ana")
    assert user.search_documents("leek")[0].id == "soup"
    assert graph.add_documents([{"id": "soup", "title": "Pea soup"}]).updated == 1
    assert user.search_documents("soup")[0].text == "Pea soup"
    report = graph.remove_documents(["soup", "nothing"])
    assert (report.removed, report.skipped, report.problems) == (1, 1, ("There is no document 'nothing'.",))
    assert set(ids(user.search_documents("soup"))) == {"car", "cat"}
    with pytest.raises(PersonaGraphError, match="ids must be a list"):
        graph.remove_documents("car")


@pytest.mark.real_models("embedder")
def test_one_word_gives_each_user_their_own_sense(graph):
    graph.add_documents([{**JAGUARS[0], "title": "Jaguar (car)"}, {**JAGUARS[1], "title": "Jaguar (cat)"}])
    graph.ingest(
        messages("My car needs new brakes.", "We watched the Grand Prix.", *office_talk(60), user="ana")
    )
    graph.ingest(
        messages("We saw leopards on safari.", "The zoo has a tiger cub.", *office_talk(60), user="ben")
    )
    assert [graph.user(name).search_documents("Jaguar")[0].id for name in ("ana", "ben")] == ["car", "cat"]
    assert "in your history" in graph.user("ben").search_documents("Jaguar")[0].why


@pytest.mark.real_models
def test_dislikes_rank_lower_and_an_exact_title_still_comes_first(graph):
    graph.add_documents(RECIPES)
    user = graph.user("ana")
    assert user.search_documents("creamy dinner")[0].id == "risotto"
    user.add("I hate mushrooms.")
    hits = user.search_documents("creamy dinner")
    assert hits[0].id != "risotto"
    assert "you dislike mushrooms" in hits[ids(hits).index("risotto")].why
    assert user.search_documents("mushroom risotto")[0].id == "risotto"


@pytest.mark.real_models
def test_what_breaks_a_constraint_is_left_out_everywhere(graph):
    graph.add_documents(RECIPES)
    user = graph.user("ana")
    user.add("I'm vegetarian, and I'm allergic to peanuts.")
    for hits in (
        user.search_documents("Satay noodles"),
        user.recommend(),
        user.rank(r["id"] for r in RECIPES),
    ):
        assert set(ids(hits)) == {"risotto", "dal"}
    assert "risotto" in ids(documents := user.context("What should I cook for dinner?").documents)
    assert not {"satay", "stew"} & set(ids(documents))


@pytest.mark.real_models
def test_rank_takes_ids_texts_and_documents(graph):
    graph.add_documents(JAGUARS)
    user = graph.user("ana")
    user.add("I love jazz, and I can't stand opera.")
    candidates = ["An evening at the opera", "soup", {"id": "gig", "title": "Jazz trio, live"}]
    assert ids(user.rank(candidates)) == ["gig", "soup", "An evening at the opera"]
    assert user.rank(candidates, query="a recipe with leeks")[0].id == "soup"
    assert user.rank([]) == []


@pytest.mark.real_models("embedder")
def test_a_context_and_an_answer_cite_documents_after_the_history(graph):
    graph.add_documents(JAGUARS)
    user = graph.user("ana")
    user.add("I'm going to South America.")
    context = user.context("Which big cat hunts in rainforests?")
    assert ids(context.documents) == ["cat"]
    assert f"[{len(context.hits) + 1}] The jaguar: A big cat" in context.text
    assert ("document", "cat") in [
        (c.source, c.id) for c in user.ask("Which big cat hunts in rainforests?").citations
    ]
    assert user.context("When is my dentist appointment?").documents == []


@pytest.mark.parametrize("query", ["", "*", "'; DROP TABLE", "寿司"])
def test_any_query_is_safe_with_or_without_documents(graph, query):
    assert graph.user("ana").search_documents(query) == []
    graph.add_documents(JAGUARS)
    assert len(graph.user("ana").search_documents(query)) == (3 if query else 0)


@pytest.mark.real_models("embedder")
def test_the_pca_projection_of_a_large_catalogue_keeps_the_order(graph, monkeypatch):
    graph.add_documents(JAGUARS + RECIPES)
    user = graph.user("ana")
    user.add("We saw leopards on safari.")
    exact = ids(user.recommend(3))
    monkeypatch.setattr("personagraph.recommend.catalogue.MAX_EXACT_DOCUMENTS", 2)
    assert ids(user.recommend(3)) == exact
    assert exact[0] == "cat"
