"""What can be offered to anyone: the documents, and the items that enough users have in their logs."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from personagraph.catalogue import Catalogue
from personagraph.cohorts.choices import Choices
from personagraph.cohorts.logs import FEWEST_USERS
from personagraph.records import Document, Extraction
from personagraph.records.events import tagged_wording
from personagraph.records.stored import Analysis, Identity, StoredDocument


@dataclass(frozen=True, eq=False)
class Shelf:
    """A catalogue, joined to the crowd's choices. With `public`, the crowd speaks only of those ids."""

    catalogue: Catalogue
    choices: Choices
    public: Collection[str] | None = None

    @cached_property
    def items(self) -> np.ndarray:
        """Each document's number among the choices' items, or -1 if nobody has touched it."""
        public = self.catalogue.row_of if self.public is None else self.public
        numbers = self.choices.item_number
        return np.array([numbers.get(id, -1) if id in public else -1 for id in self.catalogue.row_of], int)

    def by_document(self, values: np.ndarray) -> np.ndarray:
        """From a value an item to a value a document."""
        found: np.ndarray = np.append(values, 0)[self.items]
        return found


def with_logged_items(shelf: Shelf, removed: Collection[str]) -> Shelf:
    """A document that was removed does not come back as an item of the logs."""
    catalogue, choices = shelf.catalogue, shelf.choices
    common = (choices.items[number] for number in np.flatnonzero(choices.reach >= FEWEST_USERS))
    logged = [
        _as_document(choices, id) for id in sorted(common) if id not in catalogue.row_of and id not in removed
    ]
    return Shelf(Catalogue([*catalogue.stored, *logged]), choices) if logged else shelf


def _as_document(choices: Choices, item: str) -> StoredDocument:
    """It has no vector, since each event's vector holds that user's own words."""
    document = Document(id=item, title=choices.titles.get(item, item), tags=tuple(choices.tags.get(item, ())))
    passage = (0, len(tagged_wording(document)))
    return StoredDocument(
        document, Analysis(Extraction(), (passage,), np.empty((1, 0), np.float16), Identity("", ""))
    )
