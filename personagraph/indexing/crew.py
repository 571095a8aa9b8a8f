"""Other processes that share a build: one for each further core, or the workers of a Dask cluster."""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from personagraph.indexing.recipe import Recipe
from personagraph.models import DEFAULT_EMBEDDER
from personagraph.models.onnx import cores
from personagraph.records import PersonaGraphError
from personagraph.records.errors import missing_extra
from personagraph.stores import Auth

T = TypeVar("T")

# Starting a process costs about as much as reading this many texts.
WORTH_A_WORKER = 600
TASKS_A_WORKER = 2
CONNECT_SECONDS = 10
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


@dataclass(frozen=True)
class Crew:
    """`submit(function, *arguments)` runs `function(recipe, *arguments)` in a worker."""

    submit: Callable[..., Future[Any]]
    most_in_flight: int
    is_local: bool


class Sealed(Generic[T]):
    """A task's argument that Dask can neither search for futures, which is slow, nor print in its logs."""

    def __init__(self, value: T) -> None:
        self._pickled = pickle.dumps(value)

    def open(self) -> T:
        value: T = pickle.loads(self._pickled)
        return value


@dataclass(frozen=True, repr=False)
class Helpers:
    """Who may share one job. `shared_store` is where a cluster's workers can write for themselves."""

    recipe: Recipe
    cluster: object = None
    shared_store: tuple[str, Auth | None] | None = None

    def crew(self, texts: int, *, writes: bool = False) -> AbstractContextManager[Crew | None]:
        if self.cluster is None:
            return _local_crew(self.recipe, texts)
        return _dask_crew(self.recipe if writes else self.recipe.bare(), self.cluster)


@contextmanager
def _local_crew(recipe: Recipe, texts: int) -> Iterator[Crew | None]:
    """None for a small job, and for models that were given as objects or may hold a GPU."""
    most = recipe.settings.workers
    count = min(cores() - 1 if most is None else most, texts // WORTH_A_WORKER)
    if count < 1 or recipe.embedder not in (None, DEFAULT_EMBEDDER) or hasattr(recipe.nlp, "pipe"):
        yield None
        return
    from loky import ProcessPoolExecutor  # its workers do not run the caller's script again

    pool = ProcessPoolExecutor(count, env=ONE_THREAD)
    try:
        yield Crew(lambda task, *rest: pool.submit(task, recipe.bare(), *rest), TASKS_A_WORKER * count, True)
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _dask_crew(recipe: Recipe, cluster: object) -> Iterator[Crew]:
    """Dask runs the tasks of a worker that dies again on another."""
    with ExitStack() as stack:
        client = _client(cluster, stack)
        threads = sum(client.nthreads().values())
        if not threads:
            raise PersonaGraphError("The Dask cluster has no workers. Start some, or wait until they are up.")
        # A task's result, unlike scattered data, can be made again when its worker is lost.
        shared = client.submit(_identity, recipe, pure=False)
        executor = client.get_executor(pure=False)
        stack.callback(executor.shutdown, wait=False)
        yield Crew(lambda task, *rest: executor.submit(task, shared, *rest), TASKS_A_WORKER * threads, False)


def outcome(future: Future[Any]) -> Any:
    try:
        return future.result()
    except PersonaGraphError:
        raise
    except Exception as error:
        raise PersonaGraphError(
            f"A worker failed ({type(error).__name__}: {error}). Each needs this version of personagraph, "
            "and enough memory. What was written is kept, so the job can simply be run again."
        ) from error


def _identity(recipe: Recipe) -> Recipe:
    return recipe


def _client(cluster: Any, stack: ExitStack) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise missing_extra("cluster=", "dask") from error
    if isinstance(cluster, Client):
        return cluster
    if not (isinstance(address := getattr(cluster, "scheduler_address", cluster), str) and address):
        raise PersonaGraphError(f"cluster= takes a Dask client or a scheduler's address, not {cluster!r}.")
    try:
        return stack.enter_context(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError) as error:
        raise PersonaGraphError(f"No Dask scheduler answers at {address}. Check its address.") from error
