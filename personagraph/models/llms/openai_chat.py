"""Chat completions from OpenAI, or from the compatible endpoint that OPENAI_BASE_URL names."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from personagraph.models.llms.protocol import RejectedError, TooLongError
from personagraph.models.loading import Lazy
from personagraph.records import Completion, Message, ModelError, PersonaGraphError, Usage
from personagraph.text.formatting import shortened

if TYPE_CHECKING:
    import openai

NO_KEY = "not-needed"
LIMIT_NAMES = ("max_completion_tokens", "max_tokens")
OPENAI_HOSTS = (
    "api.openai.com",
    ".openai.azure.com",
    ".services.ai.azure.com",
    ".cognitiveservices.azure.com",
)
# A shorter key is a placeholder for a local server, and masking it would garble messages.
MIN_SECRET_LENGTH = 8

_TOO_LONG = re.compile(
    r"(?i)context[ _](length|size|window)|too many tokens|prompt is too long|max_model_len"
    r"|max_(new_|completion_)?tokens.{0,40}(too large|<=|less than)"
)
_FILTERED = re.compile(r"(?i)content[ _](filter|policy|management)|invalid_prompt")
_NO_SCHEMA = re.compile(r"(?i)response_format|schema|grammar|structured")
_WRONG_LIMIT_NAME = re.compile(
    r"(?i)unsupported|not supported|unrecognized|unknown|not permitted|not allowed"
)


class OpenAIChat:
    """An LLM behind the chat completions API. `limit_name` overrides the name of its token limit."""

    def __init__(self, model: str, timeout: float, limit_name: str | None = None) -> None:
        self.name = f"openai:{model}"
        self.model = model
        self._timeout = timeout
        self._limit_name = limit_name
        self._may_rename = limit_name is None
        self._takes_schema = True
        self._client = Lazy(self._connect)

    def complete(
        self, messages: Sequence[Message], *, max_tokens: int, schema: Mapping[str, Any] | None = None
    ) -> Completion:
        with self._as_model_errors():
            reply = self._create(messages, max_tokens, schema)
        if not getattr(reply, "choices", None) or not reply.choices[0].message:
            raise self._failure("did not send a chat completion. Check OPENAI_BASE_URL.")
        choice = reply.choices[0]
        completion = self._completion(choice.message, choice.finish_reason, reply.usage)
        self._check_unfiltered(completion.text, choice.finish_reason)
        return completion

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Iterator[Completion]:
        finish_reason, usage, text = None, None, ""
        options = {"stream": True, "stream_options": {"include_usage": True}}
        with self._as_model_errors(), self._create(messages, max_tokens, None, **options) as chunks:
            for chunk in chunks:
                usage = chunk.usage or usage
                for choice in chunk.choices or ():
                    finish_reason = choice.finish_reason or finish_reason
                    piece = self._completion(choice.delta, None, None)
                    text = text or piece.text.strip()
                    yield piece
        if not finish_reason:
            raise self._failure("broke off its reply. Ask again.")
        self._check_unfiltered(text, finish_reason)
        yield self._completion(None, finish_reason, usage)

    def _create(
        self, messages: Sequence[Message], max_tokens: int, schema: Mapping[str, Any] | None, **options: Any
    ) -> Any:
        """Send a request. If the server rejects the schema or the limit's name, do without from then on."""
        import openai

        client = self._client.get()
        # OpenAI's reasoning models reject the old name of this limit, and Ollama ignores the new one.
        usual, other = sorted(LIMIT_NAMES, reverse=not client.base_url.host.endswith(OPENAI_HOSTS))
        limit = self._limit_name or usual
        request = {"model": self.model, "messages": list(messages), limit: max_tokens, **options}
        if schema and self._takes_schema:
            shape = {"name": "reply", "schema": schema, "strict": True}
            request["response_format"] = {"type": "json_schema", "json_schema": shape}
        try:
            return client.chat.completions.create(**request)
        except openai.APIStatusError as error:
            message = f"{error} {error.body}"
            if self._may_rename and limit == usual and limit in message and _WRONG_LIMIT_NAME.search(message):
                self._limit_name = other
            elif "response_format" in request and _NO_SCHEMA.search(message):
                self._takes_schema = False  # the prompt shows the schema too
            else:
                raise
        return self._create(messages, max_tokens, schema, **options)

    def _check_unfiltered(self, text: str, finish_reason: str | None) -> None:
        if finish_reason == "content_filter" and not text.strip():
            raise self._failure("had its reply blocked by a content filter.", RejectedError)

    @contextmanager
    def _as_model_errors(self) -> Iterator[None]:
        key = self._client.get().api_key
        try:
            yield
        except PersonaGraphError:
            raise
        except Exception as error:  # in mid-stream, the client lets its transport's own errors through
            # Not chained: a server's own message may repeat the key.
            cause, kind = self._explain(error)
            raise self._failure(
                cause.replace(key, "[key]") if len(key) >= MIN_SECRET_LENGTH else cause, kind
            ) from None

    def _connect(self) -> openai.OpenAI:
        import openai

        key = os.environ.get("OPENAI_API_KEY")
        if not key and not os.environ.get("OPENAI_BASE_URL"):
            raise ModelError(
                f"openai:{self.model} needs OPENAI_API_KEY, or OPENAI_BASE_URL for a local server."
            )
        return openai.OpenAI(api_key=key or NO_KEY, timeout=self._timeout)

    def _completion(self, message: Any, finish_reason: str | None, usage: Any) -> Completion:
        if refusal := getattr(message, "refusal", None):
            raise self._failure(f"refused to answer: {refusal}", RejectedError)
        counts = (getattr(usage, name, 0) or 0 for name in ("prompt_tokens", "completion_tokens"))
        text = getattr(message, "content", None) or ""
        if isinstance(text, list):  # parts, of which some may be thinking
            text = "".join(
                part.get("text") or "" for part in text if part.get("type") in ("text", "output_text")
            )
        return Completion(text, Usage(1, *counts), finish_reason in ("length", "content_filter"))

    def _explain(self, error: Exception) -> tuple[str, type[ModelError]]:
        if getattr(error, "status_code", None) in (400, 413, 422, 500):
            if _TOO_LONG.search(details := f"{error} {getattr(error, 'body', '')}"):
                return "cannot read so long a prompt. Lower max_tokens.", TooLongError
            if _FILTERED.search(details):
                return "had the prompt blocked by a content filter.", RejectedError
        return self._cause(error), ModelError

    def _cause(self, error: Exception) -> str:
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
            case _ if "Timeout" in type(error).__name__:
                return f"fell silent for {self._timeout:g} s. Raise the setting llm_timeout."
        return f"failed: {shortened(str(error), 1000)}"

    def _failure(self, cause: str, kind: type[ModelError] = ModelError) -> ModelError:
        host = self._client.get().base_url.netloc.decode()
        return kind(f"The model {self.model!r} at {host} {cause}")
