"""Which documents go against a limit, cost more than a budget, or are out of stock."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.constraints.offers import Offer, item_offer
from personagraph.graph.constraints.people import rules_for_others
from personagraph.graph.constraints.rules import Rule, breaches, own_rules
from personagraph.graph.index.vectors import cosines
from personagraph.graph.topics import MIN_FIT
from personagraph.models.embedders import Embed
from personagraph.models.topics import Classifier, Classifiers
from personagraph.recommend.catalogue import Catalogue
from personagraph.recommend.fields import CatalogueFields
from personagraph.records import Document
from personagraph.records.caching import cached_property
from personagraph.records.events import full_text
from personagraph.records.stored import Vectors
from personagraph.text.foods import FOODS, find_names, plain_words
from personagraph.text.money import Budget, find_budget
from personagraph.text.terms import terms

# An item scores about -1 if it is food, and 1 if not. To take food for something else is the worse error,
# and the more foods an item names, the less likely it is that they are only its name.
MIN_SCORE_NOT_FOOD = 0.15
SCORE_PER_FURTHER_FOOD = 0.3
# As much as a strong dislike takes off.
PENALTY = 2.5
# A document is in a budget's topic if it has this cosine with what the budget is for.
MIN_BUDGET_COSINE = 0.35
# A budget in one of these topics is for any food.
MEALS = ("food/Cooking", "food/Eating out", "food/Breakfast", "food/Diets", "food/Snacks")


def document_offer(document: Document, vector: Vectors, fields: CatalogueFields, items: Classifier) -> Offer:
    return item_offer(document, fields.stated(document), is_food=_is_food(document, vector, items))


def _is_food(document: Document, vector: Vectors, items: Classifier) -> bool:
    """Whether an item may be eaten, drunk or put on the skin: all but what is clearly something else."""
    named = {FOODS[name].name for *_, name in find_names(plain_words(full_text(document)), FOODS)}
    least = MIN_SCORE_NOT_FOOD + SCORE_PER_FURTHER_FOOD * min(max(len(named) - 1, 0), 3)
    return bool(items.scores(vector[None])[0, items.labels.index("other")] < least)


@dataclass(frozen=True, eq=False)
class Suitability:
    """`classifiers` and `embed` are called only for a user who has a limit."""

    graph: UserGraph
    catalogue: Catalogue
    request: str
    fields: CatalogueFields
    classifiers: Callable[[], Classifiers]
    embed: Embed

    def objection(self, row: int) -> str | None:
        """Why the document must be left out, if it must. A budget does that only to what it names."""
        if self._rules and (breach := next(breaches(self._rules, self.offer(row)), None)):
            return str(breach)
        document = self.catalogue.documents[row]
        for budget, is_over in self._budgets:
            heading = terms(" ".join([document.title or "", *document.tags])) if is_over[row] else []
            if heading and budget.subject and terms(budget.subject)[-1] in heading:
                return f"the user requires {budget}, and it costs {self.fields.price(document)}"
        return None

    def offer(self, row: int) -> Offer:
        document, vector = self.catalogue.documents[row], self.catalogue.document_vectors[row]
        return document_offer(document, vector, self.fields, self.classifiers().items)

    def penalties(self) -> np.ndarray:
        is_over = np.any([is_over for _, is_over in self._budgets], axis=0)
        return np.asarray(PENALTY * (self._is_sold_out.astype(float) + is_over))

    def reasons(self, row: int) -> Iterator[str]:
        yield from (f"over your budget of {budget.most}" for budget, is_over in self._budgets if is_over[row])
        yield from ["out of stock"] * bool(self._is_sold_out[row])

    @cached_property
    def _rules(self) -> list[Rule]:
        own = own_rules(p for p in self.graph.preferences if p.constraint)
        return [*own, *rules_for_others(self.graph.limits, self.request)]

    @cached_property
    def _is_sold_out(self) -> np.ndarray:
        return self.catalogue.column(self.fields.is_sold_out).astype(bool)

    @cached_property
    def _budgets(self) -> list[tuple[Budget, np.ndarray]]:
        """Each budget, and whether each document is in its topic and costs more."""
        required = (p.target for p in self.graph.preferences if p.constraint and p.polarity == "like")
        found = []
        for budget in filter(None, map(find_budget, required)):
            prices = self.catalogue.column(self.fields.price)
            is_over = np.array([bool(price and price.exceeds(budget.most)) for price in prices], bool)
            if budget.subject and is_over.any():
                is_over[is_over] = self._in_topic(budget.subject, np.flatnonzero(is_over))
            found.append((budget, is_over))
        return found

    def _in_topic(self, subject: str, rows: np.ndarray) -> np.ndarray:
        vectors, vector = self.catalogue.document_vectors[rows], self.embed([subject])
        topics = self.classifiers().topics
        is_in = np.isin(rows, self.catalogue.rows_with(terms(subject)[-1:]))
        is_in |= cosines(vectors, vector[0]) >= MIN_BUDGET_COSINE
        scores = topics.scores(vector)[0]
        if scores.max() >= MIN_FIT:
            label = topics.labels[scores.argmax()]
            is_meant = topics.within(["food/" if label.startswith(MEALS) else label])
            is_in |= is_meant[topics.scores(vectors).argmax(axis=1)]
        return is_in
