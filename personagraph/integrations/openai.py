"""An OpenAI client that remembers its users."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from functools import wraps
from itertools import takewhile
from typing import Any, TypeVar

from openai import AsyncOpenAI, AsyncStream, OpenAI, Stream
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from personagraph.api import PersonaGraph, arguments
from personagraph.records import InputError
from personagraph.runtime.chat import ChatCall, logging_failure

__all__ = ["personalize"]

Client = TypeVar("Client", OpenAI, AsyncOpenAI)


def personalize(client: Client, graph: PersonaGraph) -> Client:
    """Return a copy of the client whose `chat.completions.create(..., user=ID)` uses that user's graph.

    Each call gets the user's context as a further system message. Their new turn and the reply are then
    stored. A call with no `user` is left alone. If memory fails, the chat goes on and a warning is logged.

    Args:
        client: An `openai.OpenAI` or `openai.AsyncOpenAI`, for any compatible endpoint. It is not changed.
        graph: Where the users' memories are.

    Example:
        >>> client = personalize(OpenAI(), graph)
        >>> reply = client.chat.completions.create(model="gpt-4.1-mini", messages=messages, user="ana")
    """
    if not isinstance(client, OpenAI | AsyncOpenAI):
        raise InputError(f"personalize takes an OpenAI or AsyncOpenAI client, not a {type(client).__name__}.")
    arguments.instance("graph", graph, PersonaGraph)
    copy: Any = type(client).copy(client)
    wrap = _async_create if isinstance(client, AsyncOpenAI) else _create
    copy.chat.completions.create = wrap(copy.chat.completions.create, graph)
    copy.copy = copy.with_options = lambda **options: personalize(type(client).copy(client, **options), graph)
    personalized: Client = copy
    return personalized


def _create(create: Callable[..., Any], graph: PersonaGraph) -> Callable[..., Any]:
    @wraps(create)
    def personalized(**options: Any) -> Any:
        if not _has_user(options):
            return create(**options)
        memory = _Memory(graph, options)
        response = create(**memory.options)
        memory.record(response)
        if isinstance(response, Stream):  # the stream stays OpenAI's own, for its helpers
            response._iterator = memory.recording(response._iterator)
        return response

    return personalized


def _async_create(create: Callable[..., Any], graph: PersonaGraph) -> Callable[..., Any]:
    @wraps(create)
    async def personalized(**options: Any) -> Any:
        if not _has_user(options):
            return await create(**options)
        memory = await asyncio.to_thread(_Memory, graph, options)
        response = await create(**memory.options)
        await asyncio.to_thread(memory.record, response)
        if isinstance(response, AsyncStream):
            response._iterator = memory.async_recording(response._iterator)
        return response

    return personalized


def _has_user(options: Mapping[str, Any]) -> bool:
    return (bool(options.get("user")) or options.get("user") == 0) and "messages" in options


class _Memory:
    """One call's `options`, with the context. A streamed reply is stored only if it comes to its end."""

    def __init__(self, graph: PersonaGraph, options: Mapping[str, Any]) -> None:
        messages = list(options["messages"])
        self.options = {**options, "messages": messages}
        self._call: ChatCall | None = None
        self._pieces: list[str] = []
        with logging_failure("the call has no context"):
            self._call = ChatCall(graph._services, graph.user(options["user"]).id, messages)
            if context := self._call.context_message():
                messages.insert(len(list(takewhile(_is_instruction, messages))), context)

    def record(self, response: object = None) -> None:
        with logging_failure("the turn was not stored"):
            if isinstance(response, ChatCompletion):
                self._pieces = [c.message.content or c.message.refusal or "" for c in response.choices[:1]]
            reply, self._pieces = "".join(self._pieces), []
            if self._call:
                self._call.record(reply)

    def recording(self, chunks: Iterator[ChatCompletionChunk]) -> Iterator[ChatCompletionChunk]:
        for chunk in chunks:
            if self._ends_reply(chunk):  # before the chunk is passed on, since a caller may stop there
                self.record()
            yield chunk

    async def async_recording(
        self, chunks: AsyncIterator[ChatCompletionChunk]
    ) -> AsyncIterator[ChatCompletionChunk]:
        async for chunk in chunks:
            if self._ends_reply(chunk):
                await asyncio.to_thread(self.record)
            yield chunk

    def _ends_reply(self, chunk: ChatCompletionChunk) -> bool:
        first = [choice for choice in chunk.choices or () if not choice.index]
        self._pieces += (
            choice.delta.content or choice.delta.refusal or "" for choice in first if choice.delta
        )
        return any(choice.finish_reason for choice in first)


def _is_instruction(message: object) -> bool:
    return isinstance(message, Mapping) and message.get("role") in ("system", "developer")
