"""A transformers model in this process, through the extra of that name."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from personagraph.models.fetching import load_pretrained, quiet_hub
from personagraph.models.lazy import Lazy
from personagraph.records import Completion, Message, PersonaGraphError, Usage
from personagraph.records.errors import missing_extra


class _Loaded(NamedTuple):
    tokenizer: Any
    model: Any


class LocalChat:
    """Decoding is greedy. It ends at the time-out, and the reply then counts as cut off."""

    def __init__(self, model: str, timeout: float) -> None:
        self.name = f"local:{model}"
        self._timeout = timeout
        self._loaded = Lazy(lambda: _load(model))
        self._lock = threading.Lock()

    def complete(
        self, messages: Sequence[Message], *, max_tokens: int, schema: Mapping[str, Any] | None = None
    ) -> Completion:
        return self._generate(messages, max_tokens)

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Iterator[str | Completion]:
        tokenizer = self._loaded.get().tokenizer
        from transformers import TextIteratorStreamer

        streamer = TextIteratorStreamer(tokenizer, skip_prompt=True, skip_special_tokens=True)
        abandoned = threading.Event()
        with ThreadPoolExecutor(1) as beside:
            stop = [lambda *_, **__: abandoned.is_set()]
            reply = beside.submit(
                self._generate, messages, max_tokens, streamer=streamer, stopping_criteria=stop
            )
            reply.add_done_callback(lambda _: streamer.on_finalized_text("", stream_end=True))
            try:
                yield from streamer
            finally:
                abandoned.set()
        yield Completion("", reply.result().usage, reply.result().truncated)

    def _generate(self, messages: Sequence[Message], max_tokens: int, **options: Any) -> Completion:
        tokenizer, model = self._loaded.get()
        with self._lock:
            inputs = _encode(tokenizer, messages).to(model.device)
            length = inputs["input_ids"].shape[1]
            room = getattr(model.config, "max_position_embeddings", length + max_tokens) - length
            if room < 1:
                raise PersonaGraphError(
                    f"{self.name} reads {length + room:,} tokens, not {length:,}. Lower max_tokens."
                )
            limits = {"max_new_tokens": min(max_tokens, room), "max_time": self._timeout}
            tokens = model.generate(**inputs, **limits, do_sample=False, **options)[0].tolist()
            new = tokens[1 if model.config.is_encoder_decoder else length :]
            text = tokenizer.decode(new, skip_special_tokens=True)
        return Completion(text, Usage(1, length, len(new)), new[-1] not in tokenizer.all_special_ids)


def _encode(tokenizer: Any, messages: Sequence[Message]) -> Any:
    if tokenizer.chat_template:
        return tokenizer.apply_chat_template(
            list(messages), add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
    return tokenizer(
        "\n\n".join(message["content"] for message in messages), return_tensors="pt", verbose=False
    )


def _load(name: str) -> _Loaded:
    quiet_hub()
    try:
        import torch
        import transformers
    except ImportError as error:
        raise missing_extra(f"The LLM local:{name}", "transformers") from error

    def load(**options: Any) -> _Loaded:
        is_seq2seq = transformers.AutoConfig.from_pretrained(name, **options).is_encoder_decoder
        kind = transformers.AutoModelForSeq2SeqLM if is_seq2seq else transformers.AutoModelForCausalLM
        on_gpu = torch.cuda.is_available()
        model = kind.from_pretrained(name, dtype="auto" if on_gpu else "float32", **options)
        return _Loaded(
            transformers.AutoTokenizer.from_pretrained(name, **options), model.to("cuda" if on_gpu else "cpu")
        )

    return load_pretrained(load, "LLM", name)
