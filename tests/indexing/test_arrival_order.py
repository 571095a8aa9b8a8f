"""The same final set of events gives the same graph, whatever their order and batching."""

from hypothesis import given, settings
from hypothesis import strategies as st

from personagraph import PersonaGraph
from tests.helpers import assistant, day, snapshot

CONTENTS = [
    *map(assistant, ["Any foods you dislike?", "What do you like to eat?", "Have you tried kimchi?"]),
    *(
        {"text": text}
        for text in [
            "Olives and capers.",
            "I love it.",
            "I love olives.",
            "I live in Leeds.",
            "I moved to Porto.",
        ]
    ),
    *({"item": item, "value": value, "tags": ["Drama"]} for item in "AB" for value in (1, 5)),
    {"text": "olives", "kind": "correction", "label": "like"},
]
EVENTS = st.builds(
    lambda content, at, session: {**content, "time": day(at), "session": session},
    st.sampled_from(CONTENTS),
    st.integers(0, 5),
    st.sampled_from([None, "s"]),
)


def built(models, batches):
    with PersonaGraph(":memory:", **models) as graph:
        for batch in batches:
            graph.ingest(batch, user="ana")
            graph.user("ana").search("olives")
        return snapshot(graph.user("ana"))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(EVENTS, min_size=5, max_size=10), st.lists(EVENTS, max_size=4), st.integers(1, 4), st.data())
def test_order_batching_and_replacement_do_not_matter(cached_models, events, drafts, size, data):
    final = [{**event, "id": f"e{n}"} for n, event in enumerate(events)]
    replaced = [{**draft, "id": event["id"]} for draft, event in zip(drafts, final, strict=False)]
    shuffled = data.draw(st.permutations(final))
    batches = [shuffled[start : start + size] for start in range(0, len(final), size)]
    assert built(cached_models, [replaced, *batches]) == built(cached_models, [final])
