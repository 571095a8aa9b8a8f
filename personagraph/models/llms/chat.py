"""Calling an LLM. Every call goes through `ChatModel`, whichever model is behind it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TypeVar

from personagraph.models.llms.local_chat import LocalChat
from personagraph.models.llms.openai_chat import OpenAIChat
from personagraph.models.llms.protocol import LLM, TooLongError
from personagraph.models.llms.thinking import is_reasoning_model, stream_without_thinking, without_thinking
from personagraph.records import Completion, InputError, Message, ModelError, Settings
from personagraph.text.redaction import redacted

T = TypeVar("T")

# Reasoning models count their hidden tokens against this too.
REPLY_TOKENS = 2048
MIN_REPLY_TOKENS = 256
# A cautious figure for prose and JSON, used only to keep within `llm_context_tokens`.
BYTES_PER_TOKEN = 3


class ChatModel:
    """Redacts what is sent, fits the reply's limit to the model's window, and drops its thinking."""

    def __init__(self, llm: LLM, settings: Settings) -> None:
        self.name: str = getattr(llm, "name", type(llm).__name__)
        self.model = llm
        self._settings = settings
        self._thinks = is_reasoning_model(self.name)

    def using(self, llm: LLM) -> "ChatModel":
        """Another model with the same settings."""
        return ChatModel(llm, self._settings)

    def complete(self, messages: Sequence[Message], *, max_tokens: int = 0, **options: Any) -> Completion:
        """The whole reply. The setting `llm_reply_tokens` outranks `max_tokens`."""
        sent = self._redacted(messages)
        reply = self._fitted(sent, max_tokens, lambda n: self.model.complete(sent, max_tokens=n, **options))
        reply = _as_completion(reply)
        text = without_thinking(reply.text)
        self._thinks |= text != reply.text
        return replace(reply, text=text)

    def stream(self, messages: Sequence[Message]) -> Iterator[Completion]:
        """The reply in pieces, or in one piece if the model has no `stream` method."""
        if not (stream := getattr(self.model, "stream", None)):
            yield self.complete(messages)
            return
        sent, text = self._redacted(messages), ""

        def begin(limit: int) -> Iterator[object]:
            pieces = iter(stream(sent, max_tokens=limit))
            return chain(list(islice(pieces, 1)), pieces)

        for piece in stream_without_thinking(map(_as_completion, self._fitted(sent, 0, begin)), self._thinks):
            text += piece.text
            yield piece
        self._thinks |= without_thinking(text) != text

    def _fitted(self, messages: Sequence[Message], max_tokens: int, call: Callable[[int], T]) -> T:
        """Some servers refuse a prompt unless the longest reply fits beside it. The limit is then halved."""
        limit = self._settings.llm_reply_tokens or max_tokens or REPLY_TOKENS
        if window := self._settings.llm_context_tokens:
            room = window - sum(len(message["content"].encode()) for message in messages) // BYTES_PER_TOKEN
            if room < min(limit, MIN_REPLY_TOKENS):
                raise TooLongError(f"The prompt does not fit llm_context_tokens={window}. Lower max_tokens.")
            limit = min(limit, room)
        while True:
            try:
                return call(limit)
            except TooLongError:
                if (limit := limit // 2) < MIN_REPLY_TOKENS:
                    raise

    def _redacted(self, messages: Sequence[Message]) -> Sequence[Message]:
        if not self._settings.redact:
            return messages
        return [Message(role=message["role"], content=redacted(message["content"])) for message in messages]


def choose_llm(choice: str | LLM | None, settings: Settings) -> ChatModel | None:
    """The LLM that an `llm=` argument asks for, if any."""
    if choice is None or isinstance(choice, LLM):
        return None if choice is None else ChatModel(choice, settings)
    provider, _, model = str(choice).partition(":")
    if provider == "openai" and model:
        return ChatModel(OpenAIChat(model, settings.llm_timeout, settings.llm_limit_name), settings)
    if provider == "local" and model:
        return ChatModel(LocalChat(model, settings.llm_timeout), settings)
    raise InputError(
        'llm= takes "openai:MODEL", "local:MODEL" or an object with `complete(messages, max_tokens)`, '
        f"not {choice!r}."
    )


def _as_completion(reply: object) -> Completion:
    if not isinstance(reply, str | Completion):
        raise ModelError(f"An LLM must reply with text or a Completion, not a {type(reply).__name__}.")
    return Completion(reply) if isinstance(reply, str) else reply
