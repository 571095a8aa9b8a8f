"""From a user's call to the documents, labels and ratings chosen for them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np

from personagraph.catalogue import Catalogue
from personagraph.catalogue.matching import least_for_context, match
from personagraph.cohorts import Crowd, labels, ratings, second_opinion
from personagraph.cohorts.choices import fit_choices
from personagraph.cohorts.ranking import Ranking
from personagraph.cohorts.shelf import Shelf
from personagraph.graph import UserGraph
from personagraph.graphrag.context import MOST_DOCUMENTS
from personagraph.indexing import Analyser, GraphLoader
from personagraph.models import LLM
from personagraph.models.embedder import unit
from personagraph.queries import QueryPlan, plan_query
from personagraph.records import Document, Hit, Prediction, Records, Settings
from personagraph.records.events import wording
from personagraph.records.stored import StoredDocument, Vectors
from personagraph.text.passages import passages
from personagraph.text.redaction import redacted_record


@dataclass(frozen=True)
class Chooser:
    loader: GraphLoader
    crowd: Crowd
    analyser: Analyser
    settings: Settings
    llm: LLM | None

    def recommend(self, user: str, count: int) -> Records[Hit]:
        return _hits(self._ranking(user, self.crowd.everything(), None, unseen=True), count)

    def search(self, user: str, query: str, count: int, unseen: bool) -> Records[Hit]:
        ranking = self._ranking(user, self.crowd.documents(), query, unseen)
        return _hits(ranking, count if query.strip() else 0)

    def rank(self, user: str, candidates: Sequence[str | Document], query: str | None) -> Records[Hit]:
        """A string that is no known item is ranked as the text that it is."""
        known = self.crowd.everything()
        catalogue = known.catalogue
        by_id = {c if isinstance(c, str) else c.id: c for c in candidates}
        stored = {
            id: catalogue.stored[catalogue.row_of[id]] for id, c in by_id.items() if c in catalogue.row_of
        }
        new = [
            Document(id=c, title=c) if isinstance(c, str) else c
            for id, c in by_id.items()
            if id not in stored
        ]
        new = list(map(redacted_record, new)) if self.analyser.redact else new
        stored |= {
            d.id: StoredDocument(d, a) for d, a in zip(new, self.analyser.analyse_documents(new), strict=True)
        }
        shelf = Shelf(Catalogue([stored[id] for id in by_id]), known.choices, catalogue.row_of)
        return _hits(self._ranking(user, shelf, query, unseen=False), len(by_id))

    def documents(self, user: str, graph: UserGraph, plan: QueryPlan, *, personal: bool) -> Ranking:
        """A store with no documents is spared fitting the crowd's model."""
        shelf = (
            self.crowd.documents() if len(self.crowd.catalogue()) else Shelf(Catalogue([]), fit_choices([]))
        )
        without = self.settings.without if personal else ("history", "crowd")
        return Ranking(user, graph, shelf, match(shelf.catalogue, plan), without=without)

    def for_context(self, user: str, graph: UserGraph, plan: QueryPlan) -> list[Hit]:
        """The documents that bear on a question."""
        if not len(self.crowd.catalogue()):
            return []
        ranking = self.documents(user, graph, plan, personal=plan.mode != "flat")
        matches = ranking.match.scores if ranking.match else ranking.scores
        least = least_for_context(plan, matches.max())
        rows = takewhile(lambda row: ranking.scores[row] >= least, ranking.rows())
        return [ranking.hit(row) for row in islice((r for r in rows if matches[r] >= least), MOST_DOCUMENTS)]

    def label(self, user: str, text: str, allowed: Iterable[str] | None) -> Prediction[str]:
        graph, model = self.loader.graph(user), self.crowd.labels.get()
        own = labels.own_labelled(graph)
        options = labels.label_options(model, own) if allowed is None else list(allowed)
        estimate = labels.predict_label(
            model, own, text, self._vector(text), options, self.analyser.embed, self.settings.without
        )
        return (
            second_opinion.label_by(self.llm, graph, text, options, estimate)
            if self.llm and options
            else estimate
        )

    def rating(self, user: str, text: str | None, item: str | None) -> Prediction[float]:
        graph, model, catalogue = self.loader.graph(user), self.crowd.ratings.get(), self.crowd.catalogue()
        own = ratings.own_rated(graph)
        stored = catalogue.stored[catalogue.row_of[item]] if item in catalogue.row_of else None
        vector = self._vector(text or ("" if stored else item or ""), stored)
        subject = ratings.Subject(text, item, vector, stored.document.tags if stored else ())
        estimate = ratings.predict_rating(model, own, subject, self.settings.without)
        if not self.llm:
            return estimate
        shown = "\n".join(filter(None, [text, wording(stored.document) if stored else item]))
        return second_opinion.rating_by(self.llm, graph, shown, ratings.scale_for(model, own), estimate)

    def _ranking(self, user: str, shelf: Shelf, query: str | None, unseen: bool) -> Ranking:
        graph = self.loader.graph(user)
        plan = (
            None
            if query is None
            else plan_query(self.analyser.cleaned(query), "local", graph, self.analyser.embed)
        )
        return Ranking(
            user, graph, shelf, match(shelf.catalogue, plan) if plan else None, unseen, self.settings.without
        )

    def _vector(self, text: str, document: StoredDocument | None = None) -> Vectors:
        """As an event with this text and item would have it."""
        own = self.analyser.embed([text[start:end] for start, end in passages(text)])
        vectors = [*own, *(document.analysis.vectors if document else ())]
        return unit(np.sum(vectors, axis=0, dtype=np.float32))


def _hits(ranking: Ranking, count: int) -> Records[Hit]:
    return Records(Hit, map(ranking.hit, islice(ranking.rows(), count)))
