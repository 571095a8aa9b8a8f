"""Clustering users into cohorts, each described by the items and topics that enough members share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import blake2b

import numpy as np
from scipy import sparse

from personagraph.cohorts.interests import ITEM, TOPIC, InterestGraph
from personagraph.graph.communities.clustering import leiden
from personagraph.graph.index.matrices import membership, nearest_links, normalize_rows
from personagraph.recommend.catalogue import Catalogue
from personagraph.recommend.interactions import MIN_USERS
from personagraph.records import Cohort
from personagraph.text.formatting import join_with_and, pluralize

# Leiden runs on an evenly spaced sample of this many users. The others join the nearest cohort.
SAMPLE_SIZE = 4000
NEIGHBOURS = 15
MAX_COHORTS = 500
MAX_TOP_NODES = 30
MAX_NAMES_SHOWN = 5
# A node is ranked by its mean weight in the cohort, less this share of its mean weight among all users.
BACKGROUND_WEIGHT = 0.8


@dataclass(frozen=True, eq=False)
class Grouping:
    """The cohorts. `labels` gives each user's cohort, or -1, and `top_nodes` each cohort's typical nodes."""

    interests: InterestGraph
    labels: np.ndarray
    centroids: sparse.csr_array = field(metadata={"saved_as": "centres"})
    top_nodes: list[list[int]] = field(metadata={"saved_as": "traits"})

    def cohorts(self) -> list[Cohort]:
        """All cohorts, the largest first."""
        cohorts = map(self._cohort, np.unique(self.labels[self.labels >= 0]))
        return sorted(cohorts, key=lambda cohort: (-len(cohort.users), cohort.users))

    def nearest(self, links: Mapping[str, float]) -> int | None:
        """The label of the cohort that is nearest to a user with these links."""
        scores = self.centroids @ self.interests.vector(links)
        return int(scores.argmax()) if scores.any() else None

    def top_names(self, label: int, kind: str) -> dict[str, str]:
        """The names of a cohort's typical `ITEM` or `TOPIC` nodes, by item id or phrase key."""
        keys, names = self.interests.keys, self.interests.names
        return {keys[node][1:]: names[node] for node in self.top_nodes[label] if keys[node][0] == kind}

    def _cohort(self, label: int) -> Cohort:
        users = tuple(self.interests.users[row] for row in np.flatnonzero(self.labels == label))
        topics = tuple(self.top_names(label, TOPIC).values())[:MAX_NAMES_SHOWN]
        items = tuple(self.top_names(label, ITEM).values())[:MAX_NAMES_SHOWN]
        summary = f"{pluralize(len(users), 'user')}."
        summary += f" They are drawn to {join_with_and(topics)}." if topics else ""
        summary += f" They often choose {join_with_and([f'“{item}”' for item in items])}." if items else ""
        summary += "" if topics or items else f" No interest is shared by {MIN_USERS} of them."
        id = blake2b("\n".join(users).encode(), digest_size=6).hexdigest()
        return Cohort(id, ", ".join((topics or items)[:3]) or "Unnamed", summary, topics, items, users)


def group_users(interests: InterestGraph, catalogue: Catalogue) -> Grouping:
    """Cluster the users' nearest-neighbour graph. Only items in `catalogue` may describe a cohort."""
    links, keys = interests.links, interests.keys
    linked = np.flatnonzero(np.diff(links.indptr))
    labels = np.full(len(interests.users), -1)
    if not len(linked):
        return Grouping(interests, labels, links[:0], [])
    sample = linked[np.linspace(0, len(linked) - 1, min(len(linked), SAMPLE_SIZE)).astype(int)]
    neighbours = nearest_links(links[sample], NEIGHBOURS, 0)
    clusters = leiden(neighbours + neighbours.T)
    largest = np.argsort(-np.bincount(clusters), kind="stable")[:MAX_COHORTS]
    centroids = normalize_rows(membership(clusters)[largest] @ links[sample])
    for start in range(0, len(linked), SAMPLE_SIZE):
        rows = linked[start : start + SAMPLE_SIZE]
        scores = (links[rows] @ centroids.T).toarray()
        labels[rows] = np.where(scores.any(axis=1), scores.argmax(axis=1), -1)
    is_public = np.array([k[0] == TOPIC or (k[0] == ITEM and k[1:] in catalogue.row_of) for k in keys])
    background = links.sum(axis=0) / len(linked)
    members = (links[np.flatnonzero(labels == label)] for label in range(len(largest)))
    top_nodes = [_top_nodes(each, background, is_public, keys) for each in members]
    return Grouping(interests, labels, centroids, top_nodes)


def _top_nodes(
    members: sparse.csr_array, background: np.ndarray, is_public: np.ndarray, keys: list[str]
) -> list[int]:
    """The topics, and then the items, that most set the members apart from all users."""
    member_counts = np.bincount(members.indices, minlength=len(keys))
    nodes = np.flatnonzero((member_counts >= MIN_USERS) & is_public)
    scores = members.sum(axis=0)[nodes] / max(members.shape[0], 1) - BACKGROUND_WEIGHT * background[nodes]
    ranked = nodes[np.argsort(-scores, kind="stable")]
    topics, items = ([int(node) for node in ranked if keys[node][0] == kind] for kind in (TOPIC, ITEM))
    return topics[:MAX_TOP_NODES] + items[:MAX_TOP_NODES]
