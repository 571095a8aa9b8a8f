"""The LLM protocol, and how one is chosen."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from personagraph.models.openai_chat import OpenAIChat
from personagraph.records import Completion, Message, PersonaGraphError


@runtime_checkable
class LLM(Protocol):
    def complete(
        self, messages: Sequence[Message], *, max_tokens: int, schema: Mapping[str, Any] | None = None
    ) -> Completion:
        """The reply to a chat, of at most `max_tokens`. Only extraction passes a JSON `schema` to follow."""


def choose_llm(choice: str | LLM | None, timeout: float) -> LLM | None:
    if choice is None or isinstance(choice, LLM):
        return choice
    provider, _, model = str(choice).partition(":")
    if provider == "openai" and model:
        return OpenAIChat(model, timeout)
    raise PersonaGraphError(
        f'llm= takes "openai:MODEL" or an object with `complete(messages, max_tokens)`, not {choice!r}.'
    )
