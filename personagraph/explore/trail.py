"""The picture of one search: the question, the entities that it reaches, and the hits."""

import textwrap
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from personagraph.explore.canvas import FAINT, INK, Canvas
from personagraph.explore.things import GREY, colour_of
from personagraph.graph import UserGraph
from personagraph.graphrag import Retrieval
from personagraph.graphrag.explanation import CLEAR_MATCH
from personagraph.text.prose import day, shortened
from personagraph.text.terms import terms

HITS = 7
MOST_ENTITIES = 8
NAME_CHARACTERS = 24
WIDTH, HEIGHT = 800, 470
QUESTION_X, LINK_X, HIT_X = 80, 280, 440
BOX_PADDING = 4


class _Link(NamedTuple):
    """What stands between the question and some hits. If it is not `reached`, the hits only share it."""

    label: str
    rows: list[int]
    reached: bool = True
    line: str = "solid"


def plot_trail(found: Retrieval) -> Figure:
    graph, rows = found.graph, found.best_rows(HITS)
    canvas = Canvas(WIDTH, HEIGHT, "What the question reaches" if rows else "Nothing was found")
    (middle,), asked = _heights(1), textwrap.fill(shortened(found.plan.text, 140), 18) or " "
    question = canvas.tag(QUESTION_X, middle, asked, GREY, weight="bold")
    start = QUESTION_X + canvas.size_of(question)[0] / 2, middle
    hits = dict(zip(rows, _heights(len(rows)), strict=True))
    for rank, (row, y) in enumerate(hits.items(), 1):
        colour = colour_of(graph.levels[0].labels[row])
        canvas.tag(HIT_X, y, _card(graph, row, rank), colour, ha="left", size=9)
    links = _links(found, rows)
    for link, y in zip(links, _heights(len(links)), strict=True):
        colour = INK if link.reached else GREY
        box = {"boxstyle": "round,pad=0.35", "fc": "white", "ec": colour, "ls": link.line}
        label = canvas.tag(LINK_X, y, link.label, colour, size=9, bbox=box)
        half = canvas.size_of(label)[0] / 2 + BOX_PADDING
        if link.reached:
            canvas.line(start, (LINK_X - half, y), color=INK, lw=1, ls=link.line)
        for row in link.rows:
            canvas.line(
                (LINK_X + half, y), (HIT_X - BOX_PADDING, hits[row]), color=colour, lw=0.8, ls=link.line
            )
    canvas.text(14, 14, "A colour is a theme. A grey box is an entity that hits only share.", color=FAINT)
    return canvas.figure


def _card(graph: UserGraph, row: int, rank: int) -> str:
    entry = graph.history[row]
    about = " · ".join([str(rank), entry.author, *([day(entry.event.time)] if entry.event.time else [])])
    text = textwrap.fill(entry.text, 60, max_lines=2, placeholder=" …")
    return f"{shortened(about, 48)}{' · outdated' * (row in graph.outdated)}\n{text}"


def _heights(count: int) -> np.ndarray:
    step = min((HEIGHT - 75) / max(count, 1), 60)
    return HEIGHT / 2 - 5 - step * (np.arange(count) - (count - 1) / 2)


def _links(found: Retrieval, rows: list[int]) -> list[_Link]:
    """The entities that the question leads to or that hits share, in the order of their hits."""
    hits = defaultdict(list)
    for row in rows:
        for column in found.graph.entities.of_event(row).tolist():
            hits[column].append(row)
    links = []
    for column, own in hits.items():
        name, reason = shortened(found.graph.entities.names[column], NAME_CHARACTERS), _reason(found, column)
        is_the_hit = len(own) == 1 and found.graph.entities.types[column] == "item"
        if not is_the_hit and (reason is not None or len(own) > 1):
            label = f"{name}\n({shortened(reason, NAME_CHARACTERS)})" if reason else name
            links.append(_Link(label, own, reason is not None))
    links = sorted(links, key=lambda link: (not link.reached, -len(link.rows)))[:MOST_ENTITIES]
    if rest := [row for row in rows if not any(link.reached and row in link.rows for link in links)]:
        links.append(_Link("by meaning, words\nor nearby turns", rest, line="dashed"))
    return sorted(links, key=lambda link: float(np.mean([rows.index(row) for row in link.rows])))


def _reason(found: Retrieval, column: int) -> str | None:
    """How the question leads to an entity: empty if it names it, and None if it does not lead there."""
    plan, own = found.plan, set(terms(found.graph.entities.names[column]))
    if bridge := next((bridge for bridge in plan.bridges if own and own == set(terms(bridge.name))), None):
        return f"the {bridge.word}"
    if not own.isdisjoint(plan.terms):
        return ""
    closeness = found.word_matches[:, column] if found.word_matches.size else np.zeros(1)
    return f"≈ {plan.words[closeness.argmax()]}" if closeness.max() >= CLEAR_MATCH else None
