"""Conversations in the shape of OpenAI's chat API: {"messages": [...]}."""

import json
from hashlib import blake2b

from personagraph.logs.cells import message_text
from personagraph.logs.exports.common import TURN_FIELDS, Turn, turn_skip_reason
from personagraph.logs.formats import LogFormat, Record


def _turns(conversation: Record) -> list[Turn]:
    turns = [{"role": m["role"], "text": message_text(m.get("content"))} for m in conversation["messages"]]
    # Hashing only the opening lets a conversation with no id keep its session as it grows.
    opening = [turn["text"] for turn in turns if turn["role"] in ("user", "assistant")][:2]
    session = conversation["id"] or blake2b(json.dumps(opening).encode(), digest_size=6).hexdigest()
    user = conversation["user"] or conversation["user_id"]
    return [{**turn, "session": session, "user": user} for turn in turns]


OPENAI_MESSAGES = LogFormat(
    name="openai",
    columns=["messages"],
    split=_turns,
    leave_out=turn_skip_reason,
    fields={**TURN_FIELDS, "user": "user"},
)
