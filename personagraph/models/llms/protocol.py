"""The LLM protocol, and the failures that concern one request and not the model."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from personagraph.records import Completion, Message, ModelError


@runtime_checkable
class LLM(Protocol):
    """A chat model, for `llm=`. It may also have `stream(messages, max_tokens)`, which yields text."""

    def complete(
        self, messages: Sequence[Message], *, max_tokens: int, schema: Mapping[str, Any] | None = None
    ) -> Completion:
        """The reply to a chat, of at most `max_tokens`. Only extraction passes a JSON `schema` to follow."""


class RejectedError(ModelError):
    """The model or a content filter would not take this request. It may take others."""


class TooLongError(RejectedError):
    """The prompt and the longest reply do not fit the model's window."""
