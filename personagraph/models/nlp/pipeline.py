"""The spaCy pipeline that all users share."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from personagraph.models.loading import FairLock, Lazy
from personagraph.models.nlp.download import locate_pipeline
from personagraph.models.nlp.shortcuts import WORD_COMPONENTS, WordFormCache, recognize_entities
from personagraph.records import InputError, ModelError
from personagraph.text.passages import sentences

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

DEFAULT_PIPELINE = "en_core_web_sm"
BLANK_PREFIX = "blank:"
# A batch is as long as one user's import can make another user wait.
BATCH_SIZE = 64
BATCH_CHARACTERS = 20_000
REPLACED_COMPONENTS = ("parser", *WORD_COMPONENTS, "ner")


class Pipeline:
    """A spaCy pipeline, loaded at its first use.

    `choice` is a package's name, a folder, "blank:LANGUAGE" for no model, or a loaded `spacy.Language`.
    """

    def __init__(self, choice: str | os.PathLike[str] | Language | None = None) -> None:
        self._lock = FairLock()
        self._word_forms = Lazy(lambda: WordFormCache(self._nlp.get()))
        self._has_shortcuts = Lazy(lambda: _is_the_default(self._nlp.get()))  # spaCy's `meta` is slow
        if choice is None or isinstance(choice, str | os.PathLike):
            source = os.fspath(choice or DEFAULT_PIPELINE)
            self.name = Path(source).name
            self._nlp = Lazy(lambda: _load(source))
        elif hasattr(choice, "pipe") and hasattr(choice, "meta"):
            self.name = f"{choice.meta['lang']}_{choice.meta['name']}"
            self._nlp = Lazy(lambda: choice)
        else:
            raise InputError(
                f"nlp= takes a spaCy pipeline, its name or its path, not a {type(choice).__name__}."
            )

    @property
    def language(self) -> str:
        return str(self._nlp.get().lang)

    def parse(self, texts: Iterable[str]) -> list[Doc]:
        """One doc for each text. Threads take turns with the pipeline, one batch at a time."""
        return [doc for batch in _batches(texts) for doc in self._parse_batch(batch)]

    def _parse_batch(self, texts: list[str]) -> list[Doc]:
        nlp = self._nlp.get()
        with self._lock:  # parsing writes to the shared vocabulary and caches
            if not self._has_shortcuts.get():
                return list(map(_with_sentences, nlp.pipe(texts, batch_size=BATCH_SIZE)))
            docs = list(
                map(_with_sentences, nlp.pipe(texts, batch_size=BATCH_SIZE, disable=REPLACED_COMPONENTS))
            )
            self._word_forms.get().annotate(docs)
            recognize_entities(nlp.get_pipe("ner"), docs)
            return docs


def _with_sentences(doc: Doc) -> Doc:
    """The doc with sentences marked by punctuation, unless a parser has marked them."""
    if len(doc) and not doc.has_annotation("DEP"):
        starts = {0, *(start for start, _ in sentences(doc.text))}
        marks: Any = np.array([1 if token.idx in starts else -1 for token in doc]).astype(np.uint64)
        doc.from_array(["SENT_START"], marks)
    return doc


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for text in texts:
        if batch and (len(batch) == BATCH_SIZE or sum(map(len, batch)) + len(text) > BATCH_CHARACTERS):
            yield batch
            batch = []
        batch.append(text)
    if batch:
        yield batch


def _is_the_default(nlp: Language) -> bool:
    """Whether this is en_core_web_sm as shipped, the only pipeline that the shortcuts are valid for."""
    steps = ["tok2vec", "tagger", *REPLACED_COMPONENTS]
    return f"{nlp.meta['lang']}_{nlp.meta['name']}" == DEFAULT_PIPELINE and nlp.pipe_names == steps


def _load(source: str) -> Language:
    import spacy

    location = source if source.startswith(BLANK_PREFIX) else locate_pipeline(source)
    try:
        return spacy.load(location)
    except (OSError, ValueError, ImportError) as error:
        raise ModelError(f"Could not load the spaCy pipeline {str(location)!r}: {error}") from error
