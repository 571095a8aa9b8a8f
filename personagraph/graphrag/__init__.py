"""A plan in; hits, a context or an answer out."""

from personagraph.graphrag.context import Shared, build_context
from personagraph.graphrag.extractive import extractive_answer
from personagraph.graphrag.packing import Packer
from personagraph.graphrag.retriever import Retrieval, rerank, retrieve

__all__ = ["Packer", "Retrieval", "Shared", "build_context", "extractive_answer", "rerank", "retrieve"]
