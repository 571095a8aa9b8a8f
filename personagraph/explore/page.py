"""One HTML file in which to click through a user's graph. It needs no network."""

import json
import os
import re
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from personagraph.explore.things import Thing, colour_of, things_of
from personagraph.graph import UserGraph
from personagraph.graph.wording import attitude, describe_change, describe_fact
from personagraph.records import PersonaGraphError
from personagraph.records.writing import write_private
from personagraph.text.prose import shortened

EVENT_CHARACTERS = 1000
MOST_NOTES = 8
FRAME_HEIGHT = 640
# vis-network draws the graph. pyvis brings it, and is slow to import.
LIBRARY = "lib/vis-9.1.2/vis-network.min.js"


@dataclass(frozen=True)
class Page:
    """The file that `explore` wrote. A notebook shows it inline."""

    path: Path
    html: str = field(repr=False)

    def __fspath__(self) -> str:
        return str(self.path)

    def _repr_html_(self) -> str:
        style = f"width:100%;height:{FRAME_HEIGHT}px;border:1px solid #ddd"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{escape(self.html)}"></iframe>'


def write_page(path: str | os.PathLike[str], user: str, graph: UserGraph) -> Page:
    # With no "<" in it, no text can end the script that holds it.
    data = json.dumps(_data(user, graph), ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")
    parts = {"data": data, "library": _library(), **{kind: _asset(f"page.{kind}") for kind in ("css", "js")}}
    html = re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match[1]], _asset("page.html"))
    write_private(path, [html.encode()])
    return Page(Path(path).expanduser(), html)


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _library() -> str:
    spec = find_spec("pyvis")
    if not (spec and spec.origin and (path := Path(spec.origin).parent / LIBRARY).exists()):
        raise PersonaGraphError(
            "explore() needs the script that pyvis brings. Run: pip install 'pyvis==0.3.*'"
        )
    return path.read_text(encoding="utf-8").partition("//# sourceMappingURL")[0]


def _data(user: str, graph: UserGraph) -> dict[str, Any]:
    events = [
        [
            e.event.id,
            e.event.time.date().isoformat() if e.event.time else "",
            e.author,
            shortened(e.text, EVENT_CHARACTERS),
        ]
        for e in graph.history
    ]
    themes = [
        {
            "name": c.title,
            "summary": c.summary,
            "rows": rows.tolist(),
            "top": top,
            "colour": colour_of(top),
            "depth": depth,
        }
        for depth, level in enumerate(graph.levels)
        for c, rows in zip(level.communities, level.members, strict=True)
        for top in [int(graph.levels[0].labels[rows[0]])]
        if not depth or graph.levels[0].communities[top].children
    ]
    ended = {*graph.preference_state.ended, *graph.fact_state.ended}
    things = [_thing(thing, ended) for thing in things_of(graph).values()]
    return {"user": user, "events": events, "themes": themes, "things": things}


def _thing(thing: Thing, ended: set[Any]) -> dict[str, Any]:
    tastes = (
        describe_change(p)
        if p in ended
        else f"{attitude(p)} {p.target} ({p.source}, strength {p.strength:.2f})"
        for p in thing.preferences
    )
    facts = (describe_change(fact) if fact in ended else describe_fact(fact) for fact in thing.facts)
    held = thing.current
    taste = {"polarity": held.polarity, "weight": held.strength + 2 * held.constraint} if held else {}
    return {
        "name": thing.name,
        "type": thing.type,
        "rows": thing.rows,
        "notes": [*tastes, *facts][:MOST_NOTES],
        **taste,
    }
