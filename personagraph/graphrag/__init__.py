"""A plan in; hits, a context or an answer out."""

from personagraph.graphrag.context import Shared, build_context
from personagraph.graphrag.extractive import extractive_answer
from personagraph.graphrag.generation import generated_answer
from personagraph.graphrag.map_reduce import global_answer
from personagraph.graphrag.retriever import Retrieval, rerank, retrieve

__all__ = [
    "Retrieval",
    "Shared",
    "build_context",
    "extractive_answer",
    "generated_answer",
    "global_answer",
    "rerank",
    "retrieve",
]
