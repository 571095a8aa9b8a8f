"""Any sentence-transformers model, through the extra of that name."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

from personagraph.models.fetching import load_pretrained, quiet_hub
from personagraph.models.lazy import Lazy
from personagraph.records.errors import missing_extra
from personagraph.records.stored import Vectors


class SentenceTransformerEmbedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._model = Lazy(lambda: load_model("SentenceTransformer", "embedder", name))
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str]) -> Vectors:
        with self._lock:  # encoding reconfigures the shared tokenizer
            vectors: Vectors = self._model.get().encode(list(texts), show_progress_bar=False)
        return vectors


def load_model(class_name: str, role: str, name: str) -> Any:
    quiet_hub()
    try:
        import sentence_transformers
    except ImportError as error:
        raise missing_extra(f"The {role} {name!r}", "sentence-transformers") from error
    return load_pretrained(partial(getattr(sentence_transformers, class_name), name), role, name)
