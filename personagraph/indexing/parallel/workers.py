"""Processes that run the analyser's first pass: one for each spare core, or a Dask cluster's workers."""

import logging
import pickle
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from cachetools import LRUCache, cached

from personagraph.indexing.analyser import Analyser
from personagraph.indexing.config import ModelConfig
from personagraph.models import DEFAULT_EMBEDDER
from personagraph.models.embedders import cores
from personagraph.records import InputError, Turn
from personagraph.records.errors import missing_extra
from personagraph.records.stored import Analysis

logger = logging.getLogger(__name__)

# Starting a process costs about as much as analysing this many texts.
TEXTS_PER_WORKER = 600
TASKS_PER_WORKER = 2
CONNECT_SECONDS = 10
WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MALLOC_MMAP_THRESHOLD_": str(2**20),  # glibc then gives a batch's arrays back to the system
}


@dataclass(frozen=True, repr=False)
class WorkerPool:
    """Running workers. `models` is the `ModelConfig`, or on a cluster a future of it."""

    executor: Executor
    models: Any
    max_in_flight: int
    is_local: bool

    def submit(self, turns: Sequence[Turn]) -> Future[list[Analysis]]:
        return self.executor.submit(_analyse, self.models, _Pickled(turns))


@dataclass(frozen=True, repr=False)
class WorkerConfig:
    """Worker configuration for an ingest or a rebuild. Without a `cluster`, workers are local processes."""

    models: ModelConfig
    max_local_workers: int | None = None
    cluster: object = None

    def pool(self, texts: int) -> AbstractContextManager[WorkerPool | None]:
        """A pool for analysing this many texts, or None if this process should do it alone."""
        if self.cluster is not None:
            return _dask_pool(self.models, self.cluster)
        limit = cores() - 1 if self.max_local_workers is None else self.max_local_workers
        return _local_pool(self.models, min(limit, texts // TEXTS_PER_WORKER))


class _Pickled:
    """A task's turns, wrapped so that Dask neither searches them for futures (slow) nor logs them."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self.data = pickle.dumps(turns)


@contextmanager
def _local_pool(models: ModelConfig, workers: int) -> Iterator[WorkerPool | None]:
    """Models that were given as objects, or that may hold a GPU, stay in this process."""
    has_objects = hasattr(models.nlp, "pipe") or hasattr(models.reader, "read")
    if workers < 1 or models.embedder not in (None, DEFAULT_EMBEDDER) or has_objects:
        yield None
        return
    from loky import ProcessPoolExecutor  # its workers do not run the caller's script again

    logger.info("Starting %d worker processes.", workers)
    executor = ProcessPoolExecutor(workers, env=WORKER_ENVIRONMENT)
    try:
        yield WorkerPool(executor, models, TASKS_PER_WORKER * workers, is_local=True)
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def _dask_pool(models: ModelConfig, cluster: object) -> Iterator[WorkerPool]:
    """If a worker dies, Dask runs its tasks again on another."""
    with ExitStack() as stack:
        client = _client(cluster, stack)
        threads = sum(client.nthreads().values())
        if not threads:
            raise InputError("The Dask cluster has no workers. Start some, or wait until they are up.")
        # The models are sent once. A task's result, unlike scattered data, survives the loss of its worker.
        sent_models = client.submit(_identity, models, pure=False)
        executor = client.get_executor(pure=False)
        stack.callback(executor.shutdown, wait=False)
        yield WorkerPool(executor, sent_models, TASKS_PER_WORKER * threads, is_local=False)


def _client(cluster: Any, stack: ExitStack) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise missing_extra("cluster=", "dask") from error
    if isinstance(cluster, Client):
        return cluster
    if not (isinstance(address := getattr(cluster, "scheduler_address", cluster), str) and address):
        raise InputError(f"cluster= takes a Dask client or a scheduler's address, not {cluster!r}.")
    try:
        return stack.enter_context(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Check its address.") from error


def _identity(models: ModelConfig) -> ModelConfig:
    return models


def _analyse(models: ModelConfig, turns: _Pickled) -> list[Analysis]:
    return _worker_analyser(models).first_pass(pickle.loads(turns.data))


@cached(LRUCache(1), key=attrgetter("key"), lock=threading.Lock())
def _worker_analyser(models: ModelConfig) -> Analyser:
    """A worker keeps the latest job's models between tasks. The calling process never runs this."""
    return Analyser(*models.load())
