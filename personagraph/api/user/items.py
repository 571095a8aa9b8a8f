"""A user's calls that rank documents, and predict labels and ratings."""

from collections.abc import Iterable, Mapping
from typing import Any

from personagraph.api import arguments
from personagraph.api.user.handle import Handle
from personagraph.queries.filters import Filters, parse_filters
from personagraph.records import Document, Hit, Prediction, Records


class ItemCalls(Handle):
    def search_documents(
        self, query: str, k: int = 10, *, unseen: bool = False, filters: Filters | None = None
    ) -> Records[Hit]:
        """Search the shared documents, and rank them for this user.

        Args:
            query: A question, or any text.
            k: The most hits to return.
            unseen: Leave out the documents that are already in the user's history.
            filters: As for `search`, on a document's id, title, text, tags and metadata.

        Returns:
            The hits, the best first. None breaks one of the user's known constraints, or a limit of
            somebody whom the query is about. Each one's `why` names what was left out in its place.

        Example:
            >>> [hit.id for hit in ana.search_documents("lentils", k=1)]
            ['r02']
        """
        count, meets = arguments.whole_number("k", k), parse_filters(filters, Document)
        return self._services.recommender.search(self.id, arguments.query(query), count, unseen, meets)

    def recommend(self, k: int = 10, *, filters: Filters | None = None) -> Records[Hit]:
        """Recommend items that the user has not seen, from their tastes and from other users' choices.

        Args:
            k: The most items to return.
            filters: As for `search_documents`.

        Returns:
            The hits, the best first. Each one's `why` gives the reason.
        """
        count = arguments.whole_number("k", k)
        return self._services.recommender.recommend(self.id, count, parse_filters(filters, Document))

    def rank(
        self,
        candidates: Iterable[str | int | Document | Hit | Mapping[str, Any]],
        query: str | None = None,
        *,
        filters: Filters | None = None,
    ) -> Records[Hit]:
        """Put your own candidates in the order that this user would prefer.

        Args:
            candidates: Item ids, documents, hits or plain texts.
            query: What the user is looking for, if anything.
            filters: As for `search_documents`.

        Returns:
            The candidates as hits, the best first, without those that break a constraint.

        Example:
            >>> [hit.id for hit in ana.rank(["peanut brittle", "apple pie"])]
            ['apple pie']
        """
        asked = None if query is None else arguments.query(query)
        meets = parse_filters(filters, Document)
        return self._services.recommender.rank(self.id, arguments.candidates(candidates), asked, meets)

    def predict_label(self, text: str, labels: Iterable[str] | None = None) -> Prediction[str]:
        """Predict the label that the user would give a text, from the events that they and others labelled.

        Args:
            text: The text to label.
            labels: The labels to choose from. By default, the user's own and the common ones.

        Returns:
            The prediction. Its value is None if there is no label to choose from.
        """
        allowed = arguments.labels(labels)
        return self._services.recommender.label(self.id, arguments.text("text", text), allowed)

    def predict_rating(self, text: str | None = None, item: str | int | None = None) -> Prediction[float]:
        """Predict the user's rating, on their own scale, from ratings and from what they said that they like.

        Args:
            text: The text of their review.
            item: The item's id.

        Returns:
            The prediction, with its confidence and evidence.

        Raises:
            InputError: Neither a text nor an item was given.

        Example:
            >>> 1 <= ana.predict_rating(item="f03").value <= 5
            True
        """
        return self._services.recommender.rating(self.id, *arguments.review_and_item(text, item))
