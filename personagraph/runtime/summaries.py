"""Community summaries by an LLM: written on demand, and reused while the members stay nearly the same."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from hashlib import blake2b
from importlib.resources import files

import numpy as np

from personagraph.graph import UserGraph
from personagraph.graph.descriptions import uncited
from personagraph.graphrag.context.layout import event_text, hit_line
from personagraph.models import ChatModel
from personagraph.models.llms.protocol import RejectedError
from personagraph.models.usage import UsageTracker
from personagraph.records import Community, Message
from personagraph.records.stored import Summary
from personagraph.stores import DerivedCache
from personagraph.text.formatting import shortened

PROMPT = files(__package__).joinpath("summary.txt").read_text(encoding="utf-8")
MIN_OVERLAP = 0.8
MAX_EVENTS_SHOWN = 25
CONCURRENT_CALLS = 4


@dataclass(frozen=True)
class Summarizer:
    llm: ChatModel
    store: DerivedCache

    def describe(
        self, user: str, graph: UserGraph, communities: Sequence[Community], usage: UsageTracker
    ) -> list[Community]:
        """The communities with the LLM's titles and summaries. Where it fails, the extractive ones stay."""
        if not communities:
            return []
        writer = self.llm.name
        digests = {entry.event.id: _digest(entry.event.id, entry.text) for entry in graph.history}
        current = set(digests.values())
        saved = [s for s in self.store.summaries(user) if s.writer == writer and s.members <= current]

        def describe_one(community: Community) -> Community:
            members = frozenset(digests[id] for id in community.events)
            summary = next((s for s in saved if _jaccard(s.members, members) >= MIN_OVERLAP), None)
            if not summary and (written := self._write(graph, community, usage)):
                summary = Summary(community.id, writer, members, *written)
                self.store.save_summary(user, summary, graph.version)
            return replace(community, title=summary.title, summary=summary.text) if summary else community

        with ThreadPoolExecutor(CONCURRENT_CALLS) as pool:
            calls = [pool.submit(describe_one, community) for community in communities]
            return [call.result() for call in calls]

    def _write(self, graph: UserGraph, community: Community, usage: UsageTracker) -> tuple[str, str] | None:
        """A title and a summary, from an even sample of the community's events."""
        size = len(community.events)
        picks = np.linspace(0, size - 1, min(size, MAX_EVENTS_SHOWN)).astype(int)
        rows = [graph.row_of[community.events[pick]] for pick in picks]
        events = [
            hit_line(event_text(graph, row, shortened(graph.history[row].text, 300)), n)
            for n, row in enumerate(rows, 1)
        ]
        shown = json.dumps(
            {"draft": uncited(community.summary, community.events), "events": events}, ensure_ascii=False
        )
        try:
            reply = self.llm.complete(
                [Message(role="system", content=PROMPT), Message(role="user", content=shown)]
            )
        except RejectedError as error:
            usage.report(f"The extractive summary of “{community.title}” stands. {error}")
            return None
        usage.add(reply.usage)
        title, _, text = reply.text.strip().partition("\n")
        if reply.truncated or not text.strip():
            usage.report(
                f"The LLM wrote no whole summary of “{community.title}”, so the extractive one stands."
            )
            return None
        return shortened(title.strip("#* ").removeprefix("Title:"), 60), shortened(text, 600)


def _jaccard(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / len(first | second)


def _digest(id: str, text: str) -> str:
    """It covers the text, so that a summary is not reused once one of its events has been replaced."""
    return blake2b(json.dumps([id, text]).encode(), digest_size=8).hexdigest()
