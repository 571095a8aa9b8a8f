"""The picture of a whole graph: each large community, with the things that tell most about it."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from scipy.optimize import linear_sum_assignment

from personagraph.explore.canvas import DISLIKE, FAINT, INK, LIKE, Canvas
from personagraph.explore.things import COLOURS, Thing, colour_of, shared_events, things_of
from personagraph.graph import UserGraph
from personagraph.text.prose import counted, shortened

WIDTH, HEIGHT = 800, 560
FRAME = np.array([[10, 34], [WIDTH - 10, HEIGHT - 38]])
MOST_THINGS = 56
MOST_A_COMMUNITY = 14
NAME_CHARACTERS = 24
MARKER_ROOM = 16
# A ring's radius, as a share of its hub's room, and at most.
RING, WIDEST_RING = 0.36, (150, 120)
# By polarity: the marker, the colour of the label, and what the legend says.
LOOKS = {
    "like": ("^", LIKE, "likes"),
    "dislike": ("X", DISLIKE, "dislikes"),
    None: ("o", INK, "mentioned"),
}


def plot_overview(user: str, graph: UserGraph) -> Figure:
    communities = graph.levels[0].communities if graph.history else []
    shown = communities[: len(COLOURS)]
    rest = f", the largest {len(shown)} shown" if len(shown) < len(communities) else ""
    heading = f"{counted(len(graph.history), 'event')} in {counted(len(communities), 'theme')}{rest}"
    canvas = Canvas(WIDTH, HEIGHT, f"{shortened(user, 40)}: {heading}")
    if not shown:
        return canvas.figure
    homes = _telling_things(graph, len(shown))
    titles = (textwrap.fill(shortened(community.title, 50), 22) for community in shown)
    hubs = [canvas.tag(0, 0, title, colour_of(n), weight="bold") for n, title in enumerate(titles)]
    labels = [_label(canvas, thing) for thing in homes]
    sizes = [
        *(canvas.size_of(hub) + 22 for hub in hubs),
        *(np.add(canvas.size_of(each), (12, MARKER_ROOM + 6)) for each in labels),
    ]
    related = _closest_pairs(list(homes), len(graph.history))
    wished = _wished_places(len(hubs), np.array([*homes.values()], int), related)
    centres, places = np.split(_without_overlap(wished, sizes), [len(hubs)])
    markers = np.add(places, (0, MARKER_ROOM / 2))
    for first, second in related:
        canvas.line(markers[first], markers[second], color=FAINT, lw=0.6, alpha=0.45)
    for text, place in zip((*hubs, *labels), (*centres, *places), strict=True):
        text.set(position=tuple(place), visible=not np.isnan(place).any())
    for (thing, home), place in zip(homes.items(), markers, strict=True):
        marker = LOOKS[thing.current.polarity if thing.current else None][0]
        size = (10 if thing.current else 6) + min(np.log2(len(thing.rows)), 3)
        canvas.line(place, centres[home], color=colour_of(home), lw=1.1, alpha=0.45)
        canvas.axes.plot(*place, marker, ms=size, color=colour_of(home), mec="white", mew=0.7, zorder=5)
    _legend(canvas)
    return canvas.figure


def _telling_things(graph: UserGraph, communities: int) -> dict[Thing, int]:
    """With each one's community. Constraints come first, then what is liked or disliked, and often met."""

    def weight(thing: Thing) -> float:
        held = thing.current
        taste = 10 * held.constraint + held.strength * (1 if held.item else 3) if held else 0
        return float(np.log1p(len(thing.rows)) + taste + bool(thing.facts))

    members = defaultdict(list)
    for thing in sorted(things_of(graph).values(), key=weight, reverse=True):
        members[thing.home(graph.levels[0].labels)].append(thing)
    each = min(MOST_THINGS // communities, MOST_A_COMMUNITY)
    return {t: home for n in range(each) for home in range(communities) for t in members[home][n : n + 1]}


def _closest_pairs(things: Sequence[Thing], events: int) -> list[tuple[int, int]]:
    """Each thing, and the one with which it shares the largest part of its events. More would be a tangle."""
    shared, sizes = shared_events(things, events).toarray(), np.array([len(thing.rows) for thing in things])
    closeness = (shared + shared.T) / np.sqrt(np.outer(sizes, sizes))
    pairs = ((own, int(row.argmax())) for own, row in enumerate(closeness) if row.any())
    return sorted({(min(pair), max(pair)) for pair in pairs})


def _label(canvas: Canvas, thing: Thing) -> Text:
    held = thing.current
    colour = LOOKS[held.polarity if held else None][1]
    halo = {"boxstyle": "round,pad=0.1", "fc": "white", "ec": "none", "alpha": 0.8}
    weight = "bold" if held and held.constraint else "normal"
    name = shortened(thing.name, NAME_CHARACTERS)
    return canvas.text(0, 0, name, ha="center", va="top", color=colour, weight=weight, bbox=halo)


def _wished_places(hubs: int, homes: np.ndarray, related: Sequence[tuple[int, int]]) -> np.ndarray:
    """Hubs stand evenly in the frame, and things in a ring round theirs, each facing its relative's hub."""
    rows = np.array_split(range(hubs), round(np.sqrt(hubs * HEIGHT / WIDTH)))
    span = FRAME[1] - FRAME[0]
    grid = [
        ((n + 0.5) / len(row), 1 - (r + 0.5) / len(rows))
        for r, row in enumerate(rows)
        for n in range(len(row))
    ]
    centres = FRAME[0] + np.array(grid) * span
    radii = np.minimum(RING * span / (len(rows[0]), len(rows)), WIDEST_RING)
    pulls, places = np.zeros((len(homes), 2)), np.zeros((len(homes), 2))
    for first, second in related:
        towards = centres[homes[second]] - centres[homes[first]]
        pulls[[first, second]] += towards, -towards
    for hub, centre in enumerate(centres):
        own = np.flatnonzero(homes == hub)
        angles = np.linspace(0, 2 * np.pi, len(own), endpoint=False)
        ring = radii * np.column_stack([np.sin(angles), np.cos(angles)])
        places[own] = centre + ring[linear_sum_assignment(pulls[own] @ ring.T, maximize=True)[1]]
    return np.vstack([centres, places])


def _without_overlap(wished: np.ndarray, sizes: Sequence[np.ndarray]) -> np.ndarray:
    """Each box in turn takes the free place that is nearest to its wish; or NaN, if there is none."""
    spots = np.stack(np.meshgrid(*(np.arange(low, high, 4.0) for low, high in FRAME.T)), -1).reshape(-1, 2)
    places = np.full_like(wished, np.nan)
    for number, (wish, size) in enumerate(zip(wished, sizes, strict=True)):
        free = spots[((spots - size / 2 >= FRAME[0]) & (spots + size / 2 <= FRAME[1])).all(axis=1)]
        for place, other in zip(places[:number], sizes, strict=False):
            free = free[~(abs(free - place) < (size + other) / 2).all(axis=1)]
        if len(free):
            places[number] = free[((free - wish) ** 2).sum(axis=1).argmin()]
    return places


def _legend(canvas: Canvas) -> None:
    keys = [Line2D([], [], marker=m, ms=8, ls="", color=FAINT, label=says) for m, _, says in LOOKS.values()]
    keys.append(Line2D([], [], color=FAINT, lw=0.6, label="often together"))
    colours = [*(colour for _, colour, _ in LOOKS.values()), INK]
    canvas.axes.legend(handles=keys, loc="lower left", ncols=len(keys), frameon=False, labelcolor=colours)
    canvas.text(WIDTH - 14, 17, "A colour is a theme. Bold is a constraint.", ha="right", color=FAINT)
