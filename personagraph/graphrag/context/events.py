"""The events of a context: the best without their near-duplicates, and the part of each that is kept."""

from collections.abc import Iterable, Iterator
from itertools import islice

from personagraph.graphrag.context.layout import excerpt
from personagraph.graphrag.context.packing import Packer
from personagraph.graphrag.retrieval.relevance import needed_statement
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.text.formatting import with_inline_title
from personagraph.text.terms import terms, words

MAX_HITS = 200
# This many of the best events get a long excerpt, and the others a short one.
LONG_EXCERPTS = 6
LONG_CHARACTERS = 400
SHORT_CHARACTERS = 170
# For a request, a short excerpt is the sentence that tells of the user. A brief one keeps its neighbours.
STATEMENT_CHARACTERS = 100
# Two texts are near-duplicates if they share this much of their words, and every number and negation.
DUPLICATE_OVERLAP = 0.9


def fill_with_events(packer: Packer, retrieval: Retrieval, rows: Iterable[int]) -> None:
    add_events(packer, retrieval, islice(rows, LONG_EXCERPTS), LONG_CHARACTERS)
    add_events(packer, retrieval, islice(rows, LONG_EXCERPTS, None), SHORT_CHARACTERS)


def add_events(packer: Packer, retrieval: Retrieval, rows: Iterable[int], characters: int) -> None:
    """Add excerpts of the events until one does not fit."""
    for row in rows:
        if row in packer.excerpts:
            continue
        if not packer.add_event(row, _excerpt(retrieval, row, characters)):
            return


def add_quote(packer: Packer, retrieval: Retrieval, row: int, quote: str) -> None:
    """A brief event goes in whole, since it may be the evidence of other memories too."""
    text = retrieval.graph.history[row].text
    kept = text if len(text) <= STATEMENT_CHARACTERS else quote
    packer.add_event(row, excerpt(kept, retrieval.plan.terms, SHORT_CHARACTERS))


def _excerpt(retrieval: Retrieval, row: int, characters: int) -> str:
    """What a request needs seldom shares its words, so those are a poor guide to the part to keep."""
    entry = retrieval.graph.history[row]
    text = with_inline_title(entry.text) if entry.own_title else entry.text
    statement = needed_statement(retrieval, row) if retrieval.plan.is_request else None
    if not statement:
        return excerpt(text, retrieval.plan.terms, characters)
    if characters < LONG_CHARACTERS:  # a short excerpt is the statement, which is not cut
        characters = min(max(len(statement), STATEMENT_CHARACTERS), LONG_CHARACTERS)
    return excerpt(text, tuple(terms(statement)), characters)


class DistinctRows:
    """The best rows, without near-duplicates of a better event by the same author.

    Events are compared only as far as the rows are read, and once however often that is.
    """

    def __init__(self, retrieval: Retrieval) -> None:
        self._history, self._ranked = retrieval.graph.history, iter(retrieval.best_rows(MAX_HITS))
        self._kept: dict[int, tuple[str, set[str]]] = {}

    def __iter__(self) -> Iterator[int]:
        yield from list(self._kept)
        for row in self._ranked:
            author, own = self._history[row].author, set(words(self._history[row].text))
            if not any(author == by and _is_duplicate(own, other) for by, other in self._kept.values()):
                self._kept[row] = author, own
                yield row


def _is_duplicate(first: set[str], second: set[str]) -> bool:
    if min(len(first), len(second)) < DUPLICATE_OVERLAP * max(len(first), len(second)):
        return False
    differences = first ^ second
    is_close = len(differences) <= (1 - DUPLICATE_OVERLAP) * (len(first) + len(second) + len(differences)) / 2
    return is_close and not any(word.isdigit() or word in ("not", "no", "t", "never") for word in differences)
