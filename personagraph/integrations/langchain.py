"""A user's graph as a LangChain retriever."""

from typing import Any, Literal

from personagraph.api import User
from personagraph.queries import Mode
from personagraph.records import Hit
from personagraph.records.errors import missing_extra

try:
    from langchain_core.callbacks import CallbackManagerForRetrieverRun
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
except ImportError as error:
    raise missing_extra("The LangChain retriever", "langchain") from error

__all__ = ["PersonaGraphRetriever"]


class PersonaGraphRetriever(BaseRetriever):
    """A LangChain retriever over one user's graph.

    Attributes:
        user: The user, from `PersonaGraph.user`.
        source: "history" searches the user's events, and "documents" the shared documents. "context"
            returns the whole context as one document; only it always has the user's constraints.
        k: The number of hits, for "history" and "documents".
        mode: The search mode, for "history" and "context".
        filters: As for `User.search`. With "documents" they narrow those, and otherwise the history.

    Example:
        >>> retriever = PersonaGraphRetriever(user=graph.user("ana"), k=3)
        >>> documents = retriever.invoke("Where does my brother work?")
    """

    user: User
    source: Literal["history", "documents", "context"] = "history"
    k: int = 10
    mode: Mode = "auto"
    filters: dict[str, Any] | None = None

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        if self.source == "context":
            context = self.user.context(query, mode=self.mode, filters=self.filters)
            return [Document(context.text, metadata={"source": "context"})]
        if self.source == "documents":
            return [_document(hit) for hit in self.user.search_documents(query, self.k, filters=self.filters)]
        return [
            _document(hit) for hit in self.user.search(query, self.k, mode=self.mode, filters=self.filters)
        ]


def _document(hit: Hit) -> Document:
    time = hit.time.isoformat() if hit.time else None
    metadata = {"source": hit.source, "time": time, "score": hit.score, "why": hit.why}
    details = {"kind": hit.kind, "role": hit.role, "session": hit.session, "metadata": hit.metadata}
    return Document(hit.text, id=hit.id, metadata=metadata | details)
