"""The build: validate, extract, commit and rebuild; and reading a user's graph back."""

from personagraph.indexing.analyser import Analyser
from personagraph.indexing.catalogue import CatalogueLoader
from personagraph.indexing.copying import copy
from personagraph.indexing.crew import Helpers
from personagraph.indexing.documents import add_documents, remove_documents
from personagraph.indexing.ingest import add_event, ingest
from personagraph.indexing.loader import GraphLoader
from personagraph.indexing.progress import ProgressChoice
from personagraph.indexing.rebuild import rebuild
from personagraph.indexing.recipe import Recipe
from personagraph.indexing.summaries import Summarizer
from personagraph.indexing.writer import Writer

__all__ = [
    "Analyser",
    "CatalogueLoader",
    "GraphLoader",
    "Helpers",
    "ProgressChoice",
    "Recipe",
    "Summarizer",
    "Writer",
    "add_documents",
    "add_event",
    "copy",
    "ingest",
    "rebuild",
    "remove_documents",
]
