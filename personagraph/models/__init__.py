"""Embedders, the spaCy pipeline and LLMs. Nothing heavy is imported or loaded before its first use."""

from personagraph.models.embedder import DEFAULT_EMBEDDER, Embedder, choose_embedder, embed
from personagraph.models.llm import LLM, choose_llm
from personagraph.models.pipeline import DEFAULT_PIPELINE, Pipeline
from personagraph.models.reranker import Reranker, choose_reranker

__all__ = [
    "DEFAULT_EMBEDDER",
    "DEFAULT_PIPELINE",
    "LLM",
    "Embedder",
    "Pipeline",
    "Reranker",
    "choose_embedder",
    "choose_llm",
    "choose_reranker",
    "embed",
]
