"""Data sets of what people say about themselves: labelled chat, and TREC iKAT's statements."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any

from personagraph.evaluation.datasets.common import FIRST_DAY, Rows, read_json, read_records, session_events
from personagraph.evaluation.datasets.labels import StatementLabel, message_hash, parse_label, read_label_rows
from personagraph.evaluation.datasets.retrieval import Question, load_locomo

LABELLED_TURNS_PER_SESSION = 3


@dataclass(frozen=True, slots=True)
class ProfileSet:
    events: Rows
    labels: Mapping[str, Sequence[StatementLabel]]  # by user


@dataclass(frozen=True, slots=True)
class IkatSet:
    """`conversations` has each user's turns in order. A turn that needs no statement has no gold."""

    events: Rows
    conversations: Mapping[str, Sequence[Question]]

    def with_openings(self) -> list[Question]:
        """The turns that need a statement, each after its conversation's first utterance."""
        return [
            replace(turn, text=" ".join(dict.fromkeys([turns[0].text, turn.text])))
            for turns in self.conversations.values()
            for turn in turns
            if turn.gold
        ]


def load_profiles(path: Path) -> ProfileSet:
    """The histories, in LoCoMo's file or LongMemEval's, whose user's messages all have labels here.

    A model wrote the labels. Neither they nor their messages were used to train or to tune the reader.
    """
    records = read_records(path)
    is_locomo = "conversation" in records[0]
    table = files(__package__).joinpath(f"profiles_{'friends' if is_locomo else 'assistant'}.tsv")
    rows = dict(read_label_rows(table.read_text(encoding="utf-8")))
    histories: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
    for event in load_locomo(path).events if is_locomo else _session_openings(records):
        histories[event["user"]].append(event)
    events, labels = list[Mapping[str, Any]](), {}
    for user, history in histories.items():
        own = list(_own_messages(history))
        if len(own) >= LABELLED_TURNS_PER_SESSION and all(message_hash(*pair) in rows for pair in own):
            events += history
            found = ((label, pair) for pair in own for label in rows[message_hash(*pair)])
            labels[user] = [parse_label(label, *pair, by_offsets=True) for label, pair in found]
    return ProfileSet(events, labels)


def _session_openings(records: Sequence[Any]) -> Iterator[dict[str, Any]]:
    """Each of LongMemEval's sessions as a user of its own, up to that user's third turn."""
    pairs = (zip(r["haystack_session_ids"], r["haystack_sessions"], strict=True) for r in records)
    for id, session in {id: session for each in pairs for id, session in each}.items():
        turns = [{"role": t["role"], "text": t["content"]} for t in session if t["content"].strip()]
        own = [number for number, turn in enumerate(turns) if turn["role"] == "user"]
        last = max(own[:LABELLED_TURNS_PER_SESSION], default=-1)
        yield from session_events(id, "s", FIRST_DAY, turns[: last + 1])


def _own_messages(history: Rows) -> Iterator[tuple[str, str]]:
    last: dict[str, str] = {}
    for event in history:
        if event["role"] == "user":
            yield last.get(event["session"], ""), event["text"]
        last[event["session"]] = event["text"]


def load_ikat(path: Path) -> IkatSet:
    """TREC iKAT 2023: statements about a user, and those that each turn of a conversation needs.

    `path` is a file of topics, or a folder of them. The resolved utterances hold the answers, so go unused.
    """
    events, conversations = [], {}
    for file in sorted(path.glob("2023_*topics.json")) if path.is_dir() else [path]:
        for topic in read_json(file):
            user = str(topic["number"])
            for day, (id, text) in enumerate(topic["ptkb"].items()):
                time = FIRST_DAY + timedelta(days=day)
                events.append({"user": user, "id": id, "session": id, "text": text, "time": time})
            conversations[user] = [
                Question(
                    user, turn["utterance"], tuple(frozenset([str(id)]) for id in turn["ptkb_provenance"])
                )
                for turn in topic["turns"]
            ]
    return IkatSet(events, conversations)
