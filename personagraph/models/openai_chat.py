"""Chat completions from OpenAI, or from the compatible endpoint that OPENAI_BASE_URL names."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from personagraph.models.lazy import Lazy
from personagraph.records import Completion, Message, PersonaGraphError, Usage
from personagraph.text.prose import shortened

if TYPE_CHECKING:
    import openai

NO_KEY = "not-needed"
OPENAI_HOSTS = ("api.openai.com", ".openai.azure.com")


class OpenAIChat:
    def __init__(self, model: str, timeout: float) -> None:
        self.name = f"openai:{model}"
        self.model = model
        self._timeout = timeout
        self._client = Lazy(self._connect)

    def complete(
        self, messages: Sequence[Message], *, max_tokens: int, schema: Mapping[str, Any] | None = None
    ) -> Completion:
        import openai

        client = self._client.get()
        # OpenAI's reasoning models reject the old name of this limit, and Ollama ignores the new one.
        limit = "max_completion_tokens" if client.base_url.host.endswith(OPENAI_HOSTS) else "max_tokens"
        request: dict[str, Any] = {"model": self.model, "messages": list(messages), limit: max_tokens}
        if schema:
            request["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": schema, "strict": True},
            }
        try:
            return self._read(client.chat.completions.create(**request))
        except (openai.OpenAIError, ValueError) as error:
            # Not chained: a server's own message may repeat the key.
            raise self._failure(self._explain(error).replace(client.api_key, "[key]")) from None

    def _connect(self) -> openai.OpenAI:
        import openai

        key = os.environ.get("OPENAI_API_KEY")
        if not key and not os.environ.get("OPENAI_BASE_URL"):
            raise PersonaGraphError(
                f"openai:{self.model} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a local server."
            )
        return openai.OpenAI(api_key=key or NO_KEY, timeout=self._timeout)

    def _read(self, reply: Any) -> Completion:
        if not getattr(reply, "choices", None) or not reply.choices[0].message:
            raise self._failure("did not send a chat completion. Check OPENAI_BASE_URL.")
        choice = reply.choices[0]
        if refusal := choice.message.refusal:
            raise self._failure(f"refused to answer: {refusal}")
        counts = (getattr(reply.usage, name, 0) or 0 for name in ("prompt_tokens", "completion_tokens"))
        return Completion(choice.message.content or "", Usage(1, *counts), choice.finish_reason == "length")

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
        return f"failed: {shortened(str(error), 1000)}"

    def _failure(self, cause: str) -> PersonaGraphError:
        host = self._client.get().base_url.netloc.decode()
        return PersonaGraphError(f"The model {self.model!r} at {host} {cause}")
