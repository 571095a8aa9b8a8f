"""Training examples from one user's history: the replies that they took or refused, and what they wrote."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from personagraph.extractors.authorship import is_all_own
from personagraph.graph import UserGraph
from personagraph.graph.index.features import is_helpful
from personagraph.recommend.catalogue import Catalogue
from personagraph.records import Message
from personagraph.runtime.queries import QueryService

# A prompt may use only the events before its question. To bound the cost, the graph of those events is
# built at no more than this many points of the history.
MAX_CHECKPOINTS = 50

TITLE_REQUEST = "Write a title for this text: {}"
TEXT_REQUEST = "Write a {} in my own words about: {}"
TEXT_KINDS = {"message": "message", "note": "note", "rating": "review"}
MAX_SUBJECTS = 3


class Example(NamedTuple):
    """A request at a `row` of the history, with the replies that suit the user and those that do not."""

    row: int
    request: str
    accepted: list[str]
    rejected: list[str]


def with_prompts(
    queries: QueryService, graph: UserGraph, examples: Iterable[Example]
) -> Iterator[tuple[Example, list[Message]]]:
    """Each example in time order, with its context's messages. Summaries are extractive: no LLM is called."""
    graphs, user = queries.services.graphs, queries.user
    step = len(graph.history) // MAX_CHECKPOINTS + 1
    past = graphs.complete(user, UserGraph(version=graph.version, half_life_days=graph.half_life_days))
    for example in sorted(examples):
        if (checkpoint := example.row - example.row % step) != len(past.history):
            past = graphs.complete(user, past.extended(graph.history[len(past.history) : checkpoint]))
        found = queries.retrieve_from(past, example.request)
        yield example, queries.build_context(example.request, found, llm_summaries=False).messages


def judged_replies(graph: UserGraph, catalogue: Catalogue) -> Iterator[Example]:
    """Each question that has an accepted reply, at the row where it was first asked."""
    first_rows: dict[str, int] = {}
    accepted: dict[str, dict[str, bool]] = defaultdict(dict)
    for row, entry in enumerate(graph.history):
        event, before = entry.event, graph.row_of.get(entry.stored.previous or "")
        query = event.metadata.get("query")
        is_feedback = event.kind in ("feedback", "click") and event.role == "user"
        if event.role == "assistant" and before is not None and graph.history[before].event.role == "user":
            question = graph.history[before].text
            first_rows.setdefault(question, before)
            accepted[question][entry.text] = graph.feedback.events.get(row, (0, 1))[1] > 0
        elif is_feedback and query and isinstance(query, str):
            if (target := graph.row_of.get(str(event.metadata.get("event")))) is not None:
                reply = graph.history[target].text
            elif event.item in catalogue.row_of:
                reply = catalogue.text(catalogue.row_of[event.item])
            else:
                continue
            first_rows.setdefault(query, row)
            accepted[query][reply] = event.kind == "click" or is_helpful(event)
    for question, replies in accepted.items():
        good, bad = [r for r in replies if replies[r]], [r for r in replies if not replies[r]]
        if good:
            yield Example(first_rows[question], question, good, bad)


def own_writing(graph: UserGraph) -> Iterator[Example]:
    """The title that the user gave a text, or else the text itself, as the reply to a request for it.

    A text that quotes somebody, or states what is no longer true, is not one to learn.
    """
    for row, entry in enumerate(graph.history):
        event = entry.event
        if event.role != "user" or event.kind not in TEXT_KINDS or not event.text:
            continue
        if title := entry.own_title:
            yield Example(row, TITLE_REQUEST.format(event.text), [title], [])
            continue
        subjects = list(dict.fromkeys(mention.name for mention in entry.mentions))[:MAX_SUBJECTS]
        if subjects and row not in graph.outdated and is_all_own(event.text):
            yield Example(
                row, TEXT_REQUEST.format(TEXT_KINDS[event.kind], ", ".join(subjects)), [event.text], []
            )
