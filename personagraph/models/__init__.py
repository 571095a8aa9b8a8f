"""Embedders, the spaCy pipeline, rerankers and LLMs. Each model is imported and loaded at its first use."""

from personagraph.models.embedders import DEFAULT_EMBEDDER, Embedder, choose_embedder, embed
from personagraph.models.llms.chat import ChatModel, choose_llm
from personagraph.models.llms.protocol import LLM
from personagraph.models.nlp.pipeline import DEFAULT_PIPELINE, Pipeline
from personagraph.models.rerankers import Reranker, choose_reranker
