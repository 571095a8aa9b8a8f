"""The Reranker protocol, and cross-encoders from the sentence-transformers extra."""

import threading
from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

from numpy.typing import ArrayLike

from personagraph.models.lazy import Lazy
from personagraph.models.sentence_transformer import load_model
from personagraph.records import PersonaGraphError


@runtime_checkable
class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> ArrayLike:
        """One score a text; higher is better."""


class CrossEncoderReranker:
    def __init__(self, name: str) -> None:
        self._model = Lazy(lambda: load_model("CrossEncoder", "reranker", name))
        self._lock = threading.Lock()

    def score(self, query: str, texts: Sequence[str]) -> Any:
        with self._lock:
            return self._model.get().predict([(query, text) for text in texts], show_progress_bar=False)


def choose_reranker(choice: str | Reranker | None) -> Reranker | None:
    if isinstance(choice, str):
        return CrossEncoderReranker(choice)
    if choice is None or isinstance(choice, Reranker):
        return choice
    raise PersonaGraphError(
        f"reranker= takes a cross-encoder's name, or an object with `score(query, texts)`, not {choice!r}."
    )
