"""ChatGPT's conversations.json, in which each conversation is a tree of messages."""

from collections.abc import Iterator
from typing import Any

from personagraph.logs.cells import message_text
from personagraph.logs.exports import common
from personagraph.logs.formats import LogFormat, Record


def _turns(conversation: Record) -> Iterator[common.Turn]:
    """Yield the branch that was last shown, and then a skip reason for each other message."""
    nodes = conversation["mapping"]
    node: Any = conversation["current_node"] or next(reversed(nodes), None)
    branch: dict[str, None] = {}
    while node in nodes and node not in branch:
        branch[node] = None
        node = nodes[node].get("parent")
    session = conversation["conversation_id"] or conversation["id"] or next(reversed(branch), None)
    turns = (_turn(id, nodes[id]["message"], session) for id in reversed(branch) if nodes[id].get("message"))
    yield from common.with_increasing_times(turns, conversation["create_time"])
    others = (id for id in nodes if id not in branch and nodes[id].get("message"))
    yield from ({"skip_reason": common.OTHER_BRANCH} for _ in others)


def _turn(id: str, message: dict[str, Any], session: str | None) -> common.Turn:
    content = message.get("content") or {}
    is_hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    is_shown = (message.get("recipient") or "all") == "all" and not is_hidden
    return {
        "id": f"{session}/{id}",
        "role": message["author"]["role"] if is_shown else "tool",
        "text": message_text(content.get("parts")),
        "time": message.get("create_time"),
        "session": session,
    }


CHATGPT = LogFormat(
    name="chatgpt",
    columns=["mapping", "current_node|create_time|title"],
    split=_turns,
    leave_out=common.turn_skip_reason,
    fields=common.TURN_FIELDS,
)
