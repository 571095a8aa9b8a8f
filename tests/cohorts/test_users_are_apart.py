import pytest

from tests.helpers import Parrot

MARKERS = [f"zq{letter}xv" for letter in "bcdfghjk"]


def history(marker):
    """The marker stands in every field that a user can fill, beside things that all share."""
    user = {"user": f"user-{marker}", "session": marker}
    return [
        {**user, "id": marker, "text": f"I love {marker}. I also love jazz."},
        {**user, "kind": "note", "text": f"Notes on jazz and {marker}", "label": marker},
        {**user, "kind": "note", "text": f"A {marker} concert", "label": "music"},
        {
            **user,
            "item": "record",
            "title": f"My {marker} record",
            "text": marker,
            "value": 5,
            "tags": [marker, "vinyl"],
        },
        {**user, "kind": "purchase", "item": f"{marker} lamp"},
        {**user, "kind": "view", "title": f"Page on {marker}"},
        {**user, "item": "guide", "text": f"Great {marker}", "value": 4},
    ]


@pytest.mark.real_models("nlp", "reader")
def test_no_marker_reaches_another_users_results_or_prompt(open_graph):
    graph = open_graph(llm=(llm := Parrot("music 4 [1]")))
    graph.add_documents([{"id": "guide", "title": "A guide to jazz"}])
    graph.ingest(event for marker in MARKERS for event in history(marker))
    graph.user("new").add("I love jazz.")
    for name in ("new", f"user-{MARKERS[0]}"):
        user = graph.user(name)
        llm.prompts.clear()
        context = user.context("What jazz should I buy?", cohorts=True)
        assert "vinyl" in context.text
        results = [
            (context.text, context.documents, context.hits, context.trends),
            user.ask("What jazz should I buy?", cohorts=True).text,
            user.recommend(50),
            user.search_documents("jazz", 50),
            user.rank(["record", "guide"]),
            user.predict_label("Notes on jazz"),
            user.predict_rating("Great", item="record"),
            [(cohort.title, cohort.summary, cohort.topics, cohort.items) for cohort in graph.cohorts()],
            llm.prompts,
        ]
        assert [marker for marker in MARKERS if marker in repr(results)] == [m for m in MARKERS if m in name]
    assert {hit.id for hit in graph.user("new").recommend()} == {"guide", "record"}
