"""Exporting one user's data: as files, as NetworkX and igraph objects, and as pictures.

Matplotlib and NetworkX are slow to import, so each is imported on first use.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from personagraph.explore.page import Page, render_page
from personagraph.graph import UserGraph
from personagraph.logs import IN_SEQUENCE, UTC_OFFSET
from personagraph.records import Event, InputError, Records
from personagraph.records.files import write_private
from personagraph.runtime.graphs import Parts
from personagraph.runtime.queries import QueryOptions, QueryService
from personagraph.runtime.services import Services
from personagraph.stores import DerivedCache

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from networkx import MultiDiGraph


@dataclass(frozen=True)
class Exporter:
    services: Services
    user: str

    def write(self, path: Path) -> None:
        """Write the file in the format that the suffix names."""
        match suffix := path.suffix.lower():
            case "" | ".json" | ".jsonl":
                write_private(path, self.json_pieces(b"" if suffix == ".jsonl" else b"\n"))
            case ".graphml":
                from personagraph.explore.network import write_graphml

                write_graphml(path, self.networkx())
            case ".csv":
                Records(Event, self.services.store.log([self.user])).to_csv(path)
            case _:
                raise InputError(f"{path}: give a name that ends in .json, .graphml or .csv.")

    def write_page(self, path: Path) -> Page:
        if path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{path}: the page is HTML. Give a name that ends in .html.")
        write_private(path, [(html := self.page()).encode()])
        return Page(path.expanduser(), html)

    def page(self) -> str:
        return render_page(self.user, self._graph(), self.services.hidden_topics)

    def json_pieces(self, separator: bytes = b"") -> Iterator[bytes]:
        return _json_pieces(self.services.store, self.user, self._graph(), separator)

    def networkx(self) -> MultiDiGraph[str]:
        from personagraph.explore.network import to_networkx

        return to_networkx(self.user, self._graph())

    def igraph(self) -> Any:
        from personagraph.explore.network import to_igraph

        return to_igraph(self.networkx())

    def plot_overview(self) -> Figure:
        from personagraph.explore.overview import plot_overview

        return plot_overview(self.user, self._graph())

    def plot_timeline(self) -> Figure:
        from personagraph.explore.timeline import plot_timeline

        return plot_timeline(self.user, self.services.graphs.load(self.user, Parts.PREFERENCES))

    def plot_search(self, query: str, options: QueryOptions) -> Figure:
        from personagraph.explore.search_plot import plot_search

        graph = self.services.graphs.load(self.user, Parts.ALL)
        return plot_search(
            QueryService(self.services, self.user, options).retrieve_from(graph, query, rewrite=True)
        )

    def _graph(self) -> UserGraph:
        return self.services.graphs.load_reclustered(self.user)


def _json_pieces(store: DerivedCache, user: str, graph: UserGraph, separator: bytes) -> Iterator[bytes]:
    """One JSON object, with `separator` between records. `ingest` reads its events back."""
    events = (
        {
            **asdict(e.event),
            "utc_offset": None,
            UTC_OFFSET: e.event.utc_offset,
            **({IN_SEQUENCE: True} if e.stored.position else {}),
        }
        for e in graph.history
    )
    summaries = store.summaries(user)
    sections: dict[str, Iterable[object]] = {
        "events": ({name: value for name, value in e.items() if value not in (None, (), {})} for e in events),
        "preferences": [*graph.preferences, *graph.preference_state.ended],
        "facts": [*graph.facts, *graph.fact_state.ended],
        "entities": graph.entity_records,
        "communities": [each for depth in range(len(graph.levels)) for each in graph.communities(depth)],
        "summaries": [{"community": s.community, "title": s.title, "text": s.text} for s in summaries],
    }
    yield b'{"exported_user": ' + to_json(user)
    for name, records in sections.items():
        yield b",%b%b: [" % (separator, to_json(name))
        yield from (b"," * bool(number) + separator + to_json(r) for number, r in enumerate(records))
        yield b"]"
    yield b"}\n"
