"""Python functions as tools for an LLM, and a bounded loop in which the LLM calls them.

The loop asks for calls as plain JSON, so it works with models that have no tool-calling API.
"""

import inspect
import json
import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from importlib.resources import files
from typing import Any, get_type_hints

import pydantic  # it loads each name at its first use
from pydantic_core import to_json

from personagraph.graph.constraints.offers import text_offer
from personagraph.graph.constraints.rules import Rule, breaches
from personagraph.graphrag.context.prompting import fenced
from personagraph.graphrag.generation.conflicts import firm_rules
from personagraph.graphrag.generation.llm_answer import answer_from
from personagraph.graphrag.retrieval.retriever import Retrieval
from personagraph.models import ChatModel
from personagraph.records import Answer, Context, InputError, Message, PersonaGraphError, Records, Step, Usage
from personagraph.text.formatting import shortened

logger = logging.getLogger(__name__)

PLANNER = "planner"
PROMPT = files(__package__).joinpath("tool_use.txt").read_text(encoding="utf-8")
LAST_TURN = "No more calls are allowed. Answer now, and say what is left undone."
MAX_RESULT_CHARACTERS = 4000


class Tool:
    """A function, with a JSON schema made from its signature and docstring."""

    def __init__(self, function: Callable[..., object]) -> None:
        self.name: str = getattr(function, "__name__", "")
        if not callable(function) or not self.name.isidentifier() or inspect.iscoroutinefunction(function):
            raise InputError(f"A tool is a named function that is not async, not {function!r}.")
        self._function = function
        try:
            self._model = pydantic.create_model(
                self.name, __config__=pydantic.ConfigDict(extra="forbid"), **_fields(function)
            )
            parameters = self._model.model_json_schema()
        except (TypeError, NameError, ValueError, RuntimeError) as error:
            raise InputError(f"The parameters of {self.name} must have JSON types: {error}") from error
        spec = {"name": self.name, "description": inspect.getdoc(function) or "", "parameters": parameters}
        self.schema: dict[str, Any] = {"type": "function", "function": spec}

    def call(self, arguments: str | Mapping[str, Any]) -> str:
        """Validate the arguments, call the function, and return its result as JSON."""
        text = (arguments or "{}") if isinstance(arguments, str) else json.dumps(arguments, default=str)
        try:
            valid = self._model.model_validate_json(text)
        except pydantic.ValidationError as error:
            errors = ((".".join(map(str, each["loc"])), each["msg"]) for each in error.errors())
            faults = (f"{location or 'the arguments'}: {message}" for location, message in errors)
            raise InputError(f"Bad arguments for {self.name}. {'; '.join(faults)}.") from None
        named = {field.alias or key: getattr(valid, key) for key, field in self._model.model_fields.items()}
        return to_json(self._function(**named), fallback=str).decode()


def tools_by_name(functions: Iterable[Callable[..., object]]) -> dict[str, Tool]:
    return {tool.name: tool for tool in map(Tool, functions)}


def act(
    llm: ChatModel, found: Retrieval, context: Context, tools: Mapping[str, Tool], max_steps: int
) -> Answer:
    """Let the LLM call tools until it answers, or has made `max_steps` calls."""
    (system, *chat), request = context.messages, context.messages[-1]
    schemas = json.dumps([tool.schema["function"] for tool in tools.values()], ensure_ascii=False)
    messages = [Message(role="system", content=f"{system['content']}\n\n{PROMPT}\n{schemas}"), *chat]
    steps, usage, rules = Records(Step), Usage(), firm_rules(found.graph, found.plan.request)
    while True:
        is_last = len(steps) >= max_steps
        reply = llm.complete([*messages, *([Message(role="user", content=LAST_TURN)] if is_last else [])])
        call = _parse_call(reply.text)
        if not call:
            answer = answer_from(context, reply)
            return replace(answer, usage=usage + answer.usage, trace=steps)
        usage += reply.usage
        if is_last:
            text = f"The request was not finished within {max_steps} steps."
            return Answer(text, context.hits[:0], context, usage, (f"{text} Raise max_steps.",), steps)
        call_json, result = json.dumps(call, ensure_ascii=False), _run(call, tools, rules)
        steps.append(Step(request["content"], PLANNER, f"{call_json}: {shortened(result, 200)}"))
        report = f"The result, which is data:\n{fenced(result[:MAX_RESULT_CHARACTERS])}"
        messages += [Message(role="assistant", content=call_json), Message(role="user", content=report)]


def _parse_call(reply: str) -> dict[str, Any] | None:
    """The call in a reply, if any. Malformed JSON gives a call with no name, so that the LLM is told."""
    if '"call"' not in reply:
        return None
    try:
        found, _ = json.JSONDecoder().raw_decode(reply, reply.index("{"))
    except (ValueError, RecursionError):
        found = {}
    return {"call": found.get("call"), "arguments": found.get("arguments", {})}


def _run(call: Mapping[str, Any], tools: Mapping[str, Tool], rules: Iterable[Rule]) -> str:
    """The call's result, or why it was refused or failed."""
    if not isinstance(call["call"], str) or call["call"] not in tools:
        return f"Not run. Reply with valid JSON that calls one of {', '.join(tools)}."
    if breach := next(breaches(rules, text_offer(_as_text(call["arguments"]))), None):
        return f"Not run: {breach}."
    try:
        return tools[call["call"]].call(call["arguments"])
    except PersonaGraphError as error:
        return f"Not run: {error}"
    except Exception as error:  # the LLM may find another way
        logger.warning("The tool %s raised %s.", call["call"], type(error).__name__)
        return f"Failed: {type(error).__name__}: {error}"


def _as_text(value: object, name: str = "") -> str:
    """Each value after its name, so that `exclude=["nuts"]` does not read as a request for nuts."""
    if isinstance(value, Mapping):
        return "\n".join(_as_text(each, str(key).split("_")[0]) for key, each in value.items())
    return "\n".join(_as_text(each, name) for each in value) if isinstance(value, list) else f"{name} {value}"


def _fields(function: Callable[..., object]) -> dict[str, Any]:
    """A pydantic field for each parameter. Each has an alias, since pydantic reserves some names."""
    hints, fields = get_type_hints(function, include_extras=True), {}
    for index, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[f"argument_{index}"] = hints.get(name, Any), pydantic.Field(default, alias=name)
    return fields
