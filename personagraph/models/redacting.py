"""An LLM that is sent no contact details, account numbers or keys."""

from collections.abc import Iterator, Sequence
from typing import Any

from personagraph.records import Completion, Message
from personagraph.text.redaction import redacted


class RedactingLLM:
    def __init__(self, llm: Any) -> None:
        self.name: str = getattr(llm, "name", type(llm).__name__)
        self._llm = llm

    def complete(self, messages: Sequence[Message], **options: Any) -> Completion:
        reply: Completion = self._llm.complete(_cleaned(messages), **options)
        return reply

    def stream(self, messages: Sequence[Message], **options: Any) -> Iterator[str | Completion]:
        if hasattr(self._llm, "stream"):
            yield from self._llm.stream(_cleaned(messages), **options)
        else:
            yield self.complete(messages, **options)


def _cleaned(messages: Sequence[Message]) -> list[Message]:
    return [Message(role=message["role"], content=redacted(message["content"])) for message in messages]
