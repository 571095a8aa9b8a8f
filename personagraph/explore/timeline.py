"""The plot of preferences over time: one line for each target, with a bar for each preference."""

from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from personagraph.explore.canvas import DARK, DISLIKE, LIKE, new_figure, plain_text_options, tint
from personagraph.explore.nodes import EntityNode, entity_nodes
from personagraph.graph import UserGraph
from personagraph.records import Preference
from personagraph.records.display import printable
from personagraph.text.formatting import shortened

WIDTH, LINE_HEIGHT, MARGINS = 800, 20, 110
PADDING_INCHES = 0.12
MAX_LINES = 24
MAX_CHANGED = 10
MAX_NAME_LENGTH = 32
STYLES: dict[str, dict[str, Any]] = {
    "like": {"facecolor": tint(LIKE), "edgecolor": LIKE},
    "dislike": {"facecolor": tint(DISLIKE), "edgecolor": DISLIKE, "hatch": "///"},
}


def plot_timeline(user: str, graph: UserGraph) -> Figure:
    nodes, xs = _targets(graph), _x_coordinates(graph)
    figure = new_figure(WIDTH, MARGINS + LINE_HEIGHT * max(len(nodes), 1))
    figure.set_layout_engine("constrained", h_pad=PADDING_INCHES, w_pad=PADDING_INCHES)
    axes = figure.add_subplot()
    title = f"{shortened(user, 40)}: {'preferences over time' if nodes else 'no preferences yet'}"
    axes.set_title(printable(title), loc="left", size=13, weight="bold", **plain_text_options())
    if not nodes:
        axes.set_axis_off()
        return figure
    now = xs[-1] + 0.03 * (np.ptp(xs) or 1)
    for line, node in enumerate(nodes):
        for preference in node.preferences:
            rows = [graph.row_of[id] for id in preference.evidence]
            start = xs[min(rows)]
            end = now if preference is node.current else xs[_ended_at(graph, preference, rows)]
            axes.barh(line, end - start, 0.62, start, linewidth=1, **STYLES[preference.polarity])
            axes.plot(xs[rows], [line] * len(rows), "o", ms=3.5, color=DARK)
    names = [printable(shortened(node.name, MAX_NAME_LENGTH)) for node in nodes]
    axes.set_yticks(range(len(nodes)), names, **plain_text_options())
    for label, node in zip(axes.get_yticklabels(), nodes, strict=True):
        label.set_fontweight("bold" if node.current and node.current.constraint else "normal")
    axes.set(ylim=(len(nodes) - 0.4, -0.6), xlim=(xs[0] - (now - xs[-1]) / 2, now))
    if np.isnan(graph.features.times).all():
        axes.set_xlabel("events, in order")
    else:
        axes.xaxis.set_major_locator(locator := dates.AutoDateLocator())
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)
    axes.grid(axis="x", alpha=0.25)
    handles = [Patch(label=f"{polarity}s", **style) for polarity, style in STYLES.items()]
    evidence = Line2D([], [], marker="o", ms=3.5, ls="", color=DARK, label="an event that shows it")
    figure.legend(handles=[*handles, evidence], loc="outside lower right", ncols=3, frameon=False)
    return figure


def _targets(graph: UserGraph) -> list[EntityNode]:
    """The targets to draw, in time order: those that changed, then constraints, topics and items."""

    def rank(node: EntityNode) -> tuple[bool, bool, float]:
        first = node.preferences[0]
        return not first.constraint, bool(first.item), -first.strength

    nodes = sorted((node for node in entity_nodes(graph).values() if node.preferences), key=rank)
    changed = [node for node in nodes if node.preferences[-1] is not node.current][:MAX_CHANGED]
    chosen = list(dict.fromkeys([*changed, *nodes]))[:MAX_LINES]
    return sorted(chosen, key=lambda n: min(graph.row_of[id] for p in n.preferences for id in p.evidence))


def _x_coordinates(graph: UserGraph) -> np.ndarray:
    """Each event's x coordinate. Undated events go at the start; if all are undated, they are numbered."""
    days = graph.features.times / 86_400
    return np.arange(1.0, len(days) + 1) if np.isnan(days).all() else np.nan_to_num(days, nan=np.nanmin(days))


def _ended_at(graph: UserGraph, preference: Preference, rows: list[int]) -> int:
    """The row of the event that ended a preference, or the last row if none did."""
    by_key = graph.preference_index.endings
    endings = by_key.get(graph.resolver.key(preference.target)) or by_key.get(f"item {preference.item}", [])
    return next((ending.by for ending in endings if set(ending.rows) == set(rows)), len(graph.history) - 1)
