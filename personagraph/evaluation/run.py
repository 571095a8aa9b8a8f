"""From a data set's name and files to its report."""

import os
from collections.abc import Callable, Mapping
from hashlib import blake2b
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from personagraph.evaluation.datasets.lamp import load_lamp
from personagraph.evaluation.datasets.laps import load_laps
from personagraph.evaluation.datasets.locomo import load_locomo
from personagraph.evaluation.datasets.longmemeval import load_longmemeval
from personagraph.evaluation.datasets.movielens import load_movielens
from personagraph.evaluation.datasets.news import load_authors, load_reader
from personagraph.evaluation.datasets.personabench import load_personabench
from personagraph.evaluation.datasets.prefeval import load_prefeval
from personagraph.evaluation.datasets.questions import load_questions
from personagraph.evaluation.datasets.reviews import load_reviews
from personagraph.evaluation.neighbours import score_outputs
from personagraph.evaluation.predictions import score_labels, score_ratings
from personagraph.evaluation.preferences import score_preferences
from personagraph.evaluation.recommendation import score_recommendations
from personagraph.evaluation.report import Report
from personagraph.evaluation.requests import score_requests
from personagraph.evaluation.retrieval import score_retrieval
from personagraph.evaluation.systems import Bench
from personagraph.evaluation.themes import score_themes
from personagraph.models.fetching import cache_folder
from personagraph.records import PersonaGraphError

PathLike = str | os.PathLike[str]
OWN_QUESTIONS = "questions"
# What a built store depends on, besides its events and models.
BUILDING_CODE = ("text", "extractors", "indexing", "stores", "graph", "cohorts")


class Task(NamedTuple):
    title: str
    load: Callable[[Path], Any]
    score: Callable[[str, Bench, Any], Report]


TASKS: Mapping[str, Task] = {
    "locomo": Task("LoCoMo", load_locomo, score_retrieval),
    "longmemeval": Task("LongMemEval", load_longmemeval, score_retrieval),
    "personabench": Task("PersonaBench", load_personabench, score_retrieval),
    "prefeval": Task("PrefEval", load_prefeval, score_requests),
    "laps": Task("LAPS", load_laps, score_preferences),
    "lamp": Task("LaMP", load_lamp, score_outputs),
    "themes": Task("News Category Dataset", load_reader, score_themes),
    "movielens": Task("MovieLens", load_movielens, score_recommendations),
    "news": Task("News Category Dataset", load_authors, score_labels),
    "reviews": Task("Amazon reviews", load_reviews, score_ratings),
    OWN_QUESTIONS: Task("Your questions", load_questions, score_retrieval),
}


def evaluate(
    dataset: str,
    path: PathLike,
    *,
    store: PathLike | None = None,
    embedder: str | None = None,
    ablate: bool = False,
) -> Report:
    """Score the default configuration beside BM25, dense and hybrid search.

    Args:
        dataset: A data set's name, or "questions" for your own questions about `store`.
        path: Its original file or folder.
        store: Where to keep the built graphs. By default that is a file in the cache folder.
        ablate: Also score the ranking with each of its parts switched off.
    """
    data, bench = prepare(dataset, path, store, embedder, ablate)
    return TASKS[dataset].score(TASKS[dataset].title, bench, data)


def prepare(
    dataset: str,
    path: PathLike,
    store: PathLike | None = None,
    embedder: str | None = None,
    ablate: bool = False,
) -> tuple[Any, Bench]:
    """The data, and a store of its events. Events that the store already has are not built again."""
    if dataset not in TASKS:
        raise PersonaGraphError(f"Unknown data set {dataset!r}. Use one of {', '.join(TASKS)}.")
    if dataset == OWN_QUESTIONS and not (store and Path(store).expanduser().is_file()):
        raise PersonaGraphError("Your own questions need the store that they are about: store= (--store).")
    data = _load(TASKS[dataset], Path(path).expanduser())
    if not (data.questions if dataset == OWN_QUESTIONS else data.events):
        raise PersonaGraphError(f"{path}: holds no {dataset} data. Give its original file or folder.")
    bench = Bench(Path(store) if store else _cached_store(dataset, data, embedder), embedder, ablate)
    with bench.open() as graph:
        graph.add_documents(getattr(data, "documents", ()))
        graph.ingest(data.events)
    return data, bench


def _load(task: Task, path: Path) -> Any:
    try:
        return task.load(path)
    except (LookupError, TypeError, ValueError, AttributeError, StopIteration) as error:
        raise PersonaGraphError(f"{path}: not in {task.title}'s original format ({error!r}).") from error
    except (OSError, EOFError) as error:
        raise PersonaGraphError(f"{path}: cannot be read: {error}.") from error


def _cached_store(dataset: str, data: Any, embedder: str | None) -> Path:
    digest = blake2b(repr((data.events, getattr(data, "documents", ()), embedder)).encode(), digest_size=8)
    for file in sorted(
        file for name in BUILDING_CODE for file in Path(str(files("personagraph") / name)).rglob("*.*")
    ):
        digest.update(file.read_bytes() if file.suffix != ".pyc" else b"")
    folder = cache_folder() / "evaluation"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{dataset}-{digest.hexdigest()}.db"
