"""The interactive page: one HTML file that holds a user's graph, the scripts and the styles."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

from personagraph.explore.nodes import community_colour, entity_nodes
from personagraph.graph import UserGraph
from personagraph.graph.descriptions import attitude, describe_change, describe_fact, uncited
from personagraph.graph.profile import own_name, write_profile
from personagraph.models.topics import heading_of
from personagraph.records import Fact, Preference
from personagraph.records.extraction import THE_USER
from personagraph.text.formatting import shortened

MAX_EVENT_LENGTH = 1000
MINOR_RELATIONS = ("did", "visited", "is_a")
FRAME_HEIGHT = 640


@dataclass(frozen=True)
class Page:
    """The HTML file that `User.explore` wrote. It can be used as a path, and a notebook shows it inline.

    Attributes:
        path: Where the file is.
        html: The file's content.
    """

    path: Path
    html: str = field(repr=False)

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_html_(self) -> str:
        style = f"width:100%;height:{FRAME_HEIGHT}px;border:1px solid #ddd"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{escape(self.html)}"></iframe>'


def render_page(user: str, graph: UserGraph, hidden: Collection[str]) -> str:
    """Fills the template page.html, in which {{data}} stands for the graph and {{NAME}} for a file."""
    # With "<" escaped, a user's text cannot close the script element that holds the data.
    data = json.dumps(_data(user, graph, hidden), ensure_ascii=False, separators=(",", ":")).replace(
        "<", r"\u003c"
    )
    return re.sub(r"\{\{(.+?)\}\}", lambda m: data if m[1] == "data" else _asset(m[1]), _asset("page.html"))


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _data(user: str, graph: UserGraph, hidden: Collection[str]) -> dict[str, Any]:
    events = []
    for entry in graph.history:
        day = entry.event.time.date().isoformat() if entry.event.time else ""
        events.append([entry.event.id, day, entry.author, shortened(entry.text, MAX_EVENT_LENGTH)])
    communities = [
        {
            "name": community.title,
            "summary": uncited(community.summary, community.events),
            "rows": rows.tolist(),
            "top": top,  # the index of the top-level community that it is, or is part of
            "colour": community_colour(top),
            "depth": depth,
        }
        for depth, level in enumerate(graph.levels)
        for community, rows in zip(graph.communities(depth), level.members, strict=True)
        for top in [int(graph.levels[0].labels[rows[0]])]
        if not depth or graph.communities()[top].children
    ]
    memories, notes = (
        _memories(graph),
        uncited(write_profile(user, graph, hidden), graph.row_of).split("\n")[1:],
    )
    return {
        "user": user,
        "name": own_name(graph) or user,
        "profile": [line.partition(": ")[::2] for line in notes],
        "events": events,
        "memories": memories,
        "communities": communities,
        "entities": list(_entities(graph, memories)),
    }


def _memories(graph: UserGraph) -> list[dict[str, Any]]:
    """Limits first, then the user's facts, the strongest tastes, and the rest. A page draws the first."""
    key_of, liked = graph.resolver.key, {graph.resolver.key(p.target) for p in graph.preferences}
    ranked: list[tuple[float, dict[str, Any]]] = []

    def add(rank: float, memory: Preference | Fact, text: str, ended: bool, **fields: object) -> None:
        rows = [graph.row_of[id] for id in memory.evidence]
        if ended:
            fields["caption"] = f"until {memory.until:%b %Y}" if memory.until else "earlier"
        ranked.append(
            (
                rank,
                {"text": describe_change(memory) if ended else text, "rows": rows, "ended": ended, **fields},
            )
        )

    for ended, preferences in zip((False, True), graph.preference_state, strict=True):
        for p in preferences:
            kind = {"like": "require", "dislike": "avoid"}[p.polarity] if p.constraint else p.polarity
            group = heading_of(p.topic) if p.topic and not p.constraint else None
            rank = 0 if p.constraint and not ended else 2.5 - p.strength + bool(p.item) + ended
            add(rank, p, f"{attitude(p)} {p.target}", ended, key=key_of(p.target), kind=kind, group=group)
    for ended, facts in zip((False, True), graph.fact_state, strict=True):
        for f in facts:
            subject = None if f.subject == THE_USER else key_of(f.subject)
            is_minor = f.relation in MINOR_RELATIONS or (
                f.relation == "practises" and key_of(f.value) in liked
            )
            rank = 1 + 0.7 * bool(subject) + 2 * is_minor + ended + (1 - f.confidence)
            kind, caption = (
                "avoid" if f.relation == "avoids" else "fact",
                f.relation.removeprefix("has_").replace("_", " "),
            )
            add(
                rank,
                f,
                describe_fact(f),
                ended,
                key=key_of(f.value),
                kind=kind,
                subject=subject,
                caption=caption,
            )
    return [memory for _, memory in sorted(ranked, key=lambda pair: pair[0])]


def _entities(graph: UserGraph, memories: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Each entity lists the numbers of the memories of it, and then of those that are its own."""
    numbers = defaultdict(list)
    for end in ("key", "subject"):
        for number, memory in enumerate(memories):
            numbers[memory.get(end)].append(number)
    for key, node in entity_nodes(graph).items():
        weight = node.current.strength + 2 * node.current.constraint if node.current else 0
        yield {
            "key": key,
            "name": node.name,
            "type": node.type,
            "rows": node.rows,
            "weight": weight,
            "memories": numbers[key],
        }
