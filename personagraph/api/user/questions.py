"""A user's calls that take a question."""

import asyncio
import os
from dataclasses import replace
from typing import Any

from personagraph.agents.orchestrator import Orchestrator
from personagraph.api import arguments
from personagraph.api.arguments import Messages, TimeLike
from personagraph.api.session import Session
from personagraph.api.user.handle import Handle
from personagraph.queries import Mode
from personagraph.queries.filters import Filters
from personagraph.records import Answer, AnswerStream, Context, Hit, Prompt, Records
from personagraph.records.results import Tools
from personagraph.runtime.queries import CONTEXT_TOKENS
from personagraph.runtime.training.adapters import adapted_llm


class QuestionCalls(Handle):
    def search(
        self,
        query: str,
        k: int = 10,
        *,
        as_of: TimeLike | None = None,
        mode: Mode = "auto",
        filters: Filters | None = None,
    ) -> Records[Hit]:
        """Search the user's events.

        Args:
            query: A question, or any text.
            k: The most hits to return.
            as_of: Use only the events up to this time, and read "last week" in the query against it.
                A date alone is the start of that day.
            mode: "local" ranks by the query and the graph, "global" samples every theme, "drift" searches the
                closest themes first, and "flat" ignores the graph. "auto" chooses from the query.
            filters: Only the events that meet all of these conditions, such as `{"session": "s1",
                "time": {"gte": "2025-01-01"}, "metadata.stars": {"in": [4, 5]}}`. A condition is a value, or
                some of ne, in, nin, gt, gte, lt, lte and contains. "or" takes a list of filters, "not" one.

        Returns:
            The hits, the best first.

        Raises:
            InputError: A filter has an unknown field or operator.

        Example:
            >>> ana.search("What is my dog called?", k=1)[0].text
            "my dog's called Biscuit :) he's a border collie so he literally never gets tired"
        """
        queries = self._queries(as_of=as_of, mode=mode, filters=filters)
        return queries.search(arguments.query(query), arguments.whole_number("k", k))

    async def asearch(self, query: str, k: int = 10, **options: Any) -> Records[Hit]:
        """Run `search` on a thread, so that the event loop goes on. It takes the same arguments."""
        return await asyncio.to_thread(self.search, query, k, **options)

    def context(
        self,
        query: str,
        max_tokens: int = CONTEXT_TOKENS,
        *,
        as_of: TimeLike | None = None,
        mode: Mode = "auto",
        cohorts: bool = False,
        prompt: Prompt | None = None,
        filters: Filters | None = None,
        document_filters: Filters | None = None,
        history: Messages | None = None,
    ) -> Context:
        """Gather what an LLM needs to answer a query for this user.

        Args:
            query: The user's question or request.
            max_tokens: The most tokens that the context's text may take.
            as_of, mode: As for `search`.
            cohorts: Add what similar users tend to choose.
            prompt: How the context and its messages are worded.
            filters: As for `search`. Nothing from another event is in the context, but constraints stay.
            document_filters: The same, for the shared documents.
            history: The conversation so far, as for `add_messages`. A follow-up such as "the second one" is
                read against it, and its latest turns are among the `messages`. It is not stored.

        Returns:
            The text, chat messages that hold it, and the records that it was made from.

        Example:
            >>> "must avoid peanuts" in ana.context("What should I cook tonight?").text
            True
        """
        queries = self._queries(max_tokens, as_of, mode, cohorts, prompt, filters, document_filters, history)
        return queries.context(arguments.query(query))

    async def acontext(self, query: str, max_tokens: int = CONTEXT_TOKENS, **options: Any) -> Context:
        """Run `context` on a thread, so that the event loop goes on. It takes the same arguments."""
        return await asyncio.to_thread(self.context, query, max_tokens, **options)

    def ask(
        self,
        query: str,
        *,
        max_tokens: int = CONTEXT_TOKENS,
        as_of: TimeLike | None = None,
        mode: Mode = "auto",
        cohorts: bool = False,
        prompt: Prompt | None = None,
        agents: bool = False,
        filters: Filters | None = None,
        document_filters: Filters | None = None,
        history: Messages | None = None,
        adapter: str | os.PathLike[str] | None = None,
    ) -> Answer:
        """Answer a query from the user's graph. With no LLM, the answer quotes its evidence.

        Args:
            query, max_tokens, as_of, mode, cohorts, prompt: As for `context`.
            filters, document_filters, history: Likewise.
            agents: Let the agents refine the search and review the draft.
            adapter: A folder that this user's `train_adapter` wrote, for the graph's `local:` model.

        Returns:
            The answer, with its citations, context and any warnings.

        Raises:
            InputError: The adapter is another user's or another model's, or saw an event since forgotten.
            ModelError: The LLM failed.

        Example:
            >>> ana.ask("What is my dog called?").citations[0].id
            'ana-10'
        """
        queries = self._queries(max_tokens, as_of, mode, cohorts, prompt, filters, document_filters, history)
        if adapter is not None:
            queries = replace(queries, adapted_llm=adapted_llm(queries, arguments.path(adapter).expanduser()))
        return queries.answer(arguments.query(query), Orchestrator() if agents else None)

    async def aask(self, query: str, **options: Any) -> Answer:
        """Run `ask` on a thread, so that the event loop goes on. It takes the same arguments."""
        return await asyncio.to_thread(self.ask, query, **options)

    def ask_stream(
        self,
        query: str,
        *,
        max_tokens: int = CONTEXT_TOKENS,
        as_of: TimeLike | None = None,
        mode: Mode = "auto",
        cohorts: bool = False,
        prompt: Prompt | None = None,
        filters: Filters | None = None,
        document_filters: Filters | None = None,
        history: Messages | None = None,
    ) -> AnswerStream:
        """Answer a query piece by piece. The arguments are those of `context`.

        Returns:
            An iterator over the text. Its `answer` has the citations and warnings.

        Raises:
            ModelError: The LLM failed, which may happen during the iteration.

        Example:
            >>> stream = ana.ask_stream("What is my dog called?")
            >>> "".join(stream) == stream.answer.text
            True
        """
        queries = self._queries(max_tokens, as_of, mode, cohorts, prompt, filters, document_filters, history)
        return queries.stream(arguments.query(query))

    def session(self, *, max_tokens: int = CONTEXT_TOKENS, prompt: Prompt | None = None) -> Session:
        """Start a conversation with the agents, which learn from its messages, clicks and feedback.

        Args:
            max_tokens, prompt: As for `context`. They apply to every answer of the session.
        """
        return Session(self._queries(max_tokens, prompt=prompt))

    def tools(self) -> Tools:
        """Return OpenAI function schemas and their dispatcher, bound to this user."""
        from personagraph.runtime.tools import tools_for  # pydantic is slow to import

        return tools_for(self._queries())
