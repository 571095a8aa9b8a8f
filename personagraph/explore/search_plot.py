"""The plot of one search, in three columns: the question, the entities that it reaches, and the hits."""

import textwrap
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from personagraph.explore.canvas import DARK, MUTED, Canvas
from personagraph.explore.nodes import GREY, community_colour
from personagraph.graph import UserGraph
from personagraph.graphrag.retrieval.explanation import CLEAR_MATCH
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.text.formatting import format_date, shortened
from personagraph.text.terms import terms

MAX_HITS = 7
MAX_ENTITIES = 8
MAX_NAME_LENGTH = 24
WIDTH, HEIGHT = 800, 470
QUESTION_X, LINK_X, HIT_X = 80, 280, 440
BOX_PADDING = 4


class _Link(NamedTuple):
    """A box in the middle column. `reached` is false for an entity that the hits merely have in common."""

    label: str
    rows: list[int]
    reached: bool = True
    line: str = "solid"


def plot_search(found: Retrieval) -> Figure:
    graph, rows = found.graph, found.best_rows(MAX_HITS)
    canvas = Canvas(WIDTH, HEIGHT, "What the question reaches" if rows else "Nothing was found")
    (middle,) = _heights(1)
    text = textwrap.fill(shortened(found.plan.text, 140), 18) or " "
    question = canvas.boxed_text(QUESTION_X, middle, text, GREY, weight="bold")
    start = QUESTION_X + canvas.size_of(question)[0] / 2, middle
    hits = dict(zip(rows, _heights(len(rows)), strict=True))
    for rank, (row, y) in enumerate(hits.items(), 1):
        colour = community_colour(graph.levels[0].labels[row])
        canvas.boxed_text(HIT_X, y, _hit_label(graph, row, rank), colour, ha="left", size=9)
    links = _links(found, rows)
    for link, y in zip(links, _heights(len(links)), strict=True):
        colour = DARK if link.reached else GREY
        box = {"boxstyle": "round,pad=0.35", "fc": "white", "ec": colour, "ls": link.line}
        label = canvas.boxed_text(LINK_X, y, link.label, colour, size=9, bbox=box)
        half = canvas.size_of(label)[0] / 2 + BOX_PADDING
        left, right = (LINK_X - half, y), (LINK_X + half, y)
        if link.reached:
            canvas.line(start, left, color=DARK, lw=1, ls=link.line)
        for row in link.rows:
            canvas.line(right, (HIT_X - BOX_PADDING, hits[row]), color=colour, lw=0.8, ls=link.line)
    canvas.text(14, 14, "A colour is a theme. A grey box is an entity that hits only share.", color=MUTED)
    return canvas.figure


def _hit_label(graph: UserGraph, row: int, rank: int) -> str:
    entry = graph.history[row]
    heading = " · ".join(
        [str(rank), entry.author, *([format_date(entry.event.time)] if entry.event.time else [])]
    )
    text = textwrap.fill(entry.text, 60, max_lines=2, placeholder=" …")
    return f"{shortened(heading, 48)}{' · outdated' * (row in graph.outdated)}\n{text}"


def _heights(count: int) -> np.ndarray:
    """The y coordinates of a column of boxes, from the top."""
    step = min((HEIGHT - 75) / max(count, 1), 60)
    return HEIGHT / 2 - 5 - step * (np.arange(count) - (count - 1) / 2)


def _links(found: Retrieval, rows: list[int]) -> list[_Link]:
    """The entities that the question leads to or that several hits share, in the order of their hits."""
    hits = defaultdict(list)
    for row in rows:
        for column in found.graph.entities.of_event(row).tolist():
            hits[column].append(row)
    links = []
    for column, hit_rows in hits.items():
        name, reason = shortened(found.graph.entities.names[column], MAX_NAME_LENGTH), _reason(found, column)
        is_the_hit = len(hit_rows) == 1 and found.graph.entities.types[column] == "item"
        if not is_the_hit and (reason is not None or len(hit_rows) > 1):
            label = f"{name}\n({shortened(reason, MAX_NAME_LENGTH)})" if reason else name
            links.append(_Link(label, hit_rows, reason is not None))
    links = sorted(links, key=lambda link: (not link.reached, -len(link.rows)))[:MAX_ENTITIES]
    if rest := [row for row in rows if not any(link.reached and row in link.rows for link in links)]:
        links.append(_Link("by meaning, words\nor nearby turns", rest, line="dashed"))
    return sorted(links, key=lambda link: float(np.mean([rows.index(row) for row in link.rows])))


def _reason(found: Retrieval, column: int) -> str | None:
    """Why the question reaches an entity. Empty if it names the entity; None if it does not reach it."""
    plan, name_terms = found.plan, set(terms(found.graph.entities.names[column]))
    for expansion in plan.expansions:
        if name_terms and name_terms == set(terms(expansion.name)):
            return f"the {expansion.word}"
    if not name_terms.isdisjoint(plan.terms):
        return ""
    similarity = found.word_matches[:, column] if found.word_matches.size else np.zeros(1)
    return f"≈ {plan.words[similarity.argmax()]}" if similarity.max() >= CLEAR_MATCH else None
