"""Cohorts: groups of users with like interests, each described by what enough of its members share."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from scipy import sparse

from personagraph.catalogue import Catalogue
from personagraph.cohorts.interests import ITEM, TOPIC, Interests
from personagraph.cohorts.logs import FEWEST_USERS
from personagraph.graph.leiden import leiden
from personagraph.graph.links import membership, nearest_links, unit_rows
from personagraph.records import Cohort
from personagraph.text.prose import counted, listed

# Leiden runs on an even sample of this many users. The others join the nearest cohort.
SAMPLED_USERS = 4000
NEIGHBOURS = 15
KEPT_TRAITS = 30
SHOWN_TRAITS = 5
# A trait is ranked by its mean link among the members, less this much of that among all users.
COMMONNESS = 0.8
# Past this many cohorts, the smallest are dissolved.
MOST_COHORTS = 500


@dataclass(frozen=True, eq=False)
class Grouping:
    """`labels` gives each user's cohort, or -1. A cohort's `traits` are nodes, the most telling first."""

    interests: Interests
    labels: np.ndarray
    centres: sparse.csr_array
    traits: list[list[int]]

    def cohorts(self) -> list[Cohort]:
        """The largest first."""
        found = (self._cohort(label) for label in np.unique(self.labels[self.labels >= 0]))
        return sorted(found, key=lambda cohort: (-len(cohort.users), cohort.users))

    def nearest(self, own: Mapping[str, float]) -> int | None:
        """The cohort for a user with these links."""
        scores = self.centres @ self.interests.vector(own)
        return int(scores.argmax()) if scores.any() else None

    def named(self, label: int, mark: str) -> dict[str, str]:
        """The names of the cohort's items or topics, by their keys."""
        keys, names = self.interests.keys, self.interests.names
        return {keys[node][1:]: names[node] for node in self.traits[label] if keys[node][0] == mark}

    def _cohort(self, label: int) -> Cohort:
        users = tuple(self.interests.users[row] for row in np.flatnonzero(self.labels == label))
        topics, items = (tuple(self.named(label, mark).values())[:SHOWN_TRAITS] for mark in (TOPIC, ITEM))
        summary = [
            f"{counted(len(users), 'user')}.",
            *([f"They are drawn to {listed(topics)}."] if topics else []),
            *([f"They often choose {listed([f'“{item}”' for item in items])}."] if items else []),
            *([] if topics or items else [f"No interest is shared by {FEWEST_USERS} of them."]),
        ]
        id = blake2b("\n".join(users).encode(), digest_size=6).hexdigest()
        return Cohort(
            id, ", ".join((topics or items)[:3]) or "Unnamed", " ".join(summary), topics, items, users
        )


def group_users(interests: Interests, shelf: Catalogue) -> Grouping:
    links = interests.links
    linked = np.flatnonzero(np.diff(links.indptr))
    labels = np.full(len(interests.users), -1)
    if not len(linked):
        return Grouping(interests, labels, links[:0], [])
    sample = linked[np.linspace(0, len(linked) - 1, min(len(linked), SAMPLED_USERS)).astype(int)]
    near = nearest_links(links[sample], NEIGHBOURS, 0)
    found = leiden(near + near.T)
    largest = np.argsort(-np.bincount(found), kind="stable")[:MOST_COHORTS]
    centres = unit_rows(membership(found)[largest] @ links[sample])
    for start in range(0, len(linked), SAMPLED_USERS):
        rows = linked[start : start + SAMPLED_USERS]
        scores = (links[rows] @ centres.T).toarray()
        labels[rows] = np.where(scores.any(axis=1), scores.argmax(axis=1), -1)
    showable = np.array(
        [key[0] == TOPIC or (key[0] == ITEM and key[1:] in shelf.row_of) for key in interests.keys]
    )
    usual = links.sum(axis=0) / len(linked)
    traits = [
        _traits(links[np.flatnonzero(labels == n)], usual, showable, interests) for n in range(len(largest))
    ]
    return Grouping(interests, labels, centres, traits)


def _traits(
    members: sparse.csr_array, usual: np.ndarray, showable: np.ndarray, interests: Interests
) -> list[int]:
    """The most telling items, and as many topics."""
    counts = np.bincount(members.indices, minlength=len(usual))
    nodes = np.flatnonzero((counts >= FEWEST_USERS) & showable)
    ranked = nodes[
        np.argsort(
            COMMONNESS * usual[nodes] - members.sum(axis=0)[nodes] / max(members.shape[0], 1), kind="stable"
        )
    ]
    return [
        node
        for mark in (TOPIC, ITEM)
        for node in [int(n) for n in ranked if interests.keys[n][0] == mark][:KEPT_TRAITS]
    ]
