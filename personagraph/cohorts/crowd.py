"""The catalogue and the models across users of one store, each made when it is first needed."""

import threading
from collections.abc import Callable

from personagraph.catalogue import Catalogue
from personagraph.cohorts.choices import Choices, fit_choices
from personagraph.cohorts.fitted import Fitted
from personagraph.cohorts.grouping import Grouping, group_users
from personagraph.cohorts.interests import Linker, fit_interests
from personagraph.cohorts.labels import LabelModel, fit_labels
from personagraph.cohorts.logs import histories, own_events
from personagraph.cohorts.rating_model import RatingModel, fit_ratings
from personagraph.cohorts.shelf import Shelf, with_logged_items
from personagraph.stores import Store


class Crowd:
    def __init__(self, store: Store, catalogue: Callable[[], Catalogue]) -> None:
        self.catalogue = catalogue
        self.choices = Fitted(store, Choices, lambda: fit_choices(histories(store)), reads_documents=False)
        self.labels = Fitted(store, LabelModel, lambda: fit_labels(store), reads_documents=True)
        self.ratings = Fitted(store, RatingModel, lambda: fit_ratings(store), reads_documents=True)
        self.grouping = Fitted(store, Grouping, self._group, reads_documents=True)
        self._store = store
        self._lock = threading.Lock()
        self._documents: Shelf | None = None
        self._everything: tuple[Shelf, Shelf] | None = None

    def documents(self) -> Shelf:
        catalogue, choices = self.catalogue(), self.choices.get()
        with self._lock:
            held = self._documents
            if not (held and held.catalogue is catalogue and held.choices is choices):
                held = self._documents = Shelf(catalogue, choices)
            return held

    def everything(self) -> Shelf:
        """The documents, and the items that enough users have in their logs."""
        documents = self.documents()
        with self._lock:
            if not (self._everything and self._everything[0] is documents):
                self._everything = documents, with_logged_items(documents, self._store.removed_documents())
            return self._everything[1]

    def links_of(self, user: str) -> dict[str, float]:
        return Linker(self._store, self.everything().catalogue).links(own_events(self._store.log([user])))

    def clear(self) -> None:
        for model in (self.choices, self.labels, self.ratings, self.grouping):
            model.clear()
        with self._lock:
            self._documents = self._everything = None

    def _group(self) -> Grouping:
        shelf = self.everything().catalogue
        return group_users(fit_interests(Linker(self._store, shelf), histories(self._store)), shelf)
