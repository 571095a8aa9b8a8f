"""The systems that are compared: baselines, the default configuration, and its ablations."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, get_args

from personagraph.api import PersonaGraph
from personagraph.queries import Mode
from personagraph.records import Settings
from personagraph.records.settings import GRAPH_PARTS, Part, SearchPart

DEFAULT = "personagraph"
COLD_START_EVENTS = 5  # users with no more events than this get a row of their own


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
PREDICTION_SYSTEMS: dict[str, tuple[Part, ...]] = {
    "own history only": ("crowd",),
    "crowd only": ("history",),
    DEFAULT: (),
}


@dataclass(frozen=True)
class Experiment:
    """A store of a data set's events, which is opened with each system's settings in turn."""

    store: Path
    embedder: str | None
    ablate: bool

    def open(self, without: tuple[Part, ...] = ()) -> PersonaGraph:
        return PersonaGraph(self.store, embedder=self.embedder, settings=Settings(without=without))

    def search_systems(self) -> Iterator[tuple[str, PersonaGraph, Mode]]:
        """The baselines, the default and, if asked for, the ablations."""
        for name, system in {**BASELINES, DEFAULT: System(), **(ABLATIONS if self.ablate else {})}.items():
            with self.open(system.without) as graph:
                yield name, graph, system.mode

    def prediction_systems(self) -> Iterator[tuple[str, PersonaGraph]]:
        """The user's own history alone, other users alone, and both."""
        for name, without in PREDICTION_SYSTEMS.items():
            with self.open(without) as graph:
                yield name, graph
