"""The communities of one level, each with a topic, a title and a summary of what is known there."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from personagraph.graph.communities.index import Level
from personagraph.graph.confidence import CONFIDENT
from personagraph.graph.descriptions import attitude, describe_change, describe_fact
from personagraph.graph.event_graph import EventGraph
from personagraph.graph.facts import DID, FAVOURITE_PREFIX
from personagraph.graph.topics import small_talk, topic_votes
from personagraph.models.embedders import normalize
from personagraph.models.topics import SMALL_TALK, Classifier, heading_of, topic_of
from personagraph.records import Community, Fact, Preference
from personagraph.records.extraction import THE_USER
from personagraph.text.formatting import format_month_range, join_with_and, one_line, shortened
from personagraph.text.terms import terms

TITLE_ENTITIES = 3
SUMMARY_ENTITIES = 4
MAX_ENTITIES = 20
SUMMARY_PREFERENCES = 4
SUMMARY_FACTS = 4
SUMMARY_CHANGES = 2
NAME_CHARACTERS = 40
# A community has a topic if that topic's group gets this share of its votes, and its centre fits one there
# this well. It is named for the topic if that gets this share of the group's votes, or else for the group.
MIN_GROUP_SHARE = 0.22
MIN_FIT = 1.55
MIN_TOPIC_SHARE = 0.5

Memories = Sequence[Preference | Fact]


class Knowledge(NamedTuple):
    """What summaries are written from."""

    current: Memories
    ended: Memories
    topics: Classifier


def summarize(graph: EventGraph, levels: Sequence[Level], knowledge: Knowledge) -> dict[int, Community]:
    """By label, the visible communities of the first of `levels`. Their children are in the second."""
    level, is_idle = levels[0], small_talk(graph, knowledge.topics)
    current, ended = (_by_label(graph, level, memories) for memories in (knowledge.current, knowledge.ended))
    communities, titles = {}, Counter[str]()
    for label, members in enumerate(level.members):
        if not len(rows := members[graph.visible[members]]):
            continue
        columns = _distinctive_entities(graph, rows)
        entities = [graph.entities.names[column] for column in columns]
        topic: str | None
        if 2 * is_idle[rows].sum() > len(rows):
            topic, title, subjects = SMALL_TALK, heading_of(SMALL_TALK), []
        else:
            subjects = _without_overlap(graph, columns)
            names = [shortened(graph.entities.names[column], NAME_CHARACTERS) for column in subjects]
            topic, name = _topic(graph, rows, knowledge.topics)
            title = _title(name, names, titles) or shortened(graph.history[rows[0]].text, NAME_CHARACTERS)
        titles[title] += 1
        title += f" ({titles[title]})" * (titles[title] > 1)
        sentences = [_period(graph, rows, subjects), *_statements(current[label], ended[label])]
        children = tuple(below.ids[child] for below in levels[1:2] for child in np.unique(below.labels[rows]))
        communities[label] = Community(
            id=level.ids[label],
            title=title,
            summary=one_line(" ".join(f"{text[0].upper()}{text[1:]}." for text in sentences)),
            entities=tuple(entities),
            events=tuple(graph.history[row].event.id for row in rows),
            children=children if len(children) > 1 else (),
            topic=topic,
        )
    return communities


def _topic(graph: EventGraph, rows: np.ndarray, topics: Classifier) -> tuple[str | None, str | None]:
    """The events' topic or, if they are mixed, its group; and the name of that."""
    votes = topic_votes(vectors := graph.vectors.events(rows), topics).sum(axis=0)
    by_group = np.bincount(topics.groups, votes)
    in_group = topics.groups == by_group.argmax()
    fit = topics.scores(normalize(vectors.sum(axis=0, keepdims=True)))[0, in_group].max()
    if by_group.max() < MIN_GROUP_SHARE * len(rows) or fit < MIN_FIT:
        return None, None
    best = int((votes * in_group).argmax())
    group, _, name = topics.labels[best].partition("/")
    if votes[best] >= MIN_TOPIC_SHARE * by_group.max():
        return topic_of(topics.labels[best]), name
    return topic_of(group), heading_of(topic_of(group))


