"""The ways to look at one user's graph, or take it away. Each imports its library when it is used."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from personagraph.api.services import Services
from personagraph.explore.page import Page, write_page
from personagraph.graph import UserGraph
from personagraph.indexing.exporting import export_pieces
from personagraph.queries import Mode
from personagraph.records import Event, PersonaGraphError, Records
from personagraph.records.writing import write_private

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from networkx import MultiDiGraph


@dataclass(frozen=True)
class Sights:
    user: str
    services: Services

    def networkx(self) -> MultiDiGraph[str]:
        from personagraph.explore.network import to_networkx

        return to_networkx(self.user, self._graph())

    def igraph(self) -> Any:
        from personagraph.explore.network import to_igraph

        return to_igraph(self.networkx())

    def overview(self) -> Figure:
        from personagraph.explore.overview import plot_overview

        return plot_overview(self.user, self._graph())

    def timeline(self) -> Figure:
        from personagraph.explore.timeline import plot_timeline

        return plot_timeline(self.user, self.services.loader.graph(self.user))

    def trail(self, query: str, mode: Mode) -> Figure:
        from personagraph.explore.trail import plot_trail

        return plot_trail(self.services.retrieve(self.user, query, None, mode))

    def page(self, path: Path) -> Page:
        if path.suffix.lower() not in (".html", ".htm"):
            raise PersonaGraphError(f"{path}: the page is HTML. Give a name that ends in .html.")
        return write_page(path, self.user, self._graph())

    def export(self, path: Path) -> None:
        store = self.services.writer.store
        match suffix := path.suffix.lower():
            case "" | ".json" | ".jsonl":
                separator = b"" if suffix == ".jsonl" else b"\n"
                write_private(path, export_pieces(store, self.user, self._graph(), separator))
            case ".graphml":
                from personagraph.explore.network import write_graphml

                write_graphml(path, self.networkx())
            case ".csv":
                Records(Event, store.log([self.user])).to_csv(path)
            case _:
                raise PersonaGraphError(f"{path}: give a name that ends in .json, .graphml or .csv.")

    def _graph(self) -> UserGraph:
        return self.services.loader.clustered(self.user, current=True)
