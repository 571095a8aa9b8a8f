"""Extraction by an LLM, which adds to the reader and reads any language."""

from personagraph.extractors.llm.extractor import LLMExtractor
