"""Extraction by an LLM, which adds to the rules and reads any language."""

from personagraph.extractors.llm.extractor import LLMExtractor

__all__ = ["LLMExtractor"]
