"""Turning the caller's choice of models into models, in this process or in a worker."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any, TypeAlias

from personagraph.extractors import BuiltinExtractor, Extractor
from personagraph.extractors.llm import LLMExtractor
from personagraph.extractors.protocol import ExtractionCache
from personagraph.extractors.relations import RelationExtractor
from personagraph.models import LLM, ChatModel, Embedder, Pipeline, choose_embedder, choose_llm
from personagraph.models.reader import Reader
from personagraph.models.reader.windows import RELATIONS
from personagraph.records import InputError, Settings

ExtractorChoice: TypeAlias = str | LLM | Extractor


@dataclass(frozen=True, eq=False, repr=False)
class ModelConfig:
    """The embedder and the base extractor, as a picklable description from which a worker loads the same.

    The base extractor reads every event. It must call no LLM, and give one result for all events that only
    name or describe the same item, since those are analysed once. `key` identifies this config in workers.
    """

    embedder: str | Embedder | None = None
    nlp: Any = None
    reader: Any = None
    base_extractor: Callable[[Pipeline, Reader], Extractor] = BuiltinExtractor
    key: str = field(default_factory=token_hex)

    def load(self) -> tuple[Embedder, Extractor]:
        return choose_embedder(self.embedder), self.base_extractor(Pipeline(self.nlp), self.load_reader())

    def load_reader(self) -> Reader:
        reader: Reader = self.reader if hasattr(self.reader, "read") else Reader(self.reader)
        return reader


def choose_extractors(
    choices: ExtractorChoice | Iterable[ExtractorChoice] | None,
    llm: ChatModel | None,
    settings: Settings,
    cache: ExtractionCache,
    reader: Reader,
) -> list[Extractor | LLMExtractor]:
    """The extractors that add to the base one. "llm" stands for the LLM that writes answers."""
    relations = list(settings.relations)
    if built_in := [relation.name for relation in relations if relation.name in RELATIONS]:
        raise InputError(f"The relation {built_in[0]} is built in. Give yours another name.")
    taught = [relation for relation in relations if relation.examples]
    extractors: list[Extractor | LLMExtractor] = [RelationExtractor(reader, taught)] if taught else []
    listed = choices if isinstance(choices, Iterable) and not isinstance(choices, str) else [choices]
    for choice in (choice for choice in listed if choice is not None):
        extractors.append(
            choice
            if isinstance(choice, Extractor)
            else LLMExtractor(_llm(choice, llm, settings), cache, relations)
        )
    return extractors


def _llm(choice: str | LLM, answerer: ChatModel | None, settings: Settings) -> ChatModel:
    if choice == "llm" and answerer:
        return answerer
    if (isinstance(choice, LLM) or ":" in str(choice)) and (llm := choose_llm(choice, settings)):
        return llm
    raise InputError(
        'extractors= takes "openai:MODEL", "llm" together with llm=, or objects with `name` and '
        f"`extract(turns)`, not {choice!r}."
    )
