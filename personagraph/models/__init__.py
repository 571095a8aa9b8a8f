"""Embedders, the spaCy pipeline and LLMs. Nothing heavy is imported or loaded before its first use."""

from personagraph.models.embedder import DEFAULT_EMBEDDER, Embedder, choose_embedder, embed
from personagraph.models.llm import LLM, choose_llm
from personagraph.models.pipeline import DEFAULT_PIPELINE, Pipeline

__all__ = [
    "DEFAULT_EMBEDDER",
    "DEFAULT_PIPELINE",
    "LLM",
    "Embedder",
    "Pipeline",
    "choose_embedder",
    "choose_llm",
    "embed",
]
