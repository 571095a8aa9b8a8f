"""Ranking documents for one user, by the query match and by content-based and collaborative scores."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graphrag.context.layout import UNSUITABLE
from personagraph.graphrag.retrieval.features import top_indices
from personagraph.queries.filters import Filter
from personagraph.recommend.candidates import CandidateSet
from personagraph.recommend.collaborative import CollaborativeScores, collaborative_scores
from personagraph.recommend.content_based import ContentScorer
from personagraph.recommend.interactions import MIN_USERS, item_of, item_scores, own_events
from personagraph.recommend.matching import QueryMatch
from personagraph.recommend.suitability import Suitability
from personagraph.records import Hit
from personagraph.records.caching import cached_property
from personagraph.records.settings import Part
from personagraph.text.formatting import join_with_and, shortened

POPULARITY_WEIGHT = 0.1
NEAREST_EVENT_WEIGHT = 0.5
SHORTLIST_SIZE = 200
# With a query, the final score is match * exp(PERSONAL_WEIGHT * personal score).
PERSONAL_WEIGHT = 0.35
EXACT_TITLE_BONUS = 10.0
# A top match has this share of the best match's score.
TOP_MATCH_RATIO = 0.8
# A feature is never divided by less than this, which would magnify noise.
MIN_FEATURE_SCALE = 0.1
MAX_LEFT_OUT_NAMED = 5
# A question may be about this many of its best matches.
MAX_ASKED = 5


@dataclass(frozen=True, eq=False)
class Ranking:
    """The candidates' scores for one user.

    Attributes:
        unseen: Leave out the items in the user's history.
        filter: Leave out the documents that do not meet it.
        keeps_asked: Keep an unsuitable document, marked, if the query is a question about it.
    """

    user: str
    graph: UserGraph
    candidates: CandidateSet
    suitability: Suitability
    match: QueryMatch | None = None
    unseen: bool = False
    without: Collection[Part] = ()
    filter: Filter | None = None
    keeps_asked: bool = False

    def best(self, count: int, minimum: float = -np.inf) -> dict[int, Hit]:
        """The best hits by their rows, with a score and a match above `minimum`.

        What is unsuitable is left out, and named in the `why` of the hit that took its place, or the last.
        """
        marks, left_out = dict[int, str | None](), defaultdict[int, list[str]](list)
        for row in takewhile(lambda row: len(marks) < count and self.scores[row] > minimum, self._rows()):
            if self.match and self.match.scores[row] < minimum:
                continue
            objection, document = self.suitability.objection(row), self.candidates.catalogue.documents[row]
            if not objection or row in self._asked_rows:
                marks[row] = objection
            else:
                left_out[len(marks)].append(f"“{shortened(document.title or document.id, 60)}” ({objection})")
        left_out[len(marks) - 1] += left_out[len(marks)]
        return {row: self._hit(row, mark, left_out[place]) for place, (row, mark) in enumerate(marks.items())}

    def _rows(self) -> Iterator[int]:
        shortlist = top_indices(self.scores, SHORTLIST_SIZE)
        yield from shortlist.tolist()
        yield from np.argsort(-self.scores, kind="stable")[len(shortlist) :].tolist()

    def _hit(self, row: int, objection: str | None, left_out: list[str]) -> Hit:
        catalogue, match = self.candidates.catalogue, self.match
        reasons = [f"{UNSUITABLE}{objection}"] if objection else []
        reasons += [match.reason(row)] if match else []
        reasons += () if "history" in self.without else self._content.reasons(row)
        reasons += () if "crowd" in self.without else self._crowd_reasons(row)
        why = "; ".join([*reasons, *self.suitability.reasons(row)]) or "nothing speaks for or against it"
        if left_out:
            more = [f"{len(left_out) - MAX_LEFT_OUT_NAMED:,} more"] * (len(left_out) > MAX_LEFT_OUT_NAMED)
            why += f"; left out: {join_with_and([*left_out[:MAX_LEFT_OUT_NAMED], *more])}"
        document, text = (
            catalogue.documents[row],
            catalogue.text(row, match.best_passages(row) if match else ()),
        )
        score = round(float(self.scores[row]), 4)
        return Hit("document", document.id, text, None, score, why, metadata=deepcopy(document.metadata))

    @cached_property
    def scores(self) -> np.ndarray:
        count = len(self.candidates.catalogue)
        personal = np.zeros(count) if "crowd" in self.without else self._crowd_scores()
        personal -= self.suitability.penalties()
        if "history" not in self.without:
            personal += self._content.scores()
            shortlist = top_indices(self._with_match(personal), SHORTLIST_SIZE)
            nearest_event = np.zeros(count)
            nearest_event[shortlist] = self._content.nearest_event_scores(shortlist)
            personal += NEAREST_EVENT_WEIGHT * self._rescaled(nearest_event)
        personal[self._asked_rows] = personal[self._asked_rows].clip(min=0)
        return self._with_match(personal)

    def _with_match(self, personal: np.ndarray) -> np.ndarray:
        scores = personal.copy()
        if self.match:
            scores = self.match.scores * np.exp(PERSONAL_WEIGHT * personal.clip(max=3))
            scores[self.match.title_rows] += EXACT_TITLE_BONUS
        scores[self._excluded_rows] = -np.inf
        return scores

    def _crowd_scores(self) -> np.ndarray:
        scores = self._rescaled(self.candidates.by_document(self._collaborative.scores))
        scores += POPULARITY_WEIGHT * self.candidates.by_document(self.candidates.interactions.popularity)
        return scores

    def _rescaled(self, feature: np.ndarray) -> np.ndarray:
        """A feature over its maximum among the top matches, so a weak one can still pick which "Jaguar"."""
        if not self.match:
            return feature
        is_top = self.match.scores >= TOP_MATCH_RATIO * self.match.scores.max(initial=0)
        is_top[self._excluded_rows] = False
        return np.asarray((feature / feature[is_top].max(initial=MIN_FEATURE_SCALE)).clip(-1, 1))

    def _crowd_reasons(self, row: int) -> Iterator[str]:
        interactions, item = self.candidates.interactions, int(self.candidates.item_indices[row])
        if item < 0:
            return
        predecessor = self._collaborative.predecessor(item)
        if predecessor is not None and (name := self._own_item_names.get(interactions.items[predecessor])):
            yield f"people chose it after “{name}”"
        elif self._collaborative.scores[item] > 0:
            yield "chosen by people with a history like yours"
        elif interactions.user_counts[item] >= MIN_USERS and interactions.popularity[item] > 0:
            yield f"chosen by {interactions.user_counts[item]:,} people"

    @cached_property
    def _content(self) -> ContentScorer:
        return ContentScorer(self.graph, self.candidates.catalogue)

    @cached_property
    def _collaborative(self) -> CollaborativeScores:
        events = own_events(self.graph.history[row].event for row in self.graph.item_rows)
        return collaborative_scores(self.candidates.interactions, self.user, item_scores(events))

    @cached_property
    def _own_item_names(self) -> dict[str, str | None]:
        entries = (self.graph.history[row] for row in self.graph.item_rows if self.graph.visible[row])
        return {item: entry.item_name for entry in entries if (item := item_of(entry.event))}

    @cached_property
    def _asked_rows(self) -> list[int]:
        """The documents that the question is about. They answer it however little they suit the user."""
        if not (self.keeps_asked and self.match):
            return []
        return list(filter(self.match.is_asked_about, top_indices(self.match.scores, MAX_ASKED).tolist()))

    @cached_property
    def _excluded_rows(self) -> list[int]:
        catalogue, meets = self.candidates.catalogue, self.filter
        seen = (catalogue.row_of.get(item) for item in self._own_item_names) if self.unseen else ()
        unmet = (row for row, each in enumerate(catalogue.documents) if not meets(each)) if meets else ()
        return [row for row in (*seen, *unmet) if row is not None]
