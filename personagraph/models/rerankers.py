"""The Reranker protocol, and cross-encoders from the sentence-transformers extra."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

from numpy.typing import ArrayLike

from personagraph.models.loading import FairLock, Lazy, load_sentence_transformer
from personagraph.records import InputError


@runtime_checkable
class Reranker(Protocol):
    """Scores the best results of a search again. Pass one as `reranker=`."""

    def score(self, query: str, texts: Sequence[str]) -> ArrayLike:
        """One score for each text; higher is better."""


class CrossEncoderReranker:
    """A cross-encoder. Threads take turns with it, one search's results at a time."""

    def __init__(self, name: str) -> None:
        self._model = Lazy(lambda: load_sentence_transformer("CrossEncoder", "reranker", name))
        self._lock = FairLock()

    def score(self, query: str, texts: Sequence[str]) -> Any:
        with self._lock:
            return self._model.get().predict([(query, text) for text in texts], show_progress_bar=False)


def choose_reranker(choice: str | Reranker | None) -> Reranker | None:
    """The reranker that a `reranker=` argument asks for, if any."""
    if isinstance(choice, str):
        return CrossEncoderReranker(choice)
    if choice is None or isinstance(choice, Reranker):
        return choice
    raise InputError(
        f"reranker= takes a cross-encoder's name, or an object with `score(query, texts)`, not {choice!r}."
    )
