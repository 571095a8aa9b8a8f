"""Community summaries by an LLM: written on demand, and reused while the members stay nearly the same."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from hashlib import blake2b
from importlib.resources import files

import numpy as np

from personagraph.extractors import ledger
from personagraph.graph import UserGraph
from personagraph.graphrag.layout import hit_line
from personagraph.models import LLM
from personagraph.records import Community, Message
from personagraph.records.stored import Summary
from personagraph.stores import Store
from personagraph.text.prose import shortened

PROMPT = files(__package__).joinpath("summary.txt").read_text(encoding="utf-8")
LEAST_OVERLAP = 0.8
SHOWN_EVENTS = 25
CALLS_AT_ONCE = 4
REPLY_TOKENS = 1024


@dataclass(frozen=True)
class Summarizer:
    llm: LLM
    store: Store

    def describe(self, user: str, graph: UserGraph, communities: Sequence[Community]) -> list[Community]:
        writer = getattr(self.llm, "name", type(self.llm).__name__)
        marks = (
            {entry.event.id: _mark(entry.event.id, entry.text) for entry in graph.history}
            if communities
            else {}
        )
        standing = set(marks.values())
        saved = [s for s in self.store.summaries(user) if s.writer == writer and s.members <= standing]

        def described(community: Community) -> Community:
            members = frozenset(marks[id] for id in community.events)
            reusable = (
                s for s in saved if len(s.members & members) >= LEAST_OVERLAP * len(s.members | members)
            )
            if not (summary := next(reusable, None)) and (written := self._write(graph, community)):
                summary = Summary(community.id, writer, members, *written)
                self.store.save_summary(user, summary, graph.version)
            return replace(community, title=summary.title, summary=summary.text) if summary else community

        with ThreadPoolExecutor(CALLS_AT_ONCE) as pool:
            calls = [pool.submit(copy_context().run, described, community) for community in communities]
            return [call.result() for call in calls]

    def _write(self, graph: UserGraph, community: Community) -> tuple[str, str] | None:
        picks = np.linspace(0, len(community.events) - 1, min(len(community.events), SHOWN_EVENTS)).astype(
            int
        )
        rows = [graph.row_of[community.events[pick]] for pick in picks]
        events = [
            hit_line(graph, row, shortened(graph.history[row].text, 300), n) for n, row in enumerate(rows, 1)
        ]
        shown = json.dumps({"draft": community.summary, "events": events}, ensure_ascii=False)
        reply = self.llm.complete(
            [Message(role="system", content=PROMPT), Message(role="user", content=shown)],
            max_tokens=REPLY_TOKENS,
        )
        ledger.spend(reply.usage)
        title, _, text = reply.text.strip().partition("\n")
        if reply.truncated or not text.strip():
            ledger.report(
                f"The LLM wrote no whole summary of “{community.title}”, so the extractive one stands."
            )
            return None
        return shortened(title.strip("#* ").removeprefix("Title:"), 60), shortened(text, 600)


def _mark(id: str, text: str) -> str:
    """An event that is replaced is another member."""
    return blake2b(json.dumps([id, text]).encode(), digest_size=8).hexdigest()
