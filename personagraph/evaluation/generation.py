"""Scores headlines that a small model writes for their authors, with each way of personalizing it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import cycle, groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from personagraph.api import PersonaGraph
from personagraph.evaluation.datasets.prediction import HeadlineSet
from personagraph.evaluation.metrics import rouge_1, rouge_l
from personagraph.evaluation.report import Report, estimate, paired_difference
from personagraph.evaluation.systems import DEFAULT, Experiment
from personagraph.models.llms.fine_tuning import Pair, train_whole
from personagraph.progress import show_progress
from personagraph.records import InputError, Prompt, Settings
from personagraph.runtime.training.examples import TITLE_REQUEST

MODEL = "google/flan-t5-small"
CONTEXT_TOKENS = 200
REPLY_TOKENS = 40
# So small a model follows no long instruction.
PROMPT = Prompt(template="{context}", citations=False)
METRICS = {"ROUGE-1": rouge_1, "ROUGE-L": rouge_l}

NO_HISTORY, FLAT = "no history", "flat retrieval"
CONTEXTS: Mapping[str, Mapping[str, Any]] = {
    NO_HISTORY: {"max_tokens": 0, "prompt": PROMPT},
    FLAT: {"max_tokens": CONTEXT_TOKENS, "prompt": replace(PROMPT, personalize="history"), "mode": "flat"},
    DEFAULT: {"max_tokens": CONTEXT_TOKENS, "prompt": PROMPT},
}
WITH_ADAPTER = {"adapter": CONTEXTS[NO_HISTORY], "both": CONTEXTS[DEFAULT]}
COMPARISONS = [
    *((system, NO_HISTORY) for system in (FLAT, DEFAULT, *WITH_ADAPTER)),
    (DEFAULT, FLAT),
    ("both", DEFAULT),
]


def score_headlines(name: str, experiment: Experiment, data: HeadlineSet) -> Report:
    """Every row starts from one fine-tune on the other authors, which has seen each kind of context."""
    if not (data.shared and data.questions):
        raise InputError("Too few articles: the shared model needs other authors than those who are scored.")
    scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    with TemporaryDirectory() as folder, show_progress(None) as progress:
        shared, settings = Path(folder, "shared"), Settings(llm_reply_tokens=REPLY_TOKENS)
        with experiment.open() as graph:
            pairs = list(progress.counting("Building examples", _shared_pairs(graph, data)))
        train_whole(MODEL, pairs, shared, progress)
        with PersonaGraph(
            experiment.store, embedder=experiment.embedder, llm=f"local:{shared}", settings=settings
        ) as graph:
            progress.start("Writing headlines", len(data.questions))
            for headline, written in _write_headlines(graph, data, Path(folder)):
                for system, text in written.items():
                    for metric, score in METRICS.items():
                        scores[system, metric].append(score(text, headline))
                progress.advance(1)
    figures = {
        system: {m: estimate(scores[system, m]) for m in METRICS} for system in (*CONTEXTS, *WITH_ADAPTER)
    }
    for ours, theirs in COMPARISONS:
        figures[f"{ours} less {theirs}"] = {
            m: paired_difference(scores[ours, m], scores[theirs, m]) for m in METRICS
        }
    authors = len({article["user"] for article in data.questions})
    return Report(f"{name}, {len(data.questions):,} headlines of {authors} authors, by {MODEL}", figures)


def _shared_pairs(graph: PersonaGraph, data: HeadlineSet) -> Iterator[Pair]:
    """An article's context has only its author's earlier days."""
    for article, options in zip(data.shared, cycle(CONTEXTS.values())):
        request, filters = TITLE_REQUEST.format(article["text"]), {"time": {"lt": article["time"]}}
        context = graph.user(article["user"]).context(request, filters=filters, **options)
        yield Pair(context.messages, article["title"])


def _write_headlines(
    graph: PersonaGraph, data: HeadlineSet, folder: Path
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each true headline, and what each system writes in its place."""
    for number, (author, articles) in enumerate(groupby(data.questions, itemgetter("user"))):
        user, adapter = graph.user(author), folder / f"adapter-{number}"
        user.train_adapter(adapter, max_tokens=CONTEXT_TOKENS, prompt=PROMPT, progress=False)
        systems = {**CONTEXTS, **{s: {**options, "adapter": adapter} for s, options in WITH_ADAPTER.items()}}
        for article in articles:
            request = TITLE_REQUEST.format(article["text"])
            yield article["title"], {s: user.ask(request, **options).text for s, options in systems.items()}
