"""What is compared: the baselines, the default, and the default with one part switched off."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, get_args

from personagraph.api import PersonaGraph
from personagraph.queries import Mode
from personagraph.records import Settings
from personagraph.records.settings import GRAPH_PARTS, Part, SearchPart

DEFAULT = "personagraph"


class System(NamedTuple):
    mode: Mode = "auto"
    without: tuple[Part, ...] = ()


BASELINES = {
    "BM25": System("flat", ("meaning",)),
    "dense": System("flat", ("keywords",)),
    "hybrid": System("flat"),
}
ABLATIONS = {
    **{f"without {part}": System(without=(part,)) for part in get_args(SearchPart)},
    "without the graph": System(without=GRAPH_PARTS),
}
SOURCES: dict[str, tuple[Part, ...]] = {
    "own history only": ("crowd",),
    "crowd only": ("history",),
    DEFAULT: (),
}
FEW_EVENTS = 5


@dataclass(frozen=True)
class Bench:
    """A built store, to be opened as each system in turn."""

    store: Path
    embedder: str | None
    ablate: bool

    def open(self, without: tuple[Part, ...] = ()) -> PersonaGraph:
        return PersonaGraph(self.store, embedder=self.embedder, settings=Settings(without=without))

    def systems(self) -> Iterator[tuple[str, PersonaGraph, Mode]]:
        for name, system in {**BASELINES, DEFAULT: System(), **(ABLATIONS if self.ablate else {})}.items():
            with self.open(system.without) as graph:
                yield name, graph, system.mode

    def sources(self) -> Iterator[tuple[str, PersonaGraph]]:
        """For tasks across users: each source of evidence alone, and both."""
        for name, without in SOURCES.items():
            with self.open(without) as graph:
                yield name, graph
