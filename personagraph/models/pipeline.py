"""The spaCy pipeline."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from personagraph.models.lazy import Lazy
from personagraph.models.name_spotting import spot_names
from personagraph.models.pipeline_files import locate_pipeline
from personagraph.models.word_forms import COMPONENTS, WordForms
from personagraph.records import PersonaGraphError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

DEFAULT_PIPELINE = "en_core_web_sm"
MODEL_FREE = "blank:"
BATCH_SIZE = 64
SHORTENED = (*COMPONENTS, "ner")


class Pipeline:
    """A package's name, a folder, "blank:LANGUAGE" for no model at all, or a loaded `spacy.Language`."""

    def __init__(self, choice: str | os.PathLike[str] | Language | None = None) -> None:
        self._lock = threading.Lock()
        self._forms = Lazy(lambda: WordForms(self._nlp.get()))
        if choice is None or isinstance(choice, str | os.PathLike):
            source = os.fspath(choice or DEFAULT_PIPELINE)
            self.name = Path(source).name
            self._nlp = Lazy(lambda: _load(source))
        elif hasattr(choice, "pipe") and hasattr(choice, "meta"):
            self.name = f"{choice.meta['lang']}_{choice.meta['name']}"
            self._nlp = Lazy(lambda: choice)
        else:
            raise PersonaGraphError(
                f"nlp= takes a spaCy pipeline, its name or its path, not a {type(choice).__name__}."
            )

    @property
    def language(self) -> str:
        return str(self._nlp.get().meta["lang"])

    def parse(self, texts: Iterable[str]) -> list[Doc]:
        nlp = self._nlp.get()
        with self._lock:
            if not _is_the_default(nlp):
                return list(nlp.pipe(texts, batch_size=BATCH_SIZE))
            docs = list(nlp.pipe(texts, batch_size=BATCH_SIZE, disable=SHORTENED))
            self._forms.get().annotate(docs)
            spot_names(nlp.get_pipe("ner"), docs)
            return docs


def _is_the_default(nlp: Language) -> bool:
    """Only of that is it known which work can be left out."""
    steps = ["tok2vec", "tagger", "parser", *SHORTENED]
    return f"{nlp.meta['lang']}_{nlp.meta['name']}" == DEFAULT_PIPELINE and nlp.pipe_names == steps


def _load(source: str) -> Language:
    import spacy

    location = source if source.startswith(MODEL_FREE) else locate_pipeline(source)
    try:
        return spacy.load(location)
    except (OSError, ValueError, ImportError) as error:
        raise PersonaGraphError(f"Could not load the spaCy pipeline {str(location)!r}: {error}") from error
