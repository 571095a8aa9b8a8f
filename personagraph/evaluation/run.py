"""Runs an evaluation: loads a data set, builds its graphs and scores them."""

import os
from collections.abc import Callable, Mapping
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from personagraph.evaluation.conversations import score_ikat
from personagraph.evaluation.datasets.prediction import (
    load_headlines,
    load_lamp,
    load_movielens,
    load_news_authors,
    load_reviews,
)
from personagraph.evaluation.datasets.preferences import load_laps, load_news_reader, load_prefeval
from personagraph.evaluation.datasets.profiles import load_ikat, load_profiles
from personagraph.evaluation.datasets.retrieval import (
    load_locomo,
    load_longmemeval,
    load_personabench,
    load_questions,
)
from personagraph.evaluation.generation import score_headlines
from personagraph.evaluation.prediction import score_labels, score_lamp, score_ratings
from personagraph.evaluation.preferences import score_communities, score_laps, score_prefeval
from personagraph.evaluation.profiles import score_profiles
from personagraph.evaluation.recommendation import score_recommendations
from personagraph.evaluation.report import Report
from personagraph.evaluation.retrieval import score_retrieval
from personagraph.evaluation.systems import Experiment
from personagraph.models.loading import cache_folder
from personagraph.records import InputError

PathLike = str | os.PathLike[str]
OWN_QUESTIONS = "questions"
PACKAGE = Path(__file__).parents[1]
# A cached store is built again when any other part of the package changes.
NOT_USED_IN_BUILDING = frozenset("agents cli evaluation explore graphrag integrations queries sample".split())


class Task(NamedTuple):
    title: str
    load: Callable[[Path], Any]
    score: Callable[[str, Experiment, Any], Report]


TASKS: Mapping[str, Task] = {
    "locomo": Task("LoCoMo", load_locomo, score_retrieval),
    "longmemeval": Task("LongMemEval", load_longmemeval, score_retrieval),
    "personabench": Task("PersonaBench", load_personabench, score_retrieval),
    "prefeval": Task("PrefEval", load_prefeval, score_prefeval),
    "laps": Task("LAPS", load_laps, score_laps),
    "profiles": Task("Profiles", load_profiles, score_profiles),
    "ikat": Task("TREC iKAT", load_ikat, score_ikat),
    "lamp": Task("LaMP", load_lamp, score_lamp),
    "themes": Task("News Category Dataset", load_news_reader, score_communities),
    "movielens": Task("MovieLens", load_movielens, score_recommendations),
    "news": Task("News Category Dataset", load_news_authors, score_labels),
    "headlines": Task("News Category Dataset", load_headlines, score_headlines),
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
        dataset: "locomo", "longmemeval", "personabench", "prefeval", "laps", "profiles", "ikat", "lamp",
            "themes", "movielens", "news", "headlines" or "reviews"; or "questions", for your own questions
            about `store`.
        path: The data set's original file or folder, or your file of questions.
        store: The SQLite file for the graphs. By default they are kept in the cache folder.
        embedder: A sentence-transformers model to use in place of the default.
        ablate: Also score the ranking with each of its parts switched off in turn.

    Returns:
        Each system's metrics, with 95% bootstrap intervals.

    Raises:
        InputError: The data set is unknown, its files are unreadable or in another format, or your
            questions have no store or cite an event that it lacks.

    Example:
        >>> report = evaluate("questions", "questions.jsonl", store="users.db")
        >>> list(report.figures)
        ['BM25', 'dense', 'hybrid', 'personagraph']
    """
    data, experiment = prepare(dataset, path, store, embedder, ablate)
    return TASKS[dataset].score(TASKS[dataset].title, experiment, data)


def prepare(
    dataset: str,
    path: PathLike,
    store: PathLike | None = None,
    embedder: str | None = None,
    ablate: bool = False,
) -> tuple[Any, Experiment]:
    """Loads a data set and ingests it. Events that the store already has are not processed again."""
    if dataset not in TASKS:
        raise InputError(f"Unknown data set {dataset!r}. Use one of {', '.join(TASKS)}.")
    if dataset == OWN_QUESTIONS and not (store and Path(store).expanduser().is_file()):
        raise InputError("Your own questions need the store that they are about: store= (--store).")
    data = _load(TASKS[dataset], Path(path).expanduser())
    if not (data.questions if dataset == OWN_QUESTIONS else data.events):
        raise InputError(f"{path}: holds no {dataset} data. Give its original file or folder.")
    store_path = Path(store) if store else _cached_store(dataset, data, embedder)
    experiment = Experiment(store_path, embedder, ablate)
    with experiment.open() as graph:
        graph.add_documents(getattr(data, "documents", ()))
        graph.ingest(data.events)
    return data, experiment


def _load(task: Task, path: Path) -> Any:
    try:
        return task.load(path)
    except (LookupError, TypeError, ValueError, AttributeError, StopIteration) as error:
        raise InputError(f"{path}: not in {task.title}'s original format ({error!r}).") from error
    except (OSError, EOFError) as error:
        raise InputError(f"{path}: cannot be read: {error}.") from error


def _cached_store(dataset: str, data: Any, embedder: str | None) -> Path:
    """A path in the cache folder that changes with the data, the embedder and the code that builds graphs."""
    digest = blake2b(repr((data.events, getattr(data, "documents", ()), embedder)).encode(), digest_size=8)
    for file in sorted(PACKAGE.rglob("*.*")):
        builds = file.relative_to(PACKAGE).parts[0] not in NOT_USED_IN_BUILDING
        if builds and file.is_file() and file.suffix != ".pyc":
            digest.update(file.read_bytes())
    folder = cache_folder() / "evaluation"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{dataset}-{digest.hexdigest()}.db"
