"""The plot of a whole graph: the largest communities, each surrounded by its most important entities."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from itertools import filterfalse

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from scipy.optimize import linear_sum_assignment

from personagraph.explore.canvas import DARK, DISLIKE, LIKE, MUTED, Canvas
from personagraph.explore.nodes import COLOURS, EntityNode, community_colour, cooccurrences, entity_nodes
from personagraph.graph import UserGraph
from personagraph.graph.facts import DID
from personagraph.models.topics import SMALL_TALK
from personagraph.text.formatting import pluralize, shortened

WIDTH, HEIGHT = 800, 560
FRAME = np.array([[10, 34], [WIDTH - 10, HEIGHT - 38]])
MAX_ENTITIES = 56
MIN_ENTITIES_PER_COMMUNITY = 3
MAX_ENTITIES_PER_COMMUNITY = 10
MAX_NAME_LENGTH = 24
MARKER_HEIGHT = 16
RING_RADIUS = 0.36  # as a share of a community's grid cell
MAX_RING_RADII = (150, 120)
# By polarity: the marker, the label's colour and the legend's text.
STYLES = {
    "like": ("^", LIKE, "likes"),
    "dislike": ("X", DISLIKE, "dislikes"),
    None: ("o", DARK, "mentioned"),
}


def plot_overview(user: str, graph: UserGraph) -> Figure:
    communities = [c for c in graph.communities() if c.topic != SMALL_TALK] or graph.communities()
    shown = communities[: len(COLOURS)]
    rest = f", the largest {len(shown)} shown" if len(shown) < len(communities) else ""
    heading = f"{pluralize(len(graph.history), 'event')} in {pluralize(len(communities), 'theme')}{rest}"
    canvas = Canvas(WIDTH, HEIGHT, f"{shortened(user, 40)}: {heading}")
    if shown:
        _draw_communities(canvas, graph, [community.title for community in shown])
        _legend(canvas)
    return canvas.figure


def _draw_communities(canvas: Canvas, graph: UserGraph, titles: Sequence[str]) -> None:
    community_of = _top_entities(graph, len(titles))
    boxes = [
        canvas.boxed_text(
            0, 0, textwrap.fill(shortened(title, 50), 22), community_colour(index), weight="bold"
        )
        for index, title in enumerate(titles)
    ]
    labels = [_label(canvas, node) for node in community_of]
    sizes = [
        *(canvas.size_of(box) + 22 for box in boxes),
        *(np.add(canvas.size_of(label), (12, MARKER_HEIGHT + 6)) for label in labels),
    ]
    related = _closest_pairs(list(community_of), len(graph.history))
    ideal = _ring_layout(len(boxes), np.array([*community_of.values()], int), related)
    centres, positions = np.split(_without_overlap(ideal, sizes), [len(boxes)])
    markers = np.add(positions, (0, MARKER_HEIGHT / 2))
    for first, second in related:
        canvas.line(markers[first], markers[second], color=MUTED, lw=0.6, alpha=0.45)
    for text, position in zip((*boxes, *labels), (*centres, *positions), strict=True):
        text.set(position=tuple(position), visible=not np.isnan(position).any())
    for (node, community), position in zip(community_of.items(), markers, strict=True):
        marker, colour = (
            STYLES[node.current.polarity if node.current else None][0],
            community_colour(community),
        )
        size = (10 if node.current else 6) + min(np.log2(len(node.rows)), 3)
        canvas.line(position, centres[community], color=colour, lw=1.1, alpha=0.45)
        canvas.axes.plot(*position, marker, ms=size, color=colour, mec="white", mew=0.7, zorder=5)


def _top_entities(graph: UserGraph, community_count: int) -> dict[EntityNode, int]:
    """The entities to draw, each with its community's index. The communities take turns. Deeds stay out."""
    members = defaultdict(list)
    for node in sorted(entity_nodes(graph).values(), key=_importance, reverse=True):
        if not any((fact.relation, fact.value) == (DID, node.name) for fact in node.facts):
            members[node.community(graph)].append(node)
    for own in members.values():
        own[MIN_ENTITIES_PER_COMMUNITY:] = filterfalse(_is_passing, own[MIN_ENTITIES_PER_COMMUNITY:])
    return {
        members[community][rank]: community
        for rank in range(min(MAX_ENTITIES // community_count, MAX_ENTITIES_PER_COMMUNITY))
        for community in range(community_count)
        if rank < len(members[community])
    }


def _is_passing(node: EntityNode) -> bool:
    """A phrase that came up once and is part of no memory, such as "big news"."""
    return node.type == "concept" and len(node.rows) == 1 and not (node.preferences or node.facts)


def _importance(node: EntityNode) -> float:
    """Constraints rank first, then strong preferences and frequent entities."""
    p = node.current
    preference = 10 * p.constraint + p.strength * (1 if p.item else 3) if p else 0
    return float(np.log1p(len(node.rows)) + preference + bool(node.facts))


def _closest_pairs(nodes: Sequence[EntityNode], event_count: int) -> list[tuple[int, int]]:
    """Each node paired with its nearest neighbour, by the cosine similarity of their events."""
    shared, sizes = cooccurrences(nodes, event_count).toarray(), np.array([len(node.rows) for node in nodes])
    similarity = (shared + shared.T) / np.sqrt(np.outer(sizes, sizes))
    pairs = ((index, int(row.argmax())) for index, row in enumerate(similarity) if row.any())
    return sorted({(min(pair), max(pair)) for pair in pairs})


def _label(canvas: Canvas, node: EntityNode) -> Text:
    preference = node.current
    colour = STYLES[preference.polarity if preference else None][1]
    background = {"boxstyle": "round,pad=0.1", "fc": "white", "ec": "none", "alpha": 0.8}
    weight = "bold" if preference and preference.constraint else "normal"
    name = shortened(node.name, MAX_NAME_LENGTH)
    return canvas.text(0, 0, name, ha="center", va="top", color=colour, weight=weight, bbox=background)


def _ring_layout(count: int, community_of: np.ndarray, related: Sequence[tuple[int, int]]) -> np.ndarray:
    """Positions for `count` communities on a grid, then for their entities on a ring around each.

    An entity takes the side of its ring that faces the community of a related entity.
    """
    rows = np.array_split(range(count), round(np.sqrt(count * HEIGHT / WIDTH)))
    span = FRAME[1] - FRAME[0]
    grid = [
        ((n + 0.5) / len(row), 1 - (r + 0.5) / len(rows))
        for r, row in enumerate(rows)
        for n in range(len(row))
    ]
    centres = FRAME[0] + np.array(grid) * span
    radii = np.minimum(RING_RADIUS * span / (len(rows[0]), len(rows)), MAX_RING_RADII)
    pulls, positions = np.zeros((len(community_of), 2)), np.zeros((len(community_of), 2))
    for first, second in related:
        towards = centres[community_of[second]] - centres[community_of[first]]
        pulls[[first, second]] += towards, -towards
    for community, centre in enumerate(centres):
        members = np.flatnonzero(community_of == community)
        angles = np.linspace(0, 2 * np.pi, len(members), endpoint=False)
        ring = radii * np.column_stack([np.sin(angles), np.cos(angles)])
        positions[members] = centre + ring[linear_sum_assignment(pulls[members] @ ring.T, maximize=True)[1]]
    return np.vstack([centres, positions])


def _without_overlap(ideal: np.ndarray, sizes: Sequence[np.ndarray]) -> np.ndarray:
    """Moves each box in turn to the nearest free position. A box that fits nowhere gets NaN."""
    grid = np.stack(np.meshgrid(*(np.arange(low, high, 4.0) for low, high in FRAME.T)), -1).reshape(-1, 2)
    positions = np.full_like(ideal, np.nan)
    for number, (target, size) in enumerate(zip(ideal, sizes, strict=True)):
        free = grid[((grid - size / 2 >= FRAME[0]) & (grid + size / 2 <= FRAME[1])).all(axis=1)]
        for position, other in zip(positions[:number], sizes, strict=False):
            free = free[~(abs(free - position) < (size + other) / 2).all(axis=1)]
        if len(free):
            positions[number] = free[((free - target) ** 2).sum(axis=1).argmin()]
    return positions


def _legend(canvas: Canvas) -> None:
    handles = [
        Line2D([], [], marker=m, ms=8, ls="", color=MUTED, label=text) for m, _, text in STYLES.values()
    ]
    handles.append(Line2D([], [], color=MUTED, lw=0.6, label="often together"))
    colours = [*(colour for _, colour, _ in STYLES.values()), DARK]
    canvas.axes.legend(
        handles=handles, loc="lower left", ncols=len(handles), frameon=False, labelcolor=colours
    )
    canvas.text(WIDTH - 14, 17, "A colour is a theme. Bold is a constraint.", ha="right", color=MUTED)
