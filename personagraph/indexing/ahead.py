"""Analysing batches in other processes, ahead of the one that is being written.

The results are only a cache. Whatever is missing from it is analysed when its batch is written, so the
graph is the same with any crew.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from personagraph.indexing.analyser import Analyser
from personagraph.indexing.crew import Crew, Sealed, outcome
from personagraph.indexing.recipe import Recipe
from personagraph.indexing.writer import batches
from personagraph.records import Turn
from personagraph.records.stored import Analysis

T = TypeVar("T")

# A batch is shared out in parts, so that all finish at about the same time.
TURNS_A_TASK = 64


@dataclass
class _Part:
    turns: Sequence[Turn]
    future: Future[Any] | None = None
    found: Sequence[Analysis] | None = None


class Ahead(Generic[T]):
    def __init__(self, crew: Crew | None, own: Analyser, turns_of: Callable[[T], Sequence[Turn]]) -> None:
        self._crew = crew
        self._own = own
        self._turns_of = turns_of
        self._waiting: deque[tuple[T, list[_Part]]] = deque()

    def over(self, work: Iterable[T]) -> Iterator[tuple[T, dict[Turn, Analysis]]]:
        """Each batch in order, with what the embedder and the rules made of its turns."""
        if not self._crew:
            yield from ((batch, {}) for batch in work)
            return
        for batch in work:
            self._waiting.append((batch, list(map(_Part, batches(self._turns_of(batch), TURNS_A_TASK)))))
            if len(self._waiting) > self._crew.most_in_flight:
                yield self._next(self._crew)
        while self._waiting:
            yield self._next(self._crew)

    def _next(self, crew: Crew) -> tuple[T, dict[Turn, Analysis]]:
        """While it waits for a local worker, this process takes a part itself."""
        batch, parts = self._waiting[0]
        for part in parts:
            while part.found is None:
                idle = self._hand_out(crew)
                if part.future and (part.future.done() or not (crew.is_local and idle)):
                    part.found = self._collect(crew, part.future)
                elif idle and crew.is_local:
                    idle[0].found = self._own.analyse(idle[0].turns)
        self._waiting.popleft()
        self._hand_out(crew)
        return batch, {
            turn: found for p in parts for turn, found in zip(p.turns, p.found or (), strict=False)
        }

    def _hand_out(self, crew: Crew) -> list[_Part]:
        """Returns the parts that nobody has taken."""
        parts = [part for _, own in self._waiting for part in own if part.found is None]
        idle = deque(part for part in parts if not part.future)
        busy = sum(bool(part.future and not part.future.done()) for part in parts)
        with suppress(BrokenExecutor):
            for _ in range(min(crew.most_in_flight - busy, len(idle))):
                idle[0].future = crew.submit(_analyse, Sealed(idle[0].turns))
                idle.popleft()
        return list(idle)

    def _collect(self, crew: Crew, future: Future[Any]) -> Sequence[Analysis]:
        """What a local worker fails at is done here, where any true error is raised again."""
        found: Sequence[Analysis] = () if crew.is_local and future.exception() else outcome(future)
        return found


def _analyse(recipe: Recipe, turns: Sealed[Sequence[Turn]]) -> list[Analysis]:
    return recipe.in_worker().analyse(turns.open())
