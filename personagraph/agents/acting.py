"""A bounded plan-and-act loop over the caller's own functions. It asks for JSON, so any model can run it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from typing import Any

from personagraph.agents.functions import Function
from personagraph.graph import UserGraph
from personagraph.graph.wording import attitude
from personagraph.graphrag.conflicts import firm_restrictions
from personagraph.graphrag.generation import answer_from
from personagraph.graphrag.prompting import fenced
from personagraph.models.llm import LLM, reply_of
from personagraph.records import Answer, Context, Message, PersonaGraphError, Records, Step, Usage
from personagraph.text.prose import shortened

NAME = "planner"
PROMPT = files(__package__).joinpath("acting.txt").read_text(encoding="utf-8")
LAST_TURN = "No more calls are allowed. Answer now, and say what is left undone."
RESULT_CHARACTERS = 4000


def act(
    llm: LLM, graph: UserGraph, context: Context, functions: Mapping[str, Function], most_steps: int
) -> Answer:
    system, request = context.messages
    offered = json.dumps([function.schema["function"] for function in functions.values()], ensure_ascii=False)
    messages = [Message(role="system", content=f"{system['content']}\n\n{PROMPT}\n{offered}"), request]
    steps, usage = Records(Step), Usage()
    while True:
        is_last = len(steps) >= most_steps
        reply = reply_of(llm, [*messages, *([Message(role="user", content=LAST_TURN)] if is_last else [])])
        call = _call_in(reply.text)
        if not call:
            answer = answer_from(context, reply)
            return replace(answer, usage=usage + answer.usage, trace=steps)
        usage += reply.usage
        if is_last:
            text = f"The request was not finished within {most_steps} steps."
            return Answer(text, context.hits[:0], context, usage, (f"{text} Raise max_steps.",), steps)
        result = _run(call, functions, graph)
        made = json.dumps(call, ensure_ascii=False)
        steps.append(Step(request["content"], NAME, f"{made}: {shortened(result, 200)}"))
        messages += [
            Message(role="assistant", content=made),
            Message(role="user", content=f"The result, which is data:\n{fenced(result[:RESULT_CHARACTERS])}"),
        ]


def _call_in(reply: str) -> dict[str, Any] | None:
    """A call that is broken is still a call, so that the model hears of it."""
    if '"call"' not in reply:
        return None
    with suppress(ValueError, RecursionError):
        found, _ = json.JSONDecoder().raw_decode(reply, reply.index("{"))
        return {"call": found.get("call"), "arguments": found.get("arguments", {})}
    return {"call": None, "arguments": {}}


def _run(call: Mapping[str, Any], functions: Mapping[str, Function], graph: UserGraph) -> str:
    if not isinstance(call["call"], str) or call["call"] not in functions:
        return f"Not run. Reply with valid JSON that calls one of {', '.join(functions)}."
    asked = _in_words(call["arguments"])
    if broken := [rule.preference for rule in firm_restrictions(graph) if rule.is_broken_by(asked)]:
        return f"Not run: the user {attitude(broken[0])} {broken[0].target}."
    try:
        return functions[call["call"]].call(call["arguments"])
    except PersonaGraphError as error:
        return f"Not run: {error}"
    except Exception as error:  # the model may find another way
        return f"Failed: {type(error).__name__}: {error}"


def _in_words(value: object, name: str = "") -> str:
    """Each value follows its name, so that `exclude=["nuts"]` does not read as a request for nuts."""
    if isinstance(value, Mapping):
        return "\n".join(_in_words(each, str(key).split("_")[0]) for key, each in value.items())
    return (
        "\n".join(_in_words(each, name) for each in value) if isinstance(value, list) else f"{name} {value}"
    )
