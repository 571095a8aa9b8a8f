"""From a data set's name and files to its report."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from personagraph.api import PersonaGraph
from personagraph.evaluation.datasets.laps import load_laps
from personagraph.evaluation.datasets.locomo import load_locomo
from personagraph.evaluation.preferences import score_preferences
from personagraph.evaluation.report import Report
from personagraph.evaluation.retrieval import score_retrieval
from personagraph.records import PersonaGraphError


class Task(NamedTuple):
    title: str
    load: Callable[[Path], Any]
    score: Callable[[str, PersonaGraph, Any], Report]


TASKS: Mapping[str, Task] = {
    "laps": Task("LAPS", load_laps, score_preferences),
    "locomo": Task("LoCoMo", load_locomo, score_retrieval),
}


def evaluate(dataset: str, path: str | os.PathLike[str]) -> Report:
    """Build graphs from a data set's original files, with the default configuration, and score them."""
    if dataset not in TASKS:
        raise PersonaGraphError(f"Unknown data set {dataset!r}. Use one of {', '.join(TASKS)}.")
    task = TASKS[dataset]
    try:
        data = task.load(Path(path).expanduser())
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
        raise PersonaGraphError(f"{path}: not in {task.title}'s original format ({error!r}).") from error
    except (OSError, EOFError) as error:
        raise PersonaGraphError(f"{path}: cannot be read: {error}.") from error
    if not data.events:
        raise PersonaGraphError(f"{path}: holds no {task.title} data. Give its original file or folder.")
    with PersonaGraph(":memory:") as graph:
        graph.ingest(data.events)
        return task.score(task.title, graph, data)
