"""LLMs named "local:MODEL", which run in this process through transformers."""

import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple, Self

from personagraph.models.llms.protocol import TooLongError
from personagraph.models.loading import FairLock, Lazy, configure_hub, load_pretrained
from personagraph.records import Completion, Message, ModelError, Usage
from personagraph.records.errors import missing_extra

ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")


class Adapter(NamedTuple):
    """The content of a LoRA adapter's `ADAPTER_FILES`, as peft writes them."""

    config: bytes
    weights: bytes

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(*((folder / name).read_bytes() for name in ADAPTER_FILES))


class Loaded(NamedTuple):
    tokenizer: Any
    model: Any


class LocalChat:
    """A transformers model with greedy decoding. A reply that reaches the timeout counts as truncated.

    It writes one reply at a time, since `generate` may keep state on the model.
    """

    def __init__(self, model: str, timeout: float) -> None:
        self.name, self.model = f"local:{model}", model
        self._adapter: Adapter | None = None
        self._timeout = timeout
        self._loaded = Lazy(lambda: load_model(model))
        self._lock = FairLock()

    def with_adapter(self, adapter: Adapter) -> Self:
        """The same weights in memory, with a LoRA adapter that is attached for each reply alone."""
        adapted = copy(self)
        adapted._adapter = adapter
        return adapted

    def complete(
        self, messages: Sequence[Message], *, max_tokens: int, schema: Mapping[str, Any] | None = None
    ) -> Completion:
        return self._generate(messages, max_tokens)

    def stream(self, messages: Sequence[Message], *, max_tokens: int) -> Iterator[str | Completion]:
        tokenizer = self._loaded.get().tokenizer
        from transformers import TextIteratorStreamer

        streamer = TextIteratorStreamer(tokenizer, skip_prompt=True, skip_special_tokens=True)
        abandoned = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            options = {"streamer": streamer, "stopping_criteria": [lambda *_, **__: abandoned.is_set()]}
            reply = pool.submit(self._generate, messages, max_tokens, **options)
            reply.add_done_callback(lambda _: streamer.on_finalized_text("", stream_end=True))
            try:
                yield from streamer
            finally:
                abandoned.set()
        yield Completion("", reply.result().usage, reply.result().truncated)

    def _generate(self, messages: Sequence[Message], max_tokens: int, **options: Any) -> Completion:
        tokenizer, model = self._loaded.get()
        with self._lock, _attached(model, self._adapter):
            inputs = encode_prompt(tokenizer, messages).to(model.device)
            length = inputs["input_ids"].shape[1]
            remaining = getattr(model.config, "max_position_embeddings", length + max_tokens) - length
            if remaining < 1:
                raise TooLongError(
                    f"{self.name} reads {length + remaining:,} tokens, not {length:,}. Lower max_tokens."
                )
            limits = {"max_new_tokens": min(max_tokens, remaining), "max_time": self._timeout}
            tokens = model.generate(**inputs, **limits, do_sample=False, **options)[0].tolist()
            new = tokens[1 if model.config.is_encoder_decoder else length :]
            text = tokenizer.decode(new, skip_special_tokens=True)
        return Completion(text, Usage(1, length, len(new)), new[-1] not in tokenizer.all_special_ids)


@contextmanager
def _attached(model: Any, adapter: Adapter | None) -> Iterator[None]:
    if not adapter:
        yield
        return
    peft = import_peft()
    from safetensors.torch import load

    with ExitStack() as stack:
        try:
            wrapped = peft.get_peft_model(model, peft.get_peft_config(json.loads(adapter.config))).eval()
            stack.callback(wrapped.unload)
            if peft.set_peft_model_state_dict(wrapped, load(adapter.weights)).unexpected_keys:
                raise ValueError("It has weights for layers that the model lacks.")
        except (RuntimeError, ValueError) as error:
            raise ModelError(
                "The adapter does not fit the model, which has changed. Train it again."
            ) from error
        yield


def import_peft() -> Any:
    configure_hub()
    try:
        import peft
    except ImportError as error:
        raise missing_extra("An adapter", "transformers") from error
    return peft


def encode_prompt(tokenizer: Any, messages: Sequence[Message]) -> Any:
    if tokenizer.chat_template:
        return tokenizer.apply_chat_template(
            list(messages), add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
    text = "\n\n".join(message["content"] for message in messages)
    return tokenizer(text, return_tensors="pt", verbose=False)


def load_model(name: str) -> Loaded:
    configure_hub()
    try:
        import torch
        import transformers
    except ImportError as error:
        raise missing_extra(f"The LLM local:{name}", "transformers") from error

    def load(**options: Any) -> Loaded:
        is_seq2seq = transformers.AutoConfig.from_pretrained(name, **options).is_encoder_decoder
        kind = transformers.AutoModelForSeq2SeqLM if is_seq2seq else transformers.AutoModelForCausalLM
        on_gpu = torch.cuda.is_available()
        model = kind.from_pretrained(name, dtype="auto" if on_gpu else "float32", **options)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        return Loaded(tokenizer, model.to("cuda" if on_gpu else "cpu"))

    return load_pretrained(load, "LLM", name)
