"""Chat completions from OpenAI, or from the compatible endpoint that OPENAI_BASE_URL names."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from personagraph.models.lazy import Lazy
from personagraph.records import Completion, Message, PersonaGraphError, Usage
from personagraph.text.prose import shortened

if TYPE_CHECKING:
    import openai

NO_KEY = "not-needed"
OPENAI_HOSTS = ("api.openai.com", ".openai.azure.com")

_FULL_CONTEXT = re.compile(
    r"context[ _](length|size|window)|too many tokens|prompt is too long", re.IGNORECASE
)


class OpenAIChat:
    def __init__(self, model: str, timeout: float, limit_name: str | None = None) -> None:
        self.name = f"openai:{model}"
        self.model = model
        self._timeout = timeout
        self._limit_name = limit_name
        self._client = Lazy(self._connect)

    def complete(
        self, messages: Sequence[Message], *, max_tokens: int, schema: Mapping[str, Any] | None = None
    ) -> Completion:
        shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema, "strict": True}}
        with self._clear_errors():
            reply = self._create(messages, max_tokens, **({"response_format": shape} if schema else {}))
        if not getattr(reply, "choices", None) or not reply.choices[0].message:
            raise self._failure("did not send a chat completion. Check OPENAI_BASE_URL.")
        return self._read(reply.choices[0].message, reply.choices[0].finish_reason, reply.usage)

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Iterator[Completion]:
        ending = usage = None
        options = {"stream": True, "stream_options": {"include_usage": True}}
        with self._clear_errors(), self._create(messages, max_tokens, **options) as chunks:
            for chunk in chunks:
                usage = chunk.usage or usage
                for choice in chunk.choices or ():
                    ending = choice.finish_reason or ending
                    yield self._read(choice.delta, None, None)
        if not ending:
            raise self._failure("broke off its reply. Ask again.")
        yield self._read(None, ending, usage)

    def _create(self, messages: Sequence[Message], max_tokens: int, **options: Any) -> Any:
        client = self._client.get()
        # OpenAI's reasoning models reject the old name of this limit, and Ollama ignores the new one.
        usual = "max_completion_tokens" if client.base_url.host.endswith(OPENAI_HOSTS) else "max_tokens"
        options |= {"model": self.model, "messages": list(messages), self._limit_name or usual: max_tokens}
        return client.chat.completions.create(**options)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        key = self._client.get().api_key
        try:
            yield
        except PersonaGraphError:
            raise
        except Exception as error:  # in mid-stream, the client lets its transport's own errors through
            # Not chained: a server's own message may repeat the key.
            raise self._failure(self._explain(error).replace(key, "[key]")) from None

    def _connect(self) -> openai.OpenAI:
        import openai

        key = os.environ.get("OPENAI_API_KEY")
        if not key and not os.environ.get("OPENAI_BASE_URL"):
            raise PersonaGraphError(
                f"openai:{self.model} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a local server."
            )
        return openai.OpenAI(api_key=key or NO_KEY, timeout=self._timeout)

    def _read(self, message: Any, ending: str | None, usage: Any) -> Completion:
        if refusal := getattr(message, "refusal", None):
            raise self._failure(f"refused to answer: {refusal}")
        counts = (getattr(usage, name, 0) or 0 for name in ("prompt_tokens", "completion_tokens"))
        text = getattr(message, "content", None) or ""
        return Completion(text, Usage(1, *counts), ending in ("length", "content_filter"))

    def _explain(self, error: Exception) -> str:
        import openai

        match error:
            case openai.APITimeoutError():
                return f"did not answer within {self._timeout:g} s. Raise the setting llm_timeout."
            case openai.APIConnectionError():
                return "cannot be reached. Check that the server is up, and OPENAI_BASE_URL."
            case openai.AuthenticationError():
                return "rejected the key. Check OPENAI_API_KEY."
            case openai.NotFoundError():
                return "was not found. Check the model's name, and OPENAI_BASE_URL."
            case openai.RateLimitError():
                return "is over its rate limit or quota (429). Try again later."
            case openai.APIStatusError() if _FULL_CONTEXT.search(str(error)):
                return "cannot read so long a prompt. Lower max_tokens."
            case _ if "Timeout" in type(error).__name__:
                return f"fell silent for {self._timeout:g} s. Raise the setting llm_timeout."
        return f"failed: {shortened(str(error), 1000)}"

    def _failure(self, cause: str) -> PersonaGraphError:
        host = self._client.get().base_url.netloc.decode()
        return PersonaGraphError(f"The model {self.model!r} at {host} {cause}")
