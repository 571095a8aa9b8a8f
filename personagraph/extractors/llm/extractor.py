"""Asking an LLM about many events a call, and never about one event twice."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from hashlib import blake2b
from importlib.resources import files

from personagraph.extractors import ledger
from personagraph.extractors.llm.replies import SCHEMA, read_reply
from personagraph.extractors.protocol import ExtractionCache, speaks_for_user
from personagraph.models import LLM
from personagraph.records import Extraction, Message, Turn
from personagraph.records.stored import CacheKey

PROMPT = (
    files(__package__).joinpath("prompt.txt").read_text(encoding="utf-8").format(schema=json.dumps(SCHEMA))
)
PROMPT_VERSION = 1

EVENTS_A_CALL = 16
CHARACTERS_A_CALL = 8000
CHARACTERS_BEFORE = 500
CALLS_AT_ONCE = 4
REPLY_TOKENS = 4096


class LLMExtractor:
    def __init__(self, llm: LLM, cache: ExtractionCache) -> None:
        self.name = f"llm-{PROMPT_VERSION}/{getattr(llm, 'name', type(llm).__name__)}"
        self._llm = llm
        self._cache = cache

    def extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        keys = {turn: self._key(turn) for turn in turns if turn.event.text and speaks_for_user(turn.event)}
        known = self._cache.extractions(list(keys.values()))
        found = {turn: known[key] for turn, key in keys.items() if key in known}
        pool = ThreadPoolExecutor(CALLS_AT_ONCE)
        try:
            calls = [
                pool.submit(copy_context().run, self._ask, batch)
                for batch in _batches([t for t in keys if t not in found])
            ]
            for call in calls:
                found |= call.result()
        finally:
            pool.shutdown(cancel_futures=True)
        return [found.get(turn, Extraction()) for turn in turns]

    def _ask(self, turns: list[Turn]) -> dict[Turn, Extraction]:
        """Each reply is saved as it comes. What it leaves out is asked again, in ever smaller calls."""
        shown = [{"number": number, **_shown(turn)} for number, turn in enumerate(turns, start=1)]
        messages = [
            Message(role="system", content=PROMPT),
            Message(role="user", content=json.dumps(shown, ensure_ascii=False)),
        ]
        reply = self._llm.complete(messages, max_tokens=REPLY_TOKENS, schema=SCHEMA)
        ledger.spend(reply.usage)
        found = {
            turns[i]: findings
            for i, findings in read_reply(reply.text, [t.event.text or "" for t in turns]).items()
        }
        self._cache.save_extractions({self._key(turn): findings for turn, findings in found.items()})
        missing = [turn for turn in turns if turn not in found]
        if len(turns) > 1:
            for half in filter(None, (missing[::2], missing[1::2])):
                found |= self._ask(half)
        elif missing:
            event, fault = turns[0].event, "was cut off" if reply.truncated else "is not the JSON asked for"
            ledger.report(
                f"Event {event.id!r} of {event.user!r}: the LLM's reply {fault}. rebuild() asks again."
            )
        return found

    def _key(self, turn: Turn) -> CacheKey:
        digest = blake2b(json.dumps(_shown(turn)).encode(), digest_size=16).hexdigest()
        return CacheKey(turn.event.user, turn.event.id, self.name, digest)


def _shown(turn: Turn) -> dict[str, str]:
    before = (turn.previous and turn.previous.text) or ""
    return {"before": before[-CHARACTERS_BEFORE:], "text": (turn.event.text or "")[:CHARACTERS_A_CALL]}


def _batches(turns: Sequence[Turn]) -> Iterator[list[Turn]]:
    """No prompt holds two users' words."""
    open_batches: dict[str, list[Turn]] = defaultdict(list)
    for turn in turns:
        batch = open_batches[turn.event.user]
        size = sum(len(_shown(each)["text"]) for each in (*batch, turn))
        if batch and (len(batch) == EVENTS_A_CALL or size > CHARACTERS_A_CALL):
            yield open_batches.pop(turn.event.user)
        open_batches[turn.event.user].append(turn)
    yield from open_batches.values()
