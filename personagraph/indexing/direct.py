"""Workers that write whole users straight to a store that they can all reach."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from itertools import groupby
from typing import Any

from personagraph.extractors import ledger
from personagraph.indexing.arrivals import write_arrivals
from personagraph.indexing.crew import Crew, Sealed, outcome
from personagraph.indexing.loader import GraphLoader
from personagraph.indexing.planning import Arrival
from personagraph.indexing.recipe import Recipe
from personagraph.indexing.writer import Writer, batches
from personagraph.stores import Auth, open_store

Address = tuple[str, Auth | None]

# A task ends with the user that takes it past the first. A user larger than the second spans several.
TASK_EVENTS = 1000
LARGEST_TASK = 20_000


def write_directly(
    crew: Crew, address: Address, arrivals: Iterable[Arrival], advance: Callable[[int], None]
) -> Counter[str]:
    counts = Counter[str]()
    running: set[Future[Any]] = set()
    last: tuple[str, Future[Any]] | None = None

    def collect(most: int) -> None:
        while len(running) > most:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                running.remove(future)
                done, own = outcome(future)
                counts.update(done)
                ledger.take_over(own)
                advance(done.total())

    for task in _tasks(arrivals):
        collect(crew.most_in_flight - 1)
        if last and last[0] == task[0].event.user:  # a user's parts are written in order
            outcome(last[1])
        last = task[-1].event.user, crew.submit(_write, Sealed((address, task)))
        running.add(last[1])
    collect(0)
    return counts


def _tasks(arrivals: Iterable[Arrival]) -> Iterator[Sequence[Arrival]]:
    task: list[Arrival] = []
    for _, own in groupby(arrivals, lambda arrival: arrival.event.user):
        for arrival in own:
            task.append(arrival)
            if len(task) >= LARGEST_TASK:
                yield task
                task = []
        if len(task) >= TASK_EVENTS:
            yield task
            task = []
    if task:
        yield task


def _write(
    recipe: Recipe, task: Sealed[tuple[Address, Sequence[Arrival]]]
) -> tuple[Counter[str], ledger.Ledger]:
    address, arrivals = task.open()
    with closing(open_store(*address)) as store, ledger.open_ledger() as own:
        writer = Writer(store, recipe.analyser(store, recipe.in_worker()))
        counts = sum(
            (write_arrivals(writer, batch, is_import=True) for batch in batches(arrivals)), Counter[str]()
        )
        GraphLoader(writer, recipe.settings).show(dict.fromkeys(arrival.event.user for arrival in arrivals))
    return counts, own
