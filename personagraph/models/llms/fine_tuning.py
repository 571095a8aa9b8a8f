"""Fine-tuning a local model on prompts and replies: a LoRA adapter, or all of its weights."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from personagraph.models.llms.local_chat import Adapter, Loaded, encode_prompt, import_peft, load_model
from personagraph.progress import Progress
from personagraph.records import InputError, Message, ModelError

LORA_RANK = 8
LORA_RATE = 5e-4
FULL_RATE = 3e-4
BATCH_SIZE = 4
# A few examples are gone through several times, up to this many steps.
MIN_STEPS = 20
MAX_EPOCHS = 5
WARM_UP = 0.1
# Memory grows with the length, so a longer prompt is left out and a longer reply is cut.
MAX_PROMPT_TOKENS = 1024
MAX_REPLY_TOKENS = 256
NO_LOSS = -100

Tokens = dict[str, list[int]]


class Pair(NamedTuple):
    prompt: Sequence[Message]
    reply: str


def train_lora(name: str, pairs: Sequence[Pair], progress: Progress) -> tuple[Adapter, int]:
    """An adapter, and the number of pairs that fit. No reply waits for it, since the model is a copy."""
    peft, loaded = import_peft(), load_model(name)
    import torch

    task = "SEQ_2_SEQ_LM" if loaded.model.config.is_encoder_decoder else "CAUSAL_LM"
    usual = peft.utils.TRANSFORMERS_MODELS_TO_LORA_TARGET_MODULES_MAPPING  # mostly queries and values
    layers = usual.get(loaded.model.config.model_type, "all-linear")
    config = peft.LoraConfig(task_type=task, r=LORA_RANK, lora_alpha=2 * LORA_RANK, target_modules=layers)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        adapted = peft.get_peft_model(loaded.model, config)
        count = _train(loaded, pairs, LORA_RATE, progress)
    with TemporaryDirectory() as folder:
        adapted.save_pretrained(folder, save_embedding_layers=False)
        return Adapter.read(Path(folder)), count


def train_whole(name: str, pairs: Sequence[Pair], folder: Path, progress: Progress) -> None:
    """Save a model that loads as "local:FOLDER"."""
    loaded = load_model(name)
    _train(loaded, pairs, FULL_RATE, progress)
    for part in loaded:
        part.save_pretrained(folder)


def _train(loaded: Loaded, pairs: Sequence[Pair], rate: float, progress: Progress) -> int:
    """Dropout stays off: over so few epochs it only costs time."""
    import torch
    from transformers import get_linear_schedule_with_warmup

    model, ending = loaded.model.eval(), _end_of_turn(loaded.tokenizer)
    examples = [tokens for pair in pairs if (tokens := _tokenized(loaded, pair, ending))]
    if not examples:
        raise InputError("Every example is too long for the model to train on. Lower max_tokens.")
    batches = _batches(examples)
    weights = [each for each in model.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, int(WARM_UP * len(batches)), len(batches))
    progress.start("Training", len(batches))
    for batch in batches:
        try:
            with torch.autocast(model.device.type, torch.bfloat16, enabled=_has_bfloat16(model.device.type)):
                loss = model(**_padded(batch, model.device), use_cache=False).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0, error_if_nonfinite=True)
        except RuntimeError as error:  # out of memory, or an overflow in float16
            raise ModelError(f"The training failed: {error}") from error
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        progress.advance(1)
    return len(examples)


def _has_bfloat16(device: str) -> bool:
    import torch

    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _tokenized(loaded: Loaded, pair: Pair, ending: str) -> Tokens | None:
    """The prompt is encoded as it is for a reply, and only the reply is learnt."""
    tokenizer, config = loaded.tokenizer, loaded.model.config
    prompt = encode_prompt(tokenizer, pair.prompt)["input_ids"][0].tolist()
    reply = tokenizer(pair.reply + ending, add_special_tokens=False, verbose=False).input_ids
    reply = reply[:MAX_REPLY_TOKENS]
    window = getattr(config, "max_position_embeddings", MAX_PROMPT_TOKENS + MAX_REPLY_TOKENS)
    if len(prompt) > min(MAX_PROMPT_TOKENS, window - len(reply)):
        return None
    ids, skipped = (prompt, 0) if config.is_encoder_decoder else (prompt + reply, len(prompt))
    return {"input_ids": ids, "attention_mask": [1] * len(ids), "labels": [NO_LOSS] * skipped + reply}


def _end_of_turn(tokenizer: Any) -> str:
    """A chat template may end a reply with another token than the one that ends a text."""
    if not tokenizer.chat_template:
        return tokenizer.eos_token or ""
    chat = [Message(role="user", content="?"), Message(role="assistant", content="REPLY")]
    return str(tokenizer.apply_chat_template(chat, tokenize=False).rpartition("REPLY")[2].rstrip())


def _batches(examples: Sequence[Tokens]) -> list[Sequence[Tokens]]:
    """Those of every epoch, in a seeded order. Examples of about one length go together."""
    ordered = sorted(examples, key=lambda tokens: len(tokens["input_ids"]))
    epoch = [ordered[start : start + BATCH_SIZE] for start in range(0, len(ordered), BATCH_SIZE)]
    random, epochs = Random(0), min(ceil(MIN_STEPS / len(epoch)), MAX_EPOCHS)
    return [batch for _ in range(epochs) for batch in random.sample(epoch, len(epoch))]


def _padded(batch: Sequence[Tokens], device: Any) -> dict[str, Any]:
    import torch

    def padded(name: str) -> Any:
        rows = [torch.tensor(tokens[name], device=device) for tokens in batch]
        return torch.nn.utils.rnn.pad_sequence(rows, True, NO_LOSS if name == "labels" else 0)

    return {name: padded(name) for name in batch[0]}
