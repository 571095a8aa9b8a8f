"""The LLM extractor: batched calls, with each event's result cached."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from hashlib import blake2b
from importlib.resources import files

from personagraph.extractors.authorship import speaks_for_user
from personagraph.extractors.protocol import ExtractionCache
from personagraph.extractors.relations import digest_of
from personagraph.models import ChatModel
from personagraph.models.llms.protocol import RejectedError
from personagraph.models.usage import UsageTracker
from personagraph.records import Extraction, Message, Relation, Turn
from personagraph.records.stored import CacheKey

PROMPT = files(__package__).joinpath("prompt.txt").read_text(encoding="utf-8")
OWN_RELATIONS = "Use these relations too. In their examples, each value stands in square brackets:"
# Raising it discards the extractions that users have paid for, so do that only if those are wrong.
PROMPT_VERSION = 1

MAX_EVENTS_PER_CALL = 16
MAX_CHARACTERS_PER_CALL = 8000
PREVIOUS_TURN_CHARACTERS = 500
CONCURRENT_CALLS = 4
REPLY_TOKENS = 4096


class LLMExtractor:
    """Asks an LLM for the preferences and facts in the user's own texts."""

    def __init__(self, llm: ChatModel, cache: ExtractionCache, relations: Sequence[Relation] = ()) -> None:
        from personagraph.extractors.llm import replies  # pydantic is slow to import

        self._schema, self._read_reply = replies.SCHEMA, replies.read_reply
        self.name = f"llm-{PROMPT_VERSION}/{llm.name}" + (f"/{digest_of(relations)}" if relations else "")
        own = json.dumps({relation.name: relation.examples for relation in relations}, ensure_ascii=False)
        prompt = PROMPT.format(schema=json.dumps(self._schema))
        self._prompt = f"{prompt}\n{OWN_RELATIONS}\n{own}" if relations else prompt
        self._single = {relation.name for relation in relations if relation.single}
        self._llm = llm
        self._cache = cache

    def extract(self, turns: Sequence[Turn], usage: UsageTracker) -> list[Extraction]:
        keys = {turn: self._key(turn) for turn in turns if turn.event.text and speaks_for_user(turn.event)}
        cached = self._cache.extractions(list(keys.values()))
        found = {turn: cached[key] for turn, key in keys.items() if key in cached}
        batches = _batches([turn for turn in keys if turn not in found])
        pool = ThreadPoolExecutor(CONCURRENT_CALLS)
        try:
            calls = [pool.submit(self._ask, batch, usage) for batch in batches]
            for call in calls:
                found |= call.result()
        finally:
            pool.shutdown(cancel_futures=True)
        return [self._with_singles(found.get(turn, Extraction())) for turn in turns]

    def _with_singles(self, found: Extraction) -> Extraction:
        return replace(
            found, claims=tuple(replace(c, single=c.relation in self._single) for c in found.claims)
        )

    def _ask(self, turns: list[Turn], usage: UsageTracker) -> dict[Turn, Extraction]:
        """Ask about a batch and cache the reply. What is omitted or rejected is retried in halves."""
        numbered = [{"number": number, **_prompt_fields(turn)} for number, turn in enumerate(turns, start=1)]
        messages = [
            Message(role="system", content=self._prompt),
            Message(role="user", content=json.dumps(numbered, ensure_ascii=False)),
        ]
        try:
            reply = self._llm.complete(messages, max_tokens=REPLY_TOKENS, schema=self._schema)
        except RejectedError as error:
            by_index, fault = {}, str(error)
        else:
            usage.add(reply.usage)
            by_index = self._read_reply(reply.text, [turn.event.text or "" for turn in turns])
            cut_off = "was cut off. Raise the setting llm_reply_tokens"
            fault = f"the LLM's reply {cut_off if reply.truncated else 'is not the JSON asked for'}."
        found = {turns[index]: extraction for index, extraction in by_index.items()}
        self._cache.save_extractions({self._key(turn): extraction for turn, extraction in found.items()})
        missing = [turn for turn in turns if turn not in found]
        if len(turns) > 1:
            for half in filter(None, (missing[::2], missing[1::2])):
                found |= self._ask(half, usage)
        elif missing:
            event = turns[0].event
            usage.report(f"Event {event.id!r} of {event.user!r}: {fault} rebuild() asks again.")
        return found

    def _key(self, turn: Turn) -> CacheKey:
        digest = blake2b(json.dumps(_prompt_fields(turn)).encode(), digest_size=16).hexdigest()
        return CacheKey(turn.event.user, turn.event.id, self.name, digest)


def _prompt_fields(turn: Turn) -> dict[str, str]:
    before = (turn.previous and turn.previous.text) or ""
    return {
        "before": before[-PREVIOUS_TURN_CHARACTERS:],
        "text": (turn.event.text or "")[:MAX_CHARACTERS_PER_CALL],
    }


def _batches(turns: Sequence[Turn]) -> Iterator[list[Turn]]:
    """The turns of each call. A batch never mixes users."""
    open_batches: dict[str, list[Turn]] = defaultdict(list)
    for turn in turns:
        batch = open_batches[turn.event.user]
        size = sum(len(_prompt_fields(each)["text"]) for each in (*batch, turn))
        if batch and (len(batch) == MAX_EVENTS_PER_CALL or size > MAX_CHARACTERS_PER_CALL):
            yield open_batches.pop(turn.event.user)
        open_batches[turn.event.user].append(turn)
    yield from open_batches.values()
