"""Analysing the next batches in worker processes, while this process writes the current one.

The results are only a cache. A turn that is missing from it is analysed when its batch is written, so the
graph is the same with any number of workers.
"""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Any, Generic, TypeVar

from personagraph.indexing.analyser import Analyser
from personagraph.indexing.changes import IncomingEvent
from personagraph.indexing.parallel.workers import WorkerPool
from personagraph.records import Event, ModelError, PersonaGraphError, Turn
from personagraph.records.stored import Analysis
from personagraph.stores import EventStore, batches

logger = logging.getLogger(__name__)

T = TypeVar("T")

# A batch is split into tasks, so that all workers finish at about the same time.
TURNS_PER_TASK = 64


@dataclass
class _Task:
    turns: Sequence[Turn]
    future: Future[Any] | None = None
    analyses: Sequence[Analysis] | None = None


class Prefetcher(Generic[T]):
    """Keeps a pool busy with the coming batches. `turns_of` gives the turns of a batch."""

    def __init__(
        self, pool: WorkerPool | None, analyser: Analyser, turns_of: Callable[[T], Sequence[Turn]]
    ) -> None:
        self._pool = pool
        self._analyser = analyser
        self._turns_of = turns_of
        self._queue: deque[tuple[T, list[_Task]]] = deque()

    def prefetch(self, work: Iterable[T]) -> Iterator[tuple[T, dict[Turn, Analysis]]]:
        """Each batch in order, with the first pass of its turns if there is a pool."""
        if not self._pool:
            yield from ((batch, {}) for batch in work)
            return
        for batch in work:
            self._queue.append((batch, list(map(_Task, batches(self._turns_of(batch), TURNS_PER_TASK)))))
            if len(self._queue) > self._pool.max_in_flight:
                yield self._finish_oldest(self._pool)
        while self._queue:
            yield self._finish_oldest(self._pool)

    def _finish_oldest(self, pool: WorkerPool) -> tuple[T, dict[Turn, Analysis]]:
        """Collect the oldest batch. Rather than wait for a local worker, this process runs a task itself."""
        batch, tasks = self._queue[0]
        for task in tasks:
            while task.analyses is None:
                unassigned = self._submit(pool)
                if task.future and (task.future.done() or not (pool.is_local and unassigned)):
                    task.analyses = _result(task.future, pool)
                elif unassigned and pool.is_local:
                    unassigned[0].analyses = self._analyser.first_pass(unassigned[0].turns)
        self._queue.popleft()
        self._submit(pool)
        pairs = (zip(task.turns, task.analyses or (), strict=False) for task in tasks)
        return batch, dict(chain.from_iterable(pairs))

    def _submit(self, pool: WorkerPool) -> list[_Task]:
        """Give the workers as many tasks as they take, and return the rest."""
        unfinished = [task for _, tasks in self._queue for task in tasks if task.analyses is None]
        unassigned = deque(task for task in unfinished if not task.future)
        running = sum(bool(task.future and not task.future.done()) for task in unfinished)
        with suppress(BrokenExecutor):  # a local worker died, which `_result` logs
            for _ in range(min(pool.max_in_flight - running, len(unassigned))):
                unassigned[0].future = pool.submit(unassigned[0].turns)
                unassigned.popleft()
        return list(unassigned)


class TurnForecast:
    """Predicts which turns of a batch will need analysing, before the batches ahead of it are written."""

    def __init__(self, store: EventStore) -> None:
        self._store = store
        self._user: str | None = None
        self._last: dict[str | None, Event] = {}

    def turns(self, batch: Sequence[IncomingEvent]) -> list[Turn]:
        turns = []
        for user, own in groupby((incoming.event for incoming in batch), lambda event: event.user):
            if user != self._user:
                self._user, self._last = user, {}
            with_text = [turn for turn in map(self._turn, own) if turn.event.text]
            stored = self._store.events(user, [turn.event.id for turn in with_text]) if with_text else []
            known = {each.event.id: each.event for each in stored}
            turns += [turn for turn in with_text if known.get(turn.event.id) != turn.event]
        return turns

    def _turn(self, event: Event) -> Turn:
        if event.kind != "message":
            return Turn(event)
        previous, self._last[event.session] = self._last.get(event.session), event
        return Turn(event, previous)


def _result(future: Future[Any], pool: WorkerPool) -> Sequence[Analysis]:
    """A task's analyses. If a local worker failed there are none, and the writer analyses those turns."""
    try:
        return list(future.result())
    except Exception as error:
        if pool.is_local:
            logger.warning("A worker failed (%s), so this process does its task.", type(error).__name__)
            return ()
        if isinstance(error, PersonaGraphError):
            raise
        raise ModelError(
            f"A worker failed ({type(error).__name__}: {error}). Each needs this version of personagraph, "
            "and enough memory. What was written is kept, so the job can simply be run again."
        ) from error
