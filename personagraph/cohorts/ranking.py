"""Ordering documents for one user: by the query if there is one, by their tastes, and by the crowd."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from personagraph.catalogue.matching import Match
from personagraph.catalogue.tastes import Tastes
from personagraph.cohorts.collaborative import Suggestions, suggest
from personagraph.cohorts.logs import FEWEST_USERS, item_of, item_scores, own_events
from personagraph.cohorts.shelf import Shelf
from personagraph.graph import UserGraph
from personagraph.graphrag.signals import best_places
from personagraph.records import Hit
from personagraph.records.settings import Part

POPULARITY = 0.1
CLOSENESS = 0.5
SHORTLIST = 200
# With a query, a match is multiplied by e to the power of this times the personal score.
PERSONAL = 0.35
# Documents that match this share as well as the best are its rivals. A signal is scaled to its best among
# them, unless that is fainter than this.
RIVALS = 0.8
FAINTEST = 0.1
TITLED = 10.0


@dataclass(frozen=True, eq=False)
class Ranking:
    user: str
    graph: UserGraph
    shelf: Shelf
    match: Match | None = None
    unseen: bool = False
    without: Collection[Part] = ()

    def rows(self) -> Iterator[int]:
        """The best first, without those that break a constraint."""
        scores = self.scores
        head = best_places(scores, SHORTLIST)
        yield from self._offered(head)
        yield from self._offered(np.argsort(-scores, kind="stable")[len(head) :])

    def hit(self, row: int) -> Hit:
        catalogue, match = self.shelf.catalogue, self.match
        reasons = [
            *([match.reason(row)] if match else []),
            *(() if "history" in self.without else self._tastes.reasons(row)),
            *(() if "crowd" in self.without else self._crowd_reasons(row)),
        ]
        text = catalogue.text(row, match.passages(row) if match else ())
        why = "; ".join(reasons) or "nothing speaks for or against it"
        return Hit(
            "document", catalogue.documents[row].id, text, None, round(float(self.scores[row]), 4), why
        )

    @cached_property
    def scores(self) -> np.ndarray:
        personal = np.zeros(len(self.shelf.catalogue)) if "crowd" in self.without else self._crowd_scores()
        if "history" not in self.without:
            personal += self._tastes.scores()
            shortlist = best_places(self._weighed(personal), SHORTLIST)
            closeness = np.zeros(len(personal))
            closeness[shortlist] = self._tastes.closeness(shortlist)
            personal += CLOSENESS * self._among_rivals(closeness)
        return self._weighed(personal)

    def _weighed(self, personal: np.ndarray) -> np.ndarray:
        scores = (
            self.match.scores * np.exp(PERSONAL * personal.clip(max=3)) if self.match else personal.copy()
        )
        scores[self.match.titled if self.match else []] += TITLED
        scores[self._left_out] = -np.inf
        return scores

    def _crowd_scores(self) -> np.ndarray:
        scores = self._among_rivals(self.shelf.by_document(self._suggestions.scores))
        scores += POPULARITY * self.shelf.by_document(self.shelf.choices.popularity)
        return scores

    def _among_rivals(self, values: np.ndarray) -> np.ndarray:
        """So that a faint signal still settles which "Jaguar" is meant."""
        if not self.match:
            return values
        rivals = self.match.scores >= RIVALS * self.match.scores.max(initial=0)
        rivals[self._left_out] = False
        scaled: np.ndarray = (values / values[rivals].max(initial=FAINTEST)).clip(-1, 1)
        return scaled

    def _crowd_reasons(self, row: int) -> Iterator[str]:
        choices, item = self.shelf.choices, int(self.shelf.items[row])
        if item < 0:
            return
        if (lead := self._suggestions.lead_of(item)) is not None:
            yield f"people chose it after “{self._own_names[choices.items[lead]]}”"
        elif self._suggestions.scores[item] > 0:
            yield "chosen by people with a history like yours"
        elif choices.reach[item] >= FEWEST_USERS and choices.popularity[item] > 0:
            yield f"chosen by {choices.reach[item]:,} people"

    def _offered(self, rows: np.ndarray) -> Iterator[int]:
        return (int(row) for row in rows if self.scores[row] > -np.inf and self._tastes.allows(row))

    @cached_property
    def _tastes(self) -> Tastes:
        return Tastes(self.graph, self.shelf.catalogue)

    @cached_property
    def _suggestions(self) -> Suggestions:
        events = (entry.event for entry in self.graph.history)
        return suggest(self.shelf.choices, self.user, item_scores(own_events(events)))

    @cached_property
    def _own_names(self) -> dict[str, str | None]:
        entries = (entry for entry in self.graph.history if entry.event.role == "user")
        return {item: entry.item_name for entry in entries if (item := item_of(entry.event))}

    @cached_property
    def _left_out(self) -> list[int]:
        row_of = self.shelf.catalogue.row_of
        return [row_of[item] for item in self._own_names if item in row_of] if self.unseen else []
