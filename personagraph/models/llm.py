"""The LLM protocol, and how one is chosen."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from personagraph.models.local_chat import LocalChat
from personagraph.models.openai_chat import OpenAIChat
from personagraph.models.redacting import RedactingLLM
from personagraph.records import Completion, Message, PersonaGraphError, Settings

# Reasoning models count their hidden tokens against this too.
REPLY_TOKENS = 2048


@runtime_checkable
class LLM(Protocol):
    def complete(
        self, messages: Sequence[Message], *, max_tokens: int, schema: Mapping[str, Any] | None = None
    ) -> Completion:
        """The reply to a chat, of at most `max_tokens`. Only extraction passes a JSON `schema` to follow."""


def choose_llm(choice: str | LLM | None, settings: Settings) -> LLM | None:
    llm = _named(choice, settings)
    return RedactingLLM(llm) if llm and settings.redact else llm


def _named(choice: str | LLM | None, settings: Settings) -> LLM | None:
    if choice is None or isinstance(choice, LLM):
        return choice
    provider, _, model = str(choice).partition(":")
    if provider == "openai" and model:
        return OpenAIChat(model, settings.llm_timeout, settings.llm_limit_name)
    if provider == "local" and model:
        return LocalChat(model, settings.llm_timeout)
    raise PersonaGraphError(
        'llm= takes "openai:MODEL", "local:MODEL" or an object with `complete(messages, max_tokens)`, '
        f"not {choice!r}."
    )


def reply_of(llm: LLM, messages: Sequence[Message]) -> Completion:
    return _as_completion(llm.complete(messages, max_tokens=REPLY_TOKENS))


def reply_pieces(llm: LLM, messages: Sequence[Message]) -> Iterator[Completion]:
    """From the model's `stream(messages, max_tokens)`, if it has one."""
    if stream := getattr(llm, "stream", None):
        yield from map(_as_completion, stream(messages, max_tokens=REPLY_TOKENS))
    else:
        yield reply_of(llm, messages)


def _as_completion(reply: object) -> Completion:
    if not isinstance(reply, str | Completion):
        raise PersonaGraphError(f"An LLM must reply with text or a Completion, not a {type(reply).__name__}.")
    return Completion(reply) if isinstance(reply, str) else reply
