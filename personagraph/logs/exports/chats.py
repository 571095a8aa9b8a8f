"""Conversations with an assistant."""

import json
from collections.abc import Iterable, Iterator
from datetime import timedelta
from hashlib import blake2b
from typing import Any

from personagraph.logs.formats import LogFormat, Record
from personagraph.logs.times import to_time

Turn = dict[str, Any]

_FIELDS = {name: name for name in ("id", "role", "text", "time", "session")}


def _not_talk(turn: Record) -> str | None:
    if turn["aside"] or turn["role"] not in ("user", "assistant"):
        return str(turn["aside"] or "a system or tool message")
    return None if turn["text"].strip() else "a message with no text"


def _text(content: object) -> str:
    """Of a list of parts, only the spoken ones: no thinking, tool call or picture."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    spoken = ("text", "input_text", "output_text", "audio_transcription")
    texts = (
        part.get("text")
        if isinstance(part, dict) and part.get("type", part.get("content_type")) in spoken
        else part
        for part in content
    )
    return "\n".join(text for text in texts if isinstance(text, str) and text)


def _in_order(turns: Iterable[Turn], start: object) -> Iterator[Turn]:
    """A turn with no time, or with one that is not after the last, comes just after it."""
    last = None
    for turn in turns:
        time = to_time(stamp) if (stamp := turn["time"] or last or start) else None
        last = last + timedelta(microseconds=1) if last and time and time <= last else time
        yield {**turn, "time": last}


def _chatgpt_turns(conversation: Record) -> Iterator[Turn]:
    nodes = conversation["mapping"]
    node: Any = conversation["current_node"] or next(reversed(nodes), None)
    path: dict[str, None] = {}
    while node in nodes and node not in path:
        path[node] = None
        node = nodes[node].get("parent")
    session = conversation["conversation_id"] or conversation["id"] or next(reversed(path), None)
    said = ((id, nodes[id]["message"]) for id in reversed(path) if nodes[id].get("message"))
    yield from _in_order((_chatgpt_turn(*each, session) for each in said), conversation["create_time"])
    left = (id for id in nodes if id not in path and nodes[id].get("message"))
    yield from ({"aside": "a message that was edited or generated again"} for _ in left)


def _chatgpt_turn(id: str, message: Turn, session: str | None) -> Turn:
    content = message.get("content") or {}
    is_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    is_talk = (message.get("recipient") or "all") == "all" and not is_hidden
    return {
        "id": f"{session}/{id}",
        "role": message["author"]["role"] if is_talk else "tool",
        "text": _text(content.get("parts")),
        "time": message.get("create_time"),
        "session": session,
    }


def _claude_turns(conversation: Record) -> Iterator[Turn]:
    turns = (
        {
            "id": message.get("uuid"),
            "role": "user" if message["sender"] == "human" else message["sender"],
            "text": _text(message["content"]) if message.get("content") else _text(message.get("text")),
            "time": message.get("created_at"),
            "session": conversation["uuid"],
        }
        for message in conversation["chat_messages"] or ()
    )
    return _in_order(turns, conversation["created_at"])


def _openai_turns(conversation: Record) -> list[Turn]:
    """With no id, a conversation is known by its opening, so that it keeps its session as it grows."""
    turns = [{"role": m["role"], "text": _text(m.get("content"))} for m in conversation["messages"]]
    opening = [turn["text"] for turn in turns if turn["role"] in ("user", "assistant")][:2]
    session = conversation["id"] or blake2b(json.dumps(opening).encode(), digest_size=6).hexdigest()
    user = conversation["user"] or conversation["user_id"]
    return [{**turn, "session": session, "user": user} for turn in turns]


CHATGPT = LogFormat(
    name="chatgpt",
    columns=["mapping", "current_node|create_time|title"],
    split=_chatgpt_turns,
    leave_out=_not_talk,
    fields=_FIELDS,
)
CLAUDE = LogFormat(
    name="claude", columns=["chat_messages"], split=_claude_turns, leave_out=_not_talk, fields=_FIELDS
)
OPENAI_MESSAGES = LogFormat(
    name="openai",
    columns=["messages"],
    split=_openai_turns,
    leave_out=_not_talk,
    fields={**_FIELDS, "user": "user"},
)
