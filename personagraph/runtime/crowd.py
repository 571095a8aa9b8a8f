"""What all users of a store share: the catalogue, and the models across users."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from personagraph.cohorts.grouping import Grouping, group_users
from personagraph.cohorts.interests import InterestLinker, fit_interests
from personagraph.indexing.rebuild import reanalyse_documents
from personagraph.indexing.writer import Writer
from personagraph.recommend.candidates import CandidateSet, with_logged_items
from personagraph.recommend.catalogue import Catalogue
from personagraph.recommend.interactions import Interactions, fit_interactions, histories, own_events
from personagraph.recommend.prediction.labels import LabelModel, fit_labels
from personagraph.recommend.prediction.rating_model import RatingModel, fit_ratings
from personagraph.records import SimilarUser
from personagraph.records.stored import StoredDocument, Version
from personagraph.runtime.model_cache import ModelCache
from personagraph.stores import batches


@dataclass
class _Candidates:
    """The candidate sets for one catalogue and one fit of the interactions."""

    documents: CandidateSet
    all_items: CandidateSet | None = None


class CrowdModels:
    """Each is loaded or fitted on first use. The names that models are saved under are the store's format."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._store = store = writer.store
        embedder = writer.analyser.identity.embedder
        self.interactions = ModelCache(
            store, "Choices", Interactions, lambda: fit_interactions(histories(store))
        )
        self.labels = ModelCache(store, "LabelModel", LabelModel, partial(fit_labels, store), embedder)
        self.ratings = ModelCache(store, "RatingModel", RatingModel, partial(fit_ratings, store), embedder)
        self.grouping = ModelCache(store, "Grouping", Grouping, self._fit_grouping, embedder)
        self._catalogue_lock = threading.Lock()
        self._catalogue: tuple[int, Catalogue] | None = None  # with the shared version that it was read at
        self._candidates: _Candidates | None = None

    def catalogue(self) -> Catalogue:
        """The current documents. After a write, one thread reads those that changed."""
        version = self._store.counters().shared
        with self._catalogue_lock:
            if not self._catalogue or self._catalogue[0] < version:
                self._catalogue = version, self._read_catalogue()
            return self._catalogue[1]

    def documents(self) -> CandidateSet:
        """The documents, joined to all users' interactions."""
        return self._join(self.catalogue(), self.interactions.get()).documents

    def documents_nowait(self) -> CandidateSet | None:
        """Like `documents`, but None if it would have to wait for another thread's fit."""
        catalogue, interactions = self.catalogue(), self.interactions.get_nowait()
        return self._join(catalogue, interactions).documents if interactions else None

    def all_items(self) -> CandidateSet:
        """The documents, and the items that enough users have in their logs."""
        candidates = self._join(self.catalogue(), self.interactions.get())
        if not candidates.all_items:
            candidates.all_items = with_logged_items(candidates.documents, self._store.removed_documents())
        return candidates.all_items

    def links_of(self, user: str) -> dict[str, float]:
        """The user's current links to items and topics."""
        linker = InterestLinker(self._store, self.all_items().catalogue)
        return linker.links(own_events(self._store.log([user])))

    def similar_users(self, user: str, count: int) -> list[SimilarUser]:
        return self.grouping.get().interests.similar_users(user, self.links_of(user), count)

    def clear(self) -> None:
        """Drop everything that was derived from users' events."""
        for model in (self.interactions, self.labels, self.ratings, self.grouping):
            model.clear()
        self._candidates = None

    def close(self) -> None:
        for model in (self.interactions, self.labels, self.ratings, self.grouping):
            model.close()

    def _join(self, catalogue: Catalogue, interactions: Interactions) -> _Candidates:
        cached = self._candidates
        if cached and cached.documents.is_join_of(catalogue, interactions):
            return cached
        self._candidates = joined = _Candidates(CandidateSet(catalogue, interactions))
        if not self.interactions.holds(interactions):  # checked last, so that no `clear` can be missed
            self._candidates = None
        return joined

    def _fit_grouping(self) -> Grouping:
        items = self.all_items().catalogue
        return group_users(fit_interests(InterestLinker(self._store, items), histories(self._store)), items)

    def _read_catalogue(self) -> Catalogue:
        self._writer.check_embedder()
        version, previous = self._catalogue or (0, None)
        changed = None if previous is None else self._store.changed_documents(Version(0, version))
        if previous is None or changed is None:
            stored = list(self._read_documents(self._store.document_ids()))
        else:
            stored = [each for each in previous.stored if each.document.id not in changed]
            stored += self._read_documents(list(changed))
        return Catalogue(sorted(stored, key=lambda each: each.document.id))

    def _read_documents(self, ids: Sequence[str]) -> Iterator[StoredDocument]:
        """Those that exist. Any that an interrupted rebuild left with old vectors are embedded again."""
        embedder = self._writer.analyser.identity.embedder
        for batch in batches(ids):
            found = self._store.documents(batch)
            if stale := [id for id, each in found.items() if each.analysis.made_by.embedder != embedder]:
                reanalyse_documents(self._writer, stale)
                found = self._store.documents(batch)
            yield from found.values()
