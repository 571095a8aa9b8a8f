"""A user's graph as a LangChain retriever."""

from typing import Literal

from personagraph.api import User
from personagraph.queries import Mode
from personagraph.records.errors import missing_extra

try:
    from langchain_core.callbacks import CallbackManagerForRetrieverRun
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
except ImportError as error:
    raise missing_extra("The LangChain retriever", "langchain") from error

__all__ = ["PersonaGraphRetriever"]


class PersonaGraphRetriever(BaseRetriever):
    """Gives `k` hits from the user's history or the shared documents, or their context as one document."""

    user: User
    source: Literal["history", "documents", "context"] = "history"
    k: int = 10
    mode: Mode = "auto"

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        if self.source == "context":
            return [Document(self.user.context(query, mode=self.mode).text, metadata={"source": "context"})]
        user, is_own = self.user, self.source == "history"
        hits = user.search(query, self.k, mode=self.mode) if is_own else user.search_documents(query, self.k)
        return [
            Document(
                hit.text,
                id=hit.id,
                metadata={
                    "source": hit.source,
                    "time": hit.time and hit.time.isoformat(),
                    "score": hit.score,
                    "why": hit.why,
                },
            )
            for hit in hits
        ]
