"""The picture of preferences over time."""

from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from personagraph.explore.canvas import DISLIKE, INK, LIKE, as_written, picture, tint
from personagraph.explore.things import Thing, things_of
from personagraph.graph import UserGraph
from personagraph.records import Preference
from personagraph.records.display import printable
from personagraph.text.prose import shortened

WIDTH, LINE_HEIGHT, MARGINS = 800, 20, 110
PADDING_INCHES = 0.12
MOST_LINES = 24
MOST_CHANGED = 10
NAME_CHARACTERS = 32
LOOKS: dict[str, dict[str, Any]] = {
    "like": {"facecolor": tint(LIKE), "edgecolor": LIKE},
    "dislike": {"facecolor": tint(DISLIKE), "edgecolor": DISLIKE, "hatch": "///"},
}


def plot_timeline(user: str, graph: UserGraph) -> Figure:
    things, moments = _chosen(graph), _moments(graph)
    figure = picture(WIDTH, MARGINS + LINE_HEIGHT * max(len(things), 1))
    figure.set_layout_engine("constrained", h_pad=PADDING_INCHES, w_pad=PADDING_INCHES)
    axes = figure.add_subplot()
    title = f"{shortened(user, 40)}: {'preferences over time' if things else 'no preferences yet'}"
    axes.set_title(printable(title), loc="left", size=13, weight="bold", **as_written())
    if not things:
        axes.set_axis_off()
        return figure
    now = moments[-1] + 0.03 * (np.ptp(moments) or 1)
    for line, thing in enumerate(things):
        for preference in thing.preferences:
            rows = [graph.row_of[id] for id in preference.evidence]
            start, end = (
                moments[min(rows)],
                now if preference is thing.current else moments[_ended_at(graph, preference, rows)],
            )
            axes.barh(line, end - start, 0.62, start, linewidth=1, **LOOKS[preference.polarity])
            axes.plot(moments[rows], [line] * len(rows), "o", ms=3.5, color=INK)
    names = [printable(shortened(thing.name, NAME_CHARACTERS)) for thing in things]
    axes.set_yticks(range(len(things)), names, **as_written())
    for label, thing in zip(axes.get_yticklabels(), things, strict=True):
        label.set_fontweight("bold" if thing.current and thing.current.constraint else "normal")
    axes.set(ylim=(len(things) - 0.4, -0.6), xlim=(moments[0] - (now - moments[-1]) / 2, now))
    if np.isnan(graph.traits.times).all():
        axes.set_xlabel("events, in order")
    else:
        axes.xaxis.set_major_locator(locator := dates.AutoDateLocator())
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)
    axes.grid(axis="x", alpha=0.25)
    keys = [Patch(label=f"{polarity}s", **look) for polarity, look in LOOKS.items()]
    evidence = Line2D([], [], marker="o", ms=3.5, ls="", color=INK, label="an event that shows it")
    figure.legend(handles=[*keys, evidence], loc="outside lower right", ncols=3, frameon=False)
    return figure


def _chosen(graph: UserGraph) -> list[Thing]:
    """Changes of mind and the strongest preferences, topics before items, in the order that they began."""

    def rank(thing: Thing) -> tuple[bool, bool, float]:
        first = thing.preferences[0]
        return not first.constraint, bool(first.item), -first.strength

    things = sorted((thing for thing in things_of(graph).values() if thing.preferences), key=rank)
    changed = [thing for thing in things if thing.preferences[-1] is not thing.current][:MOST_CHANGED]
    chosen = list(dict.fromkeys([*changed, *things]))[:MOST_LINES]
    return sorted(chosen, key=lambda t: min(graph.row_of[id] for p in t.preferences for id in p.evidence))


def _moments(graph: UserGraph) -> np.ndarray:
    """Each event's place on the axis. Those with no time stand at the start, unless none has one."""
    days = graph.traits.times / 86_400
    return np.arange(1.0, len(days) + 1) if np.isnan(days).all() else np.nan_to_num(days, nan=np.nanmin(days))


def _ended_at(graph: UserGraph, preference: Preference, rows: list[int]) -> int:
    """The row of the event that ended it. Another current one of the same name runs to the last."""
    endings = graph.attitudes.endings.get(
        graph.resolver.key(preference.target)
    ) or graph.attitudes.endings.get(f"item {preference.item}", [])
    return next((ending.by for ending in endings if set(ending.rows) == set(rows)), len(graph.history) - 1)
