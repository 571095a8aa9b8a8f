"""Reading chat messages as OpenAI (chat and Responses), Anthropic and LangChain hold them."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic_core import to_json

from personagraph.logs.cells import TEXT_PART_TYPES, is_empty, to_metadata
from personagraph.records import InputError, Role

ROLES: dict[str, Role] = {
    **dict.fromkeys(["user", "human", "HumanMessageChunk"], "user"),
    **dict.fromkeys(["assistant", "ai", "AIMessageChunk"], "assistant"),
    **dict.fromkeys(["tool", "function", "ToolMessageChunk"], "tool"),
    **dict.fromkeys(["system", "developer", "SystemMessageChunk"], "system"),
}
# Items of the Responses API that have no role and no words. Its hosted tools' items end in "_call".
SILENT_ITEMS = ("reasoning", "item_reference", "compaction", "mcp_list_tools", "remove")
MEDIA_PARTS = ("image", "image_url", "input_image", "file", "input_file", "document", "audio")
CALL_PARTS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call")


class ChatTurn(NamedTuple):
    """One speaker's words, an assistant's `calls` of tools, or a tool's result.

    `number` is the place of its message in the list, from 1, and `name` the speaker's or the tool's.
    """

    number: int
    role: Role
    text: str
    id: object = None
    name: object = None
    calls: tuple[dict[str, Any], ...] = ()
    call_id: object = None

    def event_fields(self) -> dict[str, Any]:
        """A turn that only calls tools has the calls as its text."""
        calls = (f"{call['name']}({_plain(call['arguments'])})" for call in self.calls)
        details = {"tool_calls": list(self.calls), "tool_call_id": self.call_id}
        return {
            "id": self.id,
            "role": self.role,
            "speaker": self.name,
            "text": self.text if self.text.strip() else "\n".join(calls),
            "metadata": {name: value for name, value in details.items() if value},
        }


def read_messages(messages: object) -> list[ChatTurn]:
    """The turns of a list of messages, or of one. System prompts, thinking and images are left out."""
    if isinstance(messages, str) or _has_fields(messages) or _is_pair(messages):
        messages = [messages]
    if isinstance(messages, bytes) or not isinstance(messages, Iterable):
        raise InputError(f"Messages come in a list, not a {type(messages).__name__}.")
    turns = []
    for number, message in enumerate(messages, start=1):
        try:
            turns += _turns(number, _as_mapping(message))
        except ValueError as error:
            raise InputError(f"Message {number} {error}") from None
    tools = {str(call["id"]): call["name"] for turn in turns for call in turn.calls}
    named = (t._replace(name=t.name or tools.get(str(t.call_id))) if t.call_id else t for t in turns)
    return [turn for turn in named if turn.role != "system" and (turn.text.strip() or turn.calls)]


def _has_fields(value: Any) -> bool:
    """The three libraries' own objects are pydantic's."""
    return isinstance(value, Mapping) or hasattr(value, "model_dump")


def _is_pair(value: object) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], str) and value[0] in ROLES


def _as_mapping(message: object) -> Mapping[str, Any]:
    """LangChain also has bare strings, pairs of a role and its content, and {"type": ..., "data": ...}."""
    if isinstance(message, str):
        return {"role": "user", "content": message}
    if isinstance(message, tuple | list) and len(message) == 2:
        return {"role": message[0], "content": message[1]}
    fields = _fields(message, 'is no message. Give a dict with "role" and "content".')
    return {**data, "type": fields.get("type")} if isinstance(data := fields.get("data"), dict) else fields


def _fields(value: Any, fault: str) -> Mapping[str, Any]:
    if not _has_fields(value):
        raise ValueError(fault)
    return dict(value)


def _turns(number: int, message: Mapping[str, Any]) -> list[ChatTurn]:
    """Anthropic puts tools' results into the user's message. Each becomes a turn of its own."""
    id, kind = message.get("id"), str(message.get("type"))
    if is_empty(message.get("role")) and kind not in ROLES:
        return list(_item_turns(number, kind, message))
    if not (role := ROLES.get(word := str(message.get("role") or kind)) or ROLES.get(word.lower())):
        raise ValueError(f"has the role {reprlib.repr(word)}. Use user, assistant, tool or system.")
    if message.keys().isdisjoint(["content", "tool_calls", "function_call", "refusal", "audio"]):
        raise ValueError('has no "content".')
    content = message.get("content")
    parts = _parts(_result_text(content) if role == "tool" else content)
    turns = [
        ChatTurn(number, "tool", _result_text(part.get("content")), call_id=part.get("tool_use_id"))
        for part in parts
        if str(part.get("type")).endswith("tool_result")
    ]
    audio = _fields(message.get("audio") or {}, 'has a faulty "audio".')
    text = _text(parts) or _text(_parts(message.get("refusal") or audio.get("transcript")))
    calls = tuple(_calls(message, parts)) if role == "assistant" else ()
    turns.append(ChatTurn(number, role, text, id, message.get("name"), calls, message.get("tool_call_id")))
    results = (t._replace(id=None if is_empty(id) else f"{id}:{n}") for n, t in enumerate(turns[:-1], 1))
    return [*results, turns[-1]]


def _item_turns(number: int, kind: str, item: Mapping[str, Any]) -> Iterator[ChatTurn]:
    id = item.get("id")
    if kind.endswith("_call_output"):
        yield ChatTurn(number, "tool", _result_text(item.get("output")), id, call_id=item.get("call_id"))
    elif kind.endswith("_call") and item.get("name"):
        yield ChatTurn(number, "assistant", "", id, calls=(_call(item),))
    elif not (kind in SILENT_ITEMS or kind.endswith(("_call", "_approval_request", "_approval_response"))):
        raise ValueError('has no "role".')


def _parts(content: object) -> list[Mapping[str, Any]]:
    parts = [] if content is None else content if isinstance(content, list | tuple) else [content]
    fault = "has content that is neither text nor a list of parts."
    return [
        {"type": "text", "text": part} if isinstance(part, str) else _fields(part, fault) for part in parts
    ]


def _text(parts: Sequence[Mapping[str, Any]]) -> str:
    texts = [
        part.get("text", part.get("refusal"))
        for part in parts
        if part.get("type", "text") in (*TEXT_PART_TYPES, "refusal")
    ]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError('has a part of its content with no "text".')
    is_one_text = any(part.get("citations") for part in parts)  # Anthropic splits it around each citation
    return ("" if is_one_text else "\n").join(filter(None, texts))


def _result_text(result: object) -> str:
    """A result is text, parts as in a message, or any other JSON."""
    kinds = (_kind(part) for part in result) if isinstance(result, list) else ["json"]
    is_parts = all(kind in (*TEXT_PART_TYPES, *MEDIA_PARTS) for kind in kinds)
    return _text(_parts(result)) if is_parts else _plain(result)


def _kind(part: object) -> object:
    return (
        part.get("type")
        if isinstance(part, Mapping)
        else "text"
        if isinstance(part, str)
        else getattr(part, "type", None)
    )


def _calls(message: Mapping[str, Any], parts: Iterable[Mapping[str, Any]]) -> Iterable[dict[str, Any]]:
    """LangChain may have a call both among the parts and in `tool_calls`."""
    if not isinstance(listed := message.get("tool_calls") or [], list | tuple):
        raise ValueError('has "tool_calls" that are no list.')
    given = [*listed, *filter(None, [message.get("function_call")])]
    return list(map(_call, given or [part for part in parts if part.get("type") in CALL_PARTS]))


def _call(given: object) -> dict[str, Any]:
    fault = "has a tool call with no name."
    call = _fields(given, fault)
    function = _fields(call.get("function") or call.get("custom") or call, fault)
    if not isinstance(name := function.get("name"), str):
        raise ValueError(fault)
    arguments = next((function[key] for key in ("arguments", "input", "args") if key in function), None)
    return to_metadata({"id": call.get("call_id") or call.get("id"), "name": name, "arguments": arguments})


def _plain(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else to_json(value, fallback=str).decode()
