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
from personagraph.records.stored import Partition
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
    memories = [_by_label(graph, level, each) for each in (knowledge.current, knowledge.ended)]
    communities, titles = {}, Counter[str]()
    for label, members in enumerate(level.members):
        if not len(rows := members[graph.visible[members]]):
            continue
        columns = _distinctive_entities(graph, rows)
        topic: str | None
        if 2 * is_idle[rows].sum() > len(rows):
            topic, title = SMALL_TALK, heading_of(SMALL_TALK)
        else:
            subjects = _without_overlap(graph, columns)
            names = [shortened(graph.entities.names[column], NAME_CHARACTERS) for column in subjects]
            topic, name = _topic(graph, rows, knowledge.topics)
            title = _title(name, names, titles) or shortened(graph.history[rows[0]].text, NAME_CHARACTERS)
        titles[title] += 1
        title += f" ({titles[title]})" * (titles[title] > 1)
        statements = _statements(*(each[label] for each in memories))
        communities[label] = _community(graph, levels, label, _Heading(title, topic, columns), statements)
    return communities


def summarize_one(
    graph: EventGraph, levels: Sequence[Level], knowledge: Knowledge, label: int, partition: Partition
) -> Community:
    """A top community with the title and topic that the partition has for it, and a summary as of now."""
    rows = levels[0].members[label]
    heading = _Heading(
        partition.titles[label], partition.topics[label] or None, _distinctive_entities(graph, rows)
    )
    ids = set(map(graph.history.ids.__getitem__, rows.tolist()))
    near = (
        [m for m in each if not ids.isdisjoint(m.evidence)] for each in (knowledge.current, knowledge.ended)
    )
    statements = _statements(*(_by_label(graph, levels[0], each)[label] for each in near))
    return _community(graph, levels, label, heading, statements)


class _Heading(NamedTuple):
    title: str
    topic: str | None
    entity_columns: list[int]


def _community(
    graph: EventGraph, levels: Sequence[Level], label: int, heading: _Heading, statements: Iterable[str]
) -> Community:
    members = levels[0].members[label]
    rows = members[graph.visible[members]]
    subjects = [] if heading.topic == SMALL_TALK else _without_overlap(graph, heading.entity_columns)
    sentences = [_period(graph, rows, subjects), *statements]
    children = tuple(below.ids[child] for below in levels[1:2] for child in np.unique(below.labels[rows]))
    return Community(
        id=levels[0].ids[label],
        title=heading.title,
        summary=one_line(" ".join(f"{text[0].upper()}{text[1:]}." for text in sentences)),
        entities=tuple(graph.entities.names[column] for column in heading.entity_columns),
        events=tuple(map(graph.history.ids.__getitem__, rows.tolist())),
        children=children if len(children) > 1 else (),
        topic=heading.topic,
    )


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
    labels, row_of, by_label = level.labels.tolist(), graph.row_of, defaultdict(list)
    for memory in (memory for memory in memories if memory.confidence >= CONFIDENT):
        found = [labels[row_of[id]] for id in memory.evidence]
        label = found[0] if len(found) <= 2 else Counter(found).most_common(1)[0][0]
        by_label[label].append((memory, memory.evidence[found.index(label)]))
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
    dated = rows[~np.isnan(graph.features.times[rows])]
    times = [time for row in (*dated[:1], *dated[-1:]) if (time := graph.history[row].event.time)]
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
