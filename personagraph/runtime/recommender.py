"""Choosing documents for a user, and predicting their labels and ratings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.constraints.offers import Offer
from personagraph.graphrag.context.builder import MAX_DOCUMENTS
from personagraph.indexing.analyser import Analyser
from personagraph.models import ChatModel
from personagraph.models.embedders import normalize
from personagraph.queries import QueryPlan, plan_query
from personagraph.queries.filters import Filter
from personagraph.recommend.candidates import CandidateSet
from personagraph.recommend.catalogue import Catalogue
from personagraph.recommend.fields import CatalogueFields
from personagraph.recommend.interactions import fit_interactions
from personagraph.recommend.matching import context_threshold, match_query
from personagraph.recommend.prediction import labels, ratings
from personagraph.recommend.prediction.llm_prediction import check_label, check_rating
from personagraph.recommend.ranking import Ranking
from personagraph.recommend.suitability import Suitability, document_offer
from personagraph.records import Document, Hit, Prediction, Records, Settings
from personagraph.records.events import full_text
from personagraph.records.stored import StoredDocument, Vectors
from personagraph.runtime.crowd import CrowdModels
from personagraph.runtime.graphs import GraphService, Parts
from personagraph.text.passages import passages
from personagraph.text.redaction import redacted_record


@dataclass(frozen=True)
class Recommender:
    """Loads a user's graph and the models across users, and hands them to the `recommend` package."""

    graphs: GraphService
    crowd: CrowdModels
    analyser: Analyser
    settings: Settings
    llm: ChatModel | None
    fields: CatalogueFields

    def recommend(self, user: str, count: int, filter: Filter | None) -> Records[Hit]:
        return _hits(self._ranking(user, self.crowd.all_items(), None, filter, unseen=True), count)

    def search(self, user: str, query: str, count: int, unseen: bool, filter: Filter | None) -> Records[Hit]:
        ranking = self._ranking(user, self.crowd.documents(), query, filter, unseen)
        return _hits(ranking, count if query.strip() else 0)

    def rank(
        self, user: str, candidates: Sequence[str | Document], query: str | None, filter: Filter | None
    ) -> Records[Hit]:
        """Rank the caller's candidates. A string that is not a known item's id is ranked as a text."""
        known = self.crowd.all_items()
        by_id = {c if isinstance(c, str) else c.id: c for c in candidates}
        ids = (c for c in by_id.values() if isinstance(c, str))
        stored = {id: found for id in ids if (found := known.catalogue.get(id))}
        unknown = (c for id, c in by_id.items() if id not in stored)
        new = [Document(id=c, title=c) if isinstance(c, str) else c for c in unknown]
        new = list(map(redacted_record, new)) if self.analyser.redact else new
        for document, analysis in zip(new, self.analyser.analyse_documents(new), strict=True):
            stored[document.id] = StoredDocument(document, analysis)
        catalogue = Catalogue([stored[id] for id in by_id])
        candidate_set = CandidateSet(catalogue, known.interactions, known.catalogue.row_of)
        return _hits(self._ranking(user, candidate_set, query, filter, unseen=False), len(by_id))

    def documents(self, user: str, graph: UserGraph, plan: QueryPlan, filter: Filter | None) -> Ranking:
        """Rank the documents for a question. Rather than wait for another thread's fit, omit the crowd."""
        without = ("history", "crowd") if plan.mode == "flat" else self.settings.without
        catalogue = self.crowd.catalogue()
        candidates = self.crowd.documents_nowait() if len(catalogue) and "crowd" not in without else None
        if not candidates:
            candidates, without = CandidateSet(catalogue, fit_interactions([])), (*without, "crowd")
        suitability = self.suitability(user, graph, candidates.catalogue, plan.request)
        match = match_query(candidates.catalogue, plan)
        return Ranking(user, graph, candidates, suitability, match, False, without, filter, keeps_asked=True)

    def suitability(self, user: str, graph: UserGraph, catalogue: Catalogue, request: str) -> Suitability:
        embed = partial(self.graphs.embed_query, user)
        return Suitability(graph, catalogue, request, self.fields, self.graphs.classifiers, embed)

    def for_context(self, user: str, graph: UserGraph, plan: QueryPlan, filter: Filter | None) -> list[Hit]:
        """The documents that match a question well enough to enter its context."""
        if not len(self.crowd.catalogue()):
            return []
        ranking = self.documents(user, graph, plan, filter)
        matches = ranking.match.scores if ranking.match else ranking.scores
        threshold = context_threshold(plan, matches[ranking.scores > -np.inf].max(initial=0))
        return list(ranking.best(MAX_DOCUMENTS, threshold).values())

    def label(self, user: str, text: str, allowed: Iterable[str] | None) -> Prediction[str]:
        graph, model = self.graphs.load(user), self.crowd.labels.get()
        own = labels.own_labelled(graph)
        options = labels.label_options(model, own) if allowed is None else list(allowed)
        vector, without = self._embed(text), self.settings.without
        estimate = labels.predict_label(model, own, text, vector, options, self.analyser.embed, without)
        return check_label(self.llm, graph, text, options, estimate) if self.llm and options else estimate

    def rating(self, user: str, text: str | None, item: str | None) -> Prediction[float]:
        graph, model = self.graphs.load(user, Parts.PREFERENCES), self.crowd.ratings.get()
        own, stored = ratings.own_rated(graph), self.crowd.catalogue().get(item)
        vector = self._embed(text or ("" if stored else item or ""), stored)
        document = stored.document if stored else Document(id="", title=item, text=text)

        def offer() -> Offer:
            return document_offer(document, vector, self.fields, self.graphs.classifiers().items)

        target = ratings.RatingTarget(
            text, item, vector, document.tags, ratings.stated_opinions(graph, item, offer)
        )
        estimate = ratings.predict_rating(model, own, target, self.settings.without)
        if not self.llm:
            return estimate
        description = "\n".join(filter(None, [text, full_text(stored.document) if stored else item]))
        return check_rating(self.llm, graph, description, ratings.scale_for(model, own), estimate)

    def _ranking(
        self, user: str, candidates: CandidateSet, query: str | None, filter: Filter | None, unseen: bool
    ) -> Ranking:
        graph, match = self.graphs.load(user, Parts.PREFERENCES), None
        if query is not None:
            embed = partial(self.graphs.embed_query, user)
            plan = plan_query(self.analyser.redacted(query), "local", graph, embed)
            match = match_query(candidates.catalogue, plan)
        suitability = self.suitability(user, graph, candidates.catalogue, query or "")
        return Ranking(user, graph, candidates, suitability, match, unseen, self.settings.without, filter)

    def _embed(self, text: str, document: StoredDocument | None = None) -> Vectors:
        """The vector that an event with this text and this item would have."""
        own = self.analyser.embed([text[start:end] for start, end in passages(text)])
        vectors = [*own, *(document.analysis.vectors if document else ())]
        return normalize(np.sum(vectors, axis=0, dtype=np.float32))


def _hits(ranking: Ranking, count: int) -> Records[Hit]:
    return Records(Hit, ranking.best(count).values())
