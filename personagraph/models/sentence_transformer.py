"""Any sentence-transformers model, through the extra of that name."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from personagraph.models.fetching import announce, quiet_hub
from personagraph.models.lazy import Lazy
from personagraph.records import PersonaGraphError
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
    """From the cache if it is there, so that no network is needed."""
    quiet_hub()
    try:
        import sentence_transformers
    except ImportError as error:
        raise missing_extra(f"The {role} {name!r}", "sentence-transformers") from error
    model = getattr(sentence_transformers, class_name)
    with suppress(OSError, ValueError):
        return model(name, local_files_only=True)
    announce(f"the {role} {name} from Hugging Face")
    try:
        return model(name)
    except Exception as error:
        raise PersonaGraphError(
            f"Could not load the {role} {name!r} ({type(error).__name__}). "
            "Check its name or path, and the network."
        ) from error
