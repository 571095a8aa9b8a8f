"""What can be recommended to anyone: the documents, and the items that enough users have in their logs."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from personagraph.recommend.catalogue import Catalogue
from personagraph.recommend.interactions import MIN_USERS, Interactions
from personagraph.records import Document, Extraction
from personagraph.records.caching import cached_property
from personagraph.records.events import text_with_tags
from personagraph.records.stored import Analysis, ModelIdentity, StoredDocument


@dataclass(frozen=True, eq=False)
class CandidateSet:
    """Documents joined to all users' interactions with them. If `public` is given, only those ids are."""

    catalogue: Catalogue
    interactions: Interactions
    public: Collection[str] | None = None

    @cached_property
    def item_indices(self) -> np.ndarray:
        """Each document's index in `interactions.items`, or -1."""
        public = self.catalogue.row_of if self.public is None else self.public
        index_of = self.interactions.index_of_item
        return np.array([index_of.get(id, -1) if id in public else -1 for id in self.catalogue.row_of], int)

    def is_join_of(self, catalogue: Catalogue, interactions: Interactions) -> bool:
        return self.catalogue is catalogue and self.interactions is interactions

    def by_document(self, item_values: np.ndarray) -> np.ndarray:
        """Each document's value, or 0 if it has no interactions."""
        return np.asarray(np.append(item_values, 0)[self.item_indices])


def with_logged_items(candidates: CandidateSet, removed: Collection[str]) -> CandidateSet:
    """The candidates, and the items that are common in logs and are not `removed` documents."""
    catalogue, interactions = candidates.catalogue, candidates.interactions
    common = sorted(interactions.items[i] for i in np.flatnonzero(interactions.user_counts >= MIN_USERS))
    ids = [id for id in common if id not in catalogue.row_of and id not in removed]
    logged = [_as_document(interactions, id) for id in ids]
    return CandidateSet(Catalogue([*catalogue.stored, *logged]), interactions) if logged else candidates


def _as_document(interactions: Interactions, item: str) -> StoredDocument:
    title, tags = interactions.titles.get(item, item), tuple(interactions.tags.get(item, ()))
    document = Document(id=item, title=title, tags=tags)
    passages = ((0, len(text_with_tags(document))),)
    no_vector = np.empty((1, 0), np.float16)  # the events' vectors encode their users' own words
    return StoredDocument(document, Analysis(Extraction(), passages, no_vector, ModelIdentity("", "")))
