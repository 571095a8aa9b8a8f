"""Claude's conversations.json."""

from collections.abc import Iterator
from typing import Any

from personagraph.logs.cells import message_text
from personagraph.logs.exports import common
from personagraph.logs.formats import LogFormat, Record


def _turns(conversation: Record) -> Iterator[common.Turn]:
    messages = conversation["chat_messages"] or []
    branch = _last_branch(messages, conversation["current_leaf_message_uuid"])
    turns = (
        {
            "id": message.get("uuid"),
            "role": "user" if message["sender"] == "human" else message["sender"],
            "text": message_text(message.get("content") or message.get("text")),
            "time": message.get("created_at"),
            "session": conversation["uuid"],
        }
        for message in branch
    )
    yield from common.with_increasing_times(turns, conversation["created_at"])
    yield from [{"skip_reason": common.OTHER_BRANCH}] * (len(messages) - len(branch))


def _last_branch(messages: list[Any], leaf: str) -> list[Any]:
    """Editing a message starts a branch. Older exports name no parents, and have only one."""
    by_id = {message.get("uuid"): message for message in messages}
    if not any(message.get("parent_message_uuid") for message in messages):
        return messages
    latest = max(reversed(messages), key=lambda message: message.get("created_at") or "")
    branch, message = [], by_id.pop(leaf if leaf in by_id else latest.get("uuid"))
    while message:
        branch.append(message)
        message = by_id.pop(message.get("parent_message_uuid") or "", None)
    return branch[::-1]


CLAUDE = LogFormat(
    name="claude",
    columns=["chat_messages"],
    split=_turns,
    leave_out=common.turn_skip_reason,
    fields=common.TURN_FIELDS,
)