def _title(name: str | None, subjects: list[str], taken: Collection[str]) -> str:
    """The topic's name. If a larger community has that, it gets a subject too: "Travel: Japan"."""
    if not name:
        phrases = (subject for subject in subjects[:2] if " " in subject)  # "ear tube surgery" says enough
        listed = next(phrases, None) or join_with_and(subjects[:TITLE_ENTITIES])
        return listed[:1].upper() + listed[1:] if listed[:2].islower() else listed
    longer = (f"{name}: {subject}" for subject in subjects if set(terms(subject)).isdisjoint(terms(name)))
    return next((title for title in (name, *longer) if title not in taken), name)


def _by_label(
    graph: EventGraph, level: Level, memories: Iterable[Preference | Fact]
) -> dict[int, list[tuple[Preference | Fact, str]]]:
    """A memory belongs to the community that holds most of its evidence. Each comes with an event there."""
    labels, by_label = level.labels.tolist(), defaultdict(list)
    for memory in (memory for memory in memories if memory.confidence >= CONFIDENT):
        found = {id: labels[graph.row_of[id]] for id in memory.evidence}
        ((label, _),) = Counter(found.values()).most_common(1)
        by_label[label].append((memory, next(id for id, own in found.items() if own == label)))
    return by_label


def _distinctive_entities(graph: EventGraph, rows: np.ndarray) -> list[int]:
    """The columns of the entities that are frequent in these events and rare elsewhere."""
    index = graph.entities
    columns, here = np.unique(index.links[rows].indices, return_counts=True)
    scores = here * np.sqrt(here / index.counts[columns]) / np.log2(2 + index.counts[columns] - here)
    best = columns[np.argsort(-scores, kind="stable")[:MAX_ENTITIES]].tolist()
    return [column for column in best if graph.shows(index.names[column])]


def _without_overlap(graph: EventGraph, columns: list[int]) -> list[int]:
    """The first few entities whose names share no word with each other or a speaker's. Items come last."""
    chosen: list[int] = []
    used = set(terms(" ".join(graph.speakers)))
    for column in sorted(columns, key=lambda column: graph.entities.types[column] == "item"):
        if used.isdisjoint(stems := terms(graph.entities.names[column])):
            chosen.append(column)
            used.update(stems)
    return chosen[:SUMMARY_ENTITIES]


def _period(graph: EventGraph, rows: np.ndarray, subjects: list[int]) -> str:
    times = [time for row in rows.tolist() if (time := graph.history[row].event.time)]
    cited = []
    for column in subjects:
        latest = graph.history[np.intersect1d(graph.entities.rows_with(column), rows)[-1]].event
        cited.append(f"{shortened(graph.entities.names[column], NAME_CHARACTERS)} [{latest.id}]")
    about = (
        f"about {join_with_and(cited)}" if cited else f"no one subject [{graph.history[rows[-1]].event.id}]"
    )
    return f"{about}, {format_month_range(times[0], times[-1])}" if times else about


def _statements(
    current: Sequence[tuple[Preference | Fact, str]], ended: Sequence[tuple[Preference | Fact, str]]
) -> Iterator[str]:
    tastes: dict[str, list[str]] = {}
    for memory, id in current:
        if isinstance(memory, Preference):
            tastes.setdefault(attitude(memory), []).append(f"{memory.target} [{id}]")
    yield from (f"{verb} {join_with_and(targets[:SUMMARY_PREFERENCES])}" for verb, targets in tastes.items())
    facts = [
        (m, id) for m, id in current if isinstance(m, Fact) and not m.relation.startswith(FAVOURITE_PREFIX)
    ]
    facts.sort(
        key=lambda pair: (pair[0].relation == DID, pair[0].subject != THE_USER, -len(pair[0].evidence))
    )
    yield from (f"{describe_fact(fact)} [{id}]" for fact, id in facts[:SUMMARY_FACTS])
    latest = sorted(ended, key=lambda pair: -pair[0].until.timestamp() if pair[0].until else 0)
    yield from (f"{describe_change(memory)} [{id}]" for memory, id in latest[:SUMMARY_CHANGES])
