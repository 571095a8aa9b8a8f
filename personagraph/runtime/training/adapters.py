"""One user's LoRA adapter: a peft folder, and a card that says whose it is and which events it saw."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import blake2b
from heapq import nlargest
from itertools import chain
from pathlib import Path

import msgspec

from personagraph.graph import UserGraph
from personagraph.graphrag.context.prompting import chat_messages
from personagraph.models import ChatModel
from personagraph.models.llms.fine_tuning import Pair, train_lora
from personagraph.models.llms.local_chat import ADAPTER_FILES, Adapter, LocalChat
from personagraph.progress import Progress
from personagraph.records import Event, InputError, Message
from personagraph.records.files import write_private
from personagraph.runtime.queries import QueryService
from personagraph.runtime.training.examples import judged_replies, own_writing, with_prompts
from personagraph.text.formatting import pluralize

CARD = "personagraph.json"
# A context of the usual size would make training on a CPU several times slower.
ADAPTER_CONTEXT_TOKENS = 256
MAX_EXAMPLES = 1000


class Card(msgspec.Struct):
    """`events` has a digest by id. Any event may shape a context, so these are all that the user had."""

    user: str
    model: str
    adapter_digest: str
    events: dict[str, str]


def train_adapter(queries: QueryService, folder: Path, progress: Progress) -> int:
    """Train on the user's latest examples, and return their number. The folder changes only on success."""
    _, local = _local_model(queries)
    _check_target(queries.user, folder)
    graph = queries.services.graphs.load(queries.user)
    if not (pairs := list(progress.counting("Building examples", _pairs(queries, graph)))):
        raise InputError(f"The user {queries.user!r} has no text of their own and no reply to learn from.")
    adapter, count = train_lora(local.model, pairs, progress)
    card = Card(queries.user, local.name, _digest(adapter), _digests(entry.event for entry in graph.history))
    _check_events(queries, card, folder)
    _check_target(queries.user, folder)
    folder.resolve().mkdir(0o700, exist_ok=True)
    for name, content in [(CARD, msgspec.json.encode(card)), *zip(ADAPTER_FILES, adapter, strict=True)]:
        write_private(folder / name, [content])
    return count


def adapted_llm(queries: QueryService, folder: Path) -> ChatModel:
    """The graph's LLM with the adapter, if that is this user's and holds nothing that they have forgotten."""
    llm, local = _local_model(queries)
    card = _card_of(queries.user, folder)
    if card.model != local.name:
        raise InputError(f"{folder}: this adapter was trained for {card.model}, not for {local.name}.")
    _check_events(queries, card, folder)
    with suppress(OSError):
        if _digest(adapter := Adapter.read(folder)) == card.adapter_digest:
            return llm.using(local.with_adapter(adapter))
    raise InputError(f"{folder}: the adapter's files are missing or have changed. Train it again.")


def _pairs(queries: QueryService, graph: UserGraph) -> Iterator[Pair]:
    """Every other prompt has no context, so that the weights learn the user and not only how to copy."""
    redacted, catalogue = queries.services.analyser.redacted, queries.services.crowd.catalogue()
    kinds = [sorted(own, reverse=True) for own in (judged_replies(graph, catalogue), own_writing(graph))]
    first_row = min(nlargest(MAX_EXAMPLES, (example.row for own in kinds for example in own)), default=0)
    kinds = [[example for example in own if example.row >= first_row] for own in kinds]
    grounded = with_prompts(queries, graph, (example for own in kinds for example in own[::2]))
    bare = (
        (example, chat_messages(queries.options.prompt, "", [Message(role="user", content=example.request)]))
        for own in kinds
        for example in own[1::2]
    )
    for example, prompt in chain(grounded, bare):
        # A question that was asked again, such as "yes", has later replies that do not fit its context.
        reply = redacted(example.accepted[0])
        yield Pair([Message(role=m["role"], content=redacted(m["content"])) for m in prompt], reply)


def _check_target(user: str, folder: Path) -> None:
    """Nothing but the user's own adapter is replaced."""
    target = folder.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        _card_of(user, folder)
    if not (target.parent.is_dir() and os.access(target if target.exists() else target.parent, os.W_OK)):
        raise InputError(f"{folder}: cannot be written. Check its folder.")


def _local_model(queries: QueryService) -> tuple[ChatModel, LocalChat]:
    if (llm := queries.services.llm) and isinstance(llm.model, LocalChat):
        return llm, llm.model
    raise InputError('An adapter needs a model in this process. Open the graph with llm="local:MODEL".')


def _card_of(user: str, folder: Path) -> Card:
    try:
        card = msgspec.json.decode((folder / CARD).read_bytes(), type=Card)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"{folder}: is no adapter from train_adapter: it has no readable {CARD}.") from error
    if card.user != user:
        raise InputError(f"{folder}: this adapter is another user's, and not for {user!r}.")
    return card


def _check_events(queries: QueryService, card: Card, folder: Path) -> None:
    """The content is compared too, since a forgotten event's id may be used again."""
    if gone := card.events.items() - _digests(queries.services.store.log([queries.user])).items():
        raise InputError(
            f"{folder}: this adapter saw {pluralize(len(gone), 'event')} since forgotten or replaced, which "
            "its weights may still hold. Train it again, or delete it."
        )


def _digests(events: Iterable[Event]) -> dict[str, str]:
    return {event.id: _digest([msgspec.json.encode(event, order="sorted")]) for event in events}


def _digest(parts: Iterable[bytes]) -> str:
    return blake2b(b"".join(parts), digest_size=8).hexdigest()
