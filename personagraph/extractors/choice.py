"""Turning `extractors=` into extractors."""

from collections.abc import Iterable
from typing import TypeAlias

from personagraph.extractors.llm import LLMExtractor
from personagraph.extractors.protocol import ExtractionCache, Extractor
from personagraph.models import LLM, choose_llm
from personagraph.records import PersonaGraphError, Settings

ExtractorChoice: TypeAlias = str | LLM | Extractor


def choose_extractors(
    choices: ExtractorChoice | Iterable[ExtractorChoice] | None,
    llm: LLM | None,
    settings: Settings,
    cache: ExtractionCache,
) -> list[Extractor]:
    """The extractors that add to the rules. "llm" stands for the one that writes answers."""
    listed = (
        []
        if choices is None
        else choices
        if isinstance(choices, Iterable) and not isinstance(choices, str)
        else [choices]
    )
    return [
        choice if isinstance(choice, Extractor) else LLMExtractor(_llm(choice, llm, settings), cache)
        for choice in listed
    ]


def _llm(choice: str | LLM, answerer: LLM | None, settings: Settings) -> LLM:
    named = isinstance(choice, LLM) or ":" in str(choice)
    if chosen := answerer if choice == "llm" else choose_llm(choice, settings) if named else None:
        return chosen
    raise PersonaGraphError(
        'extractors= takes "openai:MODEL", "llm" together with llm=, or objects with `name` and '
        f"`extract(turns)`, not {choice!r}."
    )
